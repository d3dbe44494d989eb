/* For the boot code, whose interrupt handlers may not call the library. To the runtime a handler is
 * another task, and so meets the platform's lock at each call. */
#ifndef RUNTIME_HOST_INTERLOPER_H
#define RUNTIME_HOST_INTERLOPER_H

#include "runtime/host/platform.h"

/* Gives a lock to a platform that started with none. A call that is under way may only unlock. */
static inline void tc_interlopers_expect(bool (*lock)(void), void (*unlock)(void))
{
    tc_this_platform.unlock = unlock;
    TC_PUBLISH(tc_this_platform.lock, lock);
}

typedef struct tc_displaced {
    unsigned worker;
    const tc_call *call;
    uint32_t local_bytes;
} tc_displaced;

/* Only worker 0 takes the lock, so the hart passes for that until the end. It also passes for being
 * in no kernel, so that a call for a tile or a barrier fails, which takes the lock too. */
static inline tc_displaced tc_interloper_begin(void)
{
    const tc_displaced displaced = {tc_this_thread.worker, tc_this_worker.call,
                                    tc_this_worker.local_bytes};
    tc_this_thread.worker = 0;
    tc_this_worker.call = NULL;
    tc_this_worker.local_bytes = 0;
    return displaced;
}

static inline void tc_interloper_end(tc_displaced displaced)
{
    tc_this_thread.worker = displaced.worker;
    tc_this_worker.call = displaced.call;
    tc_this_worker.local_bytes = displaced.local_bytes;
}

#endif
