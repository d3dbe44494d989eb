/* CumSum. A tile is a piece of several lines, whose sums so far are carried to the next piece. */
#include <tilecore/ops/reduce.h>
#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/reduce.h>

#include "kernels/ops/axes.h"

enum { X, Y, OPERANDS };
enum { ALONG, LINES };

typedef struct scan {
    bool exclusive;
    bool down; /* Lines are the columns of a tile, and not its rows. */
    tc_tile carried;
} scan;

static int axis_of(const tc_call *call)
{
    int axis;
    int64_t value;
    tc_read_list(call, 1, &value, 1);
    tc_resolve_axes(call, TC_ERROR_ARGUMENT, "axis", &value, 1, &axis);
    return axis;
}

static tc_status infer(const tc_call *call)
{
    axis_of(call);
    return tc_set_output(call, 0, call->args.in[0]->dtype, &call->args.in[0]->shape);
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    const tc_tensor *x = call->args.in[0];
    const int axis = axis_of(call);
    const bool reverse = tc_attr_int(call, "reverse");
    tc_sweep sweep = {
        .call = call,
        .axes = 1,
        .operands = OPERANDS,
        .repeatable = x->dtype == TC_F16, /* What is carried is rounded to f16. */
        .length = {x->shape.dim[axis]},
        .part = {TC_WHOLE},
        .scratch = TC_LOCAL_ALIGN,
        .operand = {{.port = TC_INPUT(0)},
                    {.port = TC_OUTPUT(0), .scratch = (uint16_t)tc_dtype_size(x->dtype)}}};
    tc_add_broadcast_axes(&sweep, &x->shape, ~(1U << axis));
    tc_pad_axes(&sweep, LINES + 1);
    scan *s = TC_TILING_DATA(tiling, scan);
    s->exclusive = tc_attr_int(call, "exclusive");
    s->down = sweep.operand[X].stride[LINES] == 1;
    for (unsigned i = X; i <= Y; i++) {
        tc_operand *operand = &sweep.operand[i];
        const ptrdiff_t stride = (i == X ? x : call->args.out[0])->stride[axis];
        operand->offset = reverse ? (ptrdiff_t)(sweep.length[ALONG] - 1) * stride : 0;
        operand->stride[ALONG] = reverse ? -stride : stride;
        operand->cols = TC_AXES(s->down ? LINES : ALONG);
        operand->rows = TC_AXES(s->down ? ALONG : LINES);
    }
    return tc_sweep_plan(&sweep, tiling);
}

/* `count` elements of each line, from `first` on. */
static tc_tile part_of(const scan *s, tc_tile tile, size_t first, size_t count)
{
    return s->down ? tc_tile_view(tile, first, 0, count, tile.cols)
                   : tc_tile_view(tile, 0, first, tile.rows, count);
}

static void compute(void *state, const tc_step *step)
{
    const scan *s = state;
    const tc_tile x = step->tile[X], y = step->tile[Y], first = part_of(s, y, 0, 1);
    const tc_tile carried = tc_tile_reshape(s->carried, first.rows, first.cols);
    const size_t count = step->count[ALONG], moved = count - s->exclusive;
    const bool begun = step->begun & 1 << ALONG;
    tc_tile_copy(part_of(s, y, s->exclusive, moved), part_of(s, x, 0, moved));
    if (s->exclusive)
        tc_fill(first, 0);
    if (begun)
        tc_add(first, first, carried);
    (s->down ? tc_col_prefix_sum : tc_row_prefix_sum)(y, y);
    tc_tile_copy(carried, part_of(s, y, count - 1, 1));
    if (s->exclusive)
        tc_add(carried, carried, part_of(s, x, count - 1, 1));
}

static void kernel(const tc_block *block)
{
    scan s = *(const scan *)block->tiling;
    const struct tc_route *y = &block->sweep->operand[Y].route;
    s.carried = tc_scratch(block->call->args.in[0]->dtype, 1, s.down ? y->cols : y->rows);
    tc_sweep_run(block->sweep, block, compute, &s);
}

TC_OPERATOR(tc_op_cum_sum) = {
    .name = "CumSum",
    .inputs = TC_PORTS({.name = "x", .types = TC_NUMBERS}, TC_LIST_PORT("axis", 0)),
    .outputs = TC_PORTS({.name = "y"}),
    .attrs = TC_ATTRS(TC_INT_ATTR("exclusive", 0), TC_INT_ATTR("reverse", 0)),
    .strided = true,
    .infer = infer,
    .tiling = tile,
    .kernel = kernel,
};
