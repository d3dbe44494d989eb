/* Attention's checks and tiles. */
#include "kernels/ops/attention/attention.h"

#include <math.h>
#include <tilecore/ops/attention.h>

#include "kernels/ops/costs.h"

/* With these many, a tile's set-up and the joining of its softmax cost a few percent. */
enum { ENOUGH_ROWS = 36, ENOUGH_KEYS = 256, ONNX_FLOAT = 1, ONNX_FLOAT16 = 10, ONNX_BFLOAT16 = 16 };

tc_heads tc_heads_of(const tc_tensor *tensor, size_t heads)
{
    const size_t *dim = tensor->shape.dim;
    const ptrdiff_t *stride = tensor->stride;
    if (tensor->shape.rank == 4)
        return (tc_heads){dim[0], dim[1], dim[2], dim[3], stride[0], stride[1], stride[2], stride[3]};
    const size_t size = dim[2] / heads;
    return (tc_heads){dim[0], heads, dim[1], size, stride[0], (ptrdiff_t)size * stride[2], stride[1], stride[2]};
}

static tc_heads checked_heads(const tc_call *call, unsigned port, const char *attribute)
{
    const tc_shape *shape = &call->args.in[port]->shape;
    const int64_t heads = tc_attr_int(call, attribute);
    const bool suits = shape->rank == 4 ? shape->dim[1] > 0 && (!heads || (uint64_t)heads == shape->dim[1])
                                        : shape->rank == 3 && heads > 0 && shape->dim[2] % (uint64_t)heads == 0;
    if (!suits)
        tc_abort(TC_ERROR_SHAPE, "%s has shape %s, which does not suit %s of %lld",
                 call->op->inputs[port].name, tc_shape_format(shape).text, attribute, (long long)heads);
    return tc_heads_of(call->args.in[port], (size_t)heads);
}

static void require_shape(const tc_call *call, unsigned port, const tc_shape *needed)
{
    const tc_tensor *given = call->args.in[port];
    if (!given || !tc_shape_equal(&given->shape, needed))
        tc_abort(TC_ERROR_SHAPE, "%s must have shape %s, not %s", call->op->inputs[port].name,
                 tc_shape_format(needed).text, given ? tc_shape_format(&given->shape).text : "be left out");
}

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
    require_shape(call, IN_PAST_KEY, &TC_SHAPE(k->batch, k->heads, past, k->size));
    require_shape(call, IN_PAST_VALUE, &TC_SHAPE(v->batch, v->heads, past, v->size));
    if (!args->out[OUT_PRESENT_KEY] || !args->out[OUT_PRESENT_VALUE])
        tc_abort(TC_ERROR_ARGUMENT, "past_key and past_value need present_key and present_value");
    return past;
}

static tc_attention read_call(const tc_call *call)
{
    const tc_heads q = checked_heads(call, IN_Q, "q_num_heads"), k = checked_heads(call, IN_K, "kv_num_heads"),
                   v = checked_heads(call, IN_V, "kv_num_heads");
    const tc_tensor *const *in = call->args.in;
    if (q.batch != k.batch || k.batch != v.batch || q.heads % k.heads || k.heads != v.heads ||
        q.size != k.size || k.sequence != v.sequence)
        tc_abort(TC_ERROR_SHAPE, "Q of %s, K of %s and V of %s do not suit each other",
                 tc_shape_format(&in[IN_Q]->shape).text, tc_shape_format(&in[IN_K]->shape).text,
                 tc_shape_format(&in[IN_V]->shape).text);
    const int64_t mode = tc_attr_int(call, "qk_matmul_output_mode"), precision = tc_attr_int(call, "softmax_precision");
    if (mode < SHOW_PRODUCTS || mode > SHOW_PROBABILITIES)
        tc_abort(TC_ERROR_ATTRIBUTE, "qk_matmul_output_mode is %lld, not 0 to 3", (long long)mode);
    if (precision != ONNX_FLOAT && precision != ONNX_FLOAT16 && precision != ONNX_BFLOAT16)
        tc_abort(TC_ERROR_UNSUPPORTED, "softmax_precision is %lld, and softmax is in f32", (long long)precision);
    const size_t past = past_length(call, &k, &v);
    const float scale = (float)tc_attr_float(call, "scale");
    if (in[IN_MASK])
        check_mask(in[IN_MASK], &TC_SHAPE(q.batch, q.heads, q.sequence, past + k.sequence));
    if (in[IN_LENGTHS])
        require_shape(call, IN_LENGTHS, &TC_SHAPE(q.batch));
    return (tc_attention){.q_heads = q.heads, .kv_heads = k.heads, .past = past, .total = past + k.sequence,
                          .scale = scale != 0 ? scale : 1 / sqrtf((float)MAX(q.size, 1)),
                          .softcap = (float)tc_attr_float(call, "softcap"),
                          .shown = (uint8_t)(call->args.out[OUT_SCORES] ? mode : SHOW_NOTHING),
                          .causal = tc_attr_int(call, "is_causal") != 0};
}

