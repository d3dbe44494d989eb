/* Operators of two inputs. */
#include <tilecore/context.h>
#include <tilecore/vector/cast.h>

#include "kernels/ops/elementwise/span_operator.h"

static const tc_port two_numbers[] = {{.name = "x", .types = TC_NUMBERS}, {.name = "y"}, {0}};
static const tc_port equatable[] = {
    {.name = "x", .types = TC_NUMBERS | TC_TYPE(TC_BOOL)}, {.name = "y"}, {0}};
static const tc_port bool_z[] = {{.name = "z", .types = TC_TYPE(TC_BOOL)}, {0}};

#define BINARY(onnx_name, x_and_y, z, spans)                                                       \
    {.name = (onnx_name), .inputs = (x_and_y), .outputs = (z), TILED_BY(tc_binary_tiling, spans)}

TC_OPERATOR(tc_op_add) = BINARY("Add", two_numbers, tc_only_z, COMMUTATIVE(add));
TC_OPERATOR(tc_op_sub) = BINARY("Sub", two_numbers, tc_only_z, ORDERED(sub));
TC_OPERATOR(tc_op_mul) = BINARY("Mul", two_numbers, tc_only_z, COMMUTATIVE(mul));
TC_OPERATOR(tc_op_div) = BINARY("Div", two_numbers, tc_only_z, ORDERED(div));

static const tc_binary_spans less = {BOTH_FORMS(less), tc_greater_scalar_table};
static const tc_binary_spans greater = {BOTH_FORMS(greater), tc_less_scalar_table};

TC_OPERATOR(tc_op_less) = BINARY("Less", two_numbers, bool_z, &less);
TC_OPERATOR(tc_op_greater) = BINARY("Greater", two_numbers, bool_z, &greater);
TC_OPERATOR(tc_op_equal) = BINARY("Equal", equatable, bool_z, COMMUTATIVE(equal));

/* A type that holds both operands of a power, as far as the device has one. */
static tc_dtype working_type(tc_dtype x, tc_dtype y)
{
    const tc_types fit_f32 = TC_TYPE(TC_F16) | TC_TYPE(TC_F32) | TC_TYPE(TC_I8) | TC_TYPE(TC_U8) |
                             TC_TYPE(TC_I16) | TC_TYPE(TC_U16);
    tc_types both = TC_TYPE(x) | TC_TYPE(y);
    if (both & TC_FLOATS)
        return both & ~fit_f32 && tc_device_has(TC_F64) ? TC_F64 : TC_F32;
    /* A wrapping product is the same with either sign, so the exponent's decides. */
    if (tc_dtype_size(x) == 8 || tc_dtype_size(y) == 8)
        return TC_TYPE(y) & TC_SIGNED ? TC_I64 : TC_U64;
    return TC_TYPE(y) & TC_SIGNED ? TC_I32 : TC_U32;
}

static void mixed_pow_compute(const tc_elementwise_tiles *t)
{
    tc_tile x = t->scratch[0], y = tc_tile_view(t->scratch[1], 0, 0, t->in[1].rows, t->in[1].cols);
    tc_cast(x, t->in[0]);
    tc_cast(y, t->in[1]);
    tc_run_binary(tc_plan_of(t), &x, &x, &y);
    tc_cast(t->out[0], x);
}

static tc_status pow_tiling(const tc_call *call, tc_tiling *tiling)
{
    tc_dtype x = call->args.in[0]->dtype, y = call->args.in[1]->dtype;
    if (x == y)
        return tc_binary_tiling(call, tiling);
    tc_elementwise_plan *t = tc_data_of(tiling);
    t->spec = (tc_elementwise){mixed_pow_compute, 2, working_type(x, y), 3};
    t->span = tc_pow_table[t->spec.scratch_type];
    t->scalar_span = tc_pow_scalar_table[t->spec.scratch_type];
    t->narrow = 2;
    return tc_elementwise_tiling(call, tiling);
}

TC_OPERATOR(tc_op_pow) = {
    .name = "Pow",
    .inputs = TC_PORTS({.name = "x", .types = TC_FLOATS | TC_SIGNED},
                       {.name = "y", .types = TC_NUMBERS}),
    .outputs = tc_only_z,
    TILED_BY(pow_tiling, ORDERED(pow)),
};
