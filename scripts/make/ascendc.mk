# Building an Ascend C project. docs/ascend-c.md has the steps:
#
#   op_host/  -- this machine's g++, and a run -->  description.json
#   that, and the kernels' text  -- tilecore.ascendc -->  generated/
#   op_host/, generated/, the program, runtime/ascendc/  -->  the image

$(if $(filter clang,$(TOOLCHAIN)),$(error an Ascend C project is built by GCC; leave out TOOLCHAIN=clang))
$(if $(call arch_has,zve32f),,$(error Ascend C needs vectors of floats, which ARCH '$(ARCH)' lacks))

ASCEND_HEADERS := runtime/ascendc/include
PREPARED := $(BUILD)/ascendc/$(APP_ID)
HOST_SOURCES := $(filter $(CXX_FILES),$(call sources_of,$(APP_DIR)/op_host))
DESCRIPTION := $(if $(HOST_SOURCES),$(PREPARED)/description.json)
# Tutorials keep the program in a folder of its own.
APP_SOURCES := $(or $(APP_SOURCES),$(if $(HOST_SOURCES),$(call sources_of,$(APP_DIR)/test)))
$(if $(filter-out $(APP_DIR)/%,$(wildcard $(addprefix $(APP_DIR)/,op_host/* op_kernel/* test/*.c*))),\
    $(error a file in '$(value APP)' has a space in its name))
ASCEND_INCLUDES := -I$(ASCEND_HEADERS) $(addprefix -I$(APP_DIR)/,. op_host op_kernel) \
    -I$(PREPARED)/other-names

# Unresolved names are in functions that this program never calls.
HOST_OBJECTS := $(HOST_SOURCES:$(APP_DIR)/%=$(PREPARED)/%.o) $(BUILD)/ascendc/describe.cpp.o
HOST_FLAGS = -std=gnu++17 -w -DTC_ASCEND_DESCRIBING $(ASCEND_INCLUDES) $(USERS_PATHS) \
    $(filter -D% -I%,$(APP_CFLAGS) $(APP_CXXFLAGS))
define compile_for_host
@mkdir -p $(@D) && scripts/toolchain.sh require g++:g++
$(QUIET)$(COMPILER_LAUNCHER) g++ $(1) -MMD -MP -MT $@ -MF $@.d.new -c $< -o $@.new
@scripts/record.sh finish $@ $<
endef
$(PREPARED)/%.o: $(APP_DIR)/% $(call stamp,$(PREPARED)/flags,$(HOST_FLAGS) $(HOST_SOURCES)) | other-names
	$(call compile_for_host,$(HOST_FLAGS))
$(BUILD)/ascendc/describe.cpp.o: scripts/tilecore/ascendc/describe.cpp
	$(call compile_for_host,-std=gnu++17 -I$(ASCEND_HEADERS))
$(PREPARED)/description.json: $(HOST_OBJECTS)
	$(QUIET)g++ -no-pie -Wl,--unresolved-symbols=ignore-all $^ -o $(@D)/describe
	@$(@D)/describe $@.new && mv $@.new $@

# `built` makes this first, since the next make reads the list of what it wrote.
.PHONY: prepared other-names
PREPARE = scripts/toolchain.sh require $(PYTHON):python3 && PYTHONPATH=scripts $(PYTHON) -m tilecore.ascendc
other-names:
	@$(PREPARE).header_names $(APP_DIR)/op_host $(PREPARED)/other-names
prepared: $(DESCRIPTION)
	@$(PREPARE) --project $(APP_DIR) --shown=$(call quote,$(value APP)) \
	    $(DESCRIPTION:%=--description %) --out $(PREPARED)/generated $(OWN_SOURCES)
ifneq ($(filter prepared,$(MAKECMDGOALS)),)
-include $(addsuffix .d,$(call current,$(HOST_OBJECTS)))
else
-include $(PREPARED)/generated/sources.mk
endif

OWN_SOURCES := $(APP_SOURCES)
APP_SOURCES := $(filter-out $(REWRITTEN),$(APP_SOURCES)) $(HOST_SOURCES)
APP_CFLAGS += $(ASCEND_INCLUDES) -I$(PREPARED)/generated
LAYER_OBJECTS := $(patsubst %,$(OBJECTS)/%.o,$(wildcard runtime/ascendc/*.cpp))
ASCEND_OBJECTS := $(GENERATED:%=$(APP_BUILD)/generated/%.o) $(LAYER_OBJECTS)

# The project's files are as Ascend's tools took them, so they get only the warnings that are on by
# default. Kernels use one buffer as several types, and narrow freely between float and half.
APP_WARNINGS := -Wno-narrowing
# Before C++20, GCC does not look for a call such as ReduceSum<float>(...) in its arguments' namespace.
KERNEL_FLAGS := -std=gnu++20 -Wno-deprecated -Wno-volatile -fno-strict-aliasing -fno-math-errno -fpermissive -Wno-attributes
# Each build of a kernel has its own meaning for the same names.
$(APP_BUILD)/generated/%.build.cpp.o: PRIVATE_NAMES := -fwhole-program
$(APP_BUILD)/generated/%.o: $(PREPARED)/generated/% $(APP_BUILD)/flags
	$(call compile,$(FLAGS_OF_SOURCE) $(if $(filter %.cpp,$<),$(KERNEL_FLAGS)) $(PRIVATE_NAMES) $(USERS_PATHS) \
	    $(addprefix -iquote ,$(sort $(dir $(REWRITTEN)))))
# GCC takes a tile on the stack for an input that was never written.
$(LAYER_OBJECTS): $(OBJECTS)/%.o: % $(FLAGS_STAMP)
	$(call compile,$(call as_cxx,$(LIBRARY_CFLAGS)) -I$(ASCEND_HEADERS) -Wno-maybe-uninitialized)
