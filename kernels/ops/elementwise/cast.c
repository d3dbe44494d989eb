/* Cast. */
#include <string.h>
#include <tilecore/context.h>

#include "kernels/ops/elementwise/span_operator.h"
#include "kernels/vector/cast/conversion.h"

int tc_onnx_type(tc_dtype dtype)
{
    static const uint8_t numbers[TC_DTYPE_COUNT] = {
        [TC_F32] = 1,  [TC_U8] = 2,   [TC_I8] = 3,    [TC_U16] = 4,  [TC_I16] = 5,
        [TC_I32] = 6,  [TC_I64] = 7,  [TC_BOOL] = 9,  [TC_F16] = 10, [TC_F64] = 11,
        [TC_U32] = 12, [TC_U64] = 13, [TC_BF16] = 16,
    };
    return (unsigned)dtype < TC_DTYPE_COUNT ? numbers[dtype] : 0;
}

static tc_status cast_infer(const tc_call *call)
{
    int64_t to = tc_attr_int(call, "to");
    for (tc_dtype dtype = TC_NO_TYPE + 1; dtype < TC_DTYPE_COUNT; dtype++) {
        if (tc_onnx_type(dtype) != to)
            continue;
        if (!tc_device_has(dtype))
            return tc_fail(TC_ERROR_UNSUPPORTED, "to is %s, which this device lacks",
                           tc_dtype_name(dtype));
        return tc_set_output(call, 0, dtype, &call->args.in[0]->shape);
    }
    return tc_fail(TC_ERROR_ATTRIBUTE,
                   "to is %lld, not one of ONNX's 1 f32, 2 u8, 3 i8, 4 u16, 5 i16, 6 i32, 7 i64, "
                   "9 bool, 10 f16, 11 f64, 12 u32, 13 u64, 16 bf16",
                   (long long)to);
}

static tc_status cast_tiling(const tc_call *call, tc_tiling *tiling)
{
    tc_conversion how = tc_default_conversion(call->args.out[0]->dtype, call->args.in[0]->dtype);
    memcpy(tc_data_of(tiling)->constants, &how, sizeof how);
    return tc_tile_unary(call, tiling, tc_conversion_span(how));
}

/* ONNX applies saturate and round_mode only to 8-bit floats, so here they change nothing. */
TC_OPERATOR(tc_op_cast) = {
    .name = "Cast",
    .inputs = TC_PORTS({.name = "x", .types = TC_ANY_TYPE}),
    .outputs = TC_PORTS({.name = "z", .types = TC_ANY_TYPE}),
    .attrs = TC_ATTRS(TC_REQUIRED_ATTR("to", TC_ATTR_INT), TC_INT_ATTR("saturate", 1),
                      TC_STRING_ATTR("round_mode", "up")),
    INFERRED_AND_TILED_BY(cast_infer, cast_tiling),
};
