/* Operators of one input. */
#include <math.h>
#include <string.h>

#include "kernels/ops/elementwise/span_operator.h"

static const tc_port any_float[] = {{.name = "x", .types = TC_FLOATS}, {0}};
static const tc_port with_sign[] = {{.name = "x", .types = TC_FLOATS | TC_SIGNED}, {0}};
static const tc_port any_number[] = {{.name = "x", .types = TC_NUMBERS}, {0}};

#define UNARY(symbol, onnx_name, x)                                                                \
    TC_OPERATOR(tc_op_##symbol) = {.name = (onnx_name),                                            \
                                   .inputs = (x),                                                  \
                                   .outputs = tc_only_z,                                           \
                                   TILED_BY(tc_unary_tiling, tc_##symbol##_table)}

UNARY(abs, "Abs", any_number);
UNARY(neg, "Neg", with_sign);
UNARY(relu, "Relu", with_sign);
UNARY(sqrt, "Sqrt", any_float);
UNARY(reciprocal, "Reciprocal", any_float);
UNARY(floor, "Floor", any_float);
UNARY(ceil, "Ceil", any_float);
UNARY(round, "Round", any_float);
UNARY(exp, "Exp", any_float);
UNARY(log, "Log", any_float);
UNARY(sin, "Sin", any_float);
UNARY(cos, "Cos", any_float);
UNARY(tanh, "Tanh", any_float);
UNARY(erf, "Erf", any_float);
UNARY(sigmoid, "Sigmoid", any_float);
UNARY(silu, "Silu", any_float);
UNARY(hard_swish, "HardSwish", any_float);

/* The span's constant is the operator's one attribute. */
static tc_status scalar_tiling(const tc_call *call, tc_tiling *tiling)
{
    const tc_dtype dtype = call->args.in[0]->dtype;
    const char *name = call->op->attrs[0].name;
    const double value = tc_attr_float(call, name);
    /* From 2^53 on, a double may be some other integer, rounded. */
    if (TC_TYPE(dtype) & TC_INTEGERS && !(fabs(value) < 0x1p53))
        return tc_fail(TC_ERROR_ATTRIBUTE,
                       "%s is %g, and for %s must be below 2^53 in size; Add takes any integer",
                       name, value, tc_dtype_name(dtype));
    tc_scalar_set(tc_data_of(tiling)->constants, name, TC_MISFIT_WRAPS, dtype, value);
    return tc_unary_tiling(call, tiling);
}

TC_OPERATOR(tc_op_add_scalar) = {
    .name = "AddScalar",
    .inputs = any_number,
    .outputs = tc_only_z,
    .attrs = TC_ATTRS(TC_REQUIRED_ATTR("value", TC_ATTR_FLOAT)),
    TILED_BY(scalar_tiling, tc_add_scalar_table),
};

TC_OPERATOR(tc_op_leaky_relu) = {
    .name = "LeakyRelu",
    .inputs = any_float,
    .outputs = tc_only_z,
    .attrs = TC_ATTRS(TC_FLOAT_ATTR("alpha", 0.01)),
    TILED_BY(scalar_tiling, tc_leaky_relu_table),
};

static bool approximates(const tc_call *call, const char *way)
{
    return !strcmp(tc_attr_string(call, "approximate"), way);
}

static tc_status gelu_infer(const tc_call *call)
{
    if (!approximates(call, "none") && !approximates(call, "tanh"))
        return tc_fail(TC_ERROR_ATTRIBUTE, "approximate is '%s', not 'none' or 'tanh'",
                       tc_attr_string(call, "approximate"));
    return tc_elementwise_infer(call);
}

static tc_status gelu_tiling(const tc_call *call, tc_tiling *tiling)
{
    tc_span *const *table = approximates(call, "tanh") ? tc_gelu_tanh_table : tc_gelu_table;
    return tc_tile_unary(call, tiling, table[call->args.in[0]->dtype]);
}

TC_OPERATOR(tc_op_gelu) = {
    .name = "Gelu",
    .inputs = any_float,
    .outputs = tc_only_z,
    .attrs = TC_ATTRS(TC_STRING_ATTR("approximate", "none")),
    INFERRED_AND_TILED_BY(gelu_infer, gelu_tiling),
};
