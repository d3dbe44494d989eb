APP_SOURCES += $(wildcard tests/harness/*.c) tests/selftest/runtime/probe.c
# These cases test the boot layer itself, so they see its headers. They run in machine mode.
APP_CFLAGS += -Werror -Itests/harness -I.
APP_LDFLAGS += -Wl,--entry=dirty_reset,--wrap=tc_features_vlen
