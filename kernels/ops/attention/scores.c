/* The sweep that makes a chunk's scores, and masks them. */
#include <math.h>
#include <string.h>
#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/cast.h>
#include <tilecore/vector/logic.h>
#include <tilecore/vector/math.h>

#include "kernels/ops/attention/attention.h"

enum { KEY, MASK, SHOWN, OPERANDS };

void tc_sweep_over_keys(tc_sweep *sweep, const tc_call *call, const tc_attention *plan,
                        unsigned port, size_t keys)
{
    const tc_heads x = tc_heads_of(call->args.in[port], plan->kv_heads);
    memset(sweep, 0, offsetof(tc_sweep, operand[OPERANDS])); /* The rest is never read. */
    sweep->call = call;
    sweep->axes = ATTENTION_AXES;
    sweep->operands = sweep->blocks = 1;
    const size_t lengths[] = {1, keys, 1, 1, x.size, x.heads, x.batch};
    for (unsigned axis = 0; axis < ATTENTION_AXES; axis++) {
        sweep->length[axis] = lengths[axis];
        sweep->part[axis] = sweep->tile[axis] = axis == SIZE ? TC_WHOLE : 1;
    }
    sweep->part[KEYS] = plan->chunk;
    sweep->tile[KEYS] = 0;
    const bool across = x.sequence_stride == 1 && x.stride != 1 &&
                        (port == IN_K || port == IN_PAST_KEY || plan->down);
    sweep->operand[KEY] = (tc_operand){.port = (uint8_t)TC_INPUT(port),
                                       .cols = TC_AXES(across ? KEYS : SIZE),
                                       .rows = TC_AXES(across ? SIZE : KEYS),
                                       .stride = {[KEYS] = x.sequence_stride,
                                                  [SIZE] = x.stride,
                                                  [HEAD] = x.head_stride,
                                                  [BATCH] = x.batch_stride}};
}

/* Its tiles lie as the scores do, unless it is a mask that all of a task's rows share. */
static void describe_like_scores(tc_sweep *sweep, const tc_attention *plan, unsigned index,
                                 unsigned port, const tc_tensor *tensor)
{
    tc_operand *operand = &sweep->operand[index];
    operand->port = (uint8_t)port;
    operand->stride[KEYS] = tensor->stride[tensor->shape.rank - 1];
    operand->stride[QUERIES] = tc_broadcast_stride(tensor, 2);
    operand->stride[GROUP] = sweep->length[GROUP] > 1 ? tc_broadcast_stride(tensor, 3) : 0;
    operand->stride[HEAD] = tc_broadcast_stride(tensor, 3) * (ptrdiff_t)sweep->length[GROUP];
    operand->stride[BATCH] = tc_broadcast_stride(tensor, 4);
    const bool shared = index == MASK && !operand->stride[QUERIES] && !operand->stride[GROUP];
    const tc_axes by_query = shared ? TC_AXES(-1) : TC_AXES(QUERIES, GROUP);
    operand->cols = plan->down && !shared ? by_query : TC_AXES(KEYS);
    operand->rows = plan->down && !shared ? TC_AXES(KEYS) : by_query;
    sweep->operands = index + 1;
}

void tc_describe_scores(tc_sweep *sweep, const tc_call *call, const tc_attention *plan,
                        unsigned port, size_t keys)
{
    const tc_tensor *mask = call->args.in[IN_MASK];
    tc_sweep_over_keys(sweep, call, plan, port, keys);
    const size_t base = port == IN_K ? plan->past : 0;
    sweep->length[QUERIES] = tc_heads_of(call->args.in[IN_Q], plan->q_heads).sequence;
    sweep->length[GROUP] = plan->q_heads / plan->kv_heads;
    sweep->part[QUERIES] = sweep->tile[QUERIES] = plan->query_tile;
    sweep->part[GROUP] = sweep->tile[GROUP] = plan->group_tile;
    if (mask) {
        const size_t length = MAX(mask->shape.dim[mask->shape.rank - 1], base) - base;
        describe_like_scores(sweep, plan, MASK, TC_INPUT(IN_MASK), mask);
        sweep->operand[MASK].scratch = mask->dtype == TC_F32 ? 0 : sizeof(float);
        sweep->scratch = TC_LOCAL_ALIGN;
        sweep->operand[MASK].flags = length < keys ? TC_HALO : 0;
        sweep->halo[0] =
            (tc_halo){.stride = 1, .dilation = 1, .size = length, .axis = KEYS, .taps = TAP};
        sweep->halos = length < keys;
        sweep->fill = mask->dtype == TC_BOOL ? 0 : -INFINITY;
    }
    if (plan->shown != SHOW_NOTHING)
        describe_like_scores(sweep, plan, SHOWN, TC_OUTPUT(OUT_SCORES), call->args.out[OUT_SCORES]);
    for (unsigned i = MASK; i < sweep->operands; i++)
        sweep->operand[i].offset = (ptrdiff_t)base * sweep->operand[i].stride[KEYS];
}

static void multiply(const tc_attention_task *t, const tc_step *step, tc_tile scores)
{
    const bool down = t->plan->down, across = step->sweep->operand[KEY].cols == TC_AXES(KEYS);
    const tc_product_kernels *kernels = tc_product_kernels_for(t->queried.dtype, false);
    const tc_grid keys = tc_grid_of(step->tile[KEY], across == down),
                  queries = tc_grid_of(t->queried, false);
    tc_product p = {.y = tc_grid_at(tc_tile_mutable_data(scores), &scores),
                    .a = down ? keys : queries,
                    .b = down ? queries : keys,
                    .rows = scores.rows,
                    .cols = scores.cols,
                    .depth = step->count[SIZE],
                    .alpha = {t->plan->scale},
                    .scaled = true,
                    .wide_y = true};
    p.by_dots = !down && !across && tc_suits_dots(kernels, t->rows, p.depth);
    if (p.by_dots)
        tc_transpose_product(&p);
    tc_multiply(kernels, &p);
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
    if (valid < count)
        tc_fill(tc_attention_part(t, scores, valid, count - valid), -INFINITY);
    const size_t seen_by_all = t->plan->past + t->first_query + 1;
    if (!t->plan->causal || first + valid <= seen_by_all)
        return;
    for (size_t row = 0; row < t->rows; row += t->queries) {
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
    const tc_operand *mask = &step->sweep->operand[MASK];
    const size_t first = t->base + step->index[KEYS], count = step->count[KEYS];
    const tc_tile scores = tc_attention_part(t, t->scores, first - t->first_key, count);
    multiply(t, step, scores);
    show(t, step, SHOW_PRODUCTS, scores);
    if (t->plan->softcap > 0) {
        tc_div_scalar(scores, scores, t->plan->softcap);
        tc_tanh(scores, scores);
        tc_mul_scalar(scores, scores, t->plan->softcap);
    }
    show(t, step, SHOW_CAPPED, scores);
    if (mask->port)
        add_mask(t, scores, step->tile[MASK], mask->rows == TC_AXES(-1));
    hide_later_keys(t, scores, first, count);
    show(t, step, SHOW_MASKED, scores);
    if (t->showing)
        tc_to_probabilities(t, scores);
    show(t, step, SHOW_PROBABILITIES, scores);
}
