# For a program that has C++ files. Nothing here is fetched or built for any other.

# $(call found,COMMAND,WHAT) gives what it prints, and stops make if it fails.
found = $(shell $(1))$(if $(filter-out 0,$(.SHELLSTATUS)),$(error $(2); see the messages above))

ifdef ON_LINUX
LINKER := $(call found,scripts/toolchain.sh linux-c++ $(firstword $(LINUX_GCC)),no C++ compiler)
$(addsuffix .o,$(CXX_FILES)): COMPILER = $(LINKER)
else
CXX_HEADERS := $(call found,scripts/toolchain.sh c++,no C++ headers)
# Not -isystem: they must come before picolibc's, which its specs put first among those. The image has
# no tables for unwinding or for types.
CXX_FLAGS := -I$(CXX_HEADERS) -I$(CXX_HEADERS)/riscv64-unknown-elf/$(MULTILIB) -fno-exceptions -fno-rtti
CXX_LIBRARY := $(TYPED_BUILD)/libtilecore_cxx.a
endif
CXX_FLAGS += -std=$(if $(ASCEND_PROJECT),gnu++17,gnu++20) -Wno-missing-field-initializers
# $(call as_cxx,FLAGS FOR C)
as_cxx = $(filter-out -std=gnu11,$(1)) $(CXX_FLAGS)

# Debian's build of the library cannot be linked above 2 GiB, where RISC-V's memory usually lies.
# runtime/cxx has the parts that the headers most often leave to it.
ifdef CXX_LIBRARY
CXX_OBJECTS := $(patsubst %,$(TYPED_BUILD)/%.o,$(wildcard runtime/cxx/*.cpp))
$(CXX_OBJECTS): $(TYPED_BUILD)/%.o: % $(TYPED_STAMP)
	$(call compile,$(call as_cxx,$(TYPED_CFLAGS)) -std=gnu++20 -g0)
$(CXX_LIBRARY): $(CXX_OBJECTS)
	@rm -f $@.new
	$(QUIET)$(TOOL_PREFIX)ar qcs $@.new $^
	@mv $@.new $@
-include $(addsuffix .d,$(call current,$(CXX_OBJECTS)))
endif
