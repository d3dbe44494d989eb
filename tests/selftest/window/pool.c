#include <math.h>

#include "reference.h"

static const geometry problems[] = {
    {1, 2, {6, 70}, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}},
    {2, 3, {9, 67}, {2, 2}, {2, 2}, {1, 1}, {0, 0, 0, 0}},
    {1, 37, {5, 6}, {3, 2}, {2, 1}, {1, 3}, {1, 2, 0, 1}},
    {1, 5, {9, 8}, {3, 3}, {2, 2}, {1, 1}, {1, 0, 1, 1}},
    {1, 4, {5, 7}, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}},
    {1, 1, {40, 61}, {39, 60}, {1, 2}, {1, 1}, {0, 1, 0, 1}},
};

typedef struct pooled {
    double sum, maximum;
    size_t count;
    int64_t index;
} pooled;

static pooled pool(const geometry *g, const tc_tensor *x, const tc_tensor *y, size_t output)
{
    size_t pixels = y->shape.dim[2] * y->shape.dim[3];
    pooled result = {0};
    for (size_t tap = 0; tap < (size_t)(g->taps[0] * g->taps[1]); tap++) {
        ptrdiff_t source = window_source(g, output % pixels, tap);
        if (source < 0)
            continue;
        size_t index = output / pixels * g->size[0] * g->size[1] + (size_t)source;
        double value = test_get(x, index);
        result.sum += value;
        if (result.count++ == 0 || value > result.maximum) {
            result.maximum = value;
            result.index = (int64_t)index;
        }
    }
    return result;
}

static void check(const geometry *g, tc_dtype dtype, bool channels_last, bool indexed)
{
    tc_tensor x =
        window_input(dtype, TC_SHAPE(g->batch, g->channels, g->size[0], g->size[1]), channels_last);
    tc_tensor maxima = window_output(dtype, g, g->channels, channels_last);
    tc_tensor means = window_output(dtype, g, g->channels, !channels_last);
    tc_tensor indices = window_output(TC_I64, g, g->channels, channels_last);
    const tc_attr *attrs = TC_ATTRS(GEOMETRY_ATTRS(g));
    bool averaged = TC_TYPE(dtype) & TC_FLOATS;
    CHECK_OK(tc_run(
        &tc_op_max_pool,
        &(tc_args){.in = {&x}, .out = {&maxima, indexed ? &indices : NULL}, .attrs = attrs}));
    if (averaged)
        CHECK_OK(
            tc_run(&tc_op_average_pool, &(tc_args){.in = {&x}, .out = {&means}, .attrs = attrs}));
    for (size_t i = 0; i < tc_tensor_count(&maxima); i += window_sampling(&maxima, 150)) {
        pooled expected = pool(g, &x, &maxima, i);
        CHECK_EXACT(i, expected.maximum, test_get(&maxima, i));
        if (indexed)
            CHECK_INT(i, expected.index, test_get(&indices, i));
        if (averaged)
            CHECK_NEAR(i, expected.sum / (double)expected.count, test_get(&means, i),
                       dtype == TC_F16 ? 2e-3 : 1e-6);
    }
    test_release();
}

TEST(pools_match_the_scalar_loop)
{
    static const tc_dtype types[] = {TC_F32, TC_I8, TC_F16, TC_U8, TC_F64};
    for (size_t i = 0; i < 3 * COUNT_OF(problems); i++) {
        tc_dtype dtype = tc_device_has(types[i % 5]) ? types[i % 5] : TC_I8;
        test_note("problem %zu in %s, variant %zu", i / 3, tc_dtype_name(dtype), i % 3);
        check(&problems[i / 3], dtype, i % 2, i % 3 == 1 && tc_device_has(TC_I64));
    }
}

/* Rows of more than a vector, odd and even, with each padding that shifts the windows. */
TEST(strided_pools_with_channels_first)
{
    static const geometry strided[] = {
        {1, 2, {5, 69}, {3, 3}, {2, 2}, {1, 1}, {1, 1, 1, 1}},
        {1, 1, {4, 70}, {3, 3}, {2, 2}, {1, 1}, {0, 0, 1, 1}},
        {1, 3, {3, 37}, {2, 2}, {2, 2}, {1, 1}, {0, 0, 1, 1}},
        {1, 3, {3, 36}, {2, 2}, {2, 2}, {1, 1}, {1, 1, 0, 1}},
        {1, 4, {4, 38}, {3, 3}, {3, 3}, {1, 1}, {1, 1, 1, 1}},
    };
    static const tc_dtype types[] = {TC_F32, TC_I8, TC_F16};
    for (size_t i = 0; i < 2 * COUNT_OF(strided); i++) {
        tc_dtype dtype = tc_device_has(types[i % 3]) ? types[i % 3] : TC_U8;
        test_note("problem %zu in %s", i / 2, tc_dtype_name(dtype));
        check(&strided[i / 2], dtype, false, false);
    }
}

