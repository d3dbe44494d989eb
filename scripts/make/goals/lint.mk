## FILES: the C and C++ files for `make lint` and `make format` (default: all)
FILES ?= $(shell find include boot runtime kernels examples tests scripts -name '*.[ch]' -o -name '*.cpp')
HOST_C = $(filter scripts/%.c,$(FILES))
LINT_TOOLS = scripts/toolchain.sh require clang-format-22:clang-format-22 \
    clang-tidy-22:clang-tidy-22 shellcheck:shellcheck

TIDY_FLAGS = --target=riscv64-unknown-elf -march=$(ARCH) -mabi=$(ABI) -std=gnu11 $(WARNINGS) \
    -nostdlibinc -isystem $(PICOLIBC_DIR)/include -Iinclude -I. -Itests/harness -Iexamples \
    -DTC_ARCH='""' -DTC_BOARD_NAME='""' -DTC_SUPERVISOR=0
# A typed source is checked as the first type that it lists.
tidy_flags = $(if $(filter $(HOST_C),$(1)),-std=gnu11 $(WARNINGS) -I.,\
    $(filter-out $(if $(filter %.cpp,$(1)),-std=gnu11),$(TIDY_FLAGS)) \
    $(if $(filter $(TYPED_SOURCES),$(1)),$(call type_flags,$(firstword $(call types_of,$(1))))))

.PHONY: lint format tidy
lint: venv ## Check the formatting, and run the linters and the type checker
	@$(LINT_TOOLS)
	@clang-format-22 --dry-run --Werror $(FILES)
	@shellcheck scripts/*.sh .ci/run
	@$(VENV)/bin/ruff format --check -q . && $(VENV)/bin/ruff check -q .
	@$(VENV)/bin/mypy --no-error-summary
	@$(MAKE) -k -j$(JOBS) tidy
	@echo 'lint: no findings'

tidy: $(addprefix tidy/,$(filter %.c %.cpp,$(FILES)))
tidy/%:
	@clang-tidy-22 --quiet $(or $(TIDIED),$*) -- $(call tidy_flags,$*)

tidy/%.cpp: TIDY_FLAGS += -std=gnu++20 -fno-exceptions -fno-rtti -Wno-missing-field-initializers \
    -Iruntime/ascendc/include $(foreach folder,$(shell scripts/toolchain.sh c++),\
    -cxx-isystem $(folder) -cxx-isystem $(folder)/riscv64-unknown-elf -I$(folder))

# An Ascend C project includes what the build generates, and its kernels are checked in that form.
ASCEND_PROJECTS := examples/ascend_div tests/bench/ascend tests/programs/ascend_calls tests/programs/ascend_lone
define tidy_ascend
tidy/$(1)/%: GENERATED = $(BUILD)/ascendc/$$(call link_folder,$(1),$(BUILD)/apps)/generated
tidy/$(1)/%: TIDY_FLAGS += -Iruntime/ascendc/include -Itests/bench -I$(1) -I$$(GENERATED)
$$(addprefix tidy/,$$(wildcard $(1)/*.c* $(1)/op_*/*.cpp)): prepared/$(1)
tidy/$(1)/op_kernel/%: TIDIED = $$(GENERATED)/$$(basename $$(@F)).0.build.cpp
endef
$(foreach project,$(ASCEND_PROJECTS),$(eval $(call tidy_ascend,$(project))))
tidy/tests/programs/ascend_lone/scale.cpp: TIDIED = $(GENERATED)/0.lone.cpp
prepared/%:
	@$(LOCKED_MAKE) -s prepared APP=$*

format: venv ## Reformat the C, C++ and Python
	@$(LINT_TOOLS)
	@clang-format-22 -i $(FILES)
	@$(VENV)/bin/ruff check -q --select I --fix . && $(VENV)/bin/ruff format -q .
