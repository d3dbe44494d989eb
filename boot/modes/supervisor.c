/* Supervisor mode: harts, wake-ups and the timer are the SBI firmware's. */
#include "boot/boot.h"
#include "boot/csr.h"
#include "boot/mode.h"
#include "boot/sbi.h"

void tc_later_hart_entry(void);

bool tc_mode_start_hart(unsigned hart)
{
    return !sbi_call(SBI_HART_START, hart, (uintptr_t)tc_later_hart_entry, 0).error;
}

void tc_mode_wake(unsigned hart)
{
    /* No PMP guards a stack here, so look whenever work is handed over. The call costs far more. */
    tc_stack_check_own();
    sbi_call(SBI_SEND_IPI, 1, hart, 0);
}

void tc_mode_clear_wake(unsigned hart)
{
    (void)hart;
    CSR_CLEAR(sip, SOFTWARE_INTERRUPT);
}

uint64_t tc_mode_time(void)
{
    return CSR_READ_COUNTER(time);
}

uint64_t tc_mode_due(unsigned hart)
{
    (void)hart;
    return 0;
}

void tc_mode_set_due(uint64_t time)
{
    sbi_call(SBI_SET_TIMER, (uintptr_t)time, time >> 32 /* read on RV32 only */, 0);
}

uint64_t tc_cycles(void)
{
    return CSR_READ_COUNTER(cycle);
}

bool tc_mode_counts_cycles(void)
{
    if (!EXECUTES("csrr t1, cycle"))
        return false;
    const unsigned long before = CSR_READ(cycle);
    return CSR_READ(cycle) != before;
}

void tc_mode_forbid_writes(tc_bounds first, tc_bounds second)
{
    (void)first;
    (void)second;
}

bool tc_has_pmp(void)
{
    return false;
}
