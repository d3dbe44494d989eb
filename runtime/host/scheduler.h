/* Jobs, which are launches on their way, and the workers that run them.
 *
 * The host numbers jobs as they come and keeps them in a ring. It releases a job to the workers
 * once the jobs that it must follow are retired, and retires jobs in order, running worker 0's
 * blocks itself. Every worker sees its jobs in that one order, so barriers cannot deadlock across
 * streams. Each shared word has a single writer. The host is whichever task holds the device, as
 * a caller of these functions must. */
#ifndef RUNTIME_HOST_SCHEDULER_H
#define RUNTIME_HOST_SCHEDULER_H

#include "runtime/host/device.h"
#include "runtime/host/error.h"
#include "runtime/host/hooks.h"
#include "runtime/host/plan.h"
#include "runtime/host/platform.h"

enum { TC_JOB_RING = 8 };

/* A count of jobs. It names the point in time when that many have been retired. */
typedef uint64_t tc_ticket;

struct tc_stream {
    tc_ticket tail; /* what its next job must follow */
    tc_status status;
    char message[TC_MESSAGE_BYTES];
#ifdef TC_CHECK
    /* For each place in the ring, the ticket of the last job there that the API orders before its
     * next. `tail` orders more than that. */
    tc_ticket follows[TC_JOB_RING];
#endif
};

/* A worker's progress in a job is twice the barriers that it has reached, plus this when done. */
enum { TC_FINISHED = 1 };

struct tc_job {
    const tc_planned *plan;
    const tc_binding *binding;
    void *workspace;
    tc_stream *stream;
    tc_ticket after;
    unsigned workers; /* that take part; none if the job is skipped */
    unsigned progress[TC_MOST_WORKERS];
#ifdef TC_CHECK
    struct tc_audit *audit;
#endif
};

/* The ring position that the next job will take, once it is free. */
unsigned tc_reserve_job(void);

/* Waits for every launch so far. Fails inside a kernel. */
tc_status tc_finish_all_jobs(void);

/* Retires jobs until `ticket`, or `most` of them. Returns whether the ticket is reached. */
bool tc_retire_jobs(tc_ticket ticket, unsigned long most);

/* Checks the rest of a launch and queues it, with the plan's own binding or another. */
tc_status tc_submit(const tc_plan *plan, tc_stream *stream, void *workspace, size_t workspace_bytes,
                    const tc_binding *binding);

/* Fails unless called by the host, outside any kernel. */
static inline tc_status tc_require_host(void)
{
    return tc_this_thread.block ? tc_fail(TC_ERROR_KERNEL, "a kernel cannot launch or wait")
                                : TC_OK;
}

/* tc_synchronize, for a caller that holds the device. */
tc_status tc_wait_for_stream(tc_stream *stream);

/* Each thread has its own. */
extern TC_PER_WORKER tc_stream tc_default_stream;

/* Tasks that share the default stream must leave nothing on it: one could take the error of
 * another, which would then go on with no result. */
static inline tc_status tc_after_launch(const tc_stream *stream)
{
    return TC_TASKS_SHARE_STATE && !stream ? tc_wait_for_stream(NULL) : TC_OK;
}

#endif
