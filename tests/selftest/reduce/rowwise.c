/* Softmax, LogSoftmax, LayerNormalization and RMSNormalization against doubles. */
#include <math.h>

#include "layouts.h"

static double precision(tc_dtype dtype)
{
    return dtype == TC_F16 ? 1e-3 : dtype == TC_F32 ? 2e-6 : 1e-13;
}

static tc_tensor along(const tc_op *op, const tc_tensor *x, int axis)
{
    tc_tensor y = {0};
    const tc_attr *attrs = TC_ATTRS(TC_INT_ATTR("axis", axis));
    CHECK_OK(run_laid_out(op, &(tc_args){.in = {x}, .out = {&y}, .attrs = attrs}));
    return y;
}

/* Elements are quarters from -8 to 0, so that a table holds their exponentials. */
static void check_softmax_of(tc_tensor x, int axis)
{
    const tc_dtype dtype = x.dtype;
    tc_shape shape = x.shape;
    double weights[33];
    for (int i = 0; i < 33; i++)
        weights[i] = exp(-i / 4.0);
    tc_tensor y = along(&tc_op_softmax, &x, axis), log_y = along(&tc_op_log_softmax, &x, axis);
    size_t index[TC_MAX_RANK] = {0}, length = shape.dim[axis];
    shape.dim[axis] = 1;
    do {
        double sum = 0;
        for (index[axis] = 0; index[axis] < length; index[axis]++)
            sum += weights[(int)(-4 * value_at(&x, index))];
        double log_sum = log(sum);
        for (index[axis] = 0; index[axis] < length; index[axis]++) {
            double value = value_at(&x, index), expected = weights[(int)(-4 * value)] / sum;
            CHECK_NEAR(index[axis], expected, value_at(&y, index),
                       expected * precision(dtype) + (dtype == TC_F16 ? 0x1p-24 : 0));
            CHECK_NEAR(index[axis], value - log_sum, value_at(&log_y, index), 8 * precision(dtype));
        }
        index[axis] = 0;
    } while (next_index(index, &shape));
    test_release();
}

static void check_softmax(tc_dtype dtype, tc_shape shape, int axis)
{
    check_softmax_of(laid_out_values(dtype, shape, -32, 0, 4), axis);
}

TEST(softmax_of_a_middle_axis_matches_doubles)
{
    test_needs(TC_F32);
    const tc_shape shapes[] = {{3, {13, 5, 11}}, {3, {9, 3, 35}}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const tc_tensor x = test_tensor(type_in_turn(TC_FLOATS, i), shapes[i]);
        for (size_t k = 0; k < tc_tensor_count(&x); k++)
            test_set(&x, k, -(double)test_between(0, 32) / 4);
        check_softmax_of(x, 1);
    }
}

TEST(softmax_matches_doubles)
{
    test_needs(TC_F32);
    const struct {
        tc_shape shape;
        int axis;
    } cases[] = {{{2, {3, 133}}, 1},  {{1, {1700}}, 0}, {{2, {131, 3}}, 1}, {{2, {45, 35}}, 0},
                 {{3, {9, 3, 5}}, 1}, {{2, {4, 1}}, 1}, {{2, {1, 40}}, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tc_dtype dtype = type_in_turn(TC_FLOATS, i + i / 3);
        test_note("%s%s", tc_dtype_name(dtype), tc_shape_format(&cases[i].shape).text);
        check_softmax(dtype, cases[i].shape, cases[i].axis);
    }
}

/* One, two and three rows are left over, and the longest take two turns. */
TEST(softmax_of_a_crowded_slice_matches_doubles)
{
    test_needs(TC_F32);
    check_softmax_of(crowded_slice(TC_F32, 6, 64), 0);
}

TEST(softmax_of_short_rows_matches_doubles)
{
    test_needs(TC_F32);
    const tc_shape shapes[] = {{2, {5, 25}}, {2, {6, 49}}, {2, {11, 100}}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        check_softmax(type_in_turn(TC_FLOATS, i + 2), shapes[i], 1);
}

TEST(softmax_of_short_rows_keeps_them_apart_in_place)
{
    test_needs(TC_F32);
    enum { ROWS = 7, LENGTH = 29, WITH_NAN = 2, ALL_MASKED = 5 };
    tc_tensor x = test_tensor(TC_F32, TC_SHAPE(ROWS, LENGTH));
    float (*values)[LENGTH] = x.data;
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < LENGTH; i++)
            values[row][i] = i >= LENGTH - 2 && row != ALL_MASKED ? 200 * (row - 3) : -INFINITY;
    values[WITH_NAN][1] = NAN;
    CHECK_OK(tc_run(&tc_op_softmax, &(tc_args){.in = {&x}, .out = {&x}}));
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < LENGTH; i++)
            CHECK_EXACT(i, row == WITH_NAN || row == ALL_MASKED ? NAN : (i >= LENGTH - 2) / 2.0,
                        values[row][i]);
}

TEST(softmax_keeps_its_range)
{
    test_needs(TC_F32);
    const double in[] = {0,         -INFINITY, NAN,      1, 1e4, 1e4,
                         -INFINITY, -INFINITY, INFINITY, 0, 0,   -100};
    const double out[] = {1, 0, NAN, NAN, 0.5, 0.5, NAN, NAN, NAN, NAN, 1};
    for (size_t turn = 0; turn < 3; turn++) {
        tc_tensor x = test_tensor_of(type_in_turn(TC_FLOATS, turn), TC_SHAPE(6, 2), in);
        tc_tensor y = along(&tc_op_softmax, &x, 1), log_y = along(&tc_op_log_softmax, &x, 1);
        for (size_t i = 0; i < COUNT_OF(out); i++) {
            CHECK_EXACT(i, out[i], test_get(&y, i));
            CHECK_NEAR(i, log(out[i]), test_get(&log_y, i), out[i] == 0.5 ? 1e-3 : 0);
        }
        CHECK_NEAR(turn, x.dtype == TC_F16 ? 0 : exp(-100), test_get(&y, 11), 0x1p-149);
    }
}

