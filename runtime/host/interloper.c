#include <tilecore/detail/interloper.h>

#include "runtime/host/platform.h"

void tc_interlopers_expect(bool (*lock)(void), void (*unlock)(void))
{
    tc_this_platform.unlock = unlock;
    TC_PUBLISH(tc_this_platform.lock, lock);
}

tc_displaced tc_interloper_begin(void)
{
    const tc_displaced displaced = {tc_this_thread.worker, tc_this_worker.call,
                                    tc_this_worker.local_bytes};
    tc_this_thread.worker = 0;
    tc_this_worker.call = NULL;
    tc_this_worker.local_bytes = 0;
    return displaced;
}

void tc_interloper_end(tc_displaced displaced)
{
    tc_this_thread.worker = displaced.worker;
    tc_this_worker.call = displaced.call;
    tc_this_worker.local_bytes = displaced.local_bytes;
}
