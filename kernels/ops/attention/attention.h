/* What Attention's planning and its kernel share. A task takes some queries of the heads that share
 * their keys, and streams those keys past them. */
#ifndef KERNELS_OPS_ATTENTION_ATTENTION_H
#define KERNELS_OPS_ATTENTION_ATTENTION_H

#include "kernels/ops/axes.h"

enum { IN_Q, IN_K, IN_V, IN_MASK, IN_PAST_KEY, IN_PAST_VALUE, IN_LENGTHS };
enum { OUT_Y, OUT_PRESENT_KEY, OUT_PRESENT_VALUE, OUT_SCORES };
/* qk_matmul_output_mode */
enum { SHOW_PRODUCTS, SHOW_CAPPED, SHOW_MASKED, SHOW_PROBABILITIES, SHOW_NOTHING };

enum { QUERY, KEY, VALUE, MASK, RESULT, SHOWN, ATTENTION_OPERANDS };
/* TAP serves the halo that pads a short mask. Probabilities are shown in a second PASS. */
enum { TAP, KEYS, PASS, QUERIES, GROUP, DEPTH, WIDTH, HEAD, BATCH, ATTENTION_AXES };
/* Arrays with an element for each query of a tile. */
enum { MAXIMA, SUMS, NEW_MAXIMA, OLD_SHARES, TILE_MAXIMA, TILE_SHARES, STATISTICS };

/* A tensor as [batch, heads, sequence, size], whichever of its two forms it has. */
typedef struct tc_heads {
    size_t batch, heads, sequence, size;
    ptrdiff_t batch_stride, head_stride, sequence_stride, stride;
} tc_heads;

/* `heads` is only for rank 3. */
tc_heads tc_heads_of(const tc_tensor *tensor, size_t heads);

typedef struct tc_attention {
    size_t q_heads, kv_heads, past, total;
    size_t key_tile, query_tile, group_tile;
    float scale, softcap;
    uint8_t shown;
    bool causal;
} tc_attention;

/* Whether a tile of keys is [depth, keys]. */
static inline bool tc_keys_are_columns(const tc_sweep *sweep)
{
    return sweep->operand[KEY].cols == TC_AXES(KEYS);
}

/* The call with its presents as K and V, if it has a past. */
tc_call tc_attending_call(const tc_call *call);
/* For the first `keys`, with the plan's tiles. */
void tc_describe_attention(tc_sweep *sweep, const tc_call *call, const tc_attention *plan, size_t keys);
void tc_attention_kernel(const tc_block *block);

#endif
