APP_SOURCES += $(wildcard tests/harness/*.c)
APP_CFLAGS += -Itests/harness
