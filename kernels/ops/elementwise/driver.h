/* The elementwise driver: a sweep over the result, with an operand for each tensor. */
#ifndef KERNELS_OPS_ELEMENTWISE_DRIVER_H
#define KERNELS_OPS_ELEMENTWISE_DRIVER_H

#include <tilecore/elementwise.h>

#include "kernels/vector/elementwise/span.h"

/* The start of the tiling data. The library's operators fill it before tc_elementwise_tiling. */
typedef struct tc_elementwise_plan {
    tc_elementwise spec; /* by default the operator's `data` */
    /* Bit i: where input i does not vary along a row, `compute` can take it as a tile of one
     * column, or of one element. The tiling leaves the bits of those that it gives so. */
    unsigned narrow;
    bool at_most_one_narrow;
    bool first_input_only; /* the others are read when planning */
    uint8_t inputs;        /* tiles; set by the tiling */
    tc_span *span, *scalar_span;
    uint64_t constants[2];
} tc_elementwise_plan;

/* What the tiles that `compute` is given are the first member of. */
typedef struct tc_elementwise_step {
    tc_elementwise_tiles tiles;
    const tc_elementwise_plan *plan;
} tc_elementwise_step;

static inline const tc_elementwise_plan *tc_plan_of(const tc_elementwise_tiles *tiles)
{
    return ((const tc_elementwise_step *)tiles)->plan;
}

#endif
