/* The checks at the start and end of a block, and at its barriers. */
#include "runtime/check/launch.h"

void tc_check_block_enter(void)
{
    tc_guard_prepare();
    tc_local_enter();
    tc_races_enter();
    tc_watchdog_note(TC_IN_KERNEL);
    tc_guard_enter();
}

void tc_check_block_finish(void)
{
    tc_guard_leave();
    tc_local_finish();
    tc_races_commit();
    tc_check_block_leave();
}

void tc_check_block_leave(void)
{
    tc_guard_leave();
    tc_copies_forget();
    tc_watchdog_note(TC_IDLE);
}

void tc_check_barrier_enter(void)
{
    tc_races_commit();
    tc_watchdog_note(TC_AT_BARRIER);
}

void tc_check_barrier_leave(void)
{
    tc_races_pass_barrier();
    tc_watchdog_note(TC_IN_KERNEL);
}
