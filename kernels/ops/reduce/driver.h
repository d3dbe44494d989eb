/* The reduction driver: folds each line into one element of the output. */
#ifndef KERNELS_OPS_REDUCE_DRIVER_H
#define KERNELS_OPS_REDUCE_DRIVER_H

#include "kernels/vector/reduce/fold.h"
#include <tilecore/operator.h>

typedef enum tc_reduction_result {
    TC_EXTREMES,
    TC_SUMS,
    TC_MEANS,
    TC_POSITIONS
} tc_reduction_result;

typedef struct tc_reducer {
    tc_reduction_result result;
    tc_fold *const *folds;
    tc_stack_fold *const *stacks; /* may be null */
} tc_reducer;

/* `reduced` has a bit for each axis of the input that the output lacks, or keeps with length 1. */
tc_status tc_reduction_tiling(const tc_call *call, tc_tiling *tiling, unsigned reduced,
                              const tc_reducer *reducer);

#endif