static void check_maxima(tc_dtype dtype, const double *values, int64_t pad, const double *expected)
{
    const int64_t taps[] = {4}, pads[] = {pad, 0};
    tc_tensor x = test_tensor_of(dtype, TC_SHAPE(1, 1, 4), values);
    tc_tensor y = test_tensor(dtype, TC_SHAPE(1, 1, 1 + (size_t)pad));
    const tc_attr *attrs = TC_ATTRS(INT64S("kernel_shape", taps), INT64S("pads", pads));
    CHECK_OK(tc_run(&tc_op_max_pool, &(tc_args){.in = {&x}, .out = {&y}, .attrs = attrs}));
    for (size_t i = 0; i <= (size_t)pad; i++)
        CHECK_EXACT(i, expected[i], test_get(&y, i));
}

TEST(max_pool_of_negative_numbers)
{
    const double values[] = {-3, -2, -5, -4};
    check_maxima(TC_I8, values, 0, (double[]){-2});
    check_maxima(TC_I8, values, 4, (double[]){-128, -3, -2, -2, -2});
    if (!tc_device_has(TC_F32))
        return;
    check_maxima(TC_F32, values, 0, (double[]){-2});
    check_maxima(TC_F32, values, 4, (double[]){-INFINITY, -3, -2, -2, -2});
}

TEST(max_pool_keeps_nan)
{
    test_needs(TC_F32);
    check_maxima(TC_F32, (double[]){1, NAN, 1, 2}, 3, (double[]){1, NAN, NAN, NAN});
}

TEST(max_pool_spreads_nan_over_planes)
{
    enum { PIXELS = 4 * 23, AT = 2 * 23 + 3 };
    test_needs(TC_F32);
    for (int form = 0; form < 4; form++) {
        const int64_t stride = 1 + form / 2;
        const geometry g = {1, 5, {4, 23}, {3, 3}, {stride, stride}, {1, 1}, {1, 1, 1, 1}};
        tc_tensor x = window_input(TC_F32, TC_SHAPE(1, 5, 4, 23), form % 2);
        tc_tensor y = window_output(TC_F32, &g, 5, form % 2);
        const size_t outputs = y.shape.dim[2] * y.shape.dim[3];
        test_set(&x, PIXELS + AT, NAN);
        CHECK_OK(
            tc_run(&tc_op_max_pool,
                   &(tc_args){.in = {&x}, .out = {&y}, .attrs = TC_ATTRS(GEOMETRY_ATTRS(&g))}));
        for (size_t i = outputs / 2; i < 5 * outputs / 2; i++) {
            bool reached = false;
            for (size_t tap = 0; tap < 9; tap++)
                reached |= i / outputs == 1 && window_source(&g, i % outputs, tap) == AT;
            CHECK_EXACT(i, reached ? NAN : pool(&g, &x, &y, i).maximum, test_get(&y, i));
        }
    }
}

TEST(a_pool_spends_no_time_on_padding)
{
    const int64_t taps[] = {1 << 28, 1 << 28};
    tc_tensor x = test_tensor_of(TC_I8, TC_SHAPE(1, 1, 2, 2), (double[]){-4, -9, -1, -7});
    tc_tensor y = test_tensor(TC_I8, x.shape);
    const tc_attr *attrs =
        TC_ATTRS(INT64S("kernel_shape", taps), TC_STRING_ATTR("auto_pad", "SAME_UPPER"));
    CHECK_OK(tc_run(&tc_op_max_pool, &(tc_args){.in = {&x}, .out = {&y}, .attrs = attrs}));
    for (size_t i = 0; i < 4; i++)
        CHECK_INT(i, -1, test_get(&y, i));
}

TEST(global_average_pool_of_nothing_is_nan)
{
    test_needs(TC_F32);
    tc_tensor x = test_tensor(TC_F32, TC_SHAPE(1, 40, 3, 0));
    tc_tensor y = test_tensor(TC_F32, TC_SHAPE(1, 40, 1, 1));
    CHECK_OK(tc_run(&tc_op_global_average_pool, &(tc_args){.in = {&x}, .out = {&y}}));
    for (size_t i = 0; i < 40; i++)
        CHECK_EXACT(i, NAN, test_get(&y, i));
}
