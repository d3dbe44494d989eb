# Cases run in the order of their files, so the vector unit is tried before any operator.
APP_SOURCES := $(wildcard tests/harness/*.c) $(APP_DIR)/vector_unit.c \
    $(filter-out %/vector_unit.c,$(APP_SOURCES))
APP_CFLAGS += -Werror -Itests/harness -DTEST_FRUGAL
# With no float cases to report, picolibc's printf for integers saves several KiB.
APP_LDFLAGS += $(if $(call arch_has,zve32f),,-Wl$(comma)--defsym=vfprintf=__l_vfprintf)
