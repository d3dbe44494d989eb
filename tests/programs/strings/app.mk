APP_SOURCES += $(wildcard tests/harness/*.c)
# The calls must reach the library, and the references must not become calls.
APP_CFLAGS += -Werror -Itests/harness -fno-builtin
