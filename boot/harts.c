/* Sleeping, waking and locking. */
#include "boot/boot.h"
#include "boot/csr.h"
#include "boot/mode.h"

/* Orders memory and device accesses alike, which the C11 fences do not. */
static void fence_all(void)
{
    __asm__ volatile("fence iorw, iorw" ::: "memory");
}

void tc_hart_wake(unsigned id)
{
    fence_all(); /* The news must be visible before the interrupt is. */
    tc_mode_wake(id);
}

void tc_worker_wake(unsigned worker)
{
    tc_hart_wake(tc_machine.worker_hart[worker]);
}

void tc_worker_sleep(void)
{
    tc_console_yield();
    /* A wake-up may end wfi, but must never trap, even while interrupts are on. Any other
     * interrupt also ends it, and is served when they are on again. */
    unsigned long status = CSR_READ(MODE(status));
    CSR_CLEAR(MODE(status), STATUS_INTERRUPTS_ON);
    CSR_SET(MODE(ie), SOFTWARE_INTERRUPT);
    __asm__ volatile("wfi" ::: "memory");
    CSR_CLEAR(MODE(ie), SOFTWARE_INTERRUPT);
    CSR_SET(MODE(status), status & STATUS_INTERRUPTS_ON);
    tc_mode_clear_wake(tc_this_hart.id);
    fence_all(); /* A check that overtook the clearing could miss a wake-up in between. */
}

void tc_lock_take(tc_lock *lock)
{
    if (tc_this_hart.take_lock)
        return tc_this_hart.take_lock(lock);
#if TC_MAX_HARTS > 1
    unsigned self = tc_this_hart.id + 1, holder = 0;
    while (!__atomic_compare_exchange_n(&lock->holder, &holder, self, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED) &&
           holder != self)
        holder = 0;
#endif
    lock->depth++;
}

void tc_lock_release(tc_lock *lock)
{
    if (--lock->depth == 0)
        TC_PUBLISH(lock->holder, 0);
}
