## CORE: what `make bench` models: sifive-p670, spacemit-x60 (default) or sifive-x280
CORE ?= spacemit-x60
## ONLY: a regular expression that picks workloads
## TARGETS: a table of target cycles to compare with
TARGETS ?= $(wildcard ../shared/yardstick/targets.tsv)
## CACHED_TARGETS: the same for cached cycles (default: cached-targets.tsv beside TARGETS)
CACHED_TARGETS ?= $(wildcard $(addsuffix cached-targets.tsv,$(dir $(TARGETS))))

BENCH_APP = PYTHONPATH=scripts $(PYTHON) -m tilecore.model.bench_app \
    --models "$$MODELS" --only=$(call quote,$(value ONLY)) --out $(BUILD)/bench-models

# The Ascend C example's operator, with the workloads in place of its program.
ASCEND_BENCH = mkdir -p $(BUILD)/bench-ascend && \
    ln -sfr examples/ascend_div/op_* tests/bench/ascend/* $(BUILD)/bench-ascend

# BENCH_FLAGS takes --mix and --engines.
BENCH = scripts/toolchain.sh require llvm-mca-22:llvm-22 cc:gcc $(PYTHON):python3 && \
    app=$$($(BENCH_APP)) && $(ASCEND_BENCH) && \
    $(TETHERED) env PYTHONPATH=scripts $(PYTHON) -m tilecore.bench --app "$$app" --app $(BUILD)/bench-ascend \
    --core $(call quote,$(CORE)) \
    --only=$(call quote,$(value ONLY)) $(TARGETS:%=--targets %) \
    $(CACHED_TARGETS:%=--cached-targets %) $(BENCH_FLAGS)

.PHONY: bench bench-board
bench: ## Measure modelled cycles, and on the X60 cached ones, into build/bench-CORE.tsv
	@$(BENCH) --out $(BUILD)/bench-$(CORE).tsv

# The model's figures are those of `direct`, which real boards use.
BENCH_BOARD = $(MAKE) APP="$$app" BOARD=$(call quote,$(value BOARD)) \
    COPY=$(if $(filter file,$(origin COPY)),direct,$(COPY))
bench-board: ## Time the workloads by BOARD's clock, or build the image for a board that make cannot run
	@$(if $(value ONLY),$(error bench-board picks workloads by ARGS, which takes parts of their names))
	@app=$$($(BENCH_APP) --int8-only) && $(if $(and $(QEMU_MACHINE)$(ON_SPIKE)$(HOSTED),$(if $(value OUT),,run)),\
	    $(BENCH_BOARD) run TIMEOUT=$(if $(filter file,$(origin TIMEOUT)),3600,$(call quote,$(TIMEOUT))) \
	        ARGS=$(call quote,$(value ARGS)),\
	    $(BENCH_BOARD) image OUT=$(call quote,$(value OUT)))
