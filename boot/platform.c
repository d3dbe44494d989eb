/* The boot code as a platform of the runtime. It has one task, and so needs no lock. */
#include <stdio.h>
#include <stdlib.h>
#include <tilecore/board.h>
#include <tilecore/platform.h>

#include "boot/boot.h"
#include "boot/csr.h"
#include "boot/mode.h"
#include "boot/sbi.h"

enum { SEVERAL_HARTS = TC_MAX_HARTS > 1 }; /* If not, a small ROM is spared the code for them. */

static bool started;

static void start(unsigned worker)
{
    TC_PUBLISH(started, true);
    tc_worker_wake(worker);
}

static void park(unsigned worker)
{
    (void)worker;
    tc_worker_sleep();
}

static void settle(void)
{
    if (TC_SUPERVISOR) /* No PMP guards the stack, so look before results are used. */
        tc_stack_check_own();
    fflush(stdout); /* A worker never exits, so an unfinished line would never show. */
}

static tc_time read_clock(void)
{
    static enum { UNTRIED, CYCLES, TIMER } source;
    if (source == UNTRIED)
        source = tc_mode_counts_cycles() ? CYCLES : TIMER;
    if (source == CYCLES)
        return (tc_time){tc_cycles(), 0};
    return (tc_time){tc_has_timer() ? tc_mode_time() : 0, tc_this_board.timer_hz};
}

static bool is_emulated(void)
{
    enum { SPIKE = 5, QEMU = 42 }; /* their marchid, in the ISA manual's list */
    const long id =
        TC_SUPERVISOR ? sbi_call(SBI_ARCHITECTURE, 0, 0, 0).value : (long)CSR_READ(marchid);
    return tc_this_board.emulated || id == SPIKE || id == QEMU;
}

static void fatal(const char *message)
{
    printf("%s\n", message);
    exit(1);
}

void tc_start_runtime(void)
{
    const tc_platform platform = {
        .name = tc_this_board.name,
        .local = (void *)tc_layout.local_start,
        .local_bytes = tc_layout.local_bytes,
        .caches = tc_this_board.caches,
        .lacks = tc_machine.vector_f16 ? 0 : TC_TYPE(TC_F16),
        .emulated = is_emulated(),
        .workers = tc_machine.workers,
        .harts = tc_machine.worker_hart,
        .start = SEVERAL_HARTS ? start : NULL,
        .park = SEVERAL_HARTS ? park : NULL,
        .wake = SEVERAL_HARTS ? tc_worker_wake : NULL,
        .settle = SEVERAL_HARTS ? settle : NULL,
        .clock = read_clock,
        .fatal = fatal,
    };
    if (tc_platform_start(&platform) != TC_OK)
        tc_boot_refuse((const char *const[]){tc_last_error(), NULL});
}

void tc_worker_serve(void)
{
    while (!TC_OBSERVE(started))
        tc_worker_sleep();
    tc_platform_serve(tc_this_hart.worker);
}
