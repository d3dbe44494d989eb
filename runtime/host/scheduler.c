#include "runtime/host/scheduler.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/host/ledger.h"

static struct {
    tc_ticket submitted, released, retired;
    tc_job jobs[TC_JOB_RING];
} ring;

/* The jobs released to a worker. It cannot overflow, as each is still in the ring. */
static struct inbox {
    unsigned posted;
    unsigned taken; /* kept here for the worker that replaces one lost in a fork */
    tc_job *jobs[TC_JOB_RING];
} inboxes[TC_MOST_WORKERS];

TC_PER_WORKER tc_stream tc_default_stream;

static inline tc_job *job_numbered(tc_ticket number)
{
    tc_job *job = &ring.jobs[number % TC_JOB_RING];
    __asm__("" : "+r"(job)); /* Or GCC multiplies afresh for each field, on every launch. */
    return job;
}

static __attribute__((cold)) void record_failure(tc_stream *stream, tc_status status)
{
    static tc_spin first_error;
    tc_spin_take(&first_error);
    if (stream->status == TC_OK) {
        memcpy(stream->message, tc_last_error(), sizeof stream->message);
        TC_PUBLISH(stream->status, status);
    }
    tc_spin_release(&first_error);
}

static inline void run_share(tc_job *job)
{
    tc_status status = tc_run_blocks(job);
    if (status != TC_OK)
        record_failure(job->stream, status);
}

/* Wakes the host, and any worker that waits at a barrier which this one will now never reach. */
static void announce_finish(tc_job *job, unsigned worker)
{
    /* The host may reuse the job once it sees the flag; a stale read then costs a spare wake-up. */
    unsigned workers = job->workers, progress = job->progress[worker] | TC_FINISHED;
    TC_PUBLISH(job->progress[worker], progress);
    __atomic_thread_fence(__ATOMIC_SEQ_CST); /* Either we see their arrival, or they see this. */
    for (unsigned other = 0; other < workers; other++)
        if (other != worker && (other == 0 || TC_OBSERVE(job->progress[other]) > progress))
            tc_wake(other);
}

void tc_platform_serve(unsigned worker)
{
    if (TC_TASKS_SHARE_STATE && (!worker || worker >= tc_this_platform.workers || TC_OWN != worker))
        TC_MUST(tc_fail(TC_ERROR_ARGUMENT,
                        "%s(%u): the platform has %u workers, and `self` gives %u", __func__,
                        worker, MAX(tc_this_platform.workers, 1), (unsigned)TC_OWN));
    tc_this_thread.worker = worker;
    struct inbox *inbox = &inboxes[worker];
    for (;;) {
        while (TC_OBSERVE(inbox->posted) == inbox->taken)
            tc_park();
        tc_job *job = inbox->jobs[inbox->taken++ % TC_JOB_RING];
        run_share(job);
        if (tc_this_platform.settle)
            tc_this_platform.settle();
        announce_finish(job, worker);
    }
}

static __attribute__((noinline)) void post_to_workers(tc_job *job)
{
    memset(job->progress, 0, job->workers * sizeof *job->progress);
    for (unsigned worker = 1; worker < job->workers && worker < TC_MOST_WORKERS; worker++) {
        struct inbox *inbox = &inboxes[worker];
        inbox->jobs[inbox->posted % TC_JOB_RING] = job;
        TC_PUBLISH(inbox->posted, inbox->posted + 1);
        tc_wake(worker);
    }
}

static __attribute__((noinline)) void join_workers(tc_job *job)
{
    announce_finish(job, 0);
    for (unsigned worker = 1; worker < job->workers; worker++)
        while (!(TC_OBSERVE(job->progress[worker]) & TC_FINISHED))
            tc_park();
}

static inline void release(tc_job *job)
{
    ring.released++;
    job->workers = job->stream->status == TC_OK ? job->plan->workers : 0;
    if (TC_MOST_WORKERS > 1 && job->workers > 1)
        post_to_workers(job);
}

static __attribute__((noinline)) void release_waiting_jobs(void)
{
    while (ring.released < ring.submitted && job_numbered(ring.released)->after <= ring.retired)
        release(job_numbered(ring.released));
}

/* Under Linux the job may be another thread's, whose failure must not replace this one's message.
 */
static inline void run_host_share(tc_job *job)
{
#if defined __linux__ && !TC_TASKS_SHARE_STATE
    char message[TC_MESSAGE_BYTES];
    memcpy(message, tc_this_thread.message, sizeof message);
    run_share(job);
    memcpy(tc_this_thread.message, message, sizeof message);
#else
    run_share(job);
#endif
}

static inline void retire_oldest(void)
{
    tc_job *job = job_numbered(ring.retired);
    if (job->workers > 0)
        run_host_share(job);
    if (TC_MOST_WORKERS > 1 && job->workers > 1)
        join_workers(job);
    TC_CHECKED(tc_check_retire(job));
    ring.retired++;
    if (ring.released < ring.submitted)
        release_waiting_jobs();
}

