/* The platform as the runtime uses it: workers, and the lock that keeps tasks apart. */
#ifndef RUNTIME_HOST_PLATFORM_H
#define RUNTIME_HOST_PLATFORM_H

#include <tilecore/detail/ordering.h>
#include <tilecore/detail/worker.h>
#include <tilecore/platform.h>

#include "runtime/host/thread.h"

/* Without thread-locals, the runtime cannot tell one task from another. */
#ifdef TC_WORKERS
#define TC_TASKS_SHARE_STATE 1
#define TC_MOST_WORKERS      TC_WORKERS
#elif defined __riscv_atomic
#define TC_TASKS_SHARE_STATE 0
#define TC_MOST_WORKERS      32
#else
#define TC_TASKS_SHARE_STATE 0
#define TC_MOST_WORKERS      1
#endif

extern tc_platform tc_this_platform;

static inline char *tc_local_buffer(void)
{
    return (char *)tc_this_platform.local + tc_this_thread.worker * tc_this_platform.local_bytes;
}

/* `while (!ready) tc_park();` loses no wake-up. */
static inline void tc_park(void)
{
    if (tc_this_platform.park)
        tc_this_platform.park(tc_this_thread.worker);
}

static inline void tc_wake(unsigned worker)
{
    if (tc_this_platform.wake)
        tc_this_platform.wake(worker);
}

/* A spin lock among workers, for a few instructions. Zero is unlocked. */
typedef unsigned tc_spin;

static inline void tc_spin_take(tc_spin *spin)
{
    while (TC_MOST_WORKERS > 1 && __atomic_exchange_n(spin, 1, __ATOMIC_ACQUIRE))
        continue;
}

static inline void tc_spin_release(tc_spin *spin)
{
    if (TC_MOST_WORKERS > 1)
        TC_PUBLISH(*spin, 0);
}

/* One task at a time holds the device: the jobs, the ledger, and worker 0 with its local buffer. */
bool tc_take_device(void);
void tc_return_device(void);

static inline bool tc_has_rivals(void)
{
    return TC_TASKS_SHARE_STATE || TC_UNLIKELY(tc_this_platform.lock);
}

static inline void tc_end_hold(const bool *held)
{
    if (tc_has_rivals() && *held)
        tc_return_device();
}

/* Declares `held`. If that is true, the device is held until the enclosing scope ends. */
#define TC_TRY_TO_HOLD(held)                                                                       \
    __attribute__((cleanup(tc_end_hold))) const bool held = !tc_has_rivals() || tc_take_device()

/* Starts each public call that needs the device. With no lock it cannot be held twice, so such
 * calls do not use each other. */
#define TC_HOLD_DEVICE()                                                                           \
    TC_TRY_TO_HOLD(device_is_held);                                                                \
    if (!device_is_held)                                                                           \
    return tc_refuse_busy()
tc_status tc_refuse_busy(void) __attribute__((cold));

#endif
