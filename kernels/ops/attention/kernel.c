/* Attention's kernel. Each tile of keys gets a softmax of its own, and is then weighed against the
 * tiles before it, so Y is a weighted mean at every step and cannot overflow. */
#include <float.h>
#include <math.h>
#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/cast.h>
#include <tilecore/vector/logic.h>
#include <tilecore/vector/math.h>
#include <tilecore/vector/matmul.h>

#include "kernels/ops/attention/attention.h"
#include "kernels/ops/movement/copy.h"
#include "kernels/ops/sizes.h"
#include "kernels/vector/rowwise/rowwise.h"

extern tc_rowwise *const tc_softmax_table[TC_DTYPE_COUNT];

/* The tiles are scratch, with room for any step's. */
typedef struct task {
    const tc_attention *plan;
    tc_tile queries, scores, spare, sums, statistics;
    const tc_tensor *lengths;
    size_t valid;   /* keys of this task's sequence */
} task;

static tc_tile part_of(tc_tile room, tc_dtype dtype, size_t rows, size_t cols)
{
    room.dtype = dtype, room.rows = rows, room.cols = room.pitch = cols;
    return room;
}

static size_t valid_keys(const task *t, size_t batch)
{
    if (!t->lengths)
        return t->plan->total;
    const double length = tc_global_get(tc_input(IN_LENGTHS), (ptrdiff_t)batch * t->lengths->stride[0]);
    return (size_t)MIN(MAX(length, 0), (double)t->plan->total);
}

static void show(const task *t, const tc_step *step, unsigned stage, tc_tile scores)
{
    if (t->plan->shown == stage)
        tc_cast(step->tile[SHOWN], scores);
}

/* Keys that lie beyond a sequence's length, or after a query. */
static void hide_later_keys(const task *t, const tc_step *step, tc_tile scores)
{
    const size_t first = step->index[KEYS], queries = step->count[QUERIES];
    const size_t least = t->plan->causal ? t->plan->past + step->index[QUERIES] + 1 : SIZE_MAX;
    for (size_t row = 0; row < scores.rows && MIN(least, t->valid) < first + scores.cols; row++) {
        const size_t seen = MIN(t->plan->causal ? least + row % queries : least, t->valid);
        const size_t kept = seen > first ? seen - first : 0;
        if (kept < scores.cols)
            tc_fill(tc_tile_view(scores, row, kept, 1, scores.cols - kept), -INFINITY);
    }
}

static void find_scores(const task *t, const tc_step *step, tc_tile scores)
{
    const tc_tile keys = step->tile[KEY], mask = step->tile[MASK];
    const tc_tile queries = part_of(t->queries, keys.dtype, scores.rows, step->count[DEPTH]);
    tc_matmul(scores, queries, keys, tc_keys_are_columns(step->sweep) ? 0 : TC_MATMUL_TRANSPOSE_B);
    if (keys.dtype == TC_F16)
        tc_mul_scalar(scores, scores, t->plan->scale);
    show(t, step, SHOW_PRODUCTS, scores);
    if (t->plan->softcap > 0) {
        tc_div_scalar(scores, scores, t->plan->softcap);
        tc_tanh(scores, scores);
        tc_mul_scalar(scores, scores, t->plan->softcap);
    }
    show(t, step, SHOW_CAPPED, scores);
    if (mask.dtype == TC_BOOL) {
        tc_select_scalar(scores, mask, scores, -INFINITY);
    } else if (mask.dtype == TC_F32) {
        tc_add(scores, scores, mask);
    } else if (mask.dtype == TC_F16) {
        const tc_tile wide = part_of(t->spare, TC_F32, scores.rows, scores.cols);
        tc_cast(wide, mask);
        tc_add(scores, scores, wide);
    }
    hide_later_keys(t, step, scores);
    show(t, step, SHOW_MASKED, scores);
}

static tc_tile statistic(const task *t, unsigned which, size_t rows)
{
    return tc_tile_view(t->statistics, which, 0, 1, rows);
}

static void multiply_rows(tc_tile x, tc_tile factors)
{
    tc_mul_per_row(x, x, part_of(factors, TC_F32, x.rows, 1));
}

/* In place. It leaves each row's maximum in TILE_MAXIMA, and 1 over its sum in TILE_SHARES. */
static void take_softmax(const task *t, tc_tile scores)
{
    const bool is_short = tc_is_short_row(scores.cols, sizeof(float), tc_device()->vlen / 8);
    void *data = tc_tile_mutable_data(scores);
    tc_softmax_table[TC_F32](
        &(tc_rowwise_job){.x = {data, scores.rows, scores.cols, scores.cols, TC_F32},
                          .y = data,
                          .y_pitch = scores.cols,
                          .centres = tc_tile_mutable_data(statistic(t, TILE_MAXIMA, scores.rows)),
                          .spreads = tc_tile_mutable_data(statistic(t, TILE_SHARES, scores.rows)),
                          .kept = is_short ? data : NULL,
                          .kept_rows = scores.rows,
                          .whole_length = scores.cols},
        TC_AT_ONCE);
}

