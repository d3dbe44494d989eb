/* Transpose. */
#include <tilecore/block.h>
#include <tilecore/ops/movement.h>

#include "kernels/ops/movement/copy.h"

static void read_order(const tc_call *call, int order[TC_MAX_RANK])
{
    const tc_shape *shape = &call->args.in[0]->shape;
    size_t count;
    const int64_t *perm = tc_attr_int64s(call, "perm", &count);
    if (count != 0 && count != (size_t)shape->rank)
        tc_abort(TC_ERROR_ATTRIBUTE, "perm has %zu items, but data has shape %s", count,
                 tc_shape_format(shape).text);
    for (int i = 0; i < shape->rank; i++)
        order[i] = shape->rank - 1 - i;
    tc_resolve_axes(call, TC_ERROR_ATTRIBUTE, "perm", perm, count, order);
}

static tc_status transpose_infer(const tc_call *call)
{
    const tc_tensor *data = call->args.in[0];
    int order[TC_MAX_RANK];
    read_order(call, order);
    tc_shape shape = {.rank = data->shape.rank};
    for (int i = 0; i < shape.rank; i++)
        shape.dim[i] = data->shape.dim[order[i]];
    return tc_set_output(call, 0, data->dtype, &shape);
}

static tc_status transpose_tiling(const tc_call *call, tc_tiling *tiling)
{
    const tc_tensor *data = call->args.in[0];
    int order[TC_MAX_RANK];
    ptrdiff_t strides[TC_MAX_RANK];
    read_order(call, order);
    for (int i = 0; i < data->shape.rank; i++)
        strides[i] = data->stride[order[i]];
    return tc_view_tiling(call, tiling, 0, strides);
}

TC_OPERATOR(tc_op_transpose) = {
    .name = "Transpose",
    .inputs = TC_PORTS({.name = "data", .types = TC_ANY_TYPE}),
    .outputs = TC_PORTS({.name = "transposed"}),
    .attrs = TC_ATTRS(TC_LIST_ATTR("perm", TC_ATTR_INT64_LIST, NULL, 0)),
    .strided = true,
    .infer = transpose_infer,
    .tiling = transpose_tiling,
};
