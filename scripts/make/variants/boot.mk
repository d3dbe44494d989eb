# What boot does, and the stacks that it sets up. Only the linking differs.

## BOOT_STEPS: 1 prints each step of boot, so that a board that hangs says how far it came
BOOT_STEPS ?= 0
$(if $(BOOT_STEPS),$(call require,BOOT_STEPS,0 1))
ifeq ($(BOOT_STEPS),1)
LINK_VARIANT := $(LINK_VARIANT)-steps
VARIANT_LDFLAGS += -Wl,--defsym=tc_boot_step=tc_boot_print_step
endif

## STACK_KIB: each hart's stack, 4 or more (default: the board's; 128 on virt)
ifneq ($(STACK_KIB),)
$(if $(shell echo $(call quote,$(STACK_KIB)) | grep -Ex '[4-9]|[1-9][0-9]{1,5}'),,\
    $(error STACK_KIB is '$(STACK_KIB)', and must be from 4 to 999999))
LINK_VARIANT := $(LINK_VARIANT)-stack$(STACK_KIB)k
VARIANT_LDFLAGS += -Wl,--defsym=__stack_kib=$(STACK_KIB)
endif

## STACK_GUARD: 0 locks no PMP entries, so that a hardware debugger can write to code (default 1)
STACK_GUARD ?= 1
$(if $(STACK_GUARD),$(call require,STACK_GUARD,0 1))
ifeq ($(STACK_GUARD),0)
LINK_VARIANT := $(LINK_VARIANT)-unguarded
VARIANT_LDFLAGS += -Wl,--defsym=__stack_guard=0
endif
