/* Attention's tasks, and their sums of values. */
#include <math.h>
#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/cast.h>

#include "kernels/ops/attention/attention.h"
#include "kernels/ops/movement/copy.h"

enum { SCRATCH_TILES = 5 };

/* What a block keeps from task to task. */
typedef struct job {
    tc_attention_task task;
    const tc_call *call;
    tc_heads q, y;
    size_t keys, past_chunks, chunks;   /* that are visited; the chunks include the past's */
    size_t first_chunk, planned_chunks; /* of the tensor that the sweeps are planned for */
    tc_tile queries, scores, sums;      /* with room for any task's */
    tc_tile halves;                     /* for whatever must be f16 */
    tc_tile weights;                    /* the scores, in the type of V */
    size_t end_key;                     /* of the visited ones that the sweeps cover */
    const tc_sweep *of_keys, *of_values;
    tc_attention_sweeps planned; /* if the plan keeps none */
} job;

static size_t halves_in_a_row(const tc_args *args, const tc_attention *plan, size_t depth,
                              size_t width)
{
    const size_t of_queries = args->in[IN_Q]->dtype == TC_F16 ? MAX(depth, width) : 0;
    const size_t of_weights = args->in[IN_V]->dtype == TC_F16 ? plan->chunk : 0;
    return MAX(of_queries, of_weights) + (args->in[IN_K]->dtype == TC_F16 ? depth : 0);
}

size_t tc_attention_bytes(const tc_call *call, const tc_attention *plan)
{
    const size_t depth = tc_heads_of(call->args.in[IN_K], plan->kv_heads).size;
    const size_t width = tc_heads_of(call->args.in[IN_V], plan->kv_heads).size;
    const size_t in_a_row = 4 * (depth + plan->chunk + width + STATISTICS) +
                            2 * halves_in_a_row(&call->args, plan, depth, width);
    return plan->query_tile * plan->group_tile * plan->head_tile * in_a_row +
           SCRATCH_TILES * TC_LOCAL_ALIGN;
}

/* From `skipped` elements into the room: `count` for each of the task's rows. */
TC_INLINE tc_tile matrix(const tc_attention_task *t, tc_tile room, size_t skipped, size_t count)
{
    const size_t rows = t->plan->down ? count : t->rows, cols = t->plan->down ? t->rows : count;
    return tc_tile_wrap(tc_tile_view(room, 0, skipped, 1, rows * cols).address, room.dtype, rows,
                        cols, cols);
}

static size_t valid_keys(const job *j, size_t batch)
{
    const tc_tensor *lengths = j->call->args.in[IN_LENGTHS];
    if (!lengths)
        return j->task.plan->total;
    const int64_t length =
        tc_global_get_int(tc_input(IN_LENGTHS), (ptrdiff_t)batch * lengths->stride[0]);
    return (size_t)MIN((uint64_t)MAX(length, 0), j->task.plan->total);
}

static ptrdiff_t first_element(const tc_attention_task *t, const tc_heads *h, size_t batch,
                               size_t first_head)
{
    return (ptrdiff_t)batch * h->batch_stride + (ptrdiff_t)first_head * h->head_stride +
           (ptrdiff_t)t->first_query * h->sequence_stride;
}

/* Between a matrix and the task's part of Q, or of Y. */
static void copy_rows(const job *j, tc_tile x, bool outwards, size_t batch, size_t first_head)
{
    const tc_attention_task *t = &j->task;
    const tc_heads *h = outwards ? &j->y : &j->q;
    const size_t together = t->queries == 1 ? t->rows : t->queries;
    const ptrdiff_t apart = t->queries == 1 ? h->head_stride : h->sequence_stride;
    ptrdiff_t at = first_element(t, h, batch, first_head);
    for (size_t row = 0; row < t->rows; row += together, at += h->head_stride) {
        const tc_global whole = outwards ? tc_output(OUT_Y) : tc_input(IN_Q);
        const tc_global window =
            t->plan->down ? tc_global_strided(whole, at, h->size, together, h->stride, apart)
                          : tc_global_strided(whole, at, together, h->size, apart, h->stride);
        const tc_tile part = t->plan->down ? tc_tile_view(x, 0, row, h->size, together)
                                           : tc_tile_view(x, row, 0, together, h->size);
        if (outwards)
            tc_copy_out(window, part);
        else
            tc_copy_in(part, window);
    }
    tc_copy_wait();
}

