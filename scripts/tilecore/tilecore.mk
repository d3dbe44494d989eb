# Include this in a folder of C files to build them against tilecore's sources. It offers the goals
# all, image, run, test, debug, size and clean, and passes on variables such as VLEN and CHECK.
# `make install` writes a tilecore.mk with the same goals, for a library that is already built.

$(if $(filter-out 1,$(TILECORE_PROJECT_VERSION)),\
    $(error this project has version $(TILECORE_PROJECT_VERSION), and needs a newer tilecore))

tilecore_quote = '$(subst ','\'',$(1))'
TILECORE_MK := $(or $(TILECORE_MK),$(lastword $(MAKEFILE_LIST)))
TILECORE_ROOT := $(shell $(or $(PYTHON),python3) -I \
    "$$(dirname -- $(call tilecore_quote,$(TILECORE_MK)))/sources.py")
$(if $(TILECORE_ROOT),,$(error tilecore's sources were not found; see the message above))

OUT ?= build/firmware.elf
unexport ARGS OUT
tilecore_out = $(if $(filter /%,$(firstword $(value OUT))),,$(CURDIR)/)$(value OUT)
# A variable that the project's Makefile sets counts as one on the command line does.
tilecore_settings = $(foreach name,BOARD ARCH VLEN HARTS COPY LOCAL_KIB CHECK ARGS CPU_OPTIONS TIMEOUT \
    WATCHDOG PROFILE PROFILE_EVENTS MEMORY_MIB STACK_KIB STACK_GUARD BOOT_STEPS \
    SIMULATOR SPIKE_ISA SPIKE_OPTIONS,\
    $(if $(filter file,$(origin $(name))),$(name)=$(call tilecore_quote,$($(name)))))
tilecore_port = $(if $(findstring /,$(BOARD)),$(shell realpath -m -- $(call tilecore_quote,$(BOARD))))
tilecore_make = $(MAKE) --no-print-directory -C $(call tilecore_quote,$(TILECORE_ROOT)) \
    APP=$(call tilecore_quote,$(CURDIR)) OUT=$(call tilecore_quote,$(tilecore_out)) $(tilecore_settings) \
    $(if $(tilecore_port),BOARD=$(call tilecore_quote,$(tilecore_port)))

.PHONY: all image run test debug size clean
all: image
test: run
# The inner make ends with this one, even if this one is killed.
image run debug size:
	+@exec setpriv --pdeathsig TERM $(tilecore_make) $@
clean:
	rm -f build/firmware.elf build/firmware.bin
