/* BlockGemm's tasks. */
#include <tilecore/vector/reduce.h>

#include "kernels/ops/blocks/inputs.h"
#include "kernels/vector/dispatch.h"

#if __riscv_v_elen_fp >= 32

typedef struct job {
    const tc_block_plan *plan;
    tc_strip strip;
    tc_block_inputs inputs;
    tc_tile totals;
    tc_global results;              /* y, or the workspace */
    size_t token, share, first_row; /* of the task */
} job;

TC_INLINE void write_totals(const job *j, size_t width, size_t row)
{
    const size_t rows = j->plan->matrix.rows, tokens = j->strip.tokens, lanes = j->strip.lanes;
    const size_t in_panel = j->strip.format->rows_in_lane * lanes;
    const size_t together = lanes == width ? in_panel : lanes;
    const size_t first = (j->share * j->plan->tokens + j->token) * rows;
    const tc_tile totals = tc_floats_in(j->totals, 0, tokens, in_panel);
    for (size_t done = 0; done < in_panel && row < rows; done += together, row += width) {
        const size_t count = MIN(together, rows - row); /* An odd row has no partner. */
        tc_copy_out(tc_global_matrix(j->results, first + row, tokens, count, rows),
                    tc_tile_view(totals, 0, done, tokens, count));
    }
    tc_copy_wait();
}

static void multiply(void *state, const tc_step *step)
{
    job *j = state;
    tc_strip *strip = &j->strip;
    const tc_block_format *f = strip->format;
    const tc_tile *tile = step->tile;
    const size_t width = step->sweep->length[LANES], shift = tc_dtype_shift(tile->dtype);
    const size_t first = step->index[UNITS], end = first + step->count[UNITS];
    strip->lanes = step->count[LANES];
    strip->pitch = step->sweep->operand[0].rows == TC_AXES(PANELS) ? width : tile->pitch;
    const char *weights = tc_tile_data(*tile);
    const size_t unit_bytes = tc_unit_lines(f) * strip->pitch << shift;
    size_t row = j->first_row + step->index[PANELS] * f->rows_in_lane * width + step->index[LANES];
    for (size_t panels = step->count[PANELS]; panels > 0; panels--) {
        strip->begun = step->begun >> UNITS & 1;
        for (size_t unit = first; unit < end; unit += strip->units, strip->begun = true) {
            if (unit - j->inputs.first_unit >= j->inputs.units)
                tc_prepare_inputs(&j->inputs, strip, j->plan, j->token, j->share, unit);
            const size_t done = unit - j->inputs.first_unit;
            strip->weights = weights + (unit - first) * unit_bytes;
            strip->units = MIN(end - unit, j->inputs.units - done);
            strip->first = f->unit > 1 ? done * f->unit / TC_BLOCK : done;
            (f->unit > 1 ? tc_multiply_quantized_strip : tc_multiply_float_strip)(strip);
        }
        if (!(step->unfinished >> UNITS & 1))
            write_totals(j, width, row);
        weights += tile->pitch << shift;
        row += f->rows_in_lane * width;
    }
}

/* `task` counts those of the job's tokens and share. */
static void run_task(job *j, const tc_block *block, size_t task)
{
    const tc_block_plan *plan = j->plan;
    const tc_packed_matrix *m = &plan->matrix;
    const bool last = task >= plan->tasks[0];
    const tc_sweep *sweep = last ? tc_sweep_after(block->sweep) : block->sweep;
    const size_t strips = plan->strips[last];
    task -= last ? plan->tasks[0] : 0;
    const size_t panels = strips == 1 ? task : task / strips;
    j->first_row = last ? m->panels * m->format->panel_lanes * m->format->rows_in_lane : 0;
    const tc_block one = {.call = block->call,
                          .index = task + (panels * (plan->shares - 1) + j->share) * strips,
                          .count = sweep->plan.tasks};
    tc_sweep_run(sweep, &one, multiply, j);
}

static __attribute__((noinline)) void add_shares(const tc_block *block, tc_global shares,
                                                 tc_tile room)
{
    const tc_block_plan *plan = block->tiling;
    const size_t results = plan->tokens * plan->matrix.rows,
                 most = room.cols / sizeof(float) / (plan->shares + 1);
    const tc_range own = tc_block_share(block, results);
    tc_barrier();
    for (size_t at = own.first, count; at < own.first + own.count; at += count) {
        count = MIN(most, own.first + own.count - at);
        const tc_tile sums = tc_floats_in(room, 0, 1, count);
        const tc_tile parts =
            tc_fetch(tc_floats_in(room, count * sizeof(float), plan->shares, count),
                     tc_global_matrix(shares, at, plan->shares, count, results));
        tc_copy_wait();
        tc_col_sum(sums, parts);
        tc_copy_out(tc_global_slice(tc_output(0), at, count), sums);
        tc_copy_wait();
    }
}

void tc_block_product_kernel(const tc_block *block)
{
    const tc_block_plan *plan = block->tiling;
    const tc_block_format *f = plan->matrix.format;
    if (plan->tokens == 0)
        return;
    job j;
    j.plan = plan;
    j.inputs.prepared = tc_scratch(TC_U8, 1, plan->input_bytes);
    j.inputs.scratch = tc_scratch(TC_U8, 1, plan->scratch_bytes);
    j.inputs.first_unit = j.inputs.units = 0;
    j.totals = tc_scratch(TC_F32, 1, plan->token_tile * f->rows_in_lane * plan->strip_lanes);
    j.results = plan->shares > 1 ? tc_workspace(TC_F32) : tc_output(0);
    j.strip.format = f;
    j.strip.totals = tc_tile_mutable_data(j.totals);
    j.strip.runs = tc_tile_mutable_data(j.inputs.scratch);

    const tc_range own = tc_block_share(block, plan->all_tasks);
    const size_t tasks = (size_t)plan->tasks[0] + plan->tasks[1];
    size_t rest = own.first, task = tc_next_digit(&rest, tasks);
    j.share = tc_next_digit(&rest, plan->shares);
    j.token = rest * plan->token_tile;
    for (size_t left = own.count; left > 0; left--) {
        j.strip.tokens = MIN(plan->token_tile, plan->tokens - j.token);
        run_task(&j, block, task);
        if (++task < tasks)
            continue;
        task = j.inputs.units = 0;
        if (++j.share == plan->shares)
            j.share = 0, j.token += plan->token_tile;
    }
    if (plan->shares > 1)
        add_shares(block, j.results, j.inputs.scratch);
}

#else

void tc_block_product_kernel(const tc_block *block)
{
    tc_abort_no_such_type(block->call->op->name, TC_F32);
}

#endif
