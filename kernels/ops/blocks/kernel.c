/* BlockGemm's tasks. */
#include <math.h>
#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/cast.h>
#include <tilecore/vector/reduce.h>

#include "kernels/ops/blocks/product.h"
#include "kernels/vector/dispatch.h"
#include "kernels/vector/int8/dynamic.h"

#if __riscv_v_elen_fp >= 32

typedef struct job {
    const tc_call *call;
    const tc_block_plan *plan;
    tc_strip strip;
    tc_tile inputs, scratch, totals;
    tc_input_note *notes;           /* after the groups, in `inputs` */
    size_t first_token, first_unit; /* of the inputs that are prepared */
} job;

static tc_tile floats_in(tc_tile bytes, size_t skipped, size_t rows, size_t cols)
{
    return tc_tile_wrap((char *)bytes.address + skipped, TC_F32, rows, cols, cols);
}

/* `count` adjacent blocks of x, from `offset`. The copy puts each in a column. */
static void quantize_inputs(const job *j, size_t block, size_t offset, size_t count)
{
    tc_input_group *groups = tc_tile_mutable_data(j->inputs);
    const size_t most = j->scratch.cols / (TC_BLOCK * sizeof(float));
    for (size_t some; count > 0; count -= some, block += some, offset += some * TC_BLOCK) {
        some = MIN(MIN(count, most), TC_GROUP_BLOCKS - block % TC_GROUP_BLOCKS);
        const tc_tile raw = floats_in(j->scratch, 0, TC_BLOCK, some);
        tc_copy_in(
            raw, tc_global_strided(tc_input(IN_X), (ptrdiff_t)offset, TC_BLOCK, some, 1, TC_BLOCK));
        tc_copy_wait();
        tc_quantize_blocks(&groups[block / TC_GROUP_BLOCKS], block % TC_GROUP_BLOCKS,
                           j->notes + block, tc_tile_data(raw), some, j->strip.format->bits);
    }
}

/* Returns the factor that kept them within f16's range. A second try is rare. */
static float narrow_inputs(const job *j, tc_tile halves, size_t offset)
{
    const size_t most = j->scratch.cols / sizeof(float);
    for (float factor = 1;; factor *= 0x1p-16F) {
        tc_float_range range = {0, 0};
        for (size_t at = 0; at < halves.cols; at += most) {
            const tc_tile raw = floats_in(j->scratch, 0, 1, MIN(most, halves.cols - at));
            tc_copy_in(raw, tc_global_slice(tc_input(IN_X), offset + at, raw.cols));
            tc_copy_wait();
            if (factor != 1)
                tc_mul_scalar(raw, raw, factor);
            range = tc_widen_range(range, tc_tile_data(raw), raw.cols);
            tc_cast(tc_tile_view(halves, 0, at, 1, raw.cols), raw);
        }
        const float size = MAX(range.most, -range.least);
        if (size <= 65504 || isinf(size))
            return factor;
    }
}

static void prepare_inputs(job *j, size_t first_token, size_t tokens, size_t first_unit)
{
    if (j->first_token == first_token && j->first_unit == first_unit)
        return;
    j->first_token = first_token, j->first_unit = first_unit;
    const tc_packed_matrix *m = &j->plan->matrix;
    const size_t unit = m->format->unit, depth = m->units * unit;
    const size_t count = MIN(j->plan->piece_units, m->units - first_unit) * unit;
    const size_t offset = first_token * depth + first_unit * unit;
    float *factors = tc_tile_mutable_data(j->inputs);
    j->strip.apart = unit > 1 ? count / TC_BLOCK : count;
    j->strip.inputs = unit > 1 ? factors : factors + tokens;
    j->strip.shrunk = factors;
    if (m->format->kind == TC_BRAINS) {
        tc_copy_in(floats_in(j->inputs, tokens * sizeof *factors, tokens, count),
                   tc_global_matrix(tc_input(IN_X), offset, tokens, count, depth));
        tc_copy_wait();
    } else if (m->format->kind == TC_HALVES) {
        const tc_tile halves = tc_tile_wrap(factors + tokens, TC_F16, tokens, count, count);
        for (size_t t = 0; t < tokens; t++)
            factors[t] = narrow_inputs(j, tc_tile_view(halves, t, 0, 1, count), offset + t * depth);
    } else {
        j->strip.notes = j->notes =
            (void *)((tc_input_group *)factors + howmany(tokens * j->strip.apart, TC_GROUP_BLOCKS));
        const size_t joined = count == depth ? tokens : 1;
        for (size_t t = 0; t < tokens; t += joined)
            quantize_inputs(j, t * j->strip.apart, offset + t * depth, joined * j->strip.apart);
    }
}

static void multiply(void *state, const tc_step *step)
{
    job *j = state;
    const size_t unit = j->strip.format->unit, done = step->index[UNITS] - j->first_unit;
    j->strip.weights = tc_tile_data(step->tile[0]);
    j->strip.pitch = step->tile[0].pitch;
    j->strip.units = step->count[UNITS];
    j->strip.first = unit > 1 ? done * unit / TC_BLOCK : done;
    (unit > 1 ? tc_multiply_quantized_strip : tc_multiply_float_strip)(&j->strip);
}

