/* LayerNormalization and RMSNormalization. */
#include <tilecore/ops/reduce.h>

#include "kernels/ops/axes.h"
#include "kernels/ops/rowwise/driver.h"
#include "kernels/vector/dispatch.h"

TYPED_TABLE(tc_rowwise, layer_normalization, EACH_FLOAT);
TYPED_TABLE(tc_rowwise, rms_normalization, EACH_FLOAT);

enum { ONNX_FLOAT = 1 };

static tc_status rms_infer(const tc_call *call)
{
    const tc_tensor *x = call->args.in[0];
    tc_axis_attribute(call);
    if (tc_attr_int(call, "stash_type") != ONNX_FLOAT)
        return tc_fail(TC_ERROR_ATTRIBUTE, "stash_type is %lld, and must be 1 (f32)",
                       (long long)tc_attr_int(call, "stash_type"));
    for (unsigned port = 1; call->args.in[port]; port++) {
        const tc_shape *weights = &call->args.in[port]->shape;
        tc_shape both = x->shape;
        if (!tc_shape_broadcast(&both, weights) || !tc_shape_equal(&both, &x->shape))
            return tc_fail(TC_ERROR_SHAPE, "%s has shape %s, which does not broadcast to X's %s",
                           call->op->inputs[port].name, tc_shape_format(weights).text,
                           tc_shape_format(&x->shape).text);
    }
    return tc_set_output(call, 0, x->dtype, &x->shape);
}

static tc_status layer_infer(const tc_call *call)
{
    TC_TRY(rms_infer(call));
    const tc_tensor *x = call->args.in[0];
    tc_tensor statistic = *x;
    for (int axis = tc_axis_attribute(call); axis < x->shape.rank; axis++)
        statistic.shape.dim[axis] = 1;
    if ((call->args.out[1] || call->args.out[2]) &&
        tc_tensor_count(&statistic) > tc_tensor_count(x))
        return tc_fail(TC_ERROR_SHAPE, "X has shape %s, whose rows are empty and have no mean",
                       tc_shape_format(&x->shape).text);
    TC_TRY(tc_set_output(call, 1, TC_F32, &statistic.shape));
    return tc_set_output(call, 2, TC_F32, &statistic.shape);
}

static tc_status normalization_tiling(const tc_call *call, tc_tiling *tiling)
{
    bool centred = call->op->outputs[1].name; /* Only those with a Mean. */
    return tc_rowwise_tiling(call, tiling, ~0U << tc_axis_attribute(call), call->op->data,
                             centred ? TC_CENTRE_ON_MEAN : TC_NO_CENTRE,
                             tc_attr_float(call, "epsilon"));
}

static const tc_attr normalization_attrs[] = {
    TC_INT_ATTR("axis", -1),
    TC_FLOAT_ATTR("epsilon", 1e-5),
    TC_INT_ATTR("stash_type", ONNX_FLOAT),
    TC_END_ATTRS,
};

TC_OPERATOR(tc_op_layer_normalization) = {
    .name = "LayerNormalization",
    .inputs = TC_PORTS({.name = "X", .types = TC_FLOATS}, {.name = "Scale"},
                       {.name = "B", .flags = TC_OPTIONAL}),
    .outputs = TC_PORTS({.name = "Y"},
                        {.name = "Mean", .types = TC_TYPE(TC_F32), .flags = TC_OPTIONAL},
                        {.name = "InvStdDev", .types = TC_TYPE(TC_F32), .flags = TC_OPTIONAL}),
    .attrs = normalization_attrs,
    .strided = true,
    .in_place = 1,
    .infer = layer_infer,
    .tiling = normalization_tiling,
    .data = tc_layer_normalization_table,
};

TC_OPERATOR(tc_op_rms_normalization) = {
    .name = "RMSNormalization",
    .inputs = TC_PORTS({.name = "X", .types = TC_FLOATS}, {.name = "scale"}),
    .outputs = TC_PORTS({.name = "Y"}),
    .attrs = normalization_attrs,
    .strided = true,
    .in_place = 1,
    .infer = rms_infer,
    .tiling = normalization_tiling,
    .data = tc_rms_normalization_table,
};