/* In the type of K, at the end of `halves` if that is f16. */
static tc_tile fetch_queries(const job *j, size_t batch, size_t first_head)
{
    const tc_attention_task *t = &j->task;
    const tc_tile wide = matrix(t, j->queries, 0, j->q.size);
    const tc_tile given =
        j->call->args.in[IN_Q]->dtype == TC_F16 ? matrix(t, j->halves, 0, j->q.size) : wide;
    tc_tile wanted = j->call->args.in[IN_K]->dtype == TC_F16
                         ? matrix(t, j->halves, j->halves.cols - t->rows * j->q.size, j->q.size)
                         : wide;
    if (t->queries == 1 && !t->plan->down && given.dtype == wanted.dtype) {
        wanted = tc_fetch(
            wanted, tc_global_strided(tc_input(IN_Q), first_element(t, &j->q, batch, first_head),
                                      t->rows, j->q.size, j->q.head_stride, j->q.stride));
        tc_copy_wait();
        return wanted;
    }
    copy_rows(j, given.dtype == wanted.dtype ? wanted : given, false, batch, first_head);
    if (given.dtype != wanted.dtype)
        tc_cast(wanted, given);
    return wanted;
}

static void add_values(void *state, const tc_step *step)
{
    const job *j = state;
    const tc_attention_task *t = &j->task;
    const size_t first = t->base + step->index[KEYS], down = t->plan->down;
    /* Padding may hold anything, and NaN there would survive a weight of 0. */
    const size_t keys = MIN(step->count[KEYS], t->valid - MIN(t->valid, first));
    const bool across = step->sweep->operand[KEY].cols == TC_AXES(KEYS);
    const tc_tile sums = tc_rows_of_step(t, step, t->sums);
    const tc_grid values = tc_grid_of(step->tile[KEY], across != down);
    const tc_grid weights = tc_grid_of(
        tc_attention_part(t, tc_rows_of_step(t, step, j->weights), first - t->first_key, keys),
        false);
    tc_product p = {.y = tc_grid_at(tc_tile_mutable_data(sums), &sums),
                    .a = down ? values : weights,
                    .b = down ? weights : values,
                    .rows = down ? sums.rows : t->head_rows,
                    .cols = sums.cols,
                    .depth = keys,
                    .wide_y = true};
    p.begun = first ? p.y : p.begun;
    const ptrdiff_t rows = (ptrdiff_t)p.rows;
    tc_multiply_stack(tc_product_kernels_for(j->weights.dtype, false), &p,
                      &(tc_stack){step->count[HEAD], rows * p.a.row_step, tc_head_step(step),
                                  rows * p.y.row_step});
}

/* Plans the sweeps for the past, or for K and V, unless they are so already. */
static void turn_to(job *j, size_t chunk)
{
    if (chunk - j->first_chunk < j->planned_chunks)
        return;
    const tc_attention *plan = j->task.plan;
    const bool past = chunk < j->past_chunks;
    j->task.base = past ? 0 : plan->past;
    j->end_key = past ? MIN(j->keys, plan->past) : j->keys;
    j->first_chunk = past ? 0 : j->past_chunks;
    j->planned_chunks = past ? j->past_chunks : j->chunks - j->past_chunks;
    tc_plan_attention_sweeps(&j->planned, j->call, plan, past, j->end_key - j->task.base);
    j->of_keys = &j->planned.of_keys, j->of_values = &j->planned.of_values;
}

