# tilecore's commands. `make help` lists them; scripts/make/ holds the rules.
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

# Starts a recipe's last command so that it ends when make does, even if make is killed.
TETHERED := exec setpriv --pdeathsig TERM

include scripts/make/config.mk
ifneq ($(filter-out $(GOALS_WITHOUT_TOOLS),$(or $(MAKECMDGOALS),all)),)
include scripts/make/toolchain.mk
include scripts/make/progress.mk
include scripts/make/library.mk
include scripts/make/app.mk
include scripts/make/plugins.mk
include scripts/make/qemu.mk
endif
include scripts/make/python.mk
include $(sort $(wildcard scripts/make/goals/*.mk))

.PHONY: all help clean
all: image venv ## Build the self-test image and the Python environment

HELP_SOURCES = Makefile $(sort $(wildcard scripts/make/*.mk scripts/make/*/*.mk))
COLUMNS_OF_HELP = LC_ALL=C sort | awk -F'|' '{ printf "  %-16s%s\n", $$1, $$2 }'
help: ## List the commands and variables
	@echo Commands:
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' $(HELP_SOURCES) | $(COLUMNS_OF_HELP)
	@echo Variables:
	@sed -n 's/^## \([A-Z_0-9]*\): \(.*\)/\1|\2/p' $(HELP_SOURCES) | $(COLUMNS_OF_HELP)

clean: ## Remove what was built; the toolchain's cache stays
	rm -rf $(call quote,$(BUILD))
