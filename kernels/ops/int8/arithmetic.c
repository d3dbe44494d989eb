/* QAdd, QSub and QMul. */
#include "kernels/ops/elementwise/driver.h"
#include "kernels/ops/int8/quantization.h"
#include "kernels/ops/sizes.h"
#include "kernels/vector/int8/pointwise.h"

typedef struct binary_tiling {
    tc_elementwise_plan driver;
    void (*function)(int8_t *y, const int8_t *a, const int8_t *b, size_t n,
                     const tc_int8_binary *how);
    tc_int8_binary how;
    bool swapped;
} binary_tiling;

static void compute(const tc_elementwise_tiles *tiles)
{
    const binary_tiling *t = (const binary_tiling *)tc_plan_of(tiles);
    const tc_tile *a = &tiles->in[t->swapped], *b = &tiles->in[!t->swapped], *y = &tiles->out[0];
    const int8_t *from_a = tc_tile_data(*a), *from_b = tc_tile_data(*b);
    int8_t *to = tc_tile_mutable_data(*y);
    bool joined = a->pitch == y->cols && b->pitch == y->cols && y->pitch == y->cols;
    for (size_t row = 0; row < (joined ? 1 : y->rows); row++)
        t->function(to + row * y->pitch, from_a + row * a->pitch, from_b + row * b->pitch,
                    y->cols * (joined ? y->rows : 1), &t->how);
}

static binary_tiling *read_zero_points(const tc_call *call, tc_tiling *tiling, bool swapped)
{
    binary_tiling *t = TC_TILING_DATA(tiling, binary_tiling);
    t->swapped = swapped;
    t->how.a_zero_point = tc_int8_value(call, swapped ? "b_zero_point" : "a_zero_point", TC_I8);
    t->how.b_zero_point = tc_int8_value(call, swapped ? "a_zero_point" : "b_zero_point", TC_I8);
    t->how.range = tc_int8_clamp(call, tc_int8_value(call, "y_zero_point", TC_I8));
    return t;
}

static tc_status tile_sum(const tc_call *call, tc_tiling *tiling, bool subtracts)
{
    double a = tc_int8_scale(call, "a_scale"), b = tc_int8_scale(call, "b_scale");
    double common = 2 * MAX(a, b), y = tc_int8_scale(call, "y_scale");
    binary_tiling *t = read_zero_points(call, tiling, b > a);
    t->function = tc_int8_add;
    t->how.negate_a = subtracts && t->swapped;
    t->how.negate_b = subtracts && !t->swapped;
    t->how.b_factor = tc_rescale_for(MIN(a, b) / common);
    t->how.y_factor = tc_int8_factor(common / (y * (1 << TC_INT8_ADD_HEADROOM)));
    return tc_elementwise_tiling(call, tiling);
}

static tc_status tile_add(const tc_call *call, tc_tiling *tiling)
{
    return tile_sum(call, tiling, false);
}

static tc_status tile_sub(const tc_call *call, tc_tiling *tiling)
{
    return tile_sum(call, tiling, true);
}

static tc_status tile_mul(const tc_call *call, tc_tiling *tiling)
{
    binary_tiling *t = read_zero_points(call, tiling, false);
    t->function = tc_int8_mul;
    /* In floats, as TFLite does it. */
    t->how.y_factor =
        tc_int8_factor(tc_int8_scale(call, "a_scale") * tc_int8_scale(call, "b_scale") /
                       tc_int8_scale(call, "y_scale"));
    return tc_elementwise_tiling(call, tiling);
}

static const tc_port a_and_b[] = {{.name = "a", .types = TC_TYPE(TC_I8)}, {.name = "b"}, {0}};
static const tc_attr attrs[] = {AFFINE_ATTRS("a"), AFFINE_ATTRS("b"), AFFINE_ATTRS("y"),
                                CLAMP_ATTRS, TC_END_ATTRS};
static const tc_elementwise elementwise = {.compute = compute, .read_first = 3};

#define BINARY(op_name, tile)                                                                      \
    {                                                                                              \
        .name = (op_name),                                                                         \
        .inputs = a_and_b,                                                                         \
        .outputs = tc_int8_y,                                                                      \
        .attrs = attrs,                                                                            \
        .strided = true,                                                                           \
        .in_place = UINT32_MAX,                                                                    \
        .infer = tc_elementwise_infer,                                                             \
        .tiling = (tile),                                                                          \
        .data = &elementwise,                                                                      \
    }

TC_OPERATOR(tc_op_q_add) = BINARY("QAdd", tile_add);
TC_OPERATOR(tc_op_q_sub) = BINARY("QSub", tile_sub);
TC_OPERATOR(tc_op_q_mul) = BINARY("QMul", tile_mul);
