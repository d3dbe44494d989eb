APP_SOURCES += tests/harness/check.c tests/harness/data.c
APP_CFLAGS += -Werror -Itests/harness
