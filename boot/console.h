/* For a driver whose device is the console and more. */
#ifndef BOOT_CONSOLE_H
#define BOOT_CONSOLE_H

#include "boot/machine.h"

/* Held while a hart prints. */
extern tc_lock tc_console_lock;

#endif
