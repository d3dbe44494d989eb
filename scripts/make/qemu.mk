# Running APP in QEMU, or as spike.mk or linux.mk says.

## CPU_OPTIONS: more of QEMU's -cpu properties, such as zvfh=false
## HOSTILE: 1 has QEMU spoil agnostic lanes and shorten vl, as a core may (default: as CHECK)
HOSTILE ?= $(or $(CHECK),0)
$(call require,HOSTILE,0 1)
HOSTILE_CPU := $(if $(filter 1,$(HOSTILE)),$(comma)rvv_ta_all_1s=true$(comma)rvv_ma_all_1s=true$(comma)rvv_vl_half_avl=true)
## TIMEOUT: the seconds after which a run is stopped and fails (default 120)
TIMEOUT ?= 120
## OPENSBI: the fw_dynamic.bin for boards in supervisor mode (default: QEMU's own)
OPENSBI ?= $(or $(shell QEMU=$(call quote,$(QEMU64)) scripts/toolchain.sh firmware opensbi$(XLEN)),\
    $(error no OpenSBI; see the messages above))

# Text as the value of one of QEMU's comma-separated options.
qemu_text = $(subst $(comma),$(comma)$(comma),$(1))

# The first word says that the rest is ours, even if it looks like Linux's (boot/bootargs.h).
BOOT_ARGS = tilecore: $(value ARGS)

QEMU_CPU ?= rv64,v=true,zfh=true,zvfh=true
# So that an image knows where it runs. Later versions set this themselves; a named core keeps its own.
QEMU_IDENTITY = $(if $(filter rv32$(comma)% rv64$(comma)% max$(comma)%,$(QEMU_CPU)$(comma)),$(comma)marchid=42)
QEMU_LOAD ?= -kernel $(call quote,$(abspath $(ELF))) $(if $(value ARGS),-append $(call quote,$(BOOT_ARGS)))
# For the host's files. OpenSBI would move its console there.
QEMU_SEMIHOSTING ?= $(if $(filter machine,$(BOARD_MODE)),-semihosting)
QEMU_CONSOLE ?= -serial stdio
CHECK_PLUGIN := $(and $(QEMU_MACHINE),$(CHECK_PLUGIN_NAME),$(call plugin_file,$(CHECK_PLUGIN_NAME)))
elf installed: $(CHECK_PLUGIN)
QEMU_CORE = $(call quote,$(QEMU_CPU)$(QEMU_IDENTITY)$(HOSTILE_CPU)$(comma)vlen=$(VLEN)$(if $(CPU_OPTIONS),$(comma)$(CPU_OPTIONS)))
QEMU_COMMAND = $(QEMU64:64=$(XLEN)) $(QEMU_MACHINE) -smp $(HARTS) -cpu $(QEMU_CORE) \
    -display none -monitor none $(QEMU_SEMIHOSTING) $(QEMU_LOAD) \
    $(if $(CHECK_PLUGIN),-plugin $(call quote,file=$(call qemu_text,$(abspath $(CHECK_PLUGIN)))))
RUN_COMMAND = $(QEMU_COMMAND) $(QEMU_CONSOLE)

ifdef ON_SPIKE
include scripts/make/spike.mk
else ifdef ON_LINUX
include scripts/make/linux.mk
else ifneq ($(filter run debug qemu-command,$(MAKECMDGOALS)),)
$(if $(QEMU_MACHINE),,$(error QEMU has no machine for BOARD '$(value BOARD)'; build it with `make image`))
$(if $(and $(filter rv32%,$(ARCH) $(QEMU_CPU)),$(filter rv64%,$(ARCH) $(QEMU_CPU))),\
    $(error ARCH '$(ARCH)' is $(XLEN)-bit and the core of BOARD '$(value BOARD)' is not))
endif

# QEMU wants a file as large as the flash.
ifdef QEMU_FLASH_BYTES
FLASH := $(ELF:.elf=.flash)
elf: $(FLASH)
$(FLASH): $(ELF)
	$(QUIET)$(TOOL_PREFIX)objcopy -O binary $< $@.new && truncate -s $(QEMU_FLASH_BYTES) $@.new
	@mv $@.new $@
endif

# The runner needs only Python's standard library.
RUNNER = $(PYTHON) -I scripts/tilecore/runner.py

.PHONY: run debug qemu-command
run: built ## Build APP and run it in QEMU or Spike (default: the self-test)
	@scripts/toolchain.sh require $(PYTHON):python3
	@$(TETHERED) $(RUNNER) --timeout=$(call quote,$(TIMEOUT)) -- $(RUN_COMMAND)

## GDB_PORT: where `make debug` listens (default 1234)
GDB_PORT ?= 1234
debug: built ## Start APP in QEMU, stopped and waiting for gdb
	@echo "Connect with: gdb-multiarch $(ELF) -ex 'target remote localhost:$(GDB_PORT)'"
	@$(TETHERED) $(QEMU_COMMAND) $(QEMU_CONSOLE) -S -gdb tcp:localhost:$(GDB_PORT)

# For the host tools, which attach the console themselves: builds, and prints a word on each line.
qemu-command: built
	@printf '%s\n' $(QEMU_COMMAND)
