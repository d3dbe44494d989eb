/* Running a sweep, without writing an operator around it. */
#ifndef TESTS_SWEEPER_H
#define TESTS_SWEEPER_H

#include "harness.h"

/* Takes three optional inputs and an output, all i32. The first input may be the output. Its kernel
 * takes the sweep's `scratch` before the first step. */
typedef struct sweeper {
    tc_sweep sweep; /* as described; planning fills in the rest, unless the kernel does that */
    tc_compute *compute;
    bool plans_in_kernel;
    void *state;
    tc_plan plan;
} sweeper;

/* Clears and returns the only one. */
sweeper *sweeper_begin(tc_compute *compute);
/* Gives the sweep its call without planning it, for choosing tiles as a tiling function would. */
void sweeper_bind(const tc_args *args);
tc_status sweeper_plan(const tc_args *args);
/* With null, on the planned tensors. */
tc_status sweeper_launch(const tc_args *args);
tc_status sweeper_run(const tc_args *args);

/* For a compute function: fails the launch unless the condition holds. */
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : tc_abort(TC_ERROR_KERNEL, "line %d: %s is false", __LINE__, #condition))

/* A row of small numbers, whose products can be summed. */
tc_tensor small_integers(size_t count);

static inline int32_t *elements_of(const tc_tensor *tensor)
{
    return tensor->data;
}

#endif