/* `strip` counts those of the sweep's panels, which start at row `first_row`. */
static void run_task(job *j, const tc_sweep *sweep, size_t first_row, size_t strip, size_t share,
                     size_t first_token)
{
    const tc_block_plan *plan = j->plan;
    const size_t width = sweep->length[LANES], rows = plan->matrix.rows,
                 halves = j->strip.format->rows_in_lane;
    const size_t in_panel = howmany(width, plan->strip_lanes), panel = strip / in_panel,
                 lane = strip % in_panel * plan->strip_lanes;
    const size_t tokens = j->strip.tokens = MIN(plan->token_tile, plan->tokens - first_token);
    const size_t lanes = j->strip.lanes = MIN(plan->strip_lanes, width - lane);
    const size_t pieces = howmany(plan->matrix.units, plan->piece_units);
    const tc_tile totals = floats_in(j->totals, 0, tokens, halves * lanes);
    tc_fill(totals, 0);
    for (size_t piece = share * plan->pieces; piece < MIN((share + 1) * plan->pieces, pieces);
         piece++) {
        prepare_inputs(j, first_token, tokens, piece * plan->piece_units);
        const tc_block one = {.call = j->call,
                              .index = (panel * pieces + piece) * in_panel + strip % in_panel,
                              .count = sweep->plan.tasks};
        tc_sweep_run(sweep, &one, multiply, j);
    }
    const tc_global y = plan->shares > 1 ? tc_workspace(TC_F32) : tc_output(0);
    const size_t together = lanes == width ? halves : 1;
    for (size_t half = 0; half < halves; half += together) {
        const size_t row = first_row + (panel * halves + half) * width + lane;
        const size_t count =
            MIN(together * lanes, rows - MIN(row, rows)); /* An odd row has no partner. */
        tc_copy_out(tc_global_matrix(y, (share * plan->tokens + first_token) * rows + row, tokens,
                                     count, rows),
                    tc_tile_view(totals, 0, half * lanes, tokens, count));
    }
    tc_copy_wait();
}

static __attribute__((noinline)) void add_shares(const tc_block *block, tc_tile room)
{
    const tc_block_plan *plan = block->tiling;
    const size_t results = plan->tokens * plan->matrix.rows,
                 most = room.cols / sizeof(float) / (plan->shares + 1);
    const tc_range own = tc_block_share(block, results);
    tc_barrier();
    for (size_t at = own.first, count; at < own.first + own.count; at += count) {
        count = MIN(most, own.first + own.count - at);
        const tc_tile sums = floats_in(room, 0, 1, count),
                      parts = floats_in(room, count * sizeof(float), plan->shares, count);
        tc_copy_in(parts, tc_global_matrix(tc_workspace(TC_F32), at, plan->shares, count, results));
        tc_copy_wait();
        tc_col_sum(sums, parts);
        tc_copy_out(tc_global_slice(tc_output(0), at, count), sums);
        tc_copy_wait();
    }
}

void tc_block_product_kernel(const tc_block *block)
{
    const tc_block_plan *plan = block->tiling;
    const tc_packed_matrix *m = &plan->matrix;
    if (plan->tokens == 0)
        return;
    job j = {.call = block->call, .plan = plan, .strip.format = m->format, .first_token = SIZE_MAX};
    j.inputs = tc_scratch(TC_U8, 1, plan->input_bytes);
    j.scratch = tc_scratch(TC_U8, 1, plan->scratch_bytes);
    j.totals =
        tc_scratch(TC_F32, 1, plan->token_tile * m->format->rows_in_lane * plan->strip_lanes);
    j.strip.runs = tc_tile_mutable_data(j.scratch);
    j.strip.totals = tc_tile_mutable_data(j.totals);

    const size_t first_strips =
        block->sweep->length[PANELS] * howmany(block->sweep->length[LANES], plan->strip_lanes);
    const size_t strips =
        first_strips + (m->panels ? howmany(m->last_lanes, plan->strip_lanes) : 0);
    const tc_range own =
        tc_block_share(block, howmany(plan->tokens, plan->token_tile) * plan->shares * strips);
    tc_sweep last;
    last.call = NULL;
    for (size_t task = own.first; task < own.first + own.count; task++) {
        const size_t strip = task % strips, share = task / strips % plan->shares;
        const size_t token = task / strips / plan->shares * plan->token_tile;
        if (strip < first_strips) {
            run_task(&j, block->sweep, 0, strip, share, token);
            continue;
        }
        if (!last.call) {
            tc_describe_panels(&last, block->call, plan, true);
            if (tc_sweep_plan(&last, NULL) != TC_OK)
                tc_abort(TC_ERROR_LOCAL_MEMORY, "%s", tc_last_error());
        }
        run_task(&j, &last, m->panels * m->format->panel_lanes * m->format->rows_in_lane,
                 strip - first_strips, share, token);
    }
    if (plan->shares > 1)
        add_shares(block, j.scratch);
}

#else

void tc_block_product_kernel(const tc_block *block)
{
    tc_abort_no_such_type(block->call->op->name, TC_F32);
}

#endif