/* A row that sees no key of this tile has become NaN, and must weigh nothing instead. */
static void clear_hidden_rows(const task *t, tc_tile scores)
{
    for (size_t row = 0; row < scores.rows; row++) {
        if (TC_TILE_GET(float, t->statistics, TILE_MAXIMA, row) != -INFINITY)
            continue;
        tc_fill(tc_tile_view(scores, row, 0, 1, scores.cols), 0);
        TC_TILE_SET(float, t->statistics, TILE_SHARES, row, 1);
    }
}

/* Makes TILE_SHARES the tile's sums of exponentials, about `maxima`. */
static void measure_from(const task *t, tc_tile maxima)
{
    const tc_tile own = statistic(t, TILE_MAXIMA, maxima.cols), shares = statistic(t, TILE_SHARES, maxima.cols);
    tc_sub(own, own, maxima);
    tc_exp(own, own);
    tc_div(shares, own, shares);
}

/* Scales the tile's probabilities, and the sums so far, by their shares of all the keys so far. */
static void join(const task *t, tc_tile scores, tc_tile sums, bool begun)
{
    const size_t rows = scores.rows;
    const tc_tile maxima = statistic(t, MAXIMA, rows), totals = statistic(t, SUMS, rows);
    const tc_tile raised = statistic(t, NEW_MAXIMA, rows), old_shares = statistic(t, OLD_SHARES, rows);
    const tc_tile shares = statistic(t, TILE_SHARES, rows);
    if (!begun) {
        tc_max_scalar(maxima, statistic(t, TILE_MAXIMA, rows), -FLT_MAX);
        measure_from(t, maxima);
        tc_tile_copy(totals, shares);
        return;
    }
    tc_max(raised, maxima, statistic(t, TILE_MAXIMA, rows));
    measure_from(t, raised);
    tc_sub(old_shares, maxima, raised);
    tc_exp(old_shares, old_shares);
    tc_mul(old_shares, old_shares, totals);
    tc_add(totals, old_shares, shares);
    tc_tile_copy(maxima, raised);
    tc_max_scalar(raised, totals, FLT_MIN); /* A row may have seen no key yet. */
    tc_div(old_shares, old_shares, raised);
    tc_div(shares, shares, raised);
    multiply_rows(sums, old_shares);
    multiply_rows(scores, shares);
}

static void add_values(const task *t, const tc_step *step, tc_tile scores, tc_tile sums, bool begun)
{
    /* Padding may hold anything, and NaN there would survive a weight of 0. */
    const size_t keys = MIN(scores.cols, t->valid - MIN(t->valid, step->index[KEYS]));
    const tc_tile values = tc_tile_view(step->tile[VALUE], 0, 0, keys, sums.cols);
    tc_tile weights = tc_tile_view(scores, 0, 0, scores.rows, keys);
    if (values.dtype == TC_F16) {
        const tc_tile narrow = part_of(t->spare, TC_F16, scores.rows, keys);
        tc_cast(narrow, weights);
        weights = narrow;
    }
    tc_matmul(sums, weights, values, begun ? TC_MATMUL_ACCUMULATE : 0);
}

static void begin_task(task *t, const tc_step *step)
{
    const tc_tile q = step->tile[QUERY], queries = part_of(t->queries, step->tile[KEY].dtype, q.rows, q.cols);
    t->valid = valid_keys(t, step->index[BATCH]);
    if (q.dtype == TC_F16 || queries.dtype == TC_F16)
        tc_cast(queries, q);
    if (queries.dtype == TC_F32) /* An f16 one could underflow, so there the scores are scaled. */
        tc_mul_scalar(queries, q.dtype == TC_F32 ? q : queries, t->plan->scale);
}

/* A row that saw no key at all is NaN, as its softmax is. */
static void end_task(const task *t, tc_tile y, tc_tile sums, bool joined)
{
    for (size_t row = 0; joined && row < sums.rows; row++)
        if (TC_TILE_GET(float, t->statistics, SUMS, row) == 0)
            tc_fill(tc_tile_view(sums, row, 0, 1, sums.cols), NAN);
    if (y.dtype == TC_F16)
        tc_cast(y, sums);
}

static void show_probabilities(const task *t, const tc_step *step, tc_tile scores)
{
    const tc_tile shares = statistic(t, TILE_SHARES, scores.rows);
    measure_from(t, statistic(t, MAXIMA, scores.rows));
    tc_div(shares, shares, statistic(t, SUMS, scores.rows));
    multiply_rows(scores, shares);
    show(t, step, SHOW_PROBABILITIES, scores);
}

