# Building the platform, and running APP, for BOARD=linux.

# The platform is built for the base ISA, and is told what the rest of the program needs.
EXTENSIONS := $(filter z%,$(subst =, ,$(ARCH_MACROS)))
$(BOARD_BUILD)/%: VARIANT_CFLAGS += -I. -D_GNU_SOURCE -DTC_EXTENSIONS='" $(sort $(EXTENSIONS)) "' \
    -DTC_LEAST_VLEN=$(patsubst v_min_vlen=%,%,$(call arch_has,v_min_vlen))

# `env` tells scripts/tilecore/runner.py that this is no firmware; it splits the last word.
# A real machine uses all its CPUs unless HARTS is given.
is_given = $(filter-out file undefined,$(origin $(1)))
QEMU_COMMAND = env $(if $(QEMU_LINUX)$(call is_given,HARTS),TILECORE_WORKERS=$(HARTS)) \
    $(if $(QEMU_LINUX),$(QEMU_LINUX) -cpu $(QEMU_CORE) $(QEMU_STACK)) \
    $(call quote,$(abspath $(ELF))) $(call quote,$(BOOT_ARGS))
# Under qemu-user the main thread's stack cannot grow. This is STACK_KIB more than the usual 8 MiB.
QEMU_STACK = $(if $(STACK_KIB),-s $(shell echo $$(($(STACK_KIB) + 8192)))k)
RUN_COMMAND = $(QEMU_COMMAND)

ifneq ($(filter run qemu-command,$(MAKECMDGOALS)),)
$(foreach name,$(if $(QEMU_LINUX),,VLEN CPU_OPTIONS HOSTILE),$(if $(call is_given,$(name)),\
    $(error $(name) is for an emulator, and this machine runs the program itself; leave it out, or set QEMU_USER)))
endif
