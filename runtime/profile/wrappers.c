/* Where the profiler's events come from. With PROFILE=1 the linker sends the calls of each WRAP
 * here, so a profiled image runs the very objects that a normal one does, and a normal one has no
 * trace of this file. */
#include <stdlib.h>
#include <tilecore/global.h>

#include "boot/machine.h"
#include "runtime/device/engine.h"
#include "runtime/device/worker.h"
#include "runtime/profile/events.h"

#define WRAP(result, name, ...)                                                                    \
    __typeof__(name) __real_##name, __wrap_##name;                                                 \
    result __wrap_##name(__VA_ARGS__)

/* Not thread-local: the linker cannot drop those from a normal image. */
static struct state {
    bool computing; /* inside a block, and in no other stage */
} __attribute__((aligned(64))) states[TC_MAX_HARTS];

/* Runs a call as a stage, unless it is part of another. */
#define STAGE(kind, bytes_in, bytes_out, call)                                                     \
    do {                                                                                           \
        bool *computing = &states[tc_this_hart.worker].computing, outermost = *computing;          \
        *computing = false;                                                                        \
        if (outermost)                                                                             \
            tc_profile_record(kind, bytes_in, bytes_out);                                          \
        call;                                                                                      \
        if (outermost)                                                                             \
            tc_profile_record(TC_EVENT_COMPUTE, 0, 0);                                             \
        *computing = outermost;                                                                    \
    } while (0)

static void profiled_kernel(const tc_block *block)
{
    states[tc_this_hart.worker].computing = true;
    tc_this_worker.peak_bytes = 0;
    tc_profile_record(TC_EVENT_BLOCK, block->index, 0);
    tc_this_worker.job->plan->profiled_kernel(block);
    if (tc_this_worker.copies_in_flight)
        tc_copy_wait();
    tc_give_back(tc_this_worker.held); /* which brings the peak up to date */
    tc_profile_record(TC_EVENT_BLOCK_END, tc_this_worker.peak_bytes, 0);
}

WRAP(tc_status, tc_make_plan_by, tc_binder *bind, tc_plan *plan, const tc_op *op,
     const tc_args *args)
{
    tc_profile_start();
    TC_TRY(__real_tc_make_plan_by(bind, plan, op, args));
    tc_planned *planned = (tc_planned *)plan;
    planned->profiled_kernel = planned->kernel;
    planned->kernel = profiled_kernel;
    return TC_OK;
}

WRAP(void, exit, int status)
{
    tc_profile_print();
    __real_exit(status);
}

static size_t bytes_of_ports(const tc_tensor *const *ports, const uint32_t *counts, unsigned most)
{
    size_t bytes = 0;
    for (unsigned port = 0; port < most; port++)
        for (size_t item = 0; item < counts[port]; item++)
            bytes += tc_tensor_bytes(&ports[port][item]);
    return bytes;
}

/* Views and single elements pass through no copy, so the tensors' sizes stand in where they can.
 * An output that is also an input may be written only in part. */
static void record_least_traffic(const tc_binding *binding)
{
    const tc_args *args = &binding->call.args;
    size_t in = bytes_of_ports(args->in, args->in_count, TC_MAX_INPUTS);
    size_t out =
        bytes_of_ports((const tc_tensor *const *)args->out, args->out_count, TC_MAX_OUTPUTS);
    tc_profile_record(TC_EVENT_TENSORS, tc_engine.views ? in : 0,
                      tc_engine.views || !binding->aliases ? out : 0);
}

WRAP(tc_status, tc_run_blocks, tc_job *job)
{
    const tc_call *call = &job->binding->call;
    if (tc_this_hart.worker == 0)
        record_least_traffic(job->binding);
    tc_profile_record(TC_EVENT_LAUNCH, (uintptr_t)call->op->name, job->workers);
    tc_status status = __real_tc_run_blocks(job);
    states[tc_this_hart.worker].computing = false;
    tc_profile_record(TC_EVENT_LAUNCH_END, 0, 0);
    return status;
}

/* The bytes of one side of a move that are in global memory. */
static size_t global_bytes(const void *start, size_t bytes)
{
    return (uintptr_t)start - (uintptr_t)tc_local_buffer() < tc_this_device.local_bytes ? 0 : bytes;
}

static size_t bytes_of(const tc_transfer *transfer)
{
    return transfer->rows * transfer->cols * transfer->element_bytes;
}

#define COPY_STAGE(in, out, call)                                                                  \
    if ((in) || (out))                                                                             \
        STAGE((out) ? TC_EVENT_COPY_OUT : TC_EVENT_COPY_IN, in, out, call);                        \
    else                                                                                           \
        call

WRAP(void, tc_move_bytes, void *to, const void *from, size_t bytes)
{
    size_t in = global_bytes(from, bytes), out = global_bytes(to, bytes);
    COPY_STAGE(in, out, __real_tc_move_bytes(to, from, bytes));
}

WRAP(void, tc_move, const tc_transfer *transfer)
{
    bool fills = transfer->from.row_step == 0 && transfer->from.col_step == 0;
    size_t in = fills ? 0 : global_bytes(transfer->from.start, bytes_of(transfer));
    size_t out = global_bytes(transfer->to.start, bytes_of(transfer));
    COPY_STAGE(in, out, __real_tc_move(transfer));
}

WRAP(void, tc_engine_start, const tc_transfer *transfer, unsigned lane, bool inward)
{
    size_t in = inward ? bytes_of(transfer) : 0, out = inward ? 0 : bytes_of(transfer);
    COPY_STAGE(in, out, __real_tc_engine_start(transfer, lane, inward));
}

#define ACCUMULATION(name)                                                                         \
    STAGE(TC_EVENT_COPY_OUT, 0, to.rows *to.cols *tc_dtype_size(to.dtype), __real_##name(to, from))

WRAP(void, tc_copy_out_add, tc_global to, tc_tile from)
{
    ACCUMULATION(tc_copy_out_add);
}

WRAP(void, tc_copy_out_max, tc_global to, tc_tile from)
{
    ACCUMULATION(tc_copy_out_max);
}

WRAP(void, tc_copy_out_min, tc_global to, tc_tile from)
{
    ACCUMULATION(tc_copy_out_min);
}

WRAP(void, tc_engine_wait, unsigned lane)
{
    STAGE(TC_EVENT_WAIT, 0, 0, __real_tc_engine_wait(lane));
}

WRAP(void, tc_engine_wait_all, void)
{
    if (!tc_engine.immediate)
        STAGE(TC_EVENT_WAIT, 0, 0, __real_tc_engine_wait_all());
}

WRAP(void, tc_barrier, void)
{
    tc_require_kernel();
    tc_copy_wait();
    STAGE(TC_EVENT_BARRIER, 0, 0, __real_tc_barrier());
}