static void compute(void *state, const tc_step *step)
{
    task *t = state;
    const tc_tile y = step->tile[RESULT];
    const tc_tile sums = y.dtype == TC_F32 ? y : part_of(t->sums, TC_F32, y.rows, y.cols);
    const tc_tile scores = part_of(t->scores, TC_F32, y.rows, step->count[KEYS]);
    const bool begun = step->begun & 1 << KEYS, last = !(step->unfinished & 1 << KEYS);
    const bool joined = begun || !last || t->plan->shown == SHOW_PROBABILITIES || !t->valid;
    if (y.rows == 0 || scores.cols == 0) {
        tc_fill(y, t->plan->total ? NAN : 0);
        return;
    }
    if (!begun && !step->index[PASS])
        begin_task(t, step);
    const size_t reach = t->plan->past + step->index[QUERIES] + step->count[QUERIES];
    if (!t->plan->causal || step->index[KEYS] < reach || t->plan->shown != SHOW_NOTHING) {
        find_scores(t, step, scores);
        take_softmax(t, scores);
        if (joined)
            clear_hidden_rows(t, scores);
        if (step->index[PASS]) {
            show_probabilities(t, step, scores);
            return;
        }
        if (joined)
            join(t, scores, sums, begun);
        add_values(t, step, scores, sums, begun);
    }
    if (last)
        end_task(t, y, sums, joined);
}

/* A present is its past, and then K or V. */
static __attribute__((noinline)) void write_presents(const tc_block *block, const tc_attention *plan)
{
    const tc_args *args = &block->call->args;
    tc_copier copier;
    tc_copier_init(&copier, block);
    for (unsigned port = IN_K; port <= IN_PAST_VALUE; port++) {
        const unsigned present = port < IN_PAST_KEY ? port : port - IN_PAST_KEY + IN_K;
        if (port == IN_MASK || !args->in[port] || !args->out[present] || !tc_tensor_count(args->in[port]))
            continue;
        const tc_heads from = tc_heads_of(args->in[port], plan->kv_heads), to = tc_heads_of(args->out[present], 0);
        tc_sweep *sweep = tc_copy_begin(&copier, port, 0);
        sweep->operand[TO].port = (uint8_t)TC_OUTPUT(present);
        sweep->operand[TO].offset = port == present ? (ptrdiff_t)plan->past * to.sequence_stride : 0;
        tc_sweep_add_axis(sweep, from.size, (ptrdiff_t[]){to.stride, from.stride}, 0);
        tc_sweep_add_axis(sweep, from.sequence, (ptrdiff_t[]){to.sequence_stride, from.sequence_stride}, 0);
        tc_sweep_add_axis(sweep, from.heads, (ptrdiff_t[]){to.head_stride, from.head_stride}, 0);
        tc_sweep_add_axis(sweep, from.batch, (ptrdiff_t[]){to.batch_stride, from.batch_stride}, 0);
        tc_copy_run(&copier);
    }
}

/* The keys that any query may see, or all if their scores are shown. */
static size_t keys_to_visit(const task *t, const tc_args *args)
{
    if (t->plan->shown != SHOW_NOTHING)
        return t->plan->total;
    size_t keys = t->lengths ? 0 : t->plan->total;
    for (size_t batch = 0; t->lengths && batch < args->in[IN_Q]->shape.dim[0]; batch++)
        keys = MAX(keys, valid_keys(t, batch));
    const tc_tensor *mask = args->in[IN_MASK];
    return mask ? MIN(keys, mask->shape.dim[mask->shape.rank - 1]) : keys;
}

static __attribute__((noinline)) void attend(const tc_block *block)
{
    const tc_call call = tc_attending_call(block->call);
    tc_block attending = *block;
    attending.call = &call;
    task t = {.plan = block->tiling, .lengths = call.args.in[IN_LENGTHS]};
    tc_sweep sweep;
    tc_describe_attention(&sweep, &call, t.plan, keys_to_visit(&t, &call.args));
    sweep.blocks = block->count;
    if (tc_sweep_plan(&sweep, NULL) != TC_OK)
        tc_abort(TC_ERROR_LOCAL_MEMORY, "%s", tc_last_error());
    const size_t rows = t.plan->query_tile * t.plan->group_tile;
    t.queries = tc_scratch(TC_F32, rows, sweep.length[DEPTH]);
    t.scores = tc_scratch(TC_F32, rows, sweep.tile[KEYS]);
    t.spare = tc_scratch(TC_F32, rows, sweep.tile[KEYS]);
    t.sums = tc_scratch(TC_F32, rows, sweep.length[WIDTH]);
    t.statistics = tc_scratch(TC_F32, STATISTICS, rows);
    tc_sweep_run(&sweep, &attending, compute, &t);
}

void tc_attention_kernel(const tc_block *block)
{
    const tc_args *args = &block->call->args;
    if (args->out[OUT_PRESENT_KEY] || args->out[OUT_PRESENT_VALUE])
        write_presents(block, block->tiling);
    if (args->in[IN_PAST_KEY] && block->count > 1)
        tc_barrier();
    attend(block);
}
