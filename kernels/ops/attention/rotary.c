/* RotaryEmbedding. The first and the second elements of the pairs are operands of their own, so
 * that their strides are all that tells the two pairings apart. A tile has some heads of one token.
 */
#include <tilecore/ops/attention.h>
#include <tilecore/vector/arithmetic.h>

#include "kernels/ops/attention/heads.h"
#include "kernels/ops/movement/copy.h"

enum { IN_X, IN_COS, IN_SIN, IN_POSITIONS };
enum { PAIR, HEAD, TOKEN, BATCH, AXES };
enum { X_FIRST, X_SECOND, Y_FIRST, Y_SECOND, HALVES };

static size_t pairs_in(const tc_call *call, size_t head_size)
{
    const int64_t given = tc_attr_int(call, "rotary_embedding_dim");
    if (given < 0 || (uint64_t)given > head_size || (given ? (size_t)given : head_size) % 2)
        tc_abort(TC_ERROR_ATTRIBUTE,
                 "rotary_embedding_dim of %lld is not whole pairs of a head of %zu",
                 (long long)given, head_size);
    return (given ? (size_t)given : head_size) / 2;
}

static tc_status infer(const tc_call *call)
{
    const tc_heads x = tc_checked_heads(call, IN_X, "num_heads");
    const size_t pairs = pairs_in(call, x.size);
    tc_shape turns = TC_SHAPE(x.batch, x.sequence, pairs);
    if (call->args.in[IN_POSITIONS]) {
        const tc_shape *given = &call->args.in[IN_COS]->shape;
        tc_require_input_shape(call, IN_POSITIONS, &TC_SHAPE(x.batch, x.sequence));
        turns = TC_SHAPE(given->rank ? given->dim[0] : 1, pairs);
    }
    tc_require_input_shape(call, IN_COS, &turns);
    tc_require_input_shape(call, IN_SIN, &turns);
    return tc_set_output(call, 0, call->args.in[IN_X]->dtype, &call->args.in[IN_X]->shape);
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    const tc_heads x = tc_checked_heads(call, IN_X, "num_heads"),
                   y = tc_heads_of(call->args.out[0], x.heads);
    const size_t pairs = pairs_in(call, x.size);
    const bool interleaved = tc_attr_int(call, "interleaved");
    tc_sweep sweep = {.call = call,
                      .axes = AXES,
                      .operands = HALVES,
                      .length = {pairs, x.heads, x.sequence, x.batch},
                      .tile = {[TOKEN] = 1, [BATCH] = 1},
                      .scratch = 3 * TC_LOCAL_ALIGN};
    for (unsigned i = 0; i < HALVES; i++) {
        const tc_heads *h = i < Y_FIRST ? &x : &y;
        sweep.operand[i] =
            (tc_operand){.port = i < Y_FIRST ? TC_INPUT(IN_X) : TC_OUTPUT(0),
                         .cols = TC_AXES(PAIR),
                         .rows = TC_AXES(HEAD),
                         .offset = i % 2 ? (interleaved ? 1 : (ptrdiff_t)pairs) * h->stride : 0,
                         .stride = {(interleaved ? 2 : 1) * h->stride, h->head_stride,
                                    h->sequence_stride, h->batch_stride}};
    }
    /* For the cosines, the sines and a product. */
    sweep.operand[X_FIRST].scratch = (uint16_t)(3 * tc_dtype_size(call->args.in[IN_X]->dtype));
    *TC_TILING_DATA(tiling, size_t) = x.size;
    return tc_sweep_plan(&sweep, tiling);
}

static size_t position_of(const tc_call *call, size_t batch, size_t token)
{
    const ptrdiff_t *stride = call->args.in[IN_POSITIONS]->stride;
    const int64_t position = tc_global_get_int(
        tc_input(IN_POSITIONS), (ptrdiff_t)batch * stride[0] + (ptrdiff_t)token * stride[1]);
    const size_t known = call->args.in[IN_COS]->shape.dim[0];
    if (position < 0 || (uint64_t)position >= known)
        tc_abort(TC_ERROR_ARGUMENT, "position_ids holds %lld, but cos_cache has %zu rows",
                 (long long)position, known);
    return (size_t)position;
}

/* Starts to fetch the token's row of a table, and gives it as a tile that repeats it for each head.
 */
