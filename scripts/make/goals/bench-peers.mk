.PHONY: bench-peers bench-report
bench-peers: ## Measure Debian's OpenBLAS beside tilecore, into build/bench-peers-CORE.tsv
	@scripts/toolchain.sh require llvm-mca-22:llvm-22 cc:gcc $(PYTHON):python3
	@$(TETHERED) env PYTHONPATH=scripts $(PYTHON) -m tilecore.bench_peers --core $(call quote,$(CORE)) \
	    --only=$(call quote,$(value ONLY)) --out $(BUILD)/bench-peers-$(CORE).tsv

bench-report: ## Rewrite the tables and chart of docs/performance.md from those results
	@PYTHONPATH=scripts $(PYTHON) -m tilecore.bench_report --results $(BUILD) --page docs/performance.md
