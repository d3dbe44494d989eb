/* What a tc_plan holds. */
#ifndef RUNTIME_HOST_PLAN_H
#define RUNTIME_HOST_PLAN_H

#include <tilecore/launch.h>

#include "runtime/host/validate.h"

/* A call, and which of its tensors share memory. A launch may swap in another. */
typedef struct __attribute__((may_alias)) tc_binding {
    tc_call call;
    tc_aliases aliases;
} tc_binding;

enum { TC_PLAN_READY = 0x504c4000, TC_WORKSPACE_ALIGN = 16 };

typedef struct __attribute__((may_alias)) tc_planned {
    tc_binding binding;
    uint32_t ready;
    unsigned workers; /* that have a block */
    size_t blocks;
    size_t workspace_bytes;
    tc_kernel *kernel;
    tc_kernel *profiled_kernel; /* the real one, when the profiler has put its own in `kernel` */
    size_t sweep_bytes;
    uint64_t
        tiling[TC_PLAN_ROOM / 8]; /* the operator's data at the start, and any sweep at the end */
} tc_planned;

_Static_assert(sizeof(tc_planned) <= sizeof(tc_plan), "tc_plan must hold a plan");

/* Fills a binding that starts as zeros. The first checks all of the call. The second is for one
 * that is known to be right, and checks only that the device has its types. */
typedef tc_status tc_binder(tc_binding *binding, const tc_op *op, const tc_args *args);
tc_binder tc_bind, tc_bind_unchecked;

/* tc_plan_init, for a caller that holds the device. */
tc_status tc_make_plan(tc_plan *plan, const tc_op *op, const tc_args *args,
                       size_t *workspace_bytes);
tc_status tc_make_plan_by(tc_binder *bind, tc_plan *plan, const tc_op *op, const tc_args *args);

/* Runs `step` with the operator's name leading its messages, and catches its tc_abort. */
tc_status tc_on_behalf_of(const tc_op *op, tc_status (*step)(void *state), void *state);

#endif
