# Running APP on Spike, for SIMULATOR=spike.

## SPIKE_ISA: the ISA of Spike's core, less its VLEN (default: ARCH)
SPIKE_ISA ?= $(ARCH)
## SPIKE_OPTIONS: more of Spike's options, such as --priv=m

# Spike's clock counts instructions, by which the watchdog's seconds would last for minutes.
SPIKE_CLOCK = $(if $(filter 1,$(CHECK)),--real-time-clint)
# Spike pastes bootargs into the source of a device tree, and escapes only the quotes.
RUN_COMMAND = spike $(call quote,--isa=$(SPIKE_ISA)_zicntr_zvl$(VLEN)b) -p$(HARTS) $(SPIKE_MACHINE) \
    $(SPIKE_CLOCK) $(call quote,--bootargs=$(subst \,\\,$(BOOT_ARGS))) $(SPIKE_OPTIONS) \
    $(call quote,$(abspath $(ELF)))

$(if $(filter debug qemu-command,$(MAKECMDGOALS)),\
    $(error SIMULATOR=spike works with `make run`; debugging and the host tools need QEMU))

ifneq ($(filter run,$(MAKECMDGOALS)),)
$(if $(SPIKE_MACHINE),,$(error Spike has no machine for BOARD '$(value BOARD)'; leave BOARD out, or set SPIKE_MACHINE in its board.mk))
$(if $(CPU_OPTIONS),$(error CPU_OPTIONS is for QEMU; Spike takes SPIKE_ISA and SPIKE_OPTIONS))
# Spike would raise VLEN to this without a word.
LEAST_VLEN := $(patsubst v_min_vlen=%,%,$(call arch_has,v_min_vlen))
$(if $(shell [ $(VLEN) -ge $(LEAST_VLEN) ] || echo short),\
    $(error VLEN is '$(VLEN)', and ARCH '$(ARCH)' needs at least $(LEAST_VLEN)))
$(if $(shell command -v spike),,\
    $(error SIMULATOR=spike needs `spike` on PATH; build it from riscv-isa-sim, as docs/boards.md says))
$(if $(shell command -v dtc),,$(error Spike needs `dtc` on PATH; install device-tree-compiler))
endif