static tc_status infer(const tc_call *call)
{
    const tc_attention plan = read_call(call);
    const tc_tensor *const *in = call->args.in;
    const tc_heads q = tc_heads_of(in[IN_Q], plan.q_heads), v = tc_heads_of(in[IN_V], plan.kv_heads);
    const tc_shape shapes[] = {
        in[IN_Q]->shape.rank == 3 ? TC_SHAPE(q.batch, q.sequence, q.heads * v.size)
                                  : TC_SHAPE(q.batch, q.heads, q.sequence, v.size),
        TC_SHAPE(q.batch, v.heads, plan.total, q.size),
        TC_SHAPE(q.batch, v.heads, plan.total, v.size),
        TC_SHAPE(q.batch, q.heads, q.sequence, plan.total)};
    for (unsigned port = OUT_Y; port <= OUT_SCORES; port++)
        if (call->args.out[port])
            TC_TRY(tc_set_output(call, port, in[port == OUT_SCORES ? IN_Q : port]->dtype, &shapes[port]));
    return TC_OK;
}

/* Its rows are queries, of each head of a group. */
static void describe_by_query(tc_sweep *sweep, unsigned index, unsigned port, const tc_heads *x, unsigned cols)
{
    tc_operand *operand = &sweep->operand[index];
    *operand = (tc_operand){.port = (uint8_t)port, .cols = TC_AXES(cols), .rows = TC_AXES(QUERIES, GROUP)};
    operand->stride[cols] = x->stride;
    operand->stride[QUERIES] = x->sequence_stride;
    operand->stride[GROUP] = x->head_stride;
    operand->stride[HEAD] = x->head_stride * (ptrdiff_t)sweep->length[GROUP];
    operand->stride[BATCH] = x->batch_stride;
}

static void describe_by_key(tc_sweep *sweep, unsigned index, unsigned port, const tc_heads *x, unsigned other)
{
    tc_operand *operand = &sweep->operand[index];
    const bool across = index == KEY && x->sequence_stride == 1 && x->stride != 1;
    *operand = (tc_operand){.port = (uint8_t)port, .cols = TC_AXES(across ? KEYS : other), .rows = TC_AXES(across ? other : KEYS)};
    operand->stride[other] = x->stride;
    operand->stride[KEYS] = x->sequence_stride;
    operand->stride[HEAD] = x->head_stride;
    operand->stride[BATCH] = x->batch_stride;
    sweep->length[other] = x->size;
}

static void describe_mask(tc_sweep *sweep, const tc_tensor *mask)
{
    const tc_heads strides = {.batch_stride = tc_broadcast_stride(mask, 4), .head_stride = tc_broadcast_stride(mask, 3),
                              .sequence_stride = tc_broadcast_stride(mask, 2), .stride = mask->stride[mask->shape.rank - 1]};
    const size_t length = mask->shape.dim[mask->shape.rank - 1];
    describe_by_query(sweep, MASK, TC_INPUT(IN_MASK), &strides, KEYS);
    if (length < sweep->length[KEYS]) {
        sweep->operand[MASK].flags = TC_HALO;
        sweep->halo[sweep->halos++] = (tc_halo){.stride = 1, .dilation = 1, .size = length, .axis = KEYS, .taps = TAP};
        sweep->fill = mask->dtype == TC_BOOL ? 0 : -INFINITY;
    }
}

/* What the kernel takes, and the room in which tc_matmul turns the keys round. */
static size_t scratch_bytes(const tc_sweep *sweep)
{
    const size_t *tile = sweep->tile, *length = sweep->length, rows = tile[QUERIES] * tile[GROUP];
    const size_t per_row = 2 * tile[KEYS] + length[DEPTH] + length[WIDTH] + STATISTICS;
    const size_t turned = rows > TC_TILE_ROWS && !tc_keys_are_columns(sweep) ? tile[KEYS] * length[DEPTH] : 0;
    return (rows * per_row + turned) * sizeof(float) + 6 * TC_LOCAL_ALIGN;
}

void tc_describe_attention(tc_sweep *sweep, const tc_call *call, const tc_attention *plan, size_t keys)
{
    const tc_args *args = &call->args;
    const tc_heads q = tc_heads_of(args->in[IN_Q], plan->q_heads), y = tc_heads_of(args->out[OUT_Y], plan->q_heads);
    const tc_heads k = tc_heads_of(args->in[IN_K], plan->kv_heads);
    const tc_heads v = tc_heads_of(args->in[IN_V], plan->kv_heads);
    *sweep = (tc_sweep){
        .call = call,
        .axes = ATTENTION_AXES,
        .operands = ATTENTION_OPERANDS,
        .repeatable = true,
        .length = {1, keys, 1 + (plan->shown == SHOW_PROBABILITIES), q.sequence, q.heads / k.heads, [HEAD] = k.heads, q.batch},
        .part = {TC_WHOLE, TC_WHOLE, TC_WHOLE, plan->query_tile, plan->group_tile, TC_WHOLE, TC_WHOLE, 1, 1},
        .tile = {1, MAX(MIN(plan->key_tile, keys), 1), 1, plan->query_tile, plan->group_tile, TC_WHOLE, TC_WHOLE, 1, 1}};
    describe_by_query(sweep, QUERY, TC_INPUT(IN_Q), &q, DEPTH);
    describe_by_query(sweep, RESULT, TC_OUTPUT(OUT_Y), &y, WIDTH);
    describe_by_key(sweep, KEY, TC_INPUT(IN_K), &k, DEPTH);
    describe_by_key(sweep, VALUE, TC_INPUT(IN_V), &v, WIDTH);
    if (args->in[IN_MASK])
        describe_mask(sweep, args->in[IN_MASK]);
    if (plan->shown != SHOW_NOTHING) {
        const tc_heads scores = tc_heads_of(args->out[OUT_SCORES], 0);
        describe_by_query(sweep, SHOWN, TC_OUTPUT(OUT_SCORES), &scores, KEYS);
        sweep->operand[SHOWN].only_last = 1 << PASS;
    }
    sweep->scratch = scratch_bytes(sweep);
}

