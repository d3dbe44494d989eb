/* TopK. The outputs' tiles hold the best so far, and each piece of a line is sorted with them. */
#include <tilecore/ops/reduce.h>
#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/cast.h>
#include <tilecore/vector/rearrange.h>

#include "kernels/ops/axes.h"
#include "kernels/ops/sizes.h"

enum { X, VALUES, INDICES, OPERANDS };
enum { ALONG, KEPT, LINES };
enum { SCRATCH_TILES = 3 };

static tc_shape shape_kept(const tc_call *call)
{
    tc_shape shape = call->args.in[0]->shape;
    const int axis = tc_axis_attribute(call);
    int64_t k;
    tc_read_list(call, 1, &k, 1);
    if (k < 0 || (uint64_t)k > shape.dim[axis])
        tc_abort(TC_ERROR_ARGUMENT, "K is %lld, and axis %d of X has %zu elements", (long long)k,
                 axis, shape.dim[axis]);
    shape.dim[axis] = (size_t)k;
    return shape;
}

static tc_status infer(const tc_call *call)
{
    const tc_shape shape = shape_kept(call);
    TC_TRY(tc_set_output(call, 0, call->args.in[0]->dtype, &shape));
    return tc_set_output(call, 1, TC_I64, &shape);
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    const tc_tensor *x = call->args.in[0];
    const int axis = tc_axis_attribute(call);
    const size_t k = shape_kept(call).dim[axis];
    const uint16_t candidate = (uint16_t)(tc_dtype_size(x->dtype) + sizeof(int64_t));
    *TC_TILING_DATA(tiling, tc_order) = tc_attr_int(call, "largest") ? TC_DESCENDING : TC_ASCENDING;
    tc_sweep sweep = {.call = call,
                      .axes = LINES,
                      .operands = OPERANDS,
                      .length = {x->shape.dim[axis], k},
                      .part = {TC_WHOLE, TC_WHOLE},
                      .tile = {0, TC_WHOLE},
                      .scratch = SCRATCH_TILES * TC_LOCAL_ALIGN,
                      .operand = {{.port = TC_INPUT(0), .scratch = candidate},
                                  {.port = TC_OUTPUT(0), .scratch = candidate},
                                  {.port = TC_OUTPUT(1), .scratch = sizeof(int32_t)}}};
    tc_add_broadcast_axes(&sweep, &x->shape, ~(1U << axis));
    tc_pad_axes(&sweep, LINES + 1);
    for (unsigned i = 0; i < OPERANDS; i++) {
        const unsigned along = i == X ? ALONG : KEPT;
        sweep.operand[i].stride[along] = (i == X ? x : call->args.out[i - VALUES])->stride[axis];
        sweep.operand[i].cols = TC_AXES(along);
        sweep.operand[i].rows = TC_AXES(LINES);
    }
    if (tc_sweep_bytes(&sweep) > tc_device()->local_bytes)
        return tc_fail(TC_ERROR_LOCAL_MEMORY, "K is %zu, which needs %zu bytes of local memory", k,
                       tc_sweep_bytes(&sweep));
    return tc_sweep_plan(&sweep, tiling);
}

static tc_tile columns(tc_tile tile, size_t first, size_t count)
{
    return tc_tile_view(tile, 0, first, tile.rows, count);
}

static void compute(void *state, const tc_step *step)
{
    const tc_tile x = step->tile[X], values = step->tile[VALUES], indices = step->tile[INDICES];
    const size_t held = MIN(values.cols, step->index[ALONG]),
                 kept = MIN(values.cols, held + x.cols);
    const tc_tile candidates = tc_scratch(x.dtype, x.rows, held + x.cols);
    const tc_tile origins = tc_scratch(TC_I64, x.rows, held + x.cols);
    const tc_tile order = tc_scratch(TC_I32, x.rows, kept);
    tc_tile_copy(columns(candidates, 0, held), columns(values, 0, held));
    tc_tile_copy(columns(candidates, held, x.cols), x);
    tc_tile_copy(columns(origins, 0, held), columns(indices, 0, held));
    const tc_tile counted = tc_tile_view(origins, 0, held, 1, x.cols);
    tc_iota(counted, (double)step->index[ALONG], 1);
    tc_broadcast(tc_tile_view(origins, 1, held, x.rows - 1, x.cols), counted);
    tc_row_sort(columns(values, 0, kept), order, candidates, *(const tc_order *)state);
    tc_gather(columns(indices, 0, kept), origins, order);
}

static void kernel(const tc_block *block)
{
    tc_sweep_run(block->sweep, block, compute, (void *)block->tiling);
}

TC_OPERATOR(tc_op_top_k) = {
    .name = "TopK",
    .inputs = TC_PORTS({.name = "X", .types = TC_NUMBERS}, TC_LIST_PORT("K", 0)),
    .outputs = TC_PORTS({.name = "Values"}, {.name = "Indices", .types = TC_TYPE(TC_I64)}),
    .attrs = TC_ATTRS(TC_INT_ATTR("axis", -1), TC_INT_ATTR("largest", 1), TC_INT_ATTR("sorted", 1)),
    .strided = true,
    .infer = infer,
    .tiling = tile,
    .kernel = kernel,
};
