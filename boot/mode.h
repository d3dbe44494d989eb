/* What differs between machine and supervisor mode. One file of modes/ is linked into an image. */
#ifndef BOOT_MODE_H
#define BOOT_MODE_H

#include <tilecore/board.h>

#include "boot/machine.h"

/* Sends a hart that has not yet run to reset.S. Returns false if it cannot come. */
bool tc_mode_start_hart(unsigned hart);

/* Raise and lower a hart's software interrupt. A hart lowers only its own. */
void tc_mode_wake(unsigned hart);
void tc_mode_clear_wake(unsigned hart);

/* Whether tc_cycles works on this hart. Its counter may trap, or stand still. */
bool tc_mode_counts_cycles(void);

static inline bool tc_has_timer(void)
{
    return tc_this_board.timer_hz && (TC_SUPERVISOR || tc_this_board.clint);
}

/* The ticks of the board's timer so far. */
uint64_t tc_mode_time(void);
/* Has this hart's timer interrupt come at that time, and not before. */
void tc_mode_set_due(uint64_t time);
/* What a hart's compare register holds. Supervisor mode cannot tell, and gives 0. */
uint64_t tc_mode_due(unsigned hart);

/* Forbids this hart to write within the two ranges until it is reset, as far as it can. */
void tc_mode_forbid_writes(tc_bounds first, tc_bounds second);

#endif