tc_call tc_attending_call(const tc_call *call)
{
    tc_call attending = *call;
    for (unsigned port = IN_K; port <= IN_V && call->args.in[IN_PAST_KEY]; port++) {
        attending.args.in[port] = call->args.out[port];
        attending.args.out[port] = NULL;
        attending.args.out_count[port] = 0;
    }
    return attending;
}

/* Shrinks whichever of the queries, the heads and the keys costs least, or says that none can. */
static bool shrink(tc_attention *plan)
{
    const size_t rows = plan->query_tile * plan->group_tile;
    size_t *tile = plan->key_tile > 2 * tc_group_lanes() || plan->key_tile > 2 * rows || rows == 1 ? &plan->key_tile
                   : plan->query_tile > 1 ? &plan->query_tile : &plan->group_tile;
    const bool can = *tile > 1;
    *tile = howmany(*tile, 2);
    return can;
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    tc_attention *plan = TC_TILING_DATA(tiling, tc_attention);
    *plan = read_call(call);
    const tc_heads q = tc_heads_of(call->args.in[IN_Q], plan->q_heads), y = tc_heads_of(call->args.out[OUT_Y], plan->q_heads);
    const size_t group = plan->q_heads / plan->kv_heads, shared = MAX(q.batch * plan->kv_heads, 1);
    tiling->blocks = tc_blocks_for((float)(shared * group) * tc_cost_of_tiles(tc_product_kernels_for(TC_F32, false), (tc_product_size){q.sequence, plan->total, q.size + y.size}));

    /* If the heads with keys of their own are too few for the blocks, their queries are shared. */
    const size_t rows = MIN(ENOUGH_ROWS, howmany(group * MAX(q.sequence, 1), howmany(tiling->blocks, shared)));
    plan->group_tile = MIN(group, rows);
    plan->query_tile = howmany(MAX(q.sequence, 1), howmany(MAX(q.sequence, 1), rows / plan->group_tile));
    plan->key_tile = ENOUGH_KEYS;
    const tc_call attending = tc_attending_call(call);
    tc_sweep sweep;
    do {
        tc_describe_attention(&sweep, &attending, plan, plan->total);
        if (tc_sweep_bytes(&sweep) <= tc_device()->local_bytes)
            return TC_OK;
    } while (shrink(plan));
    return tc_fail(TC_ERROR_LOCAL_MEMORY, "heads of %zu and %zu elements do not fit", q.size, y.size);
}

#define HALF_OR_SINGLE (TC_TYPE(TC_F16) | TC_TYPE(TC_F32))

TC_OPERATOR(tc_op_attention) = {
    .name = "Attention",
    .inputs = TC_PORTS({.name = "Q", .types = HALF_OR_SINGLE}, {.name = "K", .types = HALF_OR_SINGLE},
                       {.name = "V", .types = HALF_OR_SINGLE},
                       {.name = "attn_mask", .types = HALF_OR_SINGLE | TC_TYPE(TC_BOOL), .flags = TC_OPTIONAL},
                       {.name = "past_key", .flags = TC_OPTIONAL, .like = "K"},
                       {.name = "past_value", .flags = TC_OPTIONAL, .like = "V"},
                       {.name = "nonpad_kv_seqlen", .types = TC_INDEX_TYPES, .flags = TC_OPTIONAL}),
    .outputs = TC_PORTS({.name = "Y"}, {.name = "present_key", .flags = TC_OPTIONAL, .like = "K"},
                        {.name = "present_value", .flags = TC_OPTIONAL, .like = "V"},
                        {.name = "qk_matmul_output", .flags = TC_OPTIONAL}),
    .attrs = TC_ATTRS(TC_INT_ATTR("is_causal", 0), TC_INT_ATTR("kv_num_heads", 0), TC_INT_ATTR("q_num_heads", 0),
                      TC_INT_ATTR("qk_matmul_output_mode", 0), TC_FLOAT_ATTR("scale", 0), TC_FLOAT_ATTR("softcap", 0),
                      TC_INT_ATTR("softmax_precision", ONNX_FLOAT)),
    .strided = true,
    .infer = infer,
    .tiling = tile,
    .kernel = tc_attention_kernel,
};
