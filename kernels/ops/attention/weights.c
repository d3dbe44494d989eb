/* Each chunk of scores gets a softmax of its own, and is then weighed against the chunks before. */
#include <float.h>
#include <math.h>
#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/math.h>

#include "kernels/ops/attention/attention.h"
#include "kernels/vector/rowwise/rowwise.h"

extern tc_rowwise *const tc_softmax_table[TC_DTYPE_COUNT];

static tc_tile statistic(const tc_attention_task *t, unsigned which)
{
    return tc_tile_view(t->statistics, which, 0, 1, t->rows);
}

#define BY_QUERY(function, t, x, which)                                                            \
    ((t)->plan->down                                                                               \
         ? function##_per_col(x, x, statistic(t, which))                                           \
         : function##_per_row(x, x, tc_tile_reshape(statistic(t, which), (t)->rows, 1)))

static tc_tile of_query(const tc_attention_task *t, tc_tile x, size_t row)
{
    return t->plan->down ? tc_tile_view(x, 0, row, x.rows, 1) : tc_tile_view(x, row, 0, 1, x.cols);
}

/* It leaves each query's maximum in CHUNK_MAXIMA, and in CHUNK_SHARES 1 over its sum of weights. */
static void take_softmax(const tc_attention_task *t)
{
    const bool down = t->plan->down;
    const size_t keys = down ? t->scores.rows : t->scores.cols, pitch = t->scores.pitch;
    const bool is_short = !down && tc_is_short_row(keys, sizeof(float), tc_register_bytes());
    void *data = tc_tile_mutable_data(t->scores);
    tc_softmax_table[TC_F32](
        &(tc_rowwise_job){.x = {data, t->rows, keys, pitch, TC_F32, .down = down},
                          .y = data,
                          .y_pitch = pitch,
                          .centres = tc_tile_mutable_data(statistic(t, CHUNK_MAXIMA)),
                          .spreads = tc_tile_mutable_data(statistic(t, CHUNK_SHARES)),
                          .kept = is_short ? data : NULL,
                          .kept_rows = t->rows,
                          .whole_length = keys},
        TC_AT_ONCE);
}

/* A query that sees no key of this chunk has got NaN, and must get nothing instead. */
static void clear_blind_queries(const tc_attention_task *t)
{
    for (size_t row = 0; row < t->rows; row++) {
        if (TC_TILE_GET(float, t->statistics, CHUNK_MAXIMA, row) != -INFINITY)
            continue;
        tc_fill(of_query(t, t->scores, row), 0);
        TC_TILE_SET(float, t->statistics, CHUNK_SHARES, row, 1);
    }
}

void tc_weigh_scores(const tc_attention_task *t, bool is_only_chunk)
{
    take_softmax(t);
    if (is_only_chunk)
        return;
    clear_blind_queries(t);
    const tc_tile maxima = statistic(t, MAXIMA), totals = statistic(t, TOTALS),
                  raised = statistic(t, NEW_MAXIMA);
    const tc_tile old_shares = statistic(t, OLD_SHARES), own = statistic(t, CHUNK_MAXIMA),
                  shares = statistic(t, CHUNK_SHARES);
    if (t->first_key == 0) {
        tc_fill(maxima, -FLT_MAX);
        tc_fill(totals, 0);
    }
    /* Both become sums of exponentials about the raised maxima. */
    tc_max(raised, maxima, own);
    tc_sub(own, own, raised);
    tc_exp(own, own);
    tc_mul_scalar(shares, shares, TC_SOFTMAX_UNIT);
    tc_div(shares, own, shares);
    tc_sub(old_shares, maxima, raised);
    tc_exp(old_shares, old_shares);
    tc_mul(old_shares, old_shares, totals);
    tc_add(totals, old_shares, shares);
    tc_tile_copy(maxima, raised);
    if (t->first_key == 0)
        return;
    tc_max_scalar(raised, totals, FLT_MIN); /* A query may have seen no key yet. */
    tc_div(old_shares, old_shares, raised);
    tc_div(shares, shares, raised);
    BY_QUERY(tc_mul, t, t->sums, OLD_SHARES);
    BY_QUERY(tc_mul, t, t->scores, CHUNK_SHARES);
}

/* A query that saw no key at all gets NaN, as from a softmax. */
void tc_finish_sums(const tc_attention_task *t)
{
    for (size_t row = 0; row < t->rows; row++)
        if (TC_TILE_GET(float, t->statistics, TOTALS, row) == 0)
            tc_fill(of_query(t, t->sums, row), NAN);
}

void tc_to_probabilities(const tc_attention_task *t, tc_tile scores)
{
    BY_QUERY(tc_sub, t, scores, MAXIMA);
    tc_exp(scores, scores);
    BY_QUERY(tc_div, t, scores, TOTALS);
}
