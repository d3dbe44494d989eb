# The emulated machine's memory. A board that does not set a default keeps its own QEMU_MACHINE's.

## MEMORY_MIB: the emulated memory, 8 to 65536 (default 512)
ifdef MEMORY_MIB
$(if $(shell mib=$(call quote,$(MEMORY_MIB)); echo "$$mib" | grep -Eqx '[1-9][0-9]{0,4}' && \
    [ "$$mib" -ge 8 ] && [ "$$mib" -le 65536 ] && echo valid),,\
    $(error MEMORY_MIB is '$(MEMORY_MIB)', and must be from 8 to 65536))
ifdef QEMU_MACHINE
QEMU_MACHINE += -m $(MEMORY_MIB)M
endif
LINK_VARIANT := $(LINK_VARIANT)$(if $(filter-out 512,$(MEMORY_MIB)),-$(MEMORY_MIB)m)
# The room for the image. Code reaches data within 2 GiB, and QEMU puts the device tree in the last
# 2 MiB. The heap goes on as far as the device tree says.
VARIANT_LDFLAGS += -Wl,--defsym=__memory_bytes=$(shell \
    echo $$(($(MEMORY_MIB) < 2048 ? $(MEMORY_MIB) - 2 : 2046)))M
endif
