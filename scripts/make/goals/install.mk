## PREFIX: where `make install` puts the SDK (default /usr/local); DESTDIR goes before it
PREFIX ?= /usr/local
## DIST: where `make dist` leaves its files (default dist)
DIST ?= dist
unexport PREFIX DESTDIR DIST

# The installed commands are this Makefile's own, with marks for what is chosen when they run.
marked_qemu = $(foreach ELF,/@ELF@,$(foreach FLASH,/@FLASH@,$(foreach VLEN,@VLEN@,\
    $(foreach HARTS,@HARTS@,$(if $(CHECK_PLUGIN),$(foreach CHECK_PLUGIN,/@PLUGIN@,$(QEMU_COMMAND)),\
    $(QEMU_COMMAND))))))
INSTALLED = ABI ARCH BOARD_NAME CHECK COPY HARTS HOSTED LOCAL_KIB MEMORY_MIB OPTIMIZE STACK_KIB TIMEOUT \
    VLEN TOOL_PREFIX PICOLIBC_DIR PICOLIBC_FLAGS TARGET_CFLAGS LINK_FLAGS LIBC_FLAGS MEMORY_MAP AFTER_LINK \
    LINK_PACKAGES LIBRARY BOOT_OBJECTS ENGINE_OBJECT QEMU_FLASH_BYTES ADD_CHECKSUM CHECK_PLUGIN \
    QEMU_PLAIN QEMU_WITH_ARGS
installed: QEMU_PLAIN = $(if $(QEMU_MACHINE),$(marked_qemu))
installed: QEMU_WITH_ARGS = $(if $(QEMU_MACHINE),$(foreach ARGS,@ARGS$(comma)@,$(marked_qemu)))

# Here, and not in its board.mk, since only the compiler can say what ARCH has.
ifeq ($(HOSTED) $(if $(XLEN),with-tools),none with-tools)
SOFT_ABI := $(if $(filter 32,$(XLEN)),ilp32,lp64)
$(call require,ABI,$(strip $(SOFT_ABI) $(addprefix $(SOFT_ABI),$(call letter,f) $(call letter,d))))
$(if $(call arch_has,a)$(filter 1,$(HARTS)),,\
    $(error HARTS=$(HARTS) needs the A extension, which ARCH '$(ARCH)' lacks))
endif

.PHONY: install installed dist
install: ## Install the headers, the library and the files for make, pkg-config and CMake
	@$(if $(filter clang,$(TOOLCHAIN)),$(error an installed SDK uses GCC; leave out TOOLCHAIN=clang))
	@scripts/toolchain.sh require $(PYTHON):python3
	@$(LOCKED_MAKE) installed BOARD=$(call quote,$(value BOARD))

installed: $(LINK_TOOLS) $(LIBRARY) $(BOOT_OBJECTS) $(ENGINE_OBJECT)
	@PYTHONPATH=scripts $(PYTHON) -m tilecore.install -- \
	    $(call quote,$(value DESTDIR)) $(call quote,$(value PREFIX)) \
	    $(foreach name,$(INSTALLED),$(call quote,$(name)=$(strip $($(name)))))

dist: venv ## Make the source archive and the wheel
	@$(VENV)/bin/hatchling build --directory $(call quote,$(value DIST))