static tc_tile fetch_turns(const tc_step *step, unsigned port)
{
    const tc_call *call = step->sweep->call;
    const tc_tensor *table = call->args.in[port];
    const ptrdiff_t *stride = table->stride, along = stride[table->shape.rank - 1];
    const size_t batch = step->index[BATCH], token = step->index[TOKEN];
    const ptrdiff_t row = call->args.in[IN_POSITIONS]
                              ? (ptrdiff_t)position_of(call, batch, token) * stride[0]
                              : (ptrdiff_t)batch * stride[0] + (ptrdiff_t)token * stride[1];
    tc_tile turns = tc_scratch(table->dtype, 1, step->count[PAIR]);
    tc_copy_in(turns, tc_global_strided(tc_input(port), row + (ptrdiff_t)step->index[PAIR] * along,
                                        1, turns.cols, 0, along));
    turns.rows = step->count[HEAD], turns.pitch = 0;
    return turns;
}

static void compute(void *state, const tc_step *step)
{
    (void)state;
    const tc_tile *t = step->tile;
    const tc_tile cosines = fetch_turns(step, IN_COS), sines = fetch_turns(step, IN_SIN);
    const tc_tile product = tc_scratch(sines.dtype, sines.rows, sines.cols);
    tc_copy_wait();
    tc_mul(t[Y_FIRST], t[X_FIRST], cosines);
    tc_mul(product, t[X_SECOND], sines);
    tc_sub(t[Y_FIRST], t[Y_FIRST], product);
    tc_mul(t[Y_SECOND], t[X_SECOND], cosines);
    tc_mul(product, t[X_FIRST], sines);
    tc_add(t[Y_SECOND], t[Y_SECOND], product);
}

/* The part of each head that is not turned. */
static __attribute__((noinline)) void copy_rest(const tc_block *block, size_t turned)
{
    const size_t heads = block->sweep->length[HEAD];
    const tc_heads x = tc_heads_of(block->call->args.in[IN_X], heads),
                   y = tc_heads_of(block->call->args.out[0], heads);
    tc_copier copier;
    tc_copier_init(&copier, block);
    tc_sweep *sweep = tc_copy_begin(&copier, IN_X, 0);
    sweep->operand[TO].offset = (ptrdiff_t)turned * y.stride;
    sweep->operand[FROM].offset = (ptrdiff_t)turned * x.stride;
    tc_sweep_add_axis(sweep, x.size - turned, (ptrdiff_t[]){y.stride, x.stride}, 0);
    tc_sweep_add_axis(sweep, heads, (ptrdiff_t[]){y.head_stride, x.head_stride}, 0);
    tc_sweep_add_axis(sweep, x.sequence, (ptrdiff_t[]){y.sequence_stride, x.sequence_stride}, 0);
    tc_sweep_add_axis(sweep, x.batch, (ptrdiff_t[]){y.batch_stride, x.batch_stride}, 0);
    tc_copy_run(&copier);
}

static void kernel(const tc_block *block)
{
    const size_t *length = block->sweep->length, head_size = *(const size_t *)block->tiling;
    if (block->call->args.in[IN_POSITIONS]) /* before anything is written */
        for (size_t i = 0; i < length[BATCH] * length[TOKEN]; i++)
            position_of(block->call, i / length[TOKEN], i % length[TOKEN]);
    tc_sweep_run(block->sweep, block, compute, NULL);
    if (2 * length[PAIR] < head_size)
        copy_rest(block, 2 * length[PAIR]);
}

TC_OPERATOR(tc_op_rotary_embedding) = {
    .name = "RotaryEmbedding",
    .inputs = TC_PORTS({.name = "X", .types = HALF_OR_SINGLE}, {.name = "cos_cache"},
                       {.name = "sin_cache"},
                       {.name = "position_ids", .types = TC_INDEX_TYPES, .flags = TC_OPTIONAL}),
    .outputs = TC_PORTS({.name = "Y"}),
    .attrs = TC_ATTRS(TC_INT_ATTR("interleaved", 0), TC_INT_ATTR("num_heads", 0),
                      TC_INT_ATTR("rotary_embedding_dim", 0)),
    .strided = true,
    .infer = infer,
    .tiling = tile,
    .kernel = kernel,
};
