APP_SOURCES += tests/bench/main.c tests/bench/timing.c tests/harness/check.c tests/harness/data.c
APP_CFLAGS += -Itests/harness -Itests/bench
