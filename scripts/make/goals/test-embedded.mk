.PHONY: test-embedded
test-embedded: venv ## Test BOARD=none with floats, several workers, each engine and the self-test
	@scripts/toolchain.sh require $(TEST_TOOLS)
	@TILECORE_EVERY_EMBEDDING=1 $(VENV)/bin/pytest -q tests/host/test_embedding.py $(TESTS)

tidy/examples/own_firmware/% tidy/tests/programs/embedded/%: \
    TIDY_FLAGS += -DTC_WORKERS=4 -Iexamples/own_firmware
# It includes the headers of emitted models, which only the example's user has.
tidy/examples/own_firmware/models.c:
	@:
