# A static program for riscv64 Linux, whose workers are threads. scripts/make/linux.mk runs it.
COPY ?= direct

VARIANT := $(VARIANT)-linux
# Distributions differ in what their GCC turns on, and this is the code that the other boards run.
VARIANT_CFLAGS += -fno-pie -fno-stack-protector -U_FORTIFY_SOURCE
BOARD_SOURCES += boot/crc32.c

linux_refuses = $(error BOARD=linux $(1))
$(if $(filter dma,$(COPY)),$(call linux_refuses,has no DMA controller that a program may drive; leave out COPY=dma))
$(if $(filter rv32%,$(ARCH)),$(call linux_refuses,is 64-bit and ARCH '$(ARCH)' is not))
$(if $(ON_SPIKE),$(call linux_refuses,runs under qemu-user or as it is; leave out SIMULATOR=spike))
$(if $(filter clang,$(TOOLCHAIN)),$(call linux_refuses,is built by GCC; leave out TOOLCHAIN=clang))
$(if $(filter 1,$(BOOT_STEPS)),$(call linux_refuses,has no boot code; leave out BOOT_STEPS=1))
$(if $(filter install,$(MAKECMDGOALS)),\
    $(call linux_refuses,cannot be installed; build programs with `make image BOARD=linux APP=DIR`))
$(if $(filter debug,$(MAKECMDGOALS)),\
    $(call linux_refuses,makes an ordinary program; give gdb or `qemu-riscv64 -g` what `make image` builds))
$(if $(filter bench bench-peers plugin,$(MAKECMDGOALS)),\
    $(call linux_refuses,has no modelled cycles; they come from the emulated boards))
