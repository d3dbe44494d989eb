/* Kernels that never return. Each worker's timer looks at that worker alone, and ticks only while
 * it runs a block, so that the program finds the hart as it would without the checker. */
#include <stdio.h>
#include <tilecore/interrupt.h>

#include "runtime/check/check.h"

/* A block that keeps calling the runtime may just have much to do, so it gets longer. */
enum { TICKS_PER_SECOND = 4, BUSY_FACTOR = 10 };

/* The linker's number, through data because it lies too far from the pc. */
extern char __watchdog_seconds[];
static const char *volatile const seconds = __watchdog_seconds;

static struct watched {
    volatile tc_activity activity;
    const char *op;
    size_t block;
    volatile unsigned ticks; /* that the block has run for */
    uintptr_t pc;
    tc_trace at; /* the last tick */
} workers[TC_MAX_HARTS];
_Thread_local unsigned tc_quiet_ticks;

static void list_harts(void)
{
    for (unsigned worker = 0; worker < tc_machine.workers; worker++) {
        const struct watched *w = &workers[worker];
        printf("  hart %-5u", tc_machine.worker_hart[worker]);
        if (w->activity == TC_IDLE) {
            puts("in no kernel");
            continue;
        }
        tc_source source = tc_source_of(&w->at);
        printf("%s block %zu, pc 0x%lx, %s %s:%u\n", w->op, w->block, (unsigned long)w->pc,
               w->activity == TC_AT_BARRIER ? "waiting at the barrier in" : "in", source.file,
               source.line);
    }
}

static void tick(const tc_trap *interrupted)
{
    struct watched *w = &workers[tc_this_hart.worker];
    w->pc = interrupted->pc;
    tc_trace_from(&w->at, interrupted->pc, interrupted->return_address, interrupted->frame);
    unsigned limit = (unsigned)(uintptr_t)seconds * TICKS_PER_SECOND;
    if (w->activity != TC_IN_KERNEL)
        return;
    bool quiet = ++tc_quiet_ticks > limit;
    if (quiet || ++w->ticks > limit * BUSY_FACTOR)
        tc_report(&(tc_finding){TC_FAULT_HANG, .at = &w->at, .add_lines = list_harts},
                  "the kernel has run for %u s%s",
                  (quiet ? 1 : BUSY_FACTOR) * limit / TICKS_PER_SECOND,
                  quiet ? " without touching a tile or a window" : "");
}

__attribute__((constructor(101))) static void survey(void)
{
    tc_timer_survey();
}

static bool may_use_timer(void)
{
    static _Thread_local const char *taken;
    if (taken)
        return false;
    tc_interrupts_hold();
    taken = tc_timer_taken();
    if (taken)
        printf("tilecore: the watchdog is off on hart %u: the program has set its own %s, and not "
               "through tilecore/interrupt.h\n",
               tc_this_hart.id, taken);
    tc_interrupts_release();
    return !taken;
}

void tc_watchdog_note(tc_activity activity)
{
    struct watched *w = &workers[tc_this_hart.worker];
    if (activity == TC_IN_KERNEL) {
        w->op = tc_this_thread.running;
        w->block = *tc_this_thread.block;
        if (w->activity == TC_IDLE) /* A loop of barriers can be endless too. */
            w->ticks = 0;
        tc_quiet_ticks = 0;
    }
    const bool was_idle = w->activity == TC_IDLE;
    w->activity = activity;
    if (activity == TC_IDLE && !tc_timer_stop())
        (void)may_use_timer(); /* It says so now, as this may be the last block. */
    if (activity == TC_IN_KERNEL && was_idle && seconds && may_use_timer())
        tc_timer_start(1000 / TICKS_PER_SECOND, tick);
}
