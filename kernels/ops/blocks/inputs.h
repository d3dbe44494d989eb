/* BlockGemm's inputs, as its products take them: quantised, rounded to f16, or whole. */
#ifndef KERNELS_OPS_BLOCKS_INPUTS_H
#define KERNELS_OPS_BLOCKS_INPUTS_H

#include "kernels/ops/blocks/product.h"

typedef struct tc_block_inputs {
    tc_tile prepared, scratch; /* of bytes */
    size_t first_unit, units;  /* of the piece that is prepared */
} tc_block_inputs;

static inline tc_tile tc_floats_in(tc_tile room, size_t skipped_bytes, size_t rows, size_t cols)
{
    return tc_tile_wrap((char *)room.address + skipped_bytes, TC_F32, rows, cols, cols);
}

/* Prepares the piece of a share that starts at `unit`, for the strip's tokens from `token` on, and
 * points the strip to it. */
void tc_prepare_inputs(tc_block_inputs *inputs, tc_strip *strip, const tc_block_plan *plan,
                       size_t token, size_t share, size_t unit);

#endif
