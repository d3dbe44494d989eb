/* ReduceSum, ReduceMean, ReduceMax, ReduceMin and ArgMax. */
#include <tilecore/ops/reduce.h>

#include "kernels/ops/axes.h"
#include "kernels/ops/reduce/driver.h"

static tc_status set_reduced_output(const tc_call *call, unsigned reduced)
{
    const tc_shape *from = &call->args.in[0]->shape;
    bool keep = tc_attr_int(call, "keepdims");
    tc_shape shape = {0};
    for (int axis = 0; axis < from->rank; axis++)
        if (keep || !(reduced >> axis & 1))
            shape.dim[shape.rank++] = reduced >> axis & 1 ? 1 : from->dim[axis];
    return tc_set_output(call, 0, tc_output_type(call, 0), &shape);
}

static unsigned listed_axes(const tc_call *call)
{
    int axes[TC_MAX_RANK];
    size_t count = call->args.in[1] ? tc_read_axes(call, 1, axes) : 0;
    if (count == 0)
        return tc_attr_int(call, "noop_with_empty_axes") ? 0 : (1U << TC_MAX_RANK) - 1;
    unsigned reduced = 0;
    while (count--)
        reduced |= 1U << axes[count];
    return reduced;
}

static tc_status reduce_infer(const tc_call *call)
{
    return set_reduced_output(call, listed_axes(call));
}

static tc_status reduce_tiling(const tc_call *call, tc_tiling *tiling)
{
    return tc_reduction_tiling(call, tiling, listed_axes(call), call->op->data);
}

static const tc_port only_reduced[] = {{.name = "reduced"}, {0}};
static const tc_attr reduce_attrs[] = {
    TC_INT_ATTR("keepdims", 1),
    TC_INT_ATTR("noop_with_empty_axes", 0),
    TC_END_ATTRS,
};

#define REDUCE(onnx_name, data_types, ...)                                                         \
    {                                                                                              \
        .name = (onnx_name),                                                                       \
        .inputs =                                                                                  \
            TC_PORTS({.name = "data", .types = (data_types)}, TC_LIST_PORT("axes", TC_OPTIONAL)),  \
        .outputs = only_reduced,                                                                   \
        .attrs = reduce_attrs,                                                                     \
        .strided = true,                                                                           \
        .infer = reduce_infer,                                                                     \
        .tiling = reduce_tiling,                                                                   \
        .data = &(const tc_reducer){__VA_ARGS__},                                                  \
    }

#define ORDERED_TYPES (TC_NUMBERS | TC_TYPE(TC_BOOL))

TC_OPERATOR(tc_op_reduce_sum) = REDUCE("ReduceSum", TC_NUMBERS, TC_SUMS, tc_sum_folds,
                                       tc_sum_stacks);
TC_OPERATOR(tc_op_reduce_mean) = REDUCE("ReduceMean", TC_NUMBERS, TC_MEANS, tc_sum_folds,
                                        tc_sum_stacks);
TC_OPERATOR(tc_op_reduce_max) = REDUCE("ReduceMax", ORDERED_TYPES, TC_EXTREMES, tc_max_folds,
                                       tc_max_stacks);
TC_OPERATOR(tc_op_reduce_min) = REDUCE("ReduceMin", ORDERED_TYPES, TC_EXTREMES, tc_min_folds,
                                       tc_min_stacks);

static tc_status arg_max_infer(const tc_call *call)
{
    const tc_shape *shape = &call->args.in[0]->shape;
    int axis = tc_axis_attribute(call);
    if (shape->dim[axis] == 0 || (uint64_t)shape->dim[axis] >> 32)
        return tc_fail(TC_ERROR_SHAPE, "data has shape %s; axis %d must have 1 to 2^32-1 elements",
                       tc_shape_format(shape).text, axis);
    return set_reduced_output(call, 1U << axis);
}

static tc_status arg_max_tiling(const tc_call *call, tc_tiling *tiling)
{
    bool last = tc_attr_int(call, "select_last_index");
    return tc_reduction_tiling(
        call, tiling, 1U << tc_axis_attribute(call),
        &(tc_reducer){TC_POSITIONS, last ? tc_last_max_folds : tc_first_max_folds, NULL});
}

TC_OPERATOR(tc_op_arg_max) = {
    .name = "ArgMax",
    .inputs = TC_PORTS({.name = "data", .types = TC_NUMBERS}),
    .outputs = TC_PORTS({.name = "reduced", .types = TC_TYPE(TC_I64)}),
    .attrs = TC_ATTRS(TC_INT_ATTR("axis", 0), TC_INT_ATTR("keepdims", 1),
                      TC_INT_ATTR("select_last_index", 0)),
    .strided = true,
    .infer = arg_max_infer,
    .tiling = arg_max_tiling,
};
