/* Telling our arguments from Linux's, which a loader leaves in the same place. The word "tilecore:"
 * says that what follows is ours; scripts/make/qemu.mk puts it before ARGS. */
#ifndef BOOT_BOOTARGS_H
#define BOOT_BOOTARGS_H

#define SPACES " \t\n\r"

/* All of a device tree's bootargs, unless they were written for Linux. Then it is the part from the
 * mark on, or null. */
const char *tc_bootargs_ours(const char *line);
/* The line, less a mark at its start. */
const char *tc_bootargs_unmarked(const char *line);

#endif
