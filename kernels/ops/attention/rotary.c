/* RotaryEmbedding. A tile has some heads of one token. Unless the pairs are interleaved, their
 * second elements are operands of their own. */
#include <tilecore/ops/attention.h>

#include "kernels/ops/attention/heads.h"
#include "kernels/ops/movement/copy.h"
#include "kernels/vector/dispatch.h"
#include "kernels/vector/rowwise/rowwise.h"

enum { IN_X, IN_COS, IN_SIN, IN_POSITIONS };
enum { IN_PAIR, PAIR, HEAD, TOKEN, BATCH, AXES };
enum { X_FIRST, Y_FIRST, X_SECOND, Y_SECOND, HALVES };

#define EACH_TURNED(X, type, name)                                                                 \
    IF_F16(X(type, name, f16, TC_F16)) IF_F32(X(type, name, f32, TC_F32))
TYPED_TABLE(tc_rotator, rotate_pairs, EACH_TURNED);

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
                      .operands = interleaved ? X_SECOND : HALVES,
                      .length = {1 + interleaved, pairs, x.heads, x.sequence, x.batch},
                      .part = {TC_WHOLE},
                      .tile = {TC_WHOLE, [TOKEN] = 1, [BATCH] = 1},
                      .scratch = 2 * TC_LOCAL_ALIGN};
    for (unsigned i = 0; i < sweep.operands; i++) {
        const bool is_x = i == X_FIRST || i == X_SECOND;
        const tc_heads *h = is_x ? &x : &y;
        sweep.operand[i] =
            (tc_operand){.port = is_x ? TC_INPUT(IN_X) : TC_OUTPUT(0),
                         .flags = is_x ? TC_READ_FIRST : 0,
                         .cols = TC_AXES(IN_PAIR, PAIR),
                         .rows = TC_AXES(HEAD),
                         .offset = i < X_SECOND ? 0 : (ptrdiff_t)pairs * h->stride,
                         .stride = {h->stride, (1 + interleaved) * h->stride, h->head_stride,
                                    h->sequence_stride, h->batch_stride}};
    }
    /* For the cosines and the sines. */
    sweep.operand[X_FIRST].scratch =
        (uint16_t)((2 - interleaved) * tc_dtype_size(call->args.in[IN_X]->dtype));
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

/* Starts to fetch a step's part of a table, whose row is the position if there are any. */
TC_INLINE tc_tile fetch_turns(const tc_step *step, unsigned port, size_t position)
{
    const tc_call *call = step->sweep->call;
    const tc_tensor *table = call->args.in[port];
    const ptrdiff_t *stride = table->stride, along = stride[table->shape.rank - 1];
    const ptrdiff_t row =
        call->args.in[IN_POSITIONS]
            ? (ptrdiff_t)position * stride[0]
            : (ptrdiff_t)step->index[BATCH] * stride[0] + (ptrdiff_t)step->index[TOKEN] * stride[1];
    const tc_global window = tc_global_strided(
        tc_input(port), row + (ptrdiff_t)step->index[PAIR] * along, 1, step->count[PAIR], 0, along);
    return tc_fetch(tc_scratch(table->dtype, 1, window.cols), window);
}

static void compute(void *state, const tc_step *step)
{
    (void)state;
    const tc_call *call = step->sweep->call;
    const tc_tile *t = step->tile;
    if (t->rows == 0 || t->cols == 0)
        return;
    const size_t position =
        call->args.in[IN_POSITIONS] ? position_of(call, step->index[BATCH], step->index[TOKEN]) : 0;
    const tc_tile cosines = fetch_turns(step, IN_COS, position),
                  sines = fetch_turns(step, IN_SIN, position);
    tc_copy_wait();
    tc_rotation rotation = {.x = {{tc_tile_data(t[X_FIRST]), t[X_FIRST].pitch}},
                            .y = {{tc_tile_mutable_data(t[Y_FIRST]), t[Y_FIRST].pitch}},
                            .cosines = tc_tile_data(cosines),
                            .sines = tc_tile_data(sines),
                            .rows = step->count[HEAD],
                            .pairs = step->count[PAIR]};
    if (step->sweep->operands == HALVES) {
        rotation.x[1].first = tc_tile_data(t[X_SECOND]), rotation.x[1].pitch = t[X_SECOND].pitch;
        rotation.y[1].first = tc_tile_mutable_data(t[Y_SECOND]),
        rotation.y[1].pitch = t[Y_SECOND].pitch;
    }
    DISPATCH(call->op->name, tc_rotate_pairs_table, t->dtype)(&rotation);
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
        for (size_t batch = 0; batch < length[BATCH]; batch++)
            for (size_t token = 0; token < length[TOKEN]; token++)
                position_of(block->call, batch, token);
    tc_sweep_run(block->sweep, block, compute, NULL);
    if (2 * length[PAIR] < head_size &&
        block->call->args.in[IN_X]->data != block->call->args.out[0]->data)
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
    .in_place = 1U << IN_X,
    .infer = infer,
    .tiling = tile,
    .kernel = kernel,
};
