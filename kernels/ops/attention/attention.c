/* Attention's checks and tiles. */
#include "kernels/ops/attention/attention.h"

#include <math.h>
#include <tilecore/ops/attention.h>

/* A chunk's scores are passed over several times, so they should stay in a usual L1 cache. */
enum { MOST_SCORES = 7 << 10 };
enum { LONG_CHUNK = 256 }; /* Joining it to those before costs little beside it. */
enum { ONNX_FLOAT = 1, ONNX_FLOAT16 = 10, ONNX_BFLOAT16 = 16 };

static void check_mask(const tc_tensor *mask, const tc_shape *scores)
{
    const int rank = mask->shape.rank;
    bool suits = rank >= 1 && rank <= 4 && mask->shape.dim[rank - 1] <= scores->dim[3];
    for (int axis = 0; suits && axis < rank - 1; axis++)
        suits = mask->shape.dim[axis] == 1 || mask->shape.dim[axis] == scores->dim[4 - rank + axis];
    if (!suits)
        tc_abort(TC_ERROR_SHAPE, "attn_mask has shape %s, which does not suit scores of %s",
                 tc_shape_format(&mask->shape).text, tc_shape_format(scores).text);
}

static size_t past_length(const tc_call *call, const tc_heads *k, const tc_heads *v)
{
    const tc_args *args = &call->args;
    if (!args->in[IN_PAST_KEY] && !args->in[IN_PAST_VALUE])
        return 0;
    const size_t past = args->in[args->in[IN_PAST_KEY] ? IN_PAST_KEY : IN_PAST_VALUE]->shape.dim[2];
    tc_require_input_shape(call, IN_PAST_KEY, &TC_SHAPE(k->batch, k->heads, past, k->size));
    tc_require_input_shape(call, IN_PAST_VALUE, &TC_SHAPE(v->batch, v->heads, past, v->size));
    return past;
}

static tc_attention read_call(const tc_call *call)
{
    const tc_heads q = tc_checked_heads(call, IN_Q, "q_num_heads"),
                   k = tc_checked_heads(call, IN_K, "kv_num_heads"),
                   v = tc_checked_heads(call, IN_V, "kv_num_heads");
    const tc_tensor *const *in = call->args.in;
    if (q.batch != k.batch || k.batch != v.batch || q.heads % k.heads || k.heads != v.heads ||
        q.size != k.size || k.sequence != v.sequence)
        tc_abort(TC_ERROR_SHAPE, "Q of %s, K of %s and V of %s do not suit each other",
                 tc_shape_format(&in[IN_Q]->shape).text, tc_shape_format(&in[IN_K]->shape).text,
                 tc_shape_format(&in[IN_V]->shape).text);
    const int64_t mode = tc_attr_int(call, "qk_matmul_output_mode"),
                  precision = tc_attr_int(call, "softmax_precision");
    if (mode < SHOW_PRODUCTS || mode > SHOW_PROBABILITIES)
        tc_abort(TC_ERROR_ATTRIBUTE, "qk_matmul_output_mode is %lld, not 0 to 3", (long long)mode);
    if (precision != ONNX_FLOAT && precision != ONNX_FLOAT16 && precision != ONNX_BFLOAT16)
        tc_abort(TC_ERROR_UNSUPPORTED, "softmax_precision is %lld, and softmax is in f32",
                 (long long)precision);
    const size_t past = past_length(call, &k, &v);
    const float scale = (float)tc_attr_float(call, "scale");
    if (in[IN_MASK])
        check_mask(in[IN_MASK], &TC_SHAPE(q.batch, q.heads, q.sequence, past + k.sequence));
    if (in[IN_LENGTHS])
        tc_require_input_shape(call, IN_LENGTHS, &TC_SHAPE(q.batch));
    return (tc_attention){.q_heads = q.heads,
                          .kv_heads = k.heads,
                          .past = past,
                          .total = past + k.sequence,
                          .group = q.heads / k.heads,
                          .scale = scale != 0 ? scale : 1 / sqrtf((float)MAX(q.size, 1)),
                          .softcap = (float)tc_attr_float(call, "softcap"),
                          .shown = (uint8_t)(call->args.out[OUT_SCORES] ? mode : SHOW_NOTHING),
                          .causal = tc_attr_int(call, "is_causal") != 0};
}

static tc_status infer(const tc_call *call)
{
    const tc_attention plan = read_call(call);
    const tc_tensor *const *in = call->args.in;
    const tc_heads q = tc_heads_of(in[IN_Q], plan.q_heads),
                   v = tc_heads_of(in[IN_V], plan.kv_heads);
    const tc_shape shapes[] = {in[IN_Q]->shape.rank == 3
                                   ? TC_SHAPE(q.batch, q.sequence, q.heads * v.size)
                                   : TC_SHAPE(q.batch, q.heads, q.sequence, v.size),
                               TC_SHAPE(q.batch, v.heads, plan.total, q.size),
                               TC_SHAPE(q.batch, v.heads, plan.total, v.size),
                               TC_SHAPE(q.batch, q.heads, q.sequence, plan.total)};
    for (unsigned port = OUT_Y; port <= OUT_SCORES; port++)
        if (call->args.out[port])
            TC_TRY(tc_set_output(call, port, in[port == OUT_SCORES ? IN_Q : port]->dtype,
                                 &shapes[port]));
    return TC_OK;
}

