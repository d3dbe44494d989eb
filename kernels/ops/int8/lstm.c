/* QLstmCell. A tile is some cells of one sequence, with a row for each gate. */
#include "kernels/vector/int8/lstm.h"

#include "kernels/ops/axes.h"
#include "kernels/ops/int8/quantization.h"

enum { X_SUMS, H_SUMS, CHANNELS, CELL, H, NEXT_CELL, OPERANDS };
enum { CELLS, GATE, CHANNEL_ROW, BATCH };
enum { CHANNEL_ROWS = 2 * 3, MOST_CELL_BITS = 6 };

static tc_status infer(const tc_call *call)
{
    const tc_shape *cell = &call->args.in[CELL]->shape;
    const tc_shape sums = TC_SHAPE(cell->dim[0], TC_GATES * cell->dim[1]);
    for (unsigned port = X_SUMS; port <= CHANNELS; port++) {
        const tc_shape needed = port == CHANNELS ? TC_SHAPE(2, 3, sums.dim[1]) : sums;
        if (cell->rank != 2 || !tc_shape_equal(&call->args.in[port]->shape, &needed))
            return tc_fail(TC_ERROR_SHAPE, "%s has shape %s, which does not suit cell's %s",
                           call->op->inputs[port].name,
                           tc_shape_format(&call->args.in[port]->shape).text,
                           tc_shape_format(cell).text);
    }
    TC_TRY(tc_set_output(call, 0, TC_I8, cell));
    return tc_set_output(call, 1, TC_I16, cell);
}

static int attribute_up_to(const tc_call *call, const char *name, int most)
{
    const int64_t value = tc_attr_int(call, name);
    if (value < 0 || value > most)
        tc_abort(TC_ERROR_ATTRIBUTE, "%s is %lld, and must be from 0 to %d", name, (long long)value,
                 most);
    return (int)value;
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    *TC_TILING_DATA(tiling, tc_int8_lstm) = (tc_int8_lstm){
        attribute_up_to(call, "cell_bits", MOST_CELL_BITS),
        (int16_t)attribute_up_to(call, "clip", INT16_MAX),
        attribute_up_to(call, "coupled", 1),
        tc_int8_factor((float)(0x1p-30 / tc_int8_scale(call, "h_scale"))),
        tc_int8_value(call, "h_zero_point", TC_I8),
    };
    const size_t *shape = call->args.in[CELL]->shape.dim;
    const ptrdiff_t cells = (ptrdiff_t)shape[1], gates = TC_GATES * cells;
    tc_sweep sweep = {.call = call,
                      .axes = BATCH + 1,
                      .operands = OPERANDS,
                      .length = {shape[1], TC_GATES, CHANNEL_ROWS, shape[0]},
                      .part = {0, TC_WHOLE, TC_WHOLE},
                      .tile = {0, TC_WHOLE, TC_WHOLE}};
    for (unsigned i = 0; i < OPERANDS; i++) {
        tc_operand *operand = &sweep.operand[i];
        operand->port = (uint8_t)(i < H ? TC_INPUT(i) : TC_OUTPUT(i - H));
        operand->cols = TC_AXES(CELLS);
        operand->rows = TC_AXES(i < CELL ? GATE : -1, i == CHANNELS ? CHANNEL_ROW : -1);
        operand->stride[CELLS] = 1;
        operand->stride[GATE] = i < CELL ? cells : 0;
        operand->stride[i == CHANNELS ? CHANNEL_ROW : BATCH] = i < CELL ? gates : cells;
    }
    return tc_sweep_plan(&sweep, tiling);
}

static void compute(void *state, const tc_step *step)
{
    const tc_tile *tile = step->tile;
    const int32_t *channels = tc_tile_data(tile[CHANNELS]);
    const size_t pitch = tile[CHANNELS].pitch;
    const tc_gate_sums sides[] = {{tc_tile_data(tile[X_SUMS]), channels, tile[X_SUMS].pitch, pitch},
                                  {tc_tile_data(tile[H_SUMS]),
                                   channels + tile[CHANNELS].rows / 2 * pitch, tile[H_SUMS].pitch,
                                   pitch}};
    tc_int8_lstm_step(tc_tile_mutable_data(tile[H]), tc_tile_mutable_data(tile[NEXT_CELL]),
                      tc_tile_data(tile[CELL]), sides, step->count[CELLS], state);
}

static void kernel(const tc_block *block)
{
    tc_sweep_run(block->sweep, block, compute, (void *)block->tiling);
}

TC_OPERATOR(tc_op_q_lstm_cell) = {
    .name = "QLstmCell",
    .inputs = TC_PORTS({.name = "x_sums", .types = TC_TYPE(TC_I32)}, {.name = "h_sums"},
                       {.name = "channels"}, {.name = "cell", .types = TC_TYPE(TC_I16)}),
    .outputs = TC_PORTS({.name = "h", .types = TC_TYPE(TC_I8)},
                        {.name = "next_cell", .like = "cell"}),
    .attrs = TC_ATTRS(TC_REQUIRED_ATTR("cell_bits", TC_ATTR_INT), AFFINE_ATTRS("h"),
                      TC_INT_ATTR("clip", 0), TC_INT_ATTR("coupled", 0)),
    .infer = infer,
    .tiling = tile,
    .kernel = kernel,
};
