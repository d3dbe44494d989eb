# Building the program in APP. An app.mk beside its sources may add to APP_SOURCES (with paths that
# start at $(APP_DIR), or in the checkout), APP_CFLAGS, APP_CXXFLAGS and APP_LDFLAGS.

APP_ID := $(call link_folder,$(value APP),$(BUILD)/apps)
$(if $(APP_ID),,$(error APP '$(value APP)' is not a folder))
APP_DIR := $(BUILD)/apps/$(APP_ID)

APP_BUILD := $(OBJECTS)/apps/$(APP_ID)
ELF := $(IMAGES)/$(APP_ID).elf

CXX_FILES := %.cpp %.cc %.cxx
sources_of = $(wildcard $(addprefix $(1)/*.,[cS] cpp cc cxx))
APP_SOURCES := $(call sources_of,$(APP_DIR))
$(if $(filter-out $(APP_DIR)/%,$(APP_SOURCES)),$(error a C file in '$(value APP)' has a space in its name))
APP_WARNINGS := -Wall -Wextra
USERS_PATHS := $(call quote,-ffile-prefix-map=$(APP_DIR)=$(patsubst %/,%,$(value APP)))
-include $(APP_DIR)/app.mk
ifneq ($(wildcard $(APP_DIR)/model_operators/.),)
include scripts/make/model_operators.mk
endif
ifdef ASCEND_PROJECT
include scripts/make/ascendc.mk
endif
$(if $(APP_SOURCES)$(ASCEND_PROJECT),,$(error APP '$(value APP)' holds no C files))

APP_OBJECTS := $(patsubst %,$(APP_BUILD)/%.o,$(APP_SOURCES:$(APP_DIR)/%=app/%)) $(ASCEND_OBJECTS)
LINKER := $(TARGET_GCC)
ifneq ($(filter $(CXX_FILES),$(APP_SOURCES))$(ASCEND_PROJECT),)
include scripts/make/cxx.mk
endif

# Users' warnings are shown, and do not stop them.
APP_FLAGS = $(TARGET_CFLAGS) $(APP_WARNINGS) -I$(APP_DIR) $(APP_CFLAGS)
# The headers are listed because a new one may hide another of its name.
APP_STAMP := $(call stamp,$(APP_BUILD)/flags,$(COMPILER_IDENTITY) $(APP_FLAGS) $(SANITIZER) \
    $(CXX_FLAGS) $(APP_CXXFLAGS) $(KERNEL_FLAGS) $(wildcard $(APP_DIR)/*.h))
FLAGS_OF_SOURCE = $(if $(filter $(CXX_FILES),$<),$(call as_cxx,$(APP_FLAGS)) $(APP_CXXFLAGS),$(APP_FLAGS))
$(APP_BUILD)/app/%.o: $(APP_DIR)/% $(APP_STAMP)
	$(call compile,$(FLAGS_OF_SOURCE) $(USERS_PATHS))
$(APP_BUILD)/%.o: % $(APP_STAMP)
	$(call compile,$(FLAGS_OF_SOURCE))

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
$(ELF): $(LINK_TOOLS) $(LINK_INPUTS) $(LIBRARY) $(CXX_LIBRARY) $(MEMORY_MAP) linker/sections.ld \
    $(call stamp,$(ELF).link,$(LINK_FLAGS) $(LINK_INPUTS) $(APP_LDFLAGS))
	$(QUIET)$(LINKER) $(LINK_FLAGS) $(LINK_INPUTS) \
	    -Wl,--whole-archive $(LIBRARY) -Wl,--no-whole-archive $(CXX_LIBRARY) $(APP_LINK_FLAGS) -lm \
	    -Wl,--dependency-file=$@.d.new -o $@.new
	$(if $(AFTER_LINK),$(QUIET)$(AFTER_LINK) $@.new)
	$(if $(ADD_CHECKSUM),$(QUIET)$(ADD_CHECKSUM) $@.new)
	@scripts/record.sh finish $@

# The linker's rules are left out: it does not escape names as make needs.
-include $(addsuffix .d,$(filter %.o,$(call current,$(APP_OBJECTS) $(ELF))))

.PHONY: elf built image
elf: $(ELF)
	@:
LOCKED_GOAL = $(LOCKED_MAKE) $(1) APP=$(call quote,$(value APP)) BOARD=$(call quote,$(value BOARD))
built:
	$(if $(ASCEND_PROJECT),@$(call LOCKED_GOAL,prepared))
	@$(call LOCKED_GOAL,elf)

## OUT: where `make image` leaves the ELF; a raw .bin goes beside it, but for BOARD=linux
image: built ## Build APP only
	@out=$(call quote,$(or $(value OUT),$(ELF))); \
	scripts/publish.sh $(if $(ON_LINUX),'',$(TOOL_PREFIX)objcopy) $(ELF) "$$out" && printf '%s\n' "$$out"
