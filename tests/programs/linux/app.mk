APP_CFLAGS += -Werror -D_GNU_SOURCE
APP_LDFLAGS += $(foreach name,tc_linux_cycles syscall getauxval sysconf,-Wl$(comma)--wrap=$(name))
