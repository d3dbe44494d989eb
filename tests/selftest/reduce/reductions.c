/* ReduceSum, ReduceMean, ReduceMax, ReduceMin and ArgMax against scalar loops. */
#include <math.h>

#include "layouts.h"

typedef struct problem {
    tc_shape shape;
    unsigned axes; /* a bit for each */
} problem;

/* Wide, narrow, deep and scattered lines. Several harts share each of the longest. */
static const problem problems[] = {
    {{1, {16500}}, 1},          {{2, {5, 301}}, 2},   {{2, {301, 3}}, 2},   {{2, {5500, 3}}, 1},
    {{2, {37, 130}}, 1},        {{3, {70, 3, 4}}, 2}, {{3, {9, 5, 33}}, 5}, {{3, {2, 1, 5}}, 2},
    {{5, {3, 2, 4, 2, 5}}, 10}, {{2, {2, 2100}}, 2},
};

static tc_tensor reduced(const tc_op *op, const tc_tensor *x, unsigned axes)
{
    double list[TC_MAX_RANK];
    size_t count = 0;
    for (int axis = 0; axis < x->shape.rank; axis++)
        if (axes >> axis & 1)
            list[count++] = axis % 2 ? axis - x->shape.rank : axis;
    tc_tensor z = {0};
    CHECK_OK(run_laid_out(op, &(tc_args){.in = {x, list_of(list, count)}, .out = {&z}}));
    return z;
}

static tc_tensor arg_max(const tc_tensor *x, int axis, bool last)
{
    tc_tensor z = {0};
    const tc_attr *attrs =
        TC_ATTRS(TC_INT_ATTR("axis", axis), TC_INT_ATTR("select_last_index", last));
    CHECK_OK(run_laid_out(&tc_op_arg_max, &(tc_args){.in = {x}, .out = {&z}, .attrs = attrs}));
    return z;
}

typedef struct summary {
    double sum, most, least;
    size_t length, first_most, last_most;
} summary;

static summary summarize(const tc_tensor *x, unsigned axes, const size_t *start)
{
    tc_shape line = x->shape;
    for (int axis = 0; axis < line.rank; axis++)
        line.dim[axis] = axes >> axis & 1 ? line.dim[axis] : 1;
    summary s = {.most = -INFINITY, .least = INFINITY};
    size_t within[TC_MAX_RANK] = {0}, index[TC_MAX_RANK];
    do {
        for (int axis = 0; axis < line.rank; axis++)
            index[axis] = start[axis] + within[axis];
        double value = value_at(x, index);
        if (!isnan(s.most) && !(value <= s.most))
            s.first_most = s.length, s.most = value;
        if (isnan(value) || value == s.most)
            s.last_most = s.length;
        if (isnan(value) || value < s.least)
            s.least = value;
        s.sum += value;
        s.length++;
    } while (next_index(within, &line));
    return s;
}

/* A sum of small whole numbers is exact in any order, until it is stored. */
static double stored(tc_dtype dtype, double value)
{
    uint64_t element;
    if (TC_TYPE(dtype) & TC_FLOATS)
        tc_element_set(&element, dtype, 0, value);
    else
        tc_element_set_int(&element, dtype, 0, (int64_t)value);
    return tc_element_get(&element, dtype, 0);
}

static void check_all(const tc_tensor *x, unsigned axes)
{
    bool has_positions = tc_device_has(TC_I64) && !(axes & (axes - 1));
    tc_tensor sum = reduced(&tc_op_reduce_sum, x, axes), most = reduced(&tc_op_reduce_max, x, axes);
    tc_tensor least = reduced(&tc_op_reduce_min, x, axes), first, last;
    tc_tensor mean = reduced(&tc_op_reduce_mean, x, axes);
    if (has_positions) {
        first = arg_max(x, __builtin_ctz(axes), false);
        last = arg_max(x, __builtin_ctz(axes), true);
    }
    size_t index[TC_MAX_RANK] = {0}, i = 0;
    do {
        summary s = summarize(x, axes, index);
        CHECK_NEAR(i, stored(x->dtype, s.sum), value_at(&sum, index), 1e-9);
        CHECK_EXACT(i, s.most, value_at(&most, index));
        CHECK_EXACT(i, s.least, value_at(&least, index));
        CHECK_NEAR(i, stored(x->dtype, s.sum / s.length), value_at(&mean, index), 1e-9);
        if (has_positions) {
            CHECK_INT(i, s.first_most, value_at(&first, index));
            CHECK_INT(i, s.last_most, value_at(&last, index));
        }
        i++;
    } while (next_index(index, &sum.shape));
    test_release();
}