/* A sweep has a task for each chunk, of each thing that `index` counts. */
TC_INLINE void run_chunk(const job *j, const tc_sweep *sweep, size_t chunk, size_t index,
                         tc_compute *compute, void *state)
{
    const tc_block one = {.call = j->call,
                          .index = index * j->planned_chunks + chunk - j->first_chunk,
                          .count = sweep->plan.tasks};
    tc_sweep_run(sweep, &one, compute, state);
}

static size_t first_key_of(const job *j, size_t chunk)
{
    const tc_attention *plan = j->task.plan;
    return chunk < j->past_chunks ? chunk * plan->chunk
                                  : plan->past + (chunk - j->past_chunks) * plan->chunk;
}

static void score_chunk(job *j, size_t task, size_t chunk)
{
    tc_attention_task *t = &j->task;
    turn_to(j, chunk);
    t->first_key = first_key_of(j, chunk);
    t->scores = matrix(t, j->scores, 0, MIN(t->plan->chunk, j->end_key - t->first_key));
    run_chunk(j, j->of_keys, chunk, task, tc_find_scores, t);
}

/* `pair` counts the tiles of the heads of K, over the batch. */
static void sum_values(job *j, size_t task, size_t pair)
{
    tc_attention_task *t = &j->task;
    const tc_attention *plan = t->plan;
    const bool skips = plan->causal && plan->shown == SHOW_NOTHING;
    size_t chunks = j->chunks;
    while (skips && chunks &&
           first_key_of(j, chunks - 1) >= plan->past + t->first_query + t->queries)
        chunks--;
    const bool alone = chunks == 1 && t->valid > 0 && plan->shown != SHOW_PROBABILITIES;
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        score_chunk(j, task, chunk);
        tc_weigh_scores(t, alone);
        j->weights = t->scores;
        if (j->call->args.in[IN_V]->dtype == TC_F16) {
            j->weights = matrix(t, j->halves, 0, plan->down ? t->scores.rows : t->scores.cols);
            tc_cast(j->weights, t->scores);
        }
        if (j->y.size)
            run_chunk(j, j->of_values, chunk, pair, add_values, j);
    }
    if (chunks == 0)
        tc_fill(t->sums, plan->total ? NAN : 0);
    else if (!alone)
        tc_finish_sums(t);
}

static size_t chunks_of(const tc_attention *plan, size_t keys)
{
    return keys <= plan->chunk ? keys > 0 : howmany(keys, plan->chunk);
}

static void run_task(job *j, size_t task)
{
    tc_attention_task *t = &j->task;
    const tc_attention *plan = t->plan;
    size_t rest = task;
    t->first_query = tc_next_digit(&rest, plan->query_tiles) * plan->query_tile;
    const size_t member = tc_next_digit(&rest, plan->group_tiles) * plan->group_tile, pair = rest;
    t->first_head = tc_next_digit(&rest, plan->head_tiles) * plan->head_tile;
    const size_t batch = rest, first_head = t->first_head * plan->group + member;
    t->queries = MIN(plan->query_tile, j->q.sequence - t->first_query);
    t->head_rows = t->queries * MIN(plan->group_tile, plan->group - member);
    t->rows = t->head_rows * MIN(plan->head_tile, plan->kv_heads - t->first_head);
    if (j->q.batch > 1)
        t->valid = valid_keys(j, batch);
    t->queried = fetch_queries(j, batch, first_head);
    t->sums = matrix(t, j->sums, 0, j->y.size);
    t->showing = false;
    sum_values(j, task, pair);
    tc_tile y = t->sums;
    if (j->call->args.in[IN_Q]->dtype == TC_F16)
        tc_cast(y = matrix(t, j->halves, 0, j->y.size), t->sums);
    copy_rows(j, y, true, batch, first_head);
    t->showing = plan->shown == SHOW_PROBABILITIES;
    for (size_t chunk = 0; t->showing && chunk < j->chunks; chunk++)
        score_chunk(j, task, chunk);
}

/* The keys that any query may see, or all if their scores are shown. It leaves `valid` set, for a
 * batch of one. */
