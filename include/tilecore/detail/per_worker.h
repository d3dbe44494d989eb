/* Variables of which each worker has its own:
 *
 *     TC_PER_WORKER int counts[TC_COPIES];
 *     counts[TC_OWN]++;
 *
 * They are thread-locals, but in a library for other firmware, which may have none. That is built
 * for at most TC_WORKERS workers, and all of its tasks share the variables of worker 0. */
#ifndef TILECORE_DETAIL_PER_WORKER_H
#define TILECORE_DETAIL_PER_WORKER_H

#include <tilecore/status.h>

TC_BEGIN_DECLS

#ifdef TC_WORKERS
#define TC_PER_WORKER
#define TC_COPIES TC_WORKERS
#else
#define TC_PER_WORKER __thread __attribute__((tls_model("local-exec")))
#define TC_COPIES     1
#endif

#if TC_COPIES > 1
unsigned tc_own_worker(void) __attribute__((const));
#define TC_OWN tc_own_worker()
/* For a type that workers write often: its copies share no cache line. */
#define TC_KEPT_APART __attribute__((aligned(64)))
#else
#define TC_OWN 0
#define TC_KEPT_APART
#endif

TC_END_DECLS
#endif
