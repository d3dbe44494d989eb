APP_SOURCES += $(wildcard tests/harness/*.c) tests/selftest/runtime/probe.c
# These cases test the boot layer itself, so they see its headers. The host's tests pick them by
# name: those that are not sound_ end the program, or must be the first in it.
APP_CFLAGS += -Werror -Itests/harness -I.
