/* Keeping tasks apart. */
#include "runtime/host/error.h"
#include "runtime/host/platform.h"

static unsigned taken; /* stands in for a lock that the platform lacks */

static bool take_without_lock(void)
{
#ifdef __riscv_atomic
    return !__atomic_exchange_n(&taken, 1, __ATOMIC_ACQUIRE);
#else
    /* One hart, so only an interrupt can come between the load and the store. */
    enum { INTERRUPTS_ON = 8 };
    unsigned long status;
    __asm__ volatile("csrrci %0, mstatus, %1" : "=r"(status) : "i"(INTERRUPTS_ON) : "memory");
    const bool was_free = !taken;
    taken = 1;
    __asm__ volatile("csrs mstatus, %0" : : "r"(status & INTERRUPTS_ON) : "memory");
    return was_free;
#endif
}

bool tc_take_device(void)
{
    if (tc_this_thread.worker) /* It works for the task that holds the device. */
        return true;
    return TC_TASKS_SHARE_STATE && !tc_this_platform.lock ? take_without_lock()
                                                          : tc_this_platform.lock();
}

void tc_return_device(void)
{
    if (tc_this_thread.worker)
        return;
    if (TC_TASKS_SHARE_STATE && !tc_this_platform.lock)
        TC_PUBLISH(taken, 0);
    else
        tc_this_platform.unlock();
}

tc_status tc_refuse_busy(void)
{
    return tc_relay_error(TC_ERROR_BUSY,
                          TC_TASKS_SHARE_STATE && !tc_this_platform.lock
                              ? "another call is under way, and the platform has no lock"
                              : "the platform's lock was not to be had");
}
