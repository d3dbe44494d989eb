/* Softmax and LogSoftmax. */
#include <tilecore/ops/reduce.h>

#include "kernels/ops/axes.h"
#include "kernels/ops/rowwise/driver.h"
#include "kernels/vector/dispatch.h"

TYPED_TABLE(tc_rowwise, softmax, EACH_FLOAT);
TYPED_TABLE(tc_rowwise, log_softmax, EACH_FLOAT);

static tc_status softmax_infer(const tc_call *call)
{
    tc_axis_attribute(call);
    return tc_set_output(call, 0, call->args.in[0]->dtype, &call->args.in[0]->shape);
}

static tc_status softmax_tiling(const tc_call *call, tc_tiling *tiling)
{
    return tc_rowwise_tiling(call, tiling, 1U << tc_axis_attribute(call), call->op->data,
                             TC_CENTRE_ON_MAXIMUM, 0);
}

#define SOFTMAX(onnx_name, table)                                                                  \
    {                                                                                              \
        .name = (onnx_name),                                                                       \
        .inputs = TC_PORTS({.name = "input", .types = TC_FLOATS}),                                 \
        .outputs = TC_PORTS({.name = "output"}),                                                   \
        .attrs = TC_ATTRS(TC_INT_ATTR("axis", -1)),                                                \
        .strided = true,                                                                           \
        .in_place = 1,                                                                             \
        .infer = softmax_infer,                                                                    \
        .tiling = softmax_tiling,                                                                  \
        .data = (table),                                                                           \
    }

TC_OPERATOR(tc_op_softmax) = SOFTMAX("Softmax", tc_softmax_table);
TC_OPERATOR(tc_op_log_softmax) = SOFTMAX("LogSoftmax", tc_log_softmax_table);
