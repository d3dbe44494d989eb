## TESTS: arguments for pytest, such as "-k trap"
# The install tests build copies of the sources elsewhere; ccache lets them reuse these objects.
ifneq ($(filter test,$(MAKECMDGOALS)),)
$(shell scripts/toolchain.sh require ccache:ccache)
export CCACHE_NOHASHDIR := 1
endif

# Installed first, since tests that run side by side cannot both use apt.
TEST_TOOLS := cc:gcc clang-22:clang-22 clang-format-22:clang-format-22 clang-tidy-22:clang-tidy-22 \
    llvm-mca-22:llvm-22 cmake:cmake pkg-config:pkg-config git:git

# $(call pytest,MARKERS)
pytest = scripts/toolchain.sh require $(TEST_TOOLS) && \
    $(VENV)/bin/pytest -q -n $(JOBS) --dist worksteal -m '$(1)' $(TESTS)

.PHONY: test test-long
test: built venv model-wheels ## Run the tests, on the matrix of configurations
	@$(call pytest,not long)
test-long: built venv ## Run the slowest tests, such as a whole build with Clang
	@$(call pytest,long)

# Apart from `make test`, since it fetches a second toolchain and builds the library with it.
.PHONY: test-linux
test-linux: venv ## Test BOARD=linux under qemu-user
	@$(MAKE) built BOARD=linux
	@$(VENV)/bin/pytest -q -n $(JOBS) --dist worksteal tests/host/on_linux.py $(TESTS)