static bool fits(const tc_call *call, const tc_attention *plan)
{
    const size_t local = tc_device()->local_bytes;
    return tc_attention_bytes(call, plan) <= local - local / 3; /* The rest is for the sweeps. */
}

static void take_rows(tc_attention *plan, const tc_heads *k, size_t rows, size_t queries)
{
    plan->group_tile = MIN(plan->group, rows);
    plan->head_tile = 1;
    plan->query_tile = MIN(queries, rows / plan->group_tile);
    rows = plan->group_tile * plan->query_tile;
    /* Adjacent keys can fill the lanes too, and do so better than a few queries. */
    plan->down = k->sequence_stride == 1 ? rows >= tc_group_lanes() : rows > TC_TILE_ROWS;
    const size_t keys = MAX(plan->total, 1);
    plan->chunk = howmany(keys, howmany(keys, MOST_SCORES / rows));
}

/* A task with few rows is mostly overhead, so it takes more heads while its chunk stays long. */
static void take_heads(const tc_call *call, tc_attention *plan, size_t most)
{
    const size_t keys = MAX(plan->total, 1), least = MIN(keys, LONG_CHUNK);
    for (size_t tiles = howmany(plan->kv_heads, most); tiles < plan->kv_heads; tiles++) {
        tc_attention more = *plan;
        more.head_tile = howmany(plan->kv_heads, tiles);
        more.chunk =
            MIN(plan->chunk, MOST_SCORES / (more.head_tile * more.group_tile * more.query_tile));
        while (more.chunk >= least && !fits(call, &more))
            more.chunk /= 2;
        if (more.chunk >= least) {
            *plan = more;
            return;
        }
    }
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    tc_attention *plan = TC_TILING_DATA(tiling, tc_attention);
    *plan = read_call(call);
    const tc_heads q = tc_heads_of(call->args.in[IN_Q], plan->q_heads),
                   k = tc_heads_of(call->args.in[IN_K], plan->kv_heads);
    const size_t width = tc_heads_of(call->args.in[IN_V], plan->kv_heads).size,
                 queries = MAX(q.sequence, 1);
    const size_t group = plan->group, shared = MAX(q.batch * k.heads, 1);
    const tc_product_size products = {queries, plan->total, q.size + width};
    tiling->blocks =
        tc_blocks_for((float)(shared * group) *
                      tc_cost_of_tiles(tc_product_kernels_for(TC_F32, false), products));

    /* If the heads with keys of their own are too few for the blocks, their queries are shared. */
    size_t rows = MIN(tc_group_lanes(), howmany(group * queries, howmany(tiling->blocks, shared)));
    for (; rows > 0; rows /= 2) {
        take_rows(plan, &k, rows, queries);
        while (!fits(call, plan) && plan->chunk > (rows > 1 ? tc_group_lanes() : 1))
            plan->chunk = howmany(plan->chunk, 2);
        if (fits(call, plan))
            break;
    }
    if (rows == 0)
        return tc_fail(TC_ERROR_LOCAL_MEMORY, "heads of %zu and %zu elements do not fit", q.size,
                       width);
    plan->query_tiles = howmany(q.sequence, plan->query_tile);
    plan->group_tiles = howmany(group, plan->group_tile);
    if (!plan->down && plan->shown == SHOW_NOTHING && plan->query_tiles * plan->group_tiles == 1)
        take_heads(call, plan, howmany(shared, tiling->blocks));
    plan->head_tiles = howmany(k.heads, plan->head_tile);
    tc_keep_attention_sweeps(call, tiling);
    return TC_OK;
}

TC_OPERATOR(tc_op_attention) = {
    .name = "Attention",
    .inputs = TC_PORTS(
        {.name = "Q", .types = HALF_OR_SINGLE}, {.name = "K", .types = HALF_OR_SINGLE},
        {.name = "V", .types = HALF_OR_SINGLE},
        {.name = "attn_mask", .types = HALF_OR_SINGLE | TC_TYPE(TC_BOOL), .flags = TC_OPTIONAL},
        {.name = "past_key", .flags = TC_OPTIONAL, .like = "K"},
        {.name = "past_value", .flags = TC_OPTIONAL, .like = "V"},
        {.name = "nonpad_kv_seqlen", .types = TC_INDEX_TYPES, .flags = TC_OPTIONAL}),
    .outputs = TC_PORTS({.name = "Y"}, {.name = "present_key", .flags = TC_OPTIONAL, .like = "K"},
                        {.name = "present_value", .flags = TC_OPTIONAL, .like = "V"},
                        {.name = "qk_matmul_output", .flags = TC_OPTIONAL}),
    .attrs = TC_ATTRS(TC_INT_ATTR("is_causal", 0), TC_INT_ATTR("kv_num_heads", 0),
                      TC_INT_ATTR("q_num_heads", 0), TC_INT_ATTR("qk_matmul_output_mode", 0),
                      TC_FLOAT_ATTR("scale", 0), TC_FLOAT_ATTR("softcap", 0),
                      TC_INT_ATTR("softmax_precision", ONNX_FLOAT)),
    .strided = true,
    .infer = infer,
    .tiling = tile,
    .kernel = tc_attention_kernel,
};
