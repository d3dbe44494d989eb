/* Quantize, Dequantize, QLogistic and QLookUp. From a byte to a byte, each is a table. */
#include <math.h>
#include <string.h>

#include "kernels/ops/elementwise/driver.h"
#include "kernels/ops/int8/quantization.h"
#include "kernels/ops/sizes.h"
#include "kernels/vector/int8/pointwise.h"

enum { TABLE_SIZE = 256 };

#define BYTES      (TC_TYPE(TC_I8) | TC_TYPE(TC_U8))
#define FLOAT_BITS (TC_TYPE(TC_F32) | TC_TYPE(TC_U32))

typedef struct conversion {
    tc_elementwise_plan driver;
    tc_int8_affine affine;
    uint8_t table[TABLE_SIZE];
} conversion;

/* The tensors are dense, so a tile is one row. */
static void compute(const tc_elementwise_tiles *tiles)
{
    const conversion *t = (const conversion *)tc_plan_of(tiles);
    const void *x = tc_tile_data(*tiles->in);
    void *y = tc_tile_mutable_data(*tiles->out);
    if (TC_TYPE(tiles->in->dtype) & FLOAT_BITS)
        tc_int8_quantize(y, x, tiles->in->cols, &t->affine);
    else if (TC_TYPE(tiles->out->dtype) & FLOAT_BITS)
        tc_int8_dequantize(y, x, tiles->in->cols, &t->affine);
    else
        tc_int8_look_up(y, x, tiles->in->cols, t->table);
}

static conversion *begin(tc_tiling *tiling)
{
    conversion *t = TC_TILING_DATA(tiling, conversion);
    t->driver.spec = (tc_elementwise){compute, .read_first = 1};
    t->driver.first_input_only = true;
    return t;
}

static tc_int8_affine read_affine(const tc_call *call, const char *scale, const char *zero_point,
                                  tc_dtype dtype)
{
    tc_int8_affine affine = {0, tc_int8_value(call, zero_point, dtype), dtype == TC_U8};
    memcpy(&affine.scale, &(float){tc_int8_scale(call, scale)}, sizeof affine.scale);
    return affine;
}

static int64_t rescale(int32_t value, tc_rescale by)
{
    int right = MAX(by.shift, 0);
    int32_t shifted = (int32_t)((uint32_t)value << MAX(-by.shift, 0));
    int64_t product = ((int64_t)shifted * by.multiplier + (1 << 30)) >> 31;
    return right ? (product + (INT64_C(1) << (right - 1)) - (product < 0)) >> right : product;
}

static tc_status infer_quantize(const tc_call *call)
{
    return tc_set_output(call, 0, tc_attr_bool(call, "y_unsigned") ? TC_U8 : TC_I8,
                         &call->args.in[0]->shape);
}

static tc_status tile_quantize(const tc_call *call, tc_tiling *tiling)
{
    tc_dtype from = call->args.in[0]->dtype, to = call->args.out[0]->dtype;
    conversion *t = begin(tiling);
    t->affine = read_affine(call, "y_scale", "y_zero_point", to);
    if (TC_TYPE(from) & FLOAT_BITS)
        return tc_elementwise_tiling(call, tiling);
    tc_rescale by =
        tc_int8_factor((double)tc_int8_scale(call, "x_scale") / tc_int8_scale(call, "y_scale"));
    int32_t zero_point = tc_int8_value(call, "x_zero_point", from),
            least = to == TC_U8 ? 0 : INT8_MIN;
    for (int i = 0; i < TABLE_SIZE; i++) {
        int64_t y =
            rescale((from == TC_U8 ? i : (int8_t)i) - zero_point, by) + t->affine.zero_point;
        t->table[i] = (uint8_t)MIN(MAX(y, least), least + UINT8_MAX);
    }
    return tc_elementwise_tiling(call, tiling);
}

TC_OPERATOR(tc_op_quantize) = {
    .name = "Quantize",
    .inputs = TC_PORTS({.name = "x", .types = FLOAT_BITS | BYTES}),
    .outputs = TC_PORTS({.name = "y", .types = BYTES}),
    .attrs = TC_ATTRS(AFFINE_ATTRS("y"), TC_BOOL_ATTR("y_unsigned", false),
                      TC_FLOAT_ATTR("x_scale", 1), ZERO_POINT_ATTR("x")),
    .infer = infer_quantize,
    .tiling = tile_quantize,
};

static tc_status infer_dequantize(const tc_call *call)
{
    bool as_bits = call->args.out[0]->dtype == TC_U32 || !tc_device_has(TC_F32);
    return tc_set_output(call, 0, as_bits ? TC_U32 : TC_F32, &call->args.in[0]->shape);
}

static tc_status tile_dequantize(const tc_call *call, tc_tiling *tiling)
{
    begin(tiling)->affine = read_affine(call, "x_scale", "x_zero_point", call->args.in[0]->dtype);
    return tc_elementwise_tiling(call, tiling);
}

TC_OPERATOR(tc_op_dequantize) = {
    .name = "Dequantize",
    .inputs = TC_PORTS({.name = "x", .types = BYTES}),
    .outputs = TC_PORTS({.name = "y", .types = FLOAT_BITS}),
    .attrs = TC_ATTRS(AFFINE_ATTRS("x")),
    .infer = infer_dequantize,
    .tiling = tile_dequantize,
};

static tc_status tile_logistic(const tc_call *call, tc_tiling *tiling)
{
    conversion *t = begin(tiling);
    float scale = tc_int8_scale(call, "x_scale");
    int32_t zero_point = tc_int8_value(call, "x_zero_point", TC_I8);
    for (int i = 0; i < TABLE_SIZE; i++) {
        /* TFLite's steps, each rounded to a float. */
        float x = scale * (float)((int8_t)i - zero_point);
        float y = 1 / (1 + (float)exp(-(double)x));
        t->table[i] = (uint8_t)MIN((int)roundf(y * TABLE_SIZE) + INT8_MIN, INT8_MAX);
    }
    return tc_elementwise_tiling(call, tiling);
}

TC_OPERATOR(tc_op_q_logistic) = {
    .name = "QLogistic",
    .inputs = tc_int8_x,
    .outputs = tc_int8_y,
    .attrs = TC_ATTRS(AFFINE_ATTRS("x")),
    .in_place = 1,
    .tiling = tile_logistic,
};

static tc_status tile_look_up(const tc_call *call, tc_tiling *tiling)
{
    const tc_tensor *table = call->args.in[1];
    if (!tc_shape_equal(&table->shape, &TC_SHAPE(TABLE_SIZE)))
        return tc_fail(TC_ERROR_SHAPE, "table has shape %s, and must be [%d]",
                       tc_shape_format(&table->shape).text, TABLE_SIZE);
    memcpy(begin(tiling)->table, table->data, TABLE_SIZE);
    return tc_elementwise_tiling(call, tiling);
}

TC_OPERATOR(tc_op_q_look_up) = {
    .name = "QLookUp",
    .inputs = TC_PORTS({.name = "x", .types = BYTES},
                       {.name = "table", .types = BYTES, .flags = TC_READ_AT_PLAN}),
    .outputs = TC_PORTS({.name = "y", .like = "table"}),
    .in_place = 1,
    .tiling = tile_look_up,
};
