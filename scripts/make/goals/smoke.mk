.PHONY: smoke
smoke: ## Run the smoke test, which is short enough for RTL simulation
	@$(MAKE) run APP=tests/smoke BOARD=$(call quote,$(value BOARD)) ARGS=$(call quote,$(value ARGS))
