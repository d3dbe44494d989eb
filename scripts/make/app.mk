# Building the program in APP. An app.mk beside its sources may add to APP_SOURCES (with paths that
# start at $(APP_DIR), or in the checkout), APP_CFLAGS and APP_LDFLAGS.

APP_ID := $(call link_folder,$(value APP),$(BUILD)/apps)
$(if $(APP_ID),,$(error APP '$(value APP)' is not a folder))
APP_DIR := $(BUILD)/apps/$(APP_ID)

APP_SOURCES := $(wildcard $(APP_DIR)/*.[cS])
$(if $(filter-out $(APP_DIR)/%,$(APP_SOURCES)),$(error a C file in '$(value APP)' has a space in its name))
-include $(APP_DIR)/app.mk
$(if $(APP_SOURCES),,$(error APP '$(value APP)' holds no C files))

APP_BUILD := $(OBJECTS)/apps/$(APP_ID)
APP_OBJECTS := $(patsubst %,$(APP_BUILD)/%.o,$(APP_SOURCES:$(APP_DIR)/%=app/%))
ELF := $(IMAGES)/$(APP_ID).elf

# Users' warnings are shown, and do not stop them.
APP_FLAGS = $(TARGET_CFLAGS) -Wall -Wextra -I$(APP_DIR) $(APP_CFLAGS)
# The headers are listed because a new one may hide another of its name.
APP_STAMP := $(call stamp,$(APP_BUILD)/flags,$(COMPILER_IDENTITY) $(APP_FLAGS) $(SANITIZER) \
    $(wildcard $(APP_DIR)/*.h))
$(APP_BUILD)/app/%.o: $(APP_DIR)/% $(APP_STAMP)
	$(call compile,$(APP_FLAGS) $(call quote,-ffile-prefix-map=$(APP_DIR)=$(patsubst %/,%,$(value APP))))
$(APP_BUILD)/%.o: % $(APP_STAMP)
	$(call compile,$(APP_FLAGS))

ADD_CHECKSUM = $(if $(BOARD_CHECKSUM),scripts/toolchain.sh require $(PYTHON):python3 && \
    $(PYTHON) -I scripts/tilecore/checksum.py $(TOOL_PREFIX)objcopy)

# The whole archive is offered so that the registry can hold every operator; the linker then drops
# all that the program cannot reach.
ifdef ON_LINUX
LINK_FLAGS = -march=$(ARCH) -mabi=$(ABI) -static -pthread -Wl,--defsym=__local_bytes=$(LOCAL_KIB)K \
    $(VARIANT_LDFLAGS) -Wl,--gc-sections
# An app.mk may ask picolibc for files or for a smaller printf, and still builds with glibc.
APP_LINK_FLAGS = $(filter-out -lsemihost -Wl$(comma)--defsym=vfprintf=%,$(APP_LDFLAGS))
else
APP_LINK_FLAGS = $(APP_LDFLAGS)
LINK_FLAGS = -march=$(ARCH) -mabi=$(ABI) -nostartfiles -Wl,--defsym=__local_bytes=$(LOCAL_KIB)K \
    $(VARIANT_LDFLAGS) -T$(MEMORY_MAP) -Tlinker/sections.ld \
    -Wl,--gc-sections,--no-warn-rwx-segments $(LIBC_FLAGS)
endif
LINK_INPUTS = $(APP_OBJECTS) $(BOOT_OBJECTS) $(ENGINE_OBJECT)
LINK_TOOLS := $(if $(AFTER_LINK),$(LINK_PACKAGES)/.ready)
$(ELF): $(LINK_TOOLS) $(LINK_INPUTS) $(LIBRARY) $(MEMORY_MAP) linker/sections.ld \
    $(call stamp,$(ELF).link,$(LINK_FLAGS) $(LINK_INPUTS) $(APP_LDFLAGS))
	$(QUIET)$(TARGET_GCC) $(LINK_FLAGS) $(LINK_INPUTS) \
	    -Wl,--whole-archive $(LIBRARY) -Wl,--no-whole-archive $(APP_LINK_FLAGS) -lm \
	    -Wl,--dependency-file=$@.d.new -o $@.new
	$(if $(AFTER_LINK),$(QUIET)$(AFTER_LINK) $@.new)
	$(if $(ADD_CHECKSUM),$(QUIET)$(ADD_CHECKSUM) $@.new)
	@scripts/record.sh finish $@

# The linker's rules are left out: it does not escape names as make needs.
-include $(addsuffix .d,$(filter %.o,$(call current,$(APP_OBJECTS) $(ELF))))

.PHONY: elf built image
elf: $(ELF)
	@:
built:
	@$(LOCKED_MAKE) elf APP=$(call quote,$(value APP)) BOARD=$(call quote,$(value BOARD))

## OUT: where `make image` leaves the ELF; a raw .bin goes beside it, but for BOARD=linux
image: built ## Build APP only
	@out=$(call quote,$(or $(value OUT),$(ELF))); \
	scripts/publish.sh $(if $(ON_LINUX),'',$(TOOL_PREFIX)objcopy) $(ELF) "$$out" && printf '%s\n' "$$out"
