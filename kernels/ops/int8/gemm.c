/* QGemm. The sums gather in y's tile, and there become floats if y is f32. */
#include <tilecore/ops/int8.h>
#include <tilecore/vector/matmul.h>

#include "kernels/ops/activation.h"
#include "kernels/ops/costs.h"
#include "kernels/vector/dispatch.h"
#include "kernels/vector/int8/dynamic.h"

enum { A, B, OF_ROWS, CHANNELS, Y, OPERANDS }; /* All but the last are ports too. */
enum { DEPTH, ROWS, COLS, PAIR, TRIPLE, AXES };
/* Rows that share a copy of b, and terms that share a load and a store of the sums: with this
 * many, either costs a few percent. */
enum { ENOUGH_ROWS = 48, ENOUGH_DEPTH = 128 };

static tc_status infer(const tc_call *call)
{
    const tc_tensor *const *in = call->args.in;
    const tc_shape *a = &in[A]->shape, *b = &in[B]->shape;
    if (a->rank != 2 || b->rank != 2 || a->dim[1] != b->dim[0])
        return tc_fail(TC_ERROR_SHAPE, "a has shape %s and b has %s, not [M,K] and [K,N]",
                       tc_shape_format(a).text, tc_shape_format(b).text);
    const bool scaled = in[OF_ROWS] || in[CHANNELS];
    if (scaled && !(in[OF_ROWS] && tc_shape_equal(&in[OF_ROWS]->shape, &TC_SHAPE(a->dim[0], 2)) &&
                    in[CHANNELS] && tc_shape_equal(&in[CHANNELS]->shape, &TC_SHAPE(3, b->dim[1]))))
        return tc_fail(TC_ERROR_SHAPE, "rows and channels go together, as [%zu,2] and [3,%zu]",
                       a->dim[0], b->dim[1]);
    if (!scaled && *tc_attr_string(call, "activation"))
        return tc_fail(TC_ERROR_ATTRIBUTE, "activation needs rows and channels");
    return tc_set_output(call, 0, scaled ? TC_F32 : TC_I32, &TC_SHAPE(a->dim[0], b->dim[1]));
}

static void add_operand(tc_sweep *sweep, unsigned port, const tc_tensor *tensor, unsigned rows,
                        unsigned cols)
{
    tc_operand *operand = &sweep->operand[sweep->operands++];
    *operand = (tc_operand){.port = (uint8_t)port, .cols = TC_AXES(cols), .rows = TC_AXES(rows)};
    if (!tensor)
        return;
    operand->stride[rows] = tensor->stride[0];
    operand->stride[cols] = tensor->stride[1];
}

/* Blocks take strips of columns, and share each strip's rows if the strips are too few. */
static void share_out(tc_sweep *sweep, size_t strip)
{
    const size_t *length = sweep->length, strips = howmany(length[COLS], strip);
    sweep->blocks = tc_blocks_for(tc_cost_of_tiles(
        &tc_widening_product_i8, (tc_product_size){length[ROWS], length[COLS], length[DEPTH]}));
    const size_t across = MIN(strips, sweep->blocks);
    sweep->part[COLS] = howmany(strips, across) * strip;
    sweep->part[ROWS] = howmany(length[ROWS], sweep->blocks / across);
    sweep->part[DEPTH] = sweep->part[PAIR] = sweep->part[TRIPLE] = TC_WHOLE;
}

static void choose_tiles(tc_sweep *sweep, size_t strip)
{
    size_t *tile = sweep->tile;
    tile[PAIR] = tile[TRIPLE] = TC_WHOLE;
    tile[COLS] = MIN(strip, sweep->length[COLS]);
    tile[DEPTH] = MAX(MIN(ENOUGH_DEPTH, sweep->length[DEPTH]), 1);
    tile[ROWS] = MIN(ENOUGH_ROWS, sweep->part[ROWS]);
    while (tc_sweep_bytes(sweep) > tc_device()->local_bytes) {
        const unsigned cut = tile[ROWS] > TC_TILE_ROWS      ? ROWS
                             : tile[DEPTH] > tile[COLS] / 2 ? DEPTH
                                                            : COLS;
        tile[cut] = howmany(tile[cut], 2);
    }
    tc_sweep_fit(sweep, DEPTH);
    tc_sweep_fit(sweep, ROWS);
    const size_t least = tile[COLS];
    tc_sweep_fit(sweep, COLS);
    if (tile[COLS] < MIN(sweep->part[COLS], sweep->length[COLS]))
        tile[COLS] = round_down(tile[COLS], least);
    tc_sweep_suit_caches(sweep, 1 << ROWS | 1 << COLS);
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    const tc_tensor *const *in = call->args.in, *y = call->args.out[0];
    IF_F32(*TC_TILING_DATA(tiling, tc_activation *) = tc_activation_of(call);)
    tc_sweep sweep = {.call = call,
                      .axes = AXES,
                      .length = {in[B]->shape.dim[0], y->shape.dim[0], y->shape.dim[1], 2, 3}};
    add_operand(&sweep, TC_INPUT(A), in[A], ROWS, DEPTH);
    add_operand(&sweep, TC_INPUT(B), in[B], DEPTH, COLS);
    add_operand(&sweep, TC_INPUT(OF_ROWS), in[OF_ROWS], ROWS, PAIR);
    add_operand(&sweep, TC_INPUT(CHANNELS), in[CHANNELS], TRIPLE, COLS);
    add_operand(&sweep, TC_OUTPUT(0), y, ROWS, COLS);
    const size_t strip = 2 * tc_group_lanes(); /* the widest register tile */
    share_out(&sweep, strip);
    choose_tiles(&sweep, strip);
    return tc_sweep_plan(&sweep, tiling);
}

static void compute(void *state, const tc_step *step)
{
    const tc_tile *tile = step->tile;
    tc_matmul(tc_tile_reinterpret(tile[Y], TC_I32), tile[A], tile[B],
              step->begun & 1 << DEPTH ? TC_MATMUL_ACCUMULATE : 0);
    if (step->unfinished & 1 << DEPTH || tile[Y].dtype == TC_I32)
        return;
    IF_F32(tc_scale_sums(&(tc_scaled_sums){
        tc_tile_mutable_data(tile[Y]), tc_tile_data(tile[OF_ROWS]), tc_tile_data(tile[CHANNELS]),
        tile[Y].rows, tile[Y].cols, tile[Y].pitch, tile[OF_ROWS].pitch, tile[CHANNELS].pitch});)
    tc_activation *activation = *(tc_activation *const *)state;
    if (activation)
        activation(tile[Y], tile[Y]);
}

static void kernel(const tc_block *block)
{
    tc_sweep_run(block->sweep, block, compute, (void *)block->tiling);
}

TC_OPERATOR(tc_op_q_gemm) = {
    .name = "QGemm",
    .inputs = TC_PORTS({.name = "a", .types = TC_TYPE(TC_I8)}, {.name = "b"},
                       {.name = "rows", .types = TC_TYPE(TC_F32), .flags = TC_OPTIONAL},
                       {.name = "channels", .types = TC_TYPE(TC_F32), .flags = TC_OPTIONAL}),
    .outputs = TC_PORTS({.name = "y", .types = TC_TYPE(TC_I32) | TC_TYPE(TC_F32)}),
    .attrs = TC_ATTRS(TC_ACTIVATION_ATTR),
    .strided = true,
    .infer = infer,
    .tiling = tile,
    .kernel = kernel,
};
