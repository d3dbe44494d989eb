/* Which handler an interrupt goes to, and when. */
#include "boot/interrupt.h"

#include <stdio.h>

#include "boot/csr.h"

#pragma weak tc_trap_explain

enum { CAUSES = __riscv_xlen, EXTERNAL_CAUSE = TC_SUPERVISOR ? 9 : 11 };

static _Thread_local tc_callback attached[CAUSES];
static _Thread_local struct {
    unsigned holds;
    bool on_after_holds;
    bool open;
    bool served; /* since the last wait */
} hart;

void tc_interrupts_hold(void)
{
    const bool on = CSR_READ(MODE(status)) & STATUS_INTERRUPTS_ON;
    CSR_CLEAR(MODE(status), STATUS_INTERRUPTS_ON);
    if (hart.holds++ == 0)
        hart.on_after_holds = on;
}

void tc_interrupts_release(void)
{
    if (hart.holds <= (tc_running_handler ? 1U : 0U)) /* The first is tc_interrupt_serve's. */
        TC_MUST(tc_interrupt_fail(TC_ERROR_ARGUMENT, "%s: interrupts are not held", __func__));
    if (--hart.holds == 0 && hart.on_after_holds)
        CSR_SET(MODE(status), STATUS_INTERRUPTS_ON);
}

uintptr_t tc_trap_vector(void)
{
    return CSR_READ(MODE(tvec));
}

bool tc_vector_is_ours(void)
{
    const uintptr_t base = tc_trap_vector() & ~(uintptr_t)VECTOR_MODE;
    return base == (uintptr_t)tc_trap_entry || base == (uintptr_t)tc_interrupt_vector;
}

bool tc_interrupts_switch(bool on)
{
    const bool was_on = hart.on_after_holds;
    if ((tc_trap_vector() & ~(uintptr_t)VECTOR_MODE) == (uintptr_t)tc_trap_entry)
        CSR_WRITE(MODE(tvec), tc_interrupt_vector);
    hart.on_after_holds = on;
    return was_on;
}

tc_status tc_interrupts_open(const char *caller)
{
    if (!tc_vector_is_ours())
        return tc_interrupt_fail(TC_ERROR_UNSUPPORTED,
                                 "%s: the program has set its own trap vector on hart %u", caller,
                                 tc_this_hart.id);
    if (hart.open)
        return TC_OK;
    tc_interrupts_hold();
    tc_handlers_prepare();
    tc_interrupts_switch(true);
    hart.open = true;
    tc_interrupts_release();
    return TC_OK;
}

bool tc_interrupts_are_open(void)
{
    return hart.open;
}

tc_status tc_interrupt_attach(unsigned cause, tc_handler *handler, void *argument)
{
    if (cause == TC_INTERRUPT_EXTERNAL)
        cause = EXTERNAL_CAUSE;
    if (cause >= CAUSES)
        return tc_interrupt_fail(TC_ERROR_ARGUMENT, "%s: the cause is %u, and must be below %d",
                                 __func__, cause, CAUSES);
    const unsigned long bit = 1UL << cause;
    if (bit & (TIMER_INTERRUPT | SOFTWARE_INTERRUPT))
        return tc_interrupt_fail(TC_ERROR_ARGUMENT, "%s: cause %u %s", __func__, cause,
                                 bit == TIMER_INTERRUPT ? "is the timer's; use tc_alarm_start"
                                                        : "wakes tilecore's workers");
    if (handler)
        TC_TRY(tc_interrupts_open(__func__));
    tc_interrupts_hold();
    if (handler) // NOLINT(bugprone-branch-clone): the instructions differ
        CSR_SET(MODE(ie), bit);
    else
        CSR_CLEAR(MODE(ie), bit);
    const bool enabled = CSR_READ(MODE(ie)) & bit; /* One that the core lacks stays zero. */
    attached[cause] = (tc_callback){enabled ? handler : NULL, argument};
    tc_interrupts_release();
    return handler && !enabled ? tc_interrupt_fail(TC_ERROR_UNSUPPORTED,
                                                   "%s: hart %u has no interrupt with cause %u",
                                                   __func__, tc_this_hart.id, cause)
                               : TC_OK;
}

