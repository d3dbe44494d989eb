#include "kernels/ops/blocks/inputs.h"

#include <math.h>
#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/cast.h>

#include "kernels/vector/int8/dynamic.h"

#if __riscv_v_elen_fp >= 32

/* Rows of x that lie `depth` apart. */
TC_INLINE tc_tile fetch(tc_tile room, size_t offset, size_t depth)
{
    const tc_tile rows =
        tc_fetch(room, tc_global_matrix(tc_input(IN_X), offset, room.rows, room.cols, depth));
    tc_copy_wait();
    return rows;
}

/* `count` adjacent blocks of x, from `offset`. */
static void quantize(const tc_block_inputs *inputs, tc_strip *strip, size_t block, size_t offset,
                     size_t count)
{
    const size_t most = inputs->scratch.cols / (TC_BLOCK * sizeof(float)) / 2;
    for (size_t some; count > 0; count -= some, block += some, offset += some * TC_BLOCK) {
        some = MIN(MIN(count, most), TC_GROUP_BLOCKS - block % TC_GROUP_BLOCKS);
        const size_t floats = some * TC_BLOCK;
        const tc_tile room = tc_floats_in(inputs->scratch, floats * sizeof(float), 1, floats);
        tc_tile raw = fetch(room, offset, floats);
        if (TC_UNLIKELY((uintptr_t)raw.address % sizeof(uint64_t))) { /* They are read in pairs. */
            tc_tile_copy(room, raw);
            raw = room;
        }
        strip->by_halves &= tc_quantize_blocks(
            tc_tile_mutable_data(inputs->prepared), block, (tc_input_note *)strip->notes,
            tc_tile_data(raw), tc_tile_mutable_data(inputs->scratch), some, strip->format);
    }
}

/* Returns the factor that kept them within f16's range. A second try is rare. */
static float narrow(tc_tile scratch, tc_tile halves, size_t offset)
{
    const size_t most = scratch.cols / sizeof(float);
    for (float factor = 1;; factor *= 0x1p-16F) {
        tc_float_range range = {0, 0};
        for (size_t at = 0; at < halves.cols; at += most) {
            const tc_tile room = tc_floats_in(scratch, 0, 1, MIN(most, halves.cols - at));
            tc_tile raw = fetch(room, offset + at, room.cols);
            if (factor != 1) {
                tc_mul_scalar(room, raw, factor);
                raw = room;
            }
            range = tc_widen_range(range, tc_tile_data(raw), raw.cols);
            tc_cast(tc_tile_view(halves, 0, at, 1, raw.cols), raw);
        }
        const float size = MAX(range.most, -range.least);
        if (size <= 65504 || isinf(size))
            return factor;
    }
}

void tc_prepare_inputs(tc_block_inputs *inputs, tc_strip *strip, const tc_block_plan *plan,
                       size_t token, size_t share, size_t unit)
{
    const tc_block_format *f = strip->format;
    const size_t end = MIN((share + 1) * plan->share_units, plan->matrix.units);
    inputs->first_unit = unit;
    inputs->units = MIN(plan->piece_units, end - unit);
    const size_t tokens = strip->tokens, depth = plan->matrix.units * f->unit;
    const size_t count = inputs->units * f->unit, offset = token * depth + unit * f->unit;
    float *factors = tc_tile_mutable_data(inputs->prepared);
    strip->apart = f->unit > 1 ? count / TC_BLOCK : count;
    strip->inputs = f->unit > 1 ? factors : factors + tokens;
    strip->shrunk = factors;
    if (f->kind == TC_BRAINS) {
        const tc_tile whole =
            fetch(tc_floats_in(inputs->prepared, 0, tokens, count), offset, depth);
        strip->inputs = tc_tile_data(whole);
        strip->apart = whole.pitch;
    } else if (f->kind == TC_HALVES) {
        const tc_tile halves = tc_tile_wrap(factors + tokens, TC_F16, tokens, count, count);
        for (size_t t = 0; t < tokens; t++)
            factors[t] =
                narrow(inputs->scratch, tc_tile_view(halves, t, 0, 1, count), offset + t * depth);
    } else {
        strip->notes =
            (void *)((tc_input_group *)factors + howmany(tokens * strip->apart, TC_GROUP_BLOCKS));
        strip->by_halves = true;
        const size_t joined = count == depth ? tokens : 1;
        for (size_t t = 0; t < tokens; t += joined)
            quantize(inputs, strip, t * strip->apart, offset + t * depth, joined * strip->apart);
    }
}

#endif
