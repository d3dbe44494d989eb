/* Attention. A task takes some queries, of heads that share their keys, past all those keys, a
 * chunk at a time. For each chunk, one sweep streams the keys to make scores (scores.c), a softmax
 * turns those into weights (weights.c), and another sweep streams the values (kernel.c). The
 * sweeps' tiles make no difference to the results, so they may follow the copy engine.
 *
 * With many queries, a task works `down`: its matrices have a column for each query, so that the
 * lanes hold queries and the keys need no turning round. Otherwise they have a row for each. */
#ifndef KERNELS_OPS_ATTENTION_ATTENTION_H
#define KERNELS_OPS_ATTENTION_ATTENTION_H

#include "kernels/ops/attention/heads.h"
#include "kernels/ops/costs.h"

enum { IN_Q, IN_K, IN_V, IN_MASK, IN_PAST_KEY, IN_PAST_VALUE, IN_LENGTHS };
enum { OUT_Y, OUT_PRESENT_KEY, OUT_PRESENT_VALUE, OUT_SCORES };
/* qk_matmul_output_mode */
enum { SHOW_PRODUCTS, SHOW_CAPPED, SHOW_MASKED, SHOW_PROBABILITIES, SHOW_NOTHING };

/* The axes of both sweeps. TAP serves the halo that pads a short mask. */
enum { TAP, KEYS, QUERIES, GROUP, SIZE, HEAD, BATCH, ATTENTION_AXES };
/* Arrays with an element for each query of a task. */
enum { MAXIMA, TOTALS, NEW_MAXIMA, OLD_SHARES, CHUNK_MAXIMA, CHUNK_SHARES, STATISTICS };

typedef struct tc_attention {
    size_t q_heads, kv_heads, past, total;
    size_t chunk, query_tile, group_tile;
    float scale, softcap;
    uint8_t shown;
    bool causal, down;
} tc_attention;

typedef struct tc_attention_task {
    const tc_attention *plan;
    size_t first_query, queries, rows; /* rows: its queries, times its heads */
    size_t valid;                      /* keys of its sequence */
    size_t first_key, base;            /* of the chunk; of its tensor, the past or K */
    bool showing;                      /* the probabilities, on a second visit to the keys */
    tc_tile queried, scores, sums;     /* its part of Q; for the chunk; of values */
    tc_tile statistics;
} tc_attention_task;

/* `count` elements for each of the task's rows, from `first` on. */
static inline tc_tile tc_attention_part(const tc_attention_task *t, tc_tile x, size_t first,
                                        size_t count)
{
    return t->plan->down ? tc_tile_view(x, first, 0, count, t->rows)
                         : tc_tile_view(x, 0, first, t->rows, count);
}

static inline tc_grid tc_grid_of(tc_tile x, bool transposed)
{
    const tc_grid grid = tc_grid_at(tc_tile_data(x), &x);
    return transposed ? tc_grid_transposed(grid) : grid;
}

/* Starts a sweep over the first `keys` of K, V or a past, as its operand 0. */
void tc_sweep_over_keys(tc_sweep *sweep, const tc_call *call, const tc_attention *plan,
                        unsigned port, size_t keys);
/* For past_key or K. */
void tc_describe_scores(tc_sweep *sweep, const tc_call *call, const tc_attention *plan,
                        unsigned port, size_t keys);
tc_compute tc_find_scores;

/* Turns the chunk's scores into weights. If there are other chunks it also scales the sums so far,
 * so that those stay a weighted mean, which cannot overflow. */
void tc_weigh_scores(const tc_attention_task *t, bool is_only_chunk);
/* After the last of several chunks. */
void tc_finish_sums(const tc_attention_task *t);
void tc_to_probabilities(const tc_attention_task *t, tc_tile scores);

/* The local memory of a task's tiles. */
size_t tc_attention_bytes(const tc_call *call, const tc_attention *plan);
void tc_attention_kernel(const tc_block *block);

#endif
