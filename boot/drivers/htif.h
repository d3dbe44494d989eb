/* The two ways in which a simulator does work for its guest. */
#ifndef BOOT_DRIVERS_HTIF_H
#define BOOT_DRIVERS_HTIF_H

#include <stdbool.h>
#include <stdint.h>

/* Has the host make the RISC-V Linux system call whose number and arguments `call` holds. Returns
 * the result, or a negated errno. QEMU knows only a write of one byte to descriptor 1. */
enum { HTIF_CALL_WORDS = 8, HTIF_CALL_WRITE = 64 };
intptr_t tc_htif_call(uint64_t call[HTIF_CALL_WORDS]);

/* Makes a semihosting call. False where the breakpoint traps instead, as it does on Spike. */
bool tc_try_semihosting(uintptr_t operation, uintptr_t parameter, uintptr_t *result);

#endif
