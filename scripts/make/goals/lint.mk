## FILES: the C files for `make lint` and `make format` (default: all)
FILES ?= $(shell find include boot runtime kernels examples tests scripts -name '*.[ch]')
HOST_C = $(filter scripts/%.c,$(FILES))
TARGET_C = $(filter-out $(HOST_C),$(filter %.c,$(FILES)))
LINT_TOOLS = scripts/toolchain.sh require clang-format-22:clang-format-22 \
    clang-tidy-22:clang-tidy-22 shellcheck:shellcheck

TIDY_FLAGS = --target=riscv64-unknown-elf -march=$(ARCH) -mabi=$(ABI) -std=gnu11 $(WARNINGS) \
    -nostdlibinc -isystem $(PICOLIBC_DIR)/include -Iinclude -I. -Itests/harness -Iexamples \
    -DTC_ARCH='""' -DTC_BOARD_NAME='""' -DTC_SUPERVISOR=0
# A typed source is checked as the first type that it lists.
tidy_flags = $(if $(filter $(HOST_C),$(1)),-std=gnu11 $(WARNINGS) -I.,$(TIDY_FLAGS) \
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

tidy: $(addprefix tidy/,$(TARGET_C) $(HOST_C))
tidy/%:
	@clang-tidy-22 --quiet $* -- $(call tidy_flags,$*)

format: venv ## Reformat the C and Python
	@$(LINT_TOOLS)
	@clang-format-22 -i $(FILES)
	@$(VENV)/bin/ruff check -q --select I --fix . && $(VENV)/bin/ruff format -q .
