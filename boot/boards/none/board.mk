# No board at all: a library for firmware that has its own start-up code (docs/embedding.md).

# The most workers that a platform may have. It sizes static arrays, so it is part of the objects.
HARTS ?= 1
VARIANT_CFLAGS += -DTC_WORKERS=$(HARTS)
## ABI: with BOARD=none, the firmware's -mabi (default: the one with all of ARCH's float registers)
VARIANT := $(VARIANT)-none$(HARTS)$(if $(filter command,$(origin ABI)),-$(ABI))
VARIANT_ONLY += runtime/link/%

# Every other goal that needs a program reaches `elf`.
ifneq ($(filter elf built image run debug qemu-command,$(MAKECMDGOALS))$(filter 1,$(SERVER)),)
$(error BOARD=none has no start-up code, so it makes no program. `make install BOARD=none` gives a \
    library for your own firmware: see docs/embedding.md)
endif
