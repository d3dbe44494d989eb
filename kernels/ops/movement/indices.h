/* Checking the indices that choose along an axis. */
#ifndef KERNELS_OPS_MOVEMENT_INDICES_H
#define KERNELS_OPS_MOVEMENT_INDICES_H

#include "kernels/ops/axes.h"
#include "kernels/vector/rearrange/shuffle.h"

enum { PORT_DATA, PORT_INDICES };

static inline tc_picks tc_picks_in(tc_tile indices, size_t choices)
{
    return (tc_picks){tc_tile_data(indices), indices.cols, choices, indices.dtype == TC_I64};
}

/* For tiling: fails unless the axis of data has a length that indices can choose from. */
tc_status tc_require_choices(const tc_call *call, int axis);

void tc_refuse_index(int64_t index, int axis, size_t choices) __attribute__((noreturn, cold));

/* Every block calls it first, so that nothing is written unless all the indices are good. */
void tc_check_indices(const tc_block *block, int axis);

#endif