bool tc_retire_jobs(tc_ticket ticket, unsigned long most)
{
    for (; ring.retired < ticket && most > 0; most--)
        retire_oldest();
    return ring.retired >= ticket;
}

tc_status tc_finish_all_jobs(void)
{
    TC_TRY(tc_require_host());
    tc_retire_jobs(ring.submitted, ULONG_MAX);
    return TC_OK;
}

tc_status tc_use_workers(unsigned count)
{
    TC_HOLD_DEVICE();
    const unsigned started = MAX(tc_this_platform.workers, tc_this_device.workers);
    if (count == 0 || count > started)
        return tc_fail(TC_ERROR_ARGUMENT, "%s: %u are asked for, and there are %u", __func__, count,
                       started);
    TC_TRY(tc_finish_all_jobs());
    tc_this_device.workers = count;
    return TC_OK;
}

unsigned tc_reserve_job(void)
{
    if (ring.submitted - ring.retired == TC_JOB_RING)
        tc_retire_jobs(ring.submitted, 1);
    return ring.submitted % TC_JOB_RING;
}

static inline void enqueue(const tc_planned *plan, const tc_binding *binding, tc_stream *stream,
                           void *workspace)
{
    tc_ticket number = ring.submitted++, after = stream->tail;
    tc_job *job = job_numbered(number);
    job->plan = plan;
    job->binding = binding;
    job->workspace = workspace;
    job->stream = stream;
    job->after = after;
    stream->tail = number + 1;
    TC_CHECKED(tc_check_launch(job, number));
    if (ring.released == number && after <= ring.retired)
        release(job);
}

static tc_status check_workspace(const tc_binding *binding, size_t needed, const void *workspace,
                                 size_t bytes)
{
    const char *name = binding->call.op->name;
    if (needed && (bytes < needed || !workspace))
        return tc_fail(TC_ERROR_WORKSPACE, "%s: needs a workspace of %zu bytes, and has %zu", name,
                       needed, workspace ? bytes : 0);
    if (needed && (uintptr_t)workspace % TC_WORKSPACE_ALIGN)
        return tc_fail(TC_ERROR_WORKSPACE, "%s: the workspace at %p is not aligned to %d bytes",
                       name, workspace, TC_WORKSPACE_ALIGN);
    return TC_OK;
}

__attribute__((noinline)) tc_status tc_submit(const tc_plan *plan, tc_stream *stream,
                                              void *workspace, size_t workspace_bytes,
                                              const tc_binding *binding)
{
    const tc_planned *planned = (const tc_planned *)plan;
    TC_TRY(tc_require_host());
    if (!planned || planned->ready != TC_PLAN_READY)
        return tc_fail(TC_ERROR_ARGUMENT, "tc_launch: the plan is null, or its planning failed");
    if (!binding)
        binding = &planned->binding;
    if (stream)
        TC_TRY(tc_object_check("tc_launch", stream, TC_OBJECT_STREAM));
    TC_TRY(check_workspace(binding, planned->workspace_bytes, workspace, workspace_bytes));
    tc_reserve_job();
    enqueue(planned, binding, stream ? stream : &tc_default_stream, workspace);
    return TC_OK;
}

static __attribute__((noinline)) tc_status launch_holding(const tc_plan *plan, tc_stream *stream,
                                                          void *workspace, size_t workspace_bytes)
{
    TC_HOLD_DEVICE();
    TC_TRY(tc_submit(plan, stream, workspace, workspace_bytes, NULL));
    return tc_after_launch(stream);
}

tc_status tc_launch(const tc_plan *plan, tc_stream *stream, void *workspace, size_t workspace_bytes)
{
    if (tc_has_rivals())
        return launch_holding(plan, stream, workspace, workspace_bytes);
    /* The common launch needs no call, and so no stack frame. */
    const tc_planned *planned = (const tc_planned *)plan;
    if (stream || tc_this_thread.block || !planned || planned->ready != TC_PLAN_READY ||
        planned->workspace_bytes || ring.submitted - ring.retired == TC_JOB_RING)
        return tc_submit(plan, stream, workspace, workspace_bytes, NULL);
    enqueue(planned, &planned->binding, &tc_default_stream, NULL);
    return TC_OK;
}

static __attribute__((noinline)) tc_status take_error(tc_stream *stream)
{
    tc_status status = stream->status;
    stream->status = TC_OK;
    return tc_relay_error(status, stream->message);
}

__attribute__((noinline)) tc_status tc_wait_for_stream(tc_stream *stream)
{
    TC_TRY(tc_require_host());
    if (stream)
        TC_TRY(tc_object_check("tc_synchronize", stream, TC_OBJECT_STREAM));
    else
        stream = &tc_default_stream;
    while (ring.retired < stream->tail)
        retire_oldest();
    return stream->status == TC_OK ? TC_OK : take_error(stream);
}

static __attribute__((noinline)) tc_status wait_holding(tc_stream *stream)
{
    TC_HOLD_DEVICE();
    return tc_wait_for_stream(stream);
}

tc_status tc_synchronize(tc_stream *stream)
{
    return tc_has_rivals() ? wait_holding(stream) : tc_wait_for_stream(stream);
}