void tc_interrupt_wait(void)
{
    if (tc_running_handler)
        tc_handler_refuse("waits for an interrupt");
    tc_interrupts_hold();
    tc_console_yield();
    if (!hart.served)
        __asm__ volatile("wfi" ::: "memory"); /* A pending interrupt ends it, though held. */
    const unsigned holds = hart.holds;
    const bool on = hart.on_after_holds;
    hart.holds = 0;
    if (on)
        CSR_SET(MODE(status), STATUS_INTERRUPTS_ON);
    CSR_CLEAR(MODE(status), STATUS_INTERRUPTS_ON);
    hart.holds = holds;
    hart.served = false;
    tc_interrupts_release();
}

/* With Smdbltrp or Ssdbltrp, a fault or a probe in the handler would be a double trap, which stops
 * the hart with no report. Only a return ends a trap on every core, so this makes one, in place.
 * The checker's guard and the vector unit go off first; the latter keeps its contents and vstart.
 */
static void leave_trap_state(void)
{
    CSR_CLEAR(MODE(status), STATUS_WERE_ON | STATUS_VECTOR | (TC_SUPERVISOR ? 0 : STATUS_MPRV));
    __asm__ volatile("lla t0, 1f\n csrw " TEXT(MODE(epc)) ", t0\n" TEXT(MODE(ret)) "\n 1:"
                     :
                     :
                     : "t0", "memory");
}

static bool dispatch(const tc_trap *trap)
{
    const unsigned long cause = trap->cause & ~CAUSE_INTERRUPT;
    if (cause >= CAUSES)
        return false;
    if (1UL << cause == TIMER_INTERRUPT)
        return tc_timer_serve(trap);
    if (!attached[cause].handler)
        return false;
    tc_handler_run(attached[cause]);
    /* A device outranks the timer, and one that is never quietened would starve the watchdog. */
    if (CSR_READ(MODE(ip)) & CSR_READ(MODE(ie)) & TIMER_INTERRUPT)
        tc_timer_serve(trap);
    return true;
}

/* trap_entry.S has saved the integer and float registers. */
void tc_interrupt_serve(uintptr_t return_address, uintptr_t stack, uintptr_t frame)
{
    const tc_trap trap = {
        CSR_READ(MODE(cause)), CSR_READ(MODE(epc)), 0, return_address, stack, frame};
    const unsigned long status = CSR_READ(MODE(status));
    leave_trap_state();
#ifdef __riscv_flen
    const unsigned long float_status = CSR_READ(fcsr);
    CSR_WRITE(fcsr, 0); /* A kernel may have changed the rounding mode. */
#endif
    const unsigned holds = ++hart.holds;
    const bool handled = dispatch(&trap);
    if (hart.holds-- != holds)
        tc_handler_refuse("returns with interrupts held");
    hart.served = true;
#ifdef __riscv_flen
    CSR_WRITE(fcsr, float_status);
#endif
    CSR_WRITE(MODE(epc), trap.pc);
    CSR_WRITE(MODE(status), status);
    if (!handled)
        tc_trap_report(return_address, stack, frame);
}

void tc_interrupt_fault(uintptr_t return_address, uintptr_t stack, uintptr_t frame)
{
    if (tc_running_handler) {
        if (!tc_trap_explain) /* As tc_trap_report does, before anything is printed. */
            tc_stacks_check(stack);
        tc_handler_abandon();
        tc_console_seize();
        /* Not printf, whose frames would overwrite those that the checker is about to read. */
        puts("tilecore: an interrupt handler has trapped");
    }
    tc_trap_report(return_address, stack, frame);
}
