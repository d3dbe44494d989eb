# For `tilecore profile`: gets what it needs, and prints the path of the image.
.PHONY: profile-tools
profile-tools:
	@scripts/toolchain.sh require llvm-mca-22:llvm-22 cc:gcc >&2
	@printf '%s\n' $(call quote,$(abspath $(ELF)))
