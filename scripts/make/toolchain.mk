# The tools and their flags.

## CROSS_COMPILE: the prefix of a RISC-V GCC 14 with picolibc (default: on PATH, or fetched)
## QEMU: a qemu-system-riscv64 of version 10 or later (default: on PATH, or fetched)
## QEMU_USER: for BOARD=linux, such a qemu-riscv64 (default: likewise, but none on riscv64)
# Looked up once; makes started from this one get the answer in the environment.
FOUND_TOOLS := TILECORE_$(if $(ON_LINUX),LINUX_)TOOLS
ifndef $(FOUND_TOOLS)
$(FOUND_TOOLS) := $(shell $(foreach name,CROSS_COMPILE QEMU QEMU_USER,$(name)=$(call quote,$($(name)))) \
    scripts/toolchain.sh $(if $(ON_LINUX),linux) | tr '\n' ';')
$(if $($(FOUND_TOOLS)),,$(error no usable toolchain; see the messages above))
endif
export $(FOUND_TOOLS)
define newline


endef
$(eval $(subst ;,$(newline),$($(FOUND_TOOLS))))
TARGET_GCC := $(if $(ON_LINUX),$(LINUX_GCC),$(TOOL_PREFIX)gcc $(PICOLIBC_FLAGS))

COMPILER_LAUNCHER ?= $(shell command -v ccache)
TARGET_CC = $(COMPILER_LAUNCHER) $(COMPILER)

ARCH_MACROS := $(shell $(firstword $(TARGET_GCC)) -march=$(call quote,$(ARCH)) \
    -mabi=$(if $(filter rv32%,$(ARCH)),ilp32,lp64) -dM -E -xc /dev/null 2>/dev/null | \
    sed -n 's/^.define __riscv_\([a-z0-9_]*\) \(.*\)/\1=\2/p')
arch_has = $(filter $(1)=%,$(ARCH_MACROS))
$(if $(call arch_has,vector),,$(error ARCH '$(ARCH)' is no ISA with vectors that GCC knows, such as rv64gcv))
$(if $(call arch_has,m),,$(error ARCH '$(ARCH)' lacks M, which tilecore needs))
$(if $(ON_LINUX),$(if $(and $(call arch_has,a),$(call arch_has,d)),,\
    $(error ARCH '$(ARCH)' lacks A or D, which Linux's C library needs)))

XLEN := $(if $(filter xlen=32,$(ARCH_MACROS)),32,64)
ABI := $(if $(filter 32,$(XLEN)),ilp32,lp64)$(if $(call arch_has,d),d,$(if $(call arch_has,f),f))
# Boot and host code run before, or without, the extensions, so they must not use them.
letter = $(if $(call arch_has,$(1)),$(1))
BASE_ARCH := rv$(XLEN)im$(call letter,a)$(call letter,f)$(call letter,d)$(call letter,c)_zicsr
VECTOR_TYPES := i8 u8 i16 u16 i32 u32 $(if $(call arch_has,zve64x),i64 u64) \
    $(if $(call arch_has,zvfh),f16) $(if $(call arch_has,zve32f),f32) $(if $(call arch_has,zve64d),f64)

# Vector code is written, not generated: compilers would otherwise use RVV even for struct copies.
# Clang only compiles; GCC's driver links for it, and lends its libgcc.
ifeq ($(TOOLCHAIN),clang)
## CLANG: the compiler for TOOLCHAIN=clang (default clang-22)
CLANG ?= clang-22
$(if $(shell $(if $(filter file,$(origin CLANG)),scripts/toolchain.sh require $(CLANG):$(CLANG) &&) \
    command -v $(call quote,$(CLANG))),,$(error CLANG '$(CLANG)' was not found))
COMPILER := $(CLANG) --target=riscv$(XLEN)-unknown-elf -nostdlibinc -isystem $(PICOLIBC_DIR)/include \
    -ftls-model=local-exec -Wno-unused-command-line-argument
NO_GENERATED_VECTORS := -fno-vectorize -fno-slp-vectorize -mno-implicit-float
else
COMPILER := $(TARGET_GCC)
NO_GENERATED_VECTORS := -fno-tree-vectorize -mstringop-strategy=scalar
endif

# With the version, so that objects are made again after an upgrade in place.
COMPILER_IDENTITY := $(COMPILER) $(shell $(firstword $(COMPILER)) --version | head -n 1)

WARNINGS := -Wall -Wextra -Werror
# GCC would otherwise pad each string and array to a word.
UNPADDED := $(if $(filter gcc,$(TOOLCHAIN)),-malign-data=natural)
FOR_SIZE := -Os -msave-restore $(UNPADDED)
OPTIMIZATION = $(if $(filter size,$(OPTIMIZE)),$(FOR_SIZE),-O2)
# Contraction is off so that a result does not depend on what the compiler fuses.
# Alignment is strict because many cores trap, whichever core the compiler is tuned for.
UNCHECKED_CFLAGS = -std=gnu11 -mabi=$(ABI) -mcmodel=medany $(OPTIMIZATION) -g -ffunction-sections \
    -fdata-sections $(NO_GENERATED_VECTORS) -ffp-contract=off -mstrict-align -Iinclude \
    $(VARIANT_CFLAGS)
TARGET_CFLAGS = $(UNCHECKED_CFLAGS) $(CHECK_CFLAGS)

# picolibc's default build copies memory a byte at a time, and its build for speed is large, so only
# two functions come from that. Named before every object, an archive gives just what -u asks for.
# Its memcpy makes misaligned loads, so boot/string.c has ours.
ifndef ON_LINUX
MULTILIB := $(shell $(TOOL_PREFIX)gcc -march=$(ARCH) -mabi=$(ABI) -print-multi-directory)
FAST_LIBC := $(wildcard $(PICOLIBC_DIR)/lib/release/$(MULTILIB)/libc.a)
FAST_FUNCTIONS := $(if $(filter speed,$(OPTIMIZE)),memmove memset)
LIBC_FLAGS ?= $(and $(FAST_LIBC),$(FAST_FUNCTIONS),$(addprefix -u ,$(FAST_FUNCTIONS)) $(FAST_LIBC))
endif

# $(call stamp,FILE,TEXT) rewrites FILE only when TEXT changes, so that targets can depend on it.
# What is read must be stripped: make 4.3 sometimes leaves the newline on it.
differ = $(subst $(1),,$(2))$(subst $(2),,$(1))
stamp = $(if $(call differ,$(strip $(file <$(1))),$(strip $(2))),\
    $(shell mkdir -p $(dir $(1)))$(file >$(1),$(strip $(2))))$(1)

# $(call current,RESULTS) gives those that were finished, and whose inputs are what they were then.
# The others are made again, whatever their age.
current = $(call force_others,$(1),$(shell scripts/record.sh current $(1)))
force_others = $(eval $(filter-out $(2),$(1)): FORCE)$(2)

.PHONY: FORCE env
env: venv ## Print the shell lines that put the tools and `tilecore` on PATH
	@echo export PATH=$(call quote,$(call quote,$(abspath $(BUILD))/bin:$(dir $(firstword $(TARGET_GCC)))$(addprefix :,$(dir $(QEMU64) $(QEMU_LINUX))))):'"$$PATH"'
