# The variables that choose a configuration, and their checks.

# One shell word, whatever the text holds.
quote = '$(subst ','\'',$(1))'
comma := ,
# $(call require,VARIABLE,ALLOWED VALUES)
require = $(if $(and $(filter 1,$(words $($(1)))),$(filter $(2),$($(1)))),,\
    $(error $(1) is '$($(1))'$(if $(filter environment,$(origin $(1))), in the environment), and must be $(or $(3),one of: $(2))))
# Make cannot name files in a folder with spaces or punctuation, so it works through a link.
# $(call link_folder,FOLDER,PLACE) makes one in PLACE and gives its name; nothing if that is no folder.
link_folder = $(call check_linked,$(2),$(shell folder=$$(realpath -e -- $(call quote,$(1)) 2>/dev/null) && [ -d "$$folder" ] && \
    id=$$(basename "$$folder" | tr -cd 'A-Za-z0-9_')-$$(echo "$$folder" | cksum | cut -d' ' -f1) && \
    { mkdir -p $(2) && { [ -L $(2)/$$id ] || ln -sfT "$$folder" $(2)/$$id; } && echo $$id || echo /; }))
check_linked = $(if $(filter /,$(2)),$(error cannot write in $(1); make it writable, or set BUILD),$(2))
# Paths and arguments are text: exporting them would expand any $ in them.
unexport APP ARGS OUT ONLY

GOALS_WITHOUT_TOOLS := help clean venv

## APP: the folder to build: C and C++ files, or an Ascend C project (default: the self-test)
ifneq ($(origin APP),command line)
APP := $(if $(filter size,$(MAKECMDGOALS)),examples/div,tests/selftest)
endif
## ARGS: the program's arguments; the self-test takes parts of case names
## BUILD: where results go (default build)
BUILD ?= build
## SIMULATOR: what `make run` uses: qemu (default), or the spike that is on PATH
# Hardware flows export this name for their own simulators.
ifneq ($(origin SIMULATOR),command line)
SIMULATOR := $(or $(filter spike,$(SIMULATOR)),qemu)
endif
$(call require,SIMULATOR,qemu spike)
ON_SPIKE := $(filter spike,$(SIMULATOR))
include scripts/make/board.mk

## ARCH: the -march to build for (default rv64gcv_zvfh_zba_zbb)
ARCH ?= rv64gcv_zvfh_zba_zbb
$(call require,ARCH,rv64% rv32%,a RISC-V ISA string such as rv64gcv)
## VLEN: the simulated vector length: 128 to 1024, or on Spike 32 to 4096 (default 256)
VLEN ?= 256
$(call require,VLEN,$(if $(ON_SPIKE),32 64 128 256 512 1024 2048 4096,128 256 512 1024))
## HARTS: the simulated hart count, 1 to 32 (default 8); with BOARD=none, the most workers (default 1)
HARTS ?= 8
BOARD_HARTS := $(if $(ON_SPIKE),,$(QEMU_HARTS))
$(call require,HARTS,$(or $(BOARD_HARTS),$(shell seq 32)),$(if $(BOARD_HARTS),one of: $(BOARD_HARTS) on $(BOARD_NAME),from 1 to 32))
## COPY: the copy engine (default vector)
COPY ?= vector
$(call require,COPY,$(basename $(notdir $(wildcard runtime/device/engines/*.c))))
# What marks a folder as using the Ascend C layer: msopgen's layout, a kernel, or ACL's header.
ASCEND_PROJECT := $(if $(filter command,$(origin APP)),$(shell cd -- $(call quote,$(value APP)) 2>/dev/null && \
    { [ -d op_kernel ] || grep -Eqs '^\s*.\s*include\s*[<"](kernel_operator|acl/acl)\.h' \
        -- *.c *.cpp *.cc *.cxx *.h; } && echo yes))
## LOCAL_KIB: each worker's local buffer, 8 to 1024 (default 64, or for Ascend C 192)
LOCAL_KIB ?= $(if $(ASCEND_PROJECT),192,64)
$(call require,LOCAL_KIB,$(shell seq 8 1024),from 8 to 1024)
## OPTIMIZE: speed (default), or size for all but the vector code
OPTIMIZE ?= speed
$(call require,OPTIMIZE,speed size)
## TOOLCHAIN: the compiler, gcc (default) or clang
TOOLCHAIN ?= gcc
$(call require,TOOLCHAIN,gcc clang)
## JOBS: parallel jobs (default: the number of cores)
JOBS ?= $(shell nproc)
PYTHON ?= python3

# The Python packages for AFTER_LINK. python.mk fetches them.
LINK_PACKAGES := $(BUILD)/link-packages

# A variant adds to VARIANT (a suffix for folders) with VARIANT_CFLAGS, or, if it only links
# differently, to LINK_VARIANT. Either may add to VARIANT_LDFLAGS, name a command to run on the
# linked ELF in AFTER_LINK, and keep sources out of the library with VARIANT_ONLY.
include $(sort $(wildcard scripts/make/variants/*.mk))

# Objects do not depend on the board, the engine or the local buffer, so configurations share them.
CODE_KIND := $(ARCH)$(if $(filter clang,$(TOOLCHAIN)),-clang)$(if $(filter size,$(OPTIMIZE)),-small)
OBJECTS := $(BUILD)/objects/$(CODE_KIND)$(VARIANT)
IMAGES := $(BUILD)/$(BOARD_ID)-$(CODE_KIND)-$(COPY)-$(LOCAL_KIB)k$(VARIANT)$(LINK_VARIANT)

# Builds in parallel, and one make at a time, since makes may share objects.
LOCKED_MAKE = mkdir -p $(BUILD) && $(TETHERED) flock --no-fork $(BUILD)/.lock $(MAKE) -j$(JOBS)
QUIET := $(if $(V),,@)
