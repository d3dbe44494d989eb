/* The checks at the start and end of a block, and at its barriers. */
#include <string.h>

#include "boot/csr.h"
#include "runtime/check/launch.h"
#include "runtime/check/watch.h"

extern char __code_start[], __code_end[], __data_start[], __tls_bytes[];

/* The linker's number, through data because it lies too far from the pc. */
static const char *volatile const thread_local_bytes = __tls_bytes;

static _Thread_local unsigned long rounding_at_entry;

__attribute__((constructor(101))) static void start_checker(void)
{
    const tc_bounds local = tc_local_reserve();
    TC_NOTE(TC_NOTE_IMAGE, &(tc_noted_image){{(uintptr_t)__code_start, (uintptr_t)__code_end},
                                             {(uintptr_t)__data_start, tc_heap_bounds().end},
                                             {local.start, local.end},
                                             (uintptr_t)tc_source_table(),
                                             tc_machine.vlen / 8,
                                             (uintptr_t)memcpy,
                                             (uintptr_t)memmove,
                                             (uintptr_t)memset,
                                             (uintptr_t)tc_interrupt_entry});
}

static unsigned long rounding_mode(void)
{
#ifdef __riscv_flen
    return CSR_READ(frm);
#else
    return 0;
#endif
}

static __attribute__((noreturn)) void report_rounding(const tc_trace *at)
{
    TC_NOTE(TC_NOTE_ROUNDING, 0);
    tc_report(&(tc_finding){TC_FAULT_ROUNDING, .at = at}, "has left the rounding mode changed");
}

void tc_block_check_rounding(void)
{
    if (tc_this_thread.block && rounding_mode() != rounding_at_entry)
        report_rounding(NULL);
}

void tc_check_block_enter(void)
{
    tc_audit *audit = tc_this_worker.job->audit;
    tc_guard_prepare();
    tc_launch_begin(audit);
    const tc_bounds local = tc_local_enter(), stack = tc_stack_bounds(tc_this_hart.worker);
    tc_races_enter();
    rounding_at_entry = rounding_mode();
    tc_watchdog_note(TC_IN_KERNEL);
    TC_NOTE(TC_NOTE_BLOCK, &(tc_noted_block){audit->number,
                                             (uintptr_t)tc_this_thread.running,
                                             *tc_this_thread.block,
                                             audit->job->plan->blocks,
                                             tc_this_hart.id,
                                             audit->rivals,
                                             {stack.start, stack.end},
                                             {stack.end, stack.end + (uintptr_t)thread_local_bytes},
                                             {local.start, local.end},
                                             tc_stack_room,
                                             (uintptr_t)__builtin_frame_address(0),
                                             tc_trap_vector()});
    tc_guard_enter();
}

void tc_check_block_finish(void)
{
    tc_guard_leave();
    if (rounding_mode() != rounding_at_entry) /* Only the kernel's start is left to name. */
        report_rounding(&(tc_trace){{(uint32_t)(uintptr_t)tc_this_worker.job->plan->kernel}});
    tc_local_finish();
    tc_races_commit(false);
    tc_check_block_leave();
}

void tc_check_excuse_races(void)
{
    if (!tc_this_thread.block)
        return;
    TC_REACHES_GLOBAL_MEMORY();
    tc_races_commit(true);
    TC_NOTE(TC_NOTE_FLAG, 0);
}

void tc_check_block_leave(void)
{
    TC_NOTE(TC_NOTE_BLOCK_END, 0);
    tc_guard_leave();
    tc_copies_forget();
    tc_watchdog_note(TC_IDLE);
}

void tc_check_barrier_enter(void)
{
    tc_races_commit(false);
    tc_watchdog_note(TC_AT_BARRIER);
}

void tc_check_barrier_leave(void)
{
    TC_NOTE(TC_NOTE_BARRIER, 0);
    tc_races_pass_barrier();
    tc_watchdog_note(TC_IN_KERNEL);
}
