/* Running a worker's blocks, and the barrier among them. */
#include "runtime/device/engine.h"
#include "runtime/device/worker.h"

TC_PER_WORKER tc_worker tc_workers[TC_COPIES];
static TC_PER_WORKER tc_block blocks[TC_COPIES];
#define this_block blocks[TC_OWN]

static inline void run_block(void)
{
    TC_CHECKED(tc_check_block_enter());
    tc_this_worker.job->plan->kernel(&this_block);
    if (tc_this_worker.copies_in_flight)
        tc_copy_wait();
    TC_CHECKED(tc_check_block_finish());
    tc_this_worker.held = (tc_holdings){0};
}

/* Out of line, so that the usual launch, with a block for each worker, saves no registers for it.
 */
static __attribute__((noinline)) void run_later_blocks(void)
{
    const unsigned workers = tc_this_worker.job->workers;
    while (this_block.count - this_block.index > workers &&
           TC_OBSERVE(tc_this_worker.job->stream->status) == TC_OK) {
        this_block.index += workers;
        run_block();
    }
}

tc_status tc_run_blocks(tc_job *job)
{
    const tc_call *call = &job->binding->call;
    const tc_planned *plan = job->plan;
    const void *sweep = (const char *)plan->tiling + TC_PLAN_ROOM - plan->sweep_bytes;
    this_block = (tc_block){call,         plan->tiling,          tc_this_thread.worker,
                            plan->blocks, tc_this_thread.worker, plan->sweep_bytes ? sweep : NULL};
    tc_this_worker.call = call;
    tc_this_worker.local = tc_local_buffer();
    tc_this_worker.local_bytes = (uint32_t)tc_this_device.local_bytes;
    tc_this_worker.aliased = job->binding->aliases;
    tc_this_worker.viewable = ~job->binding->aliases & -(uint32_t)tc_engine.views;
    tc_this_worker.job = job;
    tc_this_thread.running = call->op->name;
    tc_this_thread.block = &this_block.index;

    tc_status status = tc_catch(&tc_this_thread.block_escape);
    if (status == TC_OK) {
        run_block();
        if (this_block.count > tc_this_worker.job->workers)
            run_later_blocks();
    } else {
        TC_CHECKED(tc_check_block_leave());
        tc_engine_abandon();
        tc_this_worker.copies_in_flight = false;
        tc_this_worker.held = (tc_holdings){0};
    }
    tc_this_worker.call = NULL;
    tc_this_worker.local_bytes = 0;
    tc_this_thread.running = NULL;
    tc_this_thread.block = NULL;
    return status;
}

static __attribute__((noreturn, cold)) void give_up_barrier(const tc_job *job, unsigned progress,
                                                            unsigned absent)
{
    /* A block that failed is no misuse, and its own error is the one that the stream keeps. */
    if (TC_OBSERVE(job->stream->status) != TC_OK)
        tc_abort(TC_ERROR_KERNEL, "another block failed");
    TC_MISUSE("barrier-mismatch", NULL, TC_ERROR_KERNEL,
              "waits at barrier %u, which block %u ended without reaching", progress / 2, absent);
}

/* Whether every block has come as far. Ends this block if one never will. */
static bool all_arrived(const tc_job *job, unsigned progress)
{
    bool all = true;
    for (unsigned other = 0; other < job->workers; other++) {
        unsigned theirs = TC_OBSERVE(job->progress[other]);
        if (theirs < progress && theirs & TC_FINISHED)
            give_up_barrier(job, progress, other);
        all &= theirs >= progress;
    }
    return all;
}

static void meet_other_blocks(tc_job *job)
{
    unsigned progress = job->progress[this_block.worker] + 2;
    TC_PUBLISH(job->progress[this_block.worker], progress);
    __atomic_thread_fence(__ATOMIC_SEQ_CST); /* So the last to arrive sees all the others. */
    if (all_arrived(job, progress)) {
        for (unsigned other = 0; other < job->workers; other++)
            if (other != this_block.worker)
                tc_wake(other);
        return;
    }
    do
        tc_park();
    while (!all_arrived(job, progress));
}

void tc_barrier(void)
{
    tc_require_kernel();
    if (this_block.count > tc_this_worker.job->workers)
        TC_MISUSE("barrier-mismatch", NULL, TC_ERROR_KERNEL,
                  "a barrier needs a worker for each block: %zu blocks, %u workers",
                  this_block.count, tc_this_worker.job->workers);
    tc_copy_wait();
    if (this_block.count == 1)
        return;
    TC_REACHES_GLOBAL_MEMORY();
    TC_CHECKED(tc_check_barrier_enter());
    meet_other_blocks(tc_this_worker.job);
    TC_CHECKED(tc_check_barrier_leave());
}
