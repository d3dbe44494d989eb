# SDK is the PREFIX of `make install BOARD=none`. EMITTED holds the models `first` and `second`.
SDK ?= /usr/local
EMITTED ?= build/models
LOCK ?= 1
VLEN ?= 128

include $(SDK)/share/tilecore/tilecore.mk
$(if $(TILECORE_ARCH),,$(error the SDK in $(SDK) is for a board; install one with BOARD=none))

MODEL_SOURCES := $(wildcard $(EMITTED)/first*.c $(EMITTED)/second*.c)
CFLAGS := -march=$(TILECORE_ARCH) -mabi=$(TILECORE_ABI) -mcmodel=medany -O2 -g -Wall -Wextra
LDFLAGS := -nostartfiles -Tlink.ld -Wl,--no-warn-rwx-segments

XLEN := $(if $(filter rv32%,$(TILECORE_ARCH)),32,64)
QEMU_RISCV ?= qemu-system-riscv$(XLEN)

.PHONY: image run clean
image:
	$(if $(MODEL_SOURCES),,$(error $(EMITTED) holds no models; README.md says how to emit them))
	@mkdir -p build
	$(TILECORE_CC) $(CFLAGS) $(TILECORE_CFLAGS) -I$(EMITTED) -DLOCK=$(LOCK) *.S *.c $(MODEL_SOURCES) \
	    $(LDFLAGS) $(TILECORE_LIBS) -o build/firmware.elf

# With -icount, the timer counts instructions, so a run repeats exactly.
run: image
	$(QEMU_RISCV) -M virt -bios none -cpu rv$(XLEN),v=true,zfh=true,zvfh=true,vlen=$(VLEN) \
	    -icount shift=5 -display none -monitor none -serial stdio -kernel build/firmware.elf

clean:
	rm -f build/firmware.elf