TEST(reductions_match_scalar_loops)
{
    for (size_t i = 0; i < COUNT_OF(problems) + 1; i++) {
        const problem *p = &problems[i % COUNT_OF(problems)];
        tc_dtype dtype = type_in_turn(TC_NUMBERS, i);
        test_note("%s%s", tc_dtype_name(dtype), tc_shape_format(&p->shape).text);
        bool is_unsigned = TC_TYPE(dtype) & TC_UNSIGNED;
        tc_tensor x =
            laid_out_values(dtype, p->shape, is_unsigned ? 1 : -100, is_unsigned ? 250 : 100, 1);
        check_all(&x, p->axes);
    }
}

TEST(reductions_pass_nan_on_and_need_no_positive_element)
{
    test_needs(TC_F32);
    for (size_t i = 0; i < 5; i++) {
        tc_dtype dtype = type_in_turn(TC_FLOATS, i + 1);
        test_note("%s%s", tc_dtype_name(dtype), tc_shape_format(&problems[i].shape).text);
        tc_tensor x = laid_out_values(dtype, problems[i].shape, -5, -2, 1);
        const double specials[] = {NAN, -INFINITY, -NAN};
        for (size_t k = 0; k < COUNT_OF(specials); k++)
            test_set(&x, test_between(0, tc_tensor_count(&x) - 1), specials[k]);
        check_all(&x, problems[i].axes);
    }
}

/* Few columns and several vectors of them, more matrices than a group, and rows left over. */
TEST(reductions_of_a_middle_axis_match_scalar_loops)
{
    const tc_shape shapes[] = {
        {3, {3, 49, 10}}, {3, {2, 101, 3}}, {3, {3, 5, 70}}, {3, {19, 7, 15}}, {3, {2, 23, 5}}};
    for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++) {
        const tc_shape shape = shapes[i % COUNT_OF(shapes)];
        const tc_dtype dtype = type_in_turn(TC_NUMBERS, i + 3);
        test_note("%s%s", tc_dtype_name(dtype), tc_shape_format(&shape).text);
        const tc_tensor x = test_tensor(dtype, shape);
        for (size_t k = 0; k < tc_tensor_count(&x); k++)
            tc_element_set_int(x.data, dtype, (ptrdiff_t)k,
                               (int)test_between(0, 200) -
                                   (TC_TYPE(dtype) & TC_UNSIGNED ? 0 : 100));
        if (TC_TYPE(dtype) & TC_FLOATS && i % 2)
            test_set(&x, test_between(0, tc_tensor_count(&x) - 1), NAN);
        check_all(&x, 2);
    }
}

/* One row stands for all those of a matrix that is too large for the caches. */
TEST(reduction_in_bands_counts_every_row)
{
    enum { ROWS = 1031, COLS = 131 };
    tc_tensor x = test_random_tensor(TC_I32, TC_SHAPE(1, COLS), -1000, 1000);
    x.shape.dim[0] = ROWS;
    x.stride[0] = 0;
    tc_tensor z = reduced(&tc_op_reduce_sum, &x, 1);
    for (size_t i = 0; i < COLS; i++)
        CHECK_INT(i, ROWS * test_get(&x, i), test_get(&z, i));
}

