.PHONY: size
size: built ## Show the memory that APP needs (default: examples/div)
	@$(TOOL_PREFIX)size -A $(ELF) | awk -v app=$(call quote,$(value APP)) ' \
	    /^(\.text|\.rodata|tc_ops|\.tdata|\.data|\.checksum.*) / { code += $$2 } \
	    /^\.(data|bss) / { data += $$2 } /^\.(local|harts) / { harts += $$2 } \
	    END { printf "%s\n  code and constants: %d bytes\n  data: %d bytes\n", app, code, data; \
	          printf "  stacks and local buffers: %d bytes\n", harts }'