static size_t keys_to_visit(job *j)
{
    size_t keys = 0;
    for (size_t batch = 0; batch < j->q.batch; batch++)
        j->task.valid = valid_keys(j, batch), keys = MAX(keys, j->task.valid);
    return j->task.plan->shown != SHOW_NOTHING ? j->task.plan->total
                                               : MIN(keys, tc_unmasked_keys(j->call, j->task.plan));
}

static __attribute__((noinline)) void attend(const tc_block *block)
{
    const tc_attention *plan = block->tiling;
    job j;
    j.task.plan = plan;
    j.call = block->call;
    j.q = tc_heads_of(j.call->args.in[IN_Q], plan->q_heads);
    j.y = tc_heads_of(j.call->args.out[OUT_Y], plan->q_heads);
    const tc_range share =
        tc_block_share(block, j.q.batch * plan->head_tiles * plan->group_tiles * plan->query_tiles);
    if (share.count == 0)
        return;
    j.end_key = j.keys = keys_to_visit(&j);
    j.past_chunks = chunks_of(plan, MIN(j.keys, plan->past));
    j.chunks = j.past_chunks + chunks_of(plan, j.keys - MIN(j.keys, plan->past));
    j.first_chunk = j.task.base = 0;
    j.planned_chunks = plan->kept_chunks;
    j.of_keys = block->sweep;
    j.of_values = plan->kept_chunks ? tc_sweep_after(block->sweep) : NULL;
    const size_t rows = plan->query_tile * plan->group_tile * plan->head_tile;
    j.queries = tc_scratch(TC_F32, 1, rows * j.q.size);
    j.scores = tc_scratch(TC_F32, 1, rows * plan->chunk);
    j.sums = tc_scratch(TC_F32, 1, rows * j.y.size);
    j.halves =
        tc_scratch(TC_F16, 1, rows * halves_in_a_row(&j.call->args, plan, j.q.size, j.y.size));
    j.task.statistics = tc_scratch(TC_F32, STATISTICS, rows);
    for (size_t task = share.first; task < share.first + share.count; task++)
        run_task(&j, task);
}

/* A present is its past, and then K or V. */
static __attribute__((noinline)) void write_presents(const tc_block *block,
                                                     const tc_attention *plan)
{
    const tc_args *args = &block->call->args;
    tc_copier copier;
    tc_copier_init(&copier, block);
    for (unsigned port = IN_K; port <= IN_PAST_VALUE; port++) {
        const unsigned present = port < IN_PAST_KEY ? port : port - IN_PAST_KEY + IN_K;
        if (port == IN_MASK || !args->in[port] || !args->out[present] ||
            !tc_tensor_count(args->in[port]))
            continue;
        const tc_heads from = tc_heads_of(args->in[port], plan->kv_heads),
                       to = tc_heads_of(args->out[present], 0);
        tc_sweep *sweep = tc_copy_begin(&copier, port, 0);
        sweep->operand[TO].port = (uint8_t)TC_OUTPUT(present);
        sweep->operand[TO].offset =
            port == present ? (ptrdiff_t)plan->past * to.sequence_stride : 0;
        tc_sweep_add_axis(sweep, from.size, (ptrdiff_t[]){to.stride, from.stride}, 0);
        tc_sweep_add_axis(sweep, from.sequence,
                          (ptrdiff_t[]){to.sequence_stride, from.sequence_stride}, 0);
        tc_sweep_add_axis(sweep, from.heads, (ptrdiff_t[]){to.head_stride, from.head_stride}, 0);
        tc_sweep_add_axis(sweep, from.batch, (ptrdiff_t[]){to.batch_stride, from.batch_stride}, 0);
        tc_copy_run(&copier);
    }
}

void tc_attention_kernel(const tc_block *block)
{
    const tc_args *args = &block->call->args;
    if (args->out[OUT_PRESENT_KEY] || args->out[OUT_PRESENT_VALUE])
        write_presents(block, block->tiling);
    attend(block);
}