TEST(reductions_of_short_rows_match_scalar_loops)
{
    test_needs(TC_F32);
    for (size_t i = 0; i < 3; i++) {
        tc_tensor x = laid_out_values(type_in_turn(TC_FLOATS, i), TC_SHAPE(5 + i, 37), -9, 9, 1);
        check_all(&x, 2);
    }
}

TEST(reductions_of_a_crowded_slice_match_scalar_loops)
{
    for (unsigned axis = 0; axis < 2; axis++) {
        const tc_tensor x = crowded_slice(TC_I32, 9, axis ? 64 : 3);
        check_all(&x, 1U << axis);
        test_release();
    }
}

TEST(reductions_of_ones_count_every_lane)
{
    for (size_t i = 0; i < 6; i++) {
        size_t lanes = tc_device()->vlen / 4, counts[] = {lanes + 1, 2 * lanes - 1, 4096};
        tc_dtype dtype = type_in_turn(TC_TYPE(TC_F16) | TC_TYPE(TC_I32), i);
        tc_tensor x = test_random_tensor(dtype, TC_SHAPE(counts[i / 2]), 1, 1);
        tc_tensor z = reduced(&tc_op_reduce_sum, &x, 1);
        CHECK_INT(i, counts[i / 2], test_get(&z, 0));
    }
}

TEST(reductions_of_nothing_give_the_identity)
{
    const struct {
        const tc_op *op;
        tc_dtype dtype;
        double expected;
    } cases[] = {
        {&tc_op_reduce_sum, TC_F16, 0},        {&tc_op_reduce_mean, TC_F32, NAN},
        {&tc_op_reduce_mean, TC_I32, 0},       {&tc_op_reduce_max, TC_F32, -INFINITY},
        {&tc_op_reduce_min, TC_F64, INFINITY}, {&tc_op_reduce_max, TC_I16, INT16_MIN},
        {&tc_op_reduce_min, TC_U8, UINT8_MAX}, {&tc_op_reduce_max, TC_BOOL, 0},
        {&tc_op_reduce_min, TC_BOOL, 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (!tc_device_has(cases[i].dtype))
            continue;
        tc_tensor x = tc_tensor_wrap(NULL, cases[i].dtype, TC_SHAPE(3, 0, 1 + i % 2));
        tc_tensor z = reduced(cases[i].op, &x, 3);
        CHECK_EXACT(i, cases[i].expected, test_get(&z, i % 2));
    }
}

static size_t workspace_for(size_t length)
{
    /* One element stands for them all. */
    tc_tensor x = test_tensor(TC_I32, TC_SHAPE(1)), z = test_tensor(TC_I32, TC_SHAPE(1));
    x.shape.dim[0] = length;
    x.stride[0] = 0;
    tc_plan plan;
    size_t bytes;
    CHECK_OK(tc_plan_init(&plan, &tc_op_reduce_sum, &(tc_args){.in = {&x}, .out = {&z}}, &bytes));
    return bytes;
}

TEST(reduction_of_a_long_row_is_shared_and_its_workspace_does_not_grow)
{
    CHECK((workspace_for(100000) > 0) == (tc_device()->workers > 1));
    CHECK_INT(0, workspace_for(100000), workspace_for(100000000));
}

TEST(reductions_name_bad_axes)
{
    tc_tensor x = test_tensor(TC_I32, TC_SHAPE(2, 0)), z = {0};
    CHECK_FAILS(tc_infer(&tc_op_reduce_sum, &(tc_args){.in = {&x, LIST(2)}, .out = {&z}}),
                TC_ERROR_ARGUMENT, "axes names axis 2, but data has shape [2,0]");
    CHECK_FAILS(tc_infer(&tc_op_reduce_max, &(tc_args){.in = {&x, LIST(1, -1)}, .out = {&z}}),
                TC_ERROR_ARGUMENT, "axes names axis 1 twice");
    tc_args args = {.in = {&x}, .out = {&z}, .attrs = TC_ATTRS(TC_INT_ATTR("axis", -1))};
    CHECK_FAILS(tc_infer(&tc_op_arg_max, &args), TC_ERROR_SHAPE, "axis 1 must have 1 to");
}
