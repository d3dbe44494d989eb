# picolibc's printf without floating point, which saves several KiB.
APP_LDFLAGS += -Wl,--defsym=vfprintf=__l_vfprintf
# This board has one hart and the program takes no arguments, so it does without a device tree.
ifeq ($(BOARD_NAME),virt-rv32-int)
APP_LDFLAGS += -Wl,--defsym=tc_probe_device_tree=0,--defsym=tc_arguments_keep=0
endif
