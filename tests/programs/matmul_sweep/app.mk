# The self-test's matrix cases, on many more and larger shapes.
APP_SOURCES := $(wildcard tests/harness/*.c tests/selftest/matmul/*.c) tests/selftest/elementwise/on_tiles.c
APP_CFLAGS += -Werror -Itests/harness -DROUNDS=12
