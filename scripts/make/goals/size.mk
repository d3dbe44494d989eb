# A section's bytes include any gap that aligns it after the last. Thread-locals lie in .harts.
.PHONY: size
size: built ## Show the memory that APP needs (default: examples/div)
	@$(TOOL_PREFIX)size -A $(ELF) | awk -v app=$(call quote,$(value APP)) ' \
	    !$$2 || /^\.tbss / { next } \
	    { bytes = $$2 + ($$3 > end && $$3 < end + 64 ? $$3 - end : 0); end = $$3 + $$2 } \
	    /^(\.text|\.rodata|tc_ops|\.tdata|\.data|\.checksum.*) / { code += bytes } \
	    /^\.(data|bss) / { data += bytes } /^\.(local|guard|harts) / { harts += bytes } \
	    END { printf "%s\n  code and constants: %d bytes\n  data: %d bytes\n", app, code, data; \
	          printf "  stacks and local buffers: %d bytes\n", harts; \
	          printf "  RAM in all: %d bytes, and what the program takes from the heap\n", data + harts }'

.PHONY: size-test
size-test: ## Hold emitted models to their sizes on rv32imc_zve32x, which `make test` does not build
	@SMALL_ARCH=rv32imc_zve32x $(MAKE) test TESTS='tests/host/test_model_project.py -k "part or 288"'
