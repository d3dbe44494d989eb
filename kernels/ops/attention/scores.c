/* Making a chunk's scores, and masking them. */
#include <math.h>
#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/cast.h>
#include <tilecore/vector/logic.h>
#include <tilecore/vector/math.h>

#include "kernels/ops/attention/attention.h"

static void multiply(const tc_attention_task *t, const tc_step *step, tc_tile scores)
{
    const bool down = t->plan->down, across = step->sweep->operand[KEY].cols == TC_AXES(KEYS);
    const tc_product_kernels *kernels = tc_product_kernels_for(t->queried.dtype, false);
    const tc_grid keys = tc_grid_of(step->tile[KEY], across == down),
                  queries = tc_grid_of(tc_rows_of_step(t, step, t->queried), false);
    tc_product p = {.y = tc_grid_at(tc_tile_mutable_data(scores), &scores),
                    .a = down ? keys : queries,
                    .b = down ? queries : keys,
                    .rows = down ? scores.rows : t->head_rows,
                    .cols = scores.cols,
                    .depth = step->count[SIZE],
                    .alpha = {t->plan->scale},
                    .scaled = true,
                    .wide_y = true};
    p.by_dots = !down && !across && tc_suits_dots(kernels, p.rows, p.depth);
    const ptrdiff_t rows = (ptrdiff_t)p.rows;
    tc_stack heads = {step->count[HEAD], rows * p.a.row_step, tc_head_step(step),
                      rows * p.y.row_step};
    if (p.by_dots) {
        tc_transpose_product(&p);
        heads = (tc_stack){heads.count, heads.b_step, heads.a_step, heads.y_step};
    }
    tc_multiply_stack(kernels, &p, &heads);
}

static void add_mask(const tc_attention_task *t, tc_tile scores, tc_tile mask, bool shared)
{
    if (mask.dtype != TC_F32) {
        const tc_tile given = mask;
        mask = tc_scratch(TC_F32, given.rows, given.cols);
        if (given.dtype == TC_BOOL) {
            tc_fill(mask, 0);
            tc_select_scalar(mask, given, mask, -INFINITY);
        } else {
            tc_cast(mask, given);
        }
    }
    if (!shared)
        tc_add(scores, scores, mask);
    else if (t->plan->down)
        tc_add_per_row(scores, scores, tc_tile_reshape(mask, mask.cols, 1));
    else
        tc_add_per_col(scores, scores, mask);
}

/* Keys from `first` on that lie beyond the sequence's length, or after a query. */
static void hide_later_keys(const tc_attention_task *t, tc_tile scores, size_t first, size_t count)
{
    const size_t valid = MIN(t->valid - MIN(t->valid, first), count);
    const size_t rows = t->plan->down ? scores.cols : scores.rows;
    if (valid < count)
        tc_fill(tc_attention_part(t, scores, valid, count - valid), -INFINITY);
    const size_t seen_by_all = t->plan->past + t->first_query + 1;
    if (!t->plan->causal || first + valid <= seen_by_all)
        return;
    for (size_t row = 0; row < rows; row += t->queries) {
        for (size_t key = MAX(seen_by_all, first) - first; t->plan->down && key < valid; key++)
            tc_fill(
                tc_tile_view(scores, key, row, 1, MIN(first + key + 1 - seen_by_all, t->queries)),
                -INFINITY);
        for (size_t query = 0; !t->plan->down && query < t->queries; query++) {
            const size_t seen = MIN(MAX(seen_by_all + query, first) - first, valid);
            tc_fill(tc_tile_view(scores, row + query, seen, 1, valid - seen), -INFINITY);
        }
    }
}

static void show(const tc_attention_task *t, const tc_step *step, unsigned stage, tc_tile scores)
{
    if (t->plan->shown == stage)
        tc_cast(step->tile[SHOWN], scores);
}

void tc_find_scores(void *state, const tc_step *step)
{
    const tc_attention_task *t = state;
    const size_t first = t->base + step->index[KEYS], done = first - t->first_key;
    /* A view may reach past the keys that are visited. */
    const size_t count =
        MIN(step->count[KEYS], (t->plan->down ? t->scores.rows : t->scores.cols) - done);
    const tc_tile scores = tc_attention_part(t, tc_rows_of_step(t, step, t->scores), done, count);
    multiply(t, step, scores);
    show(t, step, SHOW_PRODUCTS, scores);
    if (t->plan->softcap > 0) {
        tc_div_scalar(scores, scores, t->plan->softcap);
        tc_tanh(scores, scores);
        tc_mul_scalar(scores, scores, t->plan->softcap);
    }
    show(t, step, SHOW_CAPPED, scores);
    const tc_operand *mask = &step->sweep->operand[MASK];
    if (step->sweep->operands > MASK && mask->port)
        add_mask(t, scores, step->tile[MASK], mask->rows == TC_AXES(-1));
    hide_later_keys(t, scores, first, count);
    show(t, step, SHOW_MASKED, scores);
    if (t->showing)
        tc_to_probabilities(t, scores);
    show(t, step, SHOW_PROBABILITIES, scores);
}
