/* A hart has one compare register, which the program's alarm and the checker's tick share. */
#include "boot/csr.h"
#include "boot/interrupt.h"
#include "boot/mode.h"

#define NEVER UINT64_MAX
enum { MICROSECONDS = 1000000, MILLISECONDS = 1000 }; /* in a second */

static _Thread_local struct {
    tc_callback callback; /* with no handler while it is stopped */
    /* `next` is in microseconds after `start`, so that no rounding to ticks adds up. */
    uint64_t start, next, due;
    uint32_t period;
} alarm;

static _Thread_local struct {
    void (*call)(const tc_trap *interrupted); /* null while it is stopped */
    uint64_t period, due;
    bool interrupts_were_on;
} tick;

static uint64_t compares[TC_MAX_HARTS]; /* as they were surveyed, or as we wrote them */

/* value * to / from, rounded down after adding `bias`. Only the result need fit. */
static uint64_t scale(uint64_t value, uint32_t to, uint32_t from, uint32_t bias)
{
    return value / from * to + (value % from * to + bias) / from;
}

void tc_timer_survey(void)
{
    for (unsigned worker = 0; tc_has_timer() && worker < tc_machine.workers; worker++)
        compares[tc_machine.worker_hart[worker]] = tc_mode_due(tc_machine.worker_hart[worker]);
}

static bool program_has_written(void)
{
    return !TC_SUPERVISOR && tc_mode_due(tc_this_hart.id) != compares[tc_this_hart.id];
}

/* A write is slow, above all through SBI, and the watchdog comes by for each block. */
static void arm(bool even_if_unchanged)
{
    uint64_t due = alarm.callback.handler ? alarm.due : NEVER;
    if (tick.call && tick.due < due)
        due = tick.due;
    if (due == NEVER) {
        CSR_CLEAR(MODE(ie), TIMER_INTERRUPT);
        return;
    }
    if (even_if_unchanged || due != compares[tc_this_hart.id])
        tc_mode_set_due(due);
    compares[tc_this_hart.id] = due;
    CSR_SET(MODE(ie), TIMER_INTERRUPT);
}

static void schedule_alarm(uint64_t microseconds)
{
    alarm.next = microseconds;
    alarm.due =
        alarm.start + scale(microseconds, tc_this_board.timer_hz, MICROSECONDS, MICROSECONDS - 1);
}

static void ring_alarm(void)
{
    const tc_callback callback = alarm.callback;
    if (alarm.period)
        alarm.due = NEVER;
    else
        alarm.callback.handler = NULL;
    tc_handler_run(callback);
    if (!alarm.callback.handler || alarm.due != NEVER) /* It was stopped, or started anew. */
        return;
    /* The first that is still to come, so that a slow handler leaves time for the program. */
    const uint64_t now =
        scale(tc_mode_time() - alarm.start, MICROSECONDS, tc_this_board.timer_hz, 0);
    const uint64_t missed = now > alarm.next ? (now - alarm.next) / alarm.period : 0;
    schedule_alarm(alarm.next + (missed + 1) * alarm.period);
}

bool tc_timer_serve(const tc_trap *interrupted)
{
    if (!alarm.callback.handler && !tick.call)
        return false;
    if (!alarm.callback.handler && program_has_written()) {
        CSR_CLEAR(MODE(ie), TIMER_INTERRUPT); /* It has no handler, so it must be polling. */
        return true;
    }
    const uint64_t now = tc_mode_time();
    if (tick.call && now >= tick.due) {
        tick.due = now + tick.period;
        tick.call(interrupted);
    }
    if (alarm.callback.handler && now >= alarm.due)
        ring_alarm();
    arm(true);
    return true;
}

tc_status tc_alarm_start(uint32_t delay, uint32_t period, tc_handler *handler, void *argument)
{
    if (!handler)
        return tc_interrupt_fail(TC_ERROR_ARGUMENT, "%s: the handler is null", __func__);
    if (!tc_has_timer())
        return tc_interrupt_fail(TC_ERROR_UNSUPPORTED, "%s: board %s has no timer", __func__,
                                 tc_this_board.name);
    TC_TRY(tc_interrupts_open(__func__));
    tc_interrupts_hold();
    alarm.callback = (tc_callback){handler, argument};
    alarm.period = period;
    alarm.start = tc_mode_time();
    schedule_alarm(delay);
    arm(true);
    tc_interrupts_release();
    return TC_OK;
}

void tc_alarm_stop(void)
{
    tc_interrupts_hold();
    if (alarm.callback.handler) {
        alarm.callback.handler = NULL;
        arm(false);
    }
    tc_interrupts_release();
}

const char *tc_timer_taken(void)
{
    if (!tc_vector_is_ours())
        return "trap vector";
    if (!tc_has_timer() || alarm.callback.handler)
        return NULL;
    const unsigned long enabled = CSR_READ(MODE(ie)) & ~(tick.call ? TIMER_INTERRUPT : 0UL);
    if (enabled & TIMER_INTERRUPT || program_has_written())
        return "timer";
    /* It may mean them only to end a wfi, and the tick would make traps of them. */
    return enabled && !tc_interrupts_are_open() ? "interrupt enables" : NULL;
}

bool tc_timer_start(unsigned milliseconds, void (*call)(const tc_trap *interrupted))
{
    if (!tc_has_timer())
        return false;
    const uint64_t period = (uint64_t)tc_this_board.timer_hz * milliseconds / MILLISECONDS;
    tc_interrupts_hold();
    if (period != tick.period)
        tick.due = tc_mode_time() + period;
    tick.period = period;
    if (!tick.call)
        tick.interrupts_were_on = tc_interrupts_switch(true);
    tick.call = call;
    arm(false);
    tc_interrupts_release();
    return true;
}

bool tc_timer_stop(void)
{
    tc_interrupts_hold();
    const bool was_running = tick.call, own_vector = !tc_vector_is_ours();
    const bool upset = was_running && (own_vector || !(CSR_READ(MODE(ie)) & TIMER_INTERRUPT));
    tick.call = NULL;
    /* What a kernel has meanwhile set up for a vector of its own stays as it is. */
    if (was_running && !(own_vector && program_has_written()))
        arm(false);
    if (was_running && !own_vector && !tc_interrupts_are_open())
        tc_interrupts_switch(tick.interrupts_were_on);
    tc_interrupts_release();
    return !upset;
}