/* As with an attention mask: whole pieces of the row hold nothing but -inf. */
TEST(softmax_of_a_long_masked_row_works_in_place)
{
    test_needs(TC_F32);
    enum { LENGTH = 4300 };
    tc_tensor x = test_tensor(TC_F32, TC_SHAPE(LENGTH));
    float *values = x.data;
    for (size_t i = 0; i < LENGTH; i++)
        values[i] = i < LENGTH - 4 ? -INFINITY : -500;
    CHECK_OK(tc_run(&tc_op_softmax, &(tc_args){.in = {&x}, .out = {&x}}));
    for (size_t i = 0; i < LENGTH; i++)
        CHECK_EXACT(i, i < LENGTH - 4 ? 0 : 0.25, values[i]);
}

/* x is [rows, ...] and is normalized from axis 1. The weights have its rank. */
static void check_normalization(const tc_tensor *x, tc_shape weights, bool centred, bool reports)
{
    tc_tensor scale = laid_out_values(x->dtype, weights, -8, 8, 4), y = {0}, means = {0},
              inverses = {0};
    tc_tensor bias = laid_out_values(x->dtype, weights, -8, 8, 4);
    tc_args args = {.in = {x, &scale, centred ? &bias : NULL},
                    .out = {&y, reports ? &means : NULL, reports ? &inverses : NULL},
                    .attrs = TC_ATTRS(TC_INT_ATTR("axis", 1), TC_FLOAT_ATTR("epsilon", 0.25))};
    CHECK_OK(run_laid_out(centred ? &tc_op_layer_normalization : &tc_op_rms_normalization, &args));
    size_t rows = x->shape.dim[0], length = tc_tensor_count(x) / rows, index[TC_MAX_RANK] = {0};
    for (size_t row = 0; row < rows; row++) {
        double sum = 0, squares = 0; /* Both are exact. */
        for (size_t i = 0; i < length; i++) {
            double value = test_get(x, row * length + i);
            sum += value;
            squares += value * value;
        }
        double mean = centred ? sum / length : 0;
        double inverse = 1 / sqrt((squares - mean * sum) / length + 0.25);
        if (reports) {
            CHECK_NEAR(row, mean, test_get(&means, row), 1e-4);
            CHECK_NEAR(row, inverse, test_get(&inverses, row), 1e-5 * inverse);
        }
        for (size_t i = 0; i < length; i++, next_index(index, &x->shape)) {
            double expected = (value_at(x, index) - mean) * inverse * value_at(&scale, index);
            CHECK_NEAR(i, expected + (centred ? value_at(&bias, index) : 0), value_at(&y, index),
                       (x->dtype == TC_F16 ? 4 : 100) * precision(x->dtype));
        }
    }
}

/* The squares of 300 overflow f16, and the mean is far larger than the deviation. */
TEST(normalizations_match_doubles)
{
    test_needs(TC_F32);
    const tc_shape cases[][2] = {
        {{2, {1, 64}}, {2, {1, 64}}}, {{2, {1, 4200}}, {2, {1, 4200}}},
        {{2, {70, 3}}, {2, {1, 3}}},  {{2, {3, 150}}, {2, {3, 150}}},
        {{2, {70, 2}}, {2, {70, 1}}}, {{3, {3, 4, 9}}, {3, {1, 4, 1}}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tc_dtype dtype = type_in_turn(TC_FLOATS, i + i / 3);
        test_note("%s%s", tc_dtype_name(dtype), tc_shape_format(&cases[i][0]).text);
        tc_tensor x = laid_out_values(dtype, cases[i][0], 290, 310, 1);
        check_normalization(&x, cases[i][1], true, i % 2);
        check_normalization(&x, cases[i][1], false, false);
        test_release();
    }
}

/* The means are small, but for one row of the last. */
TEST(normalizations_of_short_rows_match_doubles)
{
    test_needs(TC_F32);
    for (size_t i = 0; i < 4; i++) {
        const size_t length = 25 + 8 * i;
        tc_tensor x =
            laid_out_values(type_in_turn(TC_FLOATS, i + 1), TC_SHAPE(7 + i, length), -9, 9, 1);
        for (size_t at = 0; i == 3 && at < length; at++)
            test_set(&x, length + at, 300 + test_get(&x, length + at));
        check_normalization(&x, TC_SHAPE(1, length), true, i % 2);
        check_normalization(&x, TC_SHAPE(i == 1 ? x.shape.dim[0] : 1, length), false, false);
        test_release();
    }
}

TEST(normalizations_name_bad_arguments)
{
    test_needs(TC_F32);
    tc_tensor x = test_tensor(TC_F32, TC_SHAPE(1, 3)), y = {0};
    tc_tensor scale = test_tensor(TC_F32, TC_SHAPE(2, 3));
    tc_args args = {.in = {&x, &scale}, .out = {&y}};
    CHECK_FAILS(tc_infer(&tc_op_rms_normalization, &args), TC_ERROR_SHAPE,
                "scale has shape [2,3], which does not broadcast to X's [1,3]");
    args.attrs = TC_ATTRS(TC_INT_ATTR("axis", 2));
    CHECK_FAILS(tc_infer(&tc_op_layer_normalization, &args), TC_ERROR_ATTRIBUTE,
                "names axis 2, but X has shape [1,3]");
}
