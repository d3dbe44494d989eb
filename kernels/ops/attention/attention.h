/* Attention. A task takes some queries, of heads that share their keys, past all those keys, a
 * chunk at a time; or, if the queries are few, all those of several heads of K. For each chunk, one
 * sweep (sweeps.c) streams the keys to make scores (scores.c), a softmax turns those into weights
 * (weights.c), and another sweep streams the values (kernel.c). The sweeps' tiles make no
 * difference to the results, so they may follow the copy engine.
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
enum { KEY, MASK, SHOWN, SCORE_OPERANDS }; /* The values are their sweep's KEY. */
/* Arrays with an element for each query of a task. */
enum { MAXIMA, TOTALS, NEW_MAXIMA, OLD_SHARES, CHUNK_MAXIMA, CHUNK_SHARES, STATISTICS };

typedef struct tc_attention {
    size_t q_heads, kv_heads, past, total;
    size_t group; /* of heads of Q, for each of K */
    size_t chunk, query_tile, group_tile, head_tile;
    size_t query_tiles, group_tiles, head_tiles;
    size_t kept_chunks; /* of the sweeps that the plan keeps; 0 if the kernel must plan them */
    float scale, softcap;
    uint8_t shown;
    bool causal, down;
} tc_attention;

typedef struct tc_attention_task {
    const tc_attention *plan;
    size_t first_query, queries, rows; /* rows: its queries, times its heads of Q */
    size_t first_head, head_rows;      /* of K; and the rows that each of those has */
    size_t valid;                      /* keys of its sequence */
    size_t first_key, base;            /* of the chunk; of its tensor, the past or K */
    bool showing;                      /* the probabilities, on a second visit to the keys */
    tc_tile queried, scores, sums;     /* its part of Q; for the chunk; of values */
    tc_tile statistics;
} tc_attention_task;

/* `count` elements for each of the task's rows that x has, from `first` on. */
static inline tc_tile tc_attention_part(const tc_attention_task *t, tc_tile x, size_t first,
                                        size_t count)
{
    return t->plan->down ? tc_tile_view(x, first, 0, count, x.cols)
                         : tc_tile_view(x, 0, first, x.rows, count);
}

static inline tc_grid tc_grid_of(tc_tile x, bool transposed)
{
    const tc_grid grid = tc_grid_at(tc_tile_data(x), &x);
    return transposed ? tc_grid_transposed(grid) : grid;
}

/* The rows that belong to the heads of a step. */
static inline tc_tile tc_rows_of_step(const tc_attention_task *t, const tc_step *step, tc_tile x)
{
    return t->plan->down ? x
                         : tc_tile_view(x, (step->index[HEAD] - t->first_head) * t->head_rows, 0,
                                        step->count[HEAD] * t->head_rows, x.cols);
}

/* The bytes from one head to the next in a step's tile of keys or of values. */
static inline ptrdiff_t tc_head_step(const tc_step *step)
{
    const tc_tile *tile = &step->tile[KEY];
    const size_t apart = step->sweep->operand[KEY].cols == TC_AXES(KEYS) ? tile->pitch : 1;
    return (ptrdiff_t)(step->count[SIZE] * apart << tc_dtype_shift(tile->dtype));
}

typedef struct tc_attention_sweeps {
    tc_sweep of_keys, of_values;
} tc_attention_sweeps;

/* In the kernel: for the first `keys` of the past, or else of K and V. */
void tc_plan_attention_sweeps(tc_attention_sweeps *sweeps, const tc_call *call,
                              const tc_attention *plan, bool past, size_t keys);
/* In the tiling function: spares the kernel that, if one pair can serve every launch. */
void tc_keep_attention_sweeps(const tc_call *call, tc_tiling *tiling);
/* The keys that the mask lets any query see, or all if their scores are shown. */
size_t tc_unmasked_keys(const tc_call *call, const tc_attention *plan);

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
