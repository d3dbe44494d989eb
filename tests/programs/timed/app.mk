APP_SOURCES += $(wildcard tests/harness/*.c) tests/selftest/runtime/probe.c
APP_SOURCES += examples/div_custom/div_custom.c
APP_CFLAGS += -Werror -Itests/harness -Iexamples
