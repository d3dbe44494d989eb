/* The ways through the elementwise driver. The host's tests hold each operator against NumPy. */
#include <math.h>

#include "on_tiles.h"

/* Element i of the result's shape, from a tensor of the same rank that broadcasts to it. */
static double broadcast_get(const tc_tensor *x, const tc_shape *shape, size_t i)
{
    ptrdiff_t offset = 0;
    for (int axis = shape->rank; axis-- > 0; i /= shape->dim[axis])
        offset += (ptrdiff_t)(i % shape->dim[axis] % x->shape.dim[axis]) * x->stride[axis];
    return tc_element_get(x->data, x->dtype, offset);
}

static tc_tensor integers(tc_shape shape)
{
    return test_random_tensor(TC_I32, shape, -1000, 1000);
}

static void check_pair(tc_shape x_shape, tc_shape y_shape)
{
    tc_shape shape = x_shape;
    CHECK(tc_shape_broadcast(&shape, &y_shape));
    test_note("%s and %s", tc_shape_format(&x_shape).text, tc_shape_format(&y_shape).text);
    tc_tensor x = integers(x_shape), y = integers(y_shape);
    tc_tensor difference = test_tensor(TC_I32, shape), sum = test_tensor(TC_I32, shape);
    tc_tensor less = test_tensor(TC_BOOL, shape);
    CHECK_OK(tc_run(&tc_op_sub, &(tc_args){.in = {&x, &y}, .out = {&difference}}));
    CHECK_OK(tc_run(&tc_op_add, &(tc_args){.in = {&x, &y}, .out = {&sum}}));
    CHECK_OK(tc_run(&tc_op_less, &(tc_args){.in = {&x, &y}, .out = {&less}}));
    for (size_t i = 0, count = tc_tensor_count(&sum); i < count; i++) {
        double a = broadcast_get(&x, &shape, i), b = broadcast_get(&y, &shape, i);
        CHECK_INT(i, a - b, ((int32_t *)difference.data)[i]);
        CHECK_INT(i, a + b, ((int32_t *)sum.data)[i]);
        CHECK_INT(i, a < b, ((uint8_t *)less.data)[i]);
    }
    test_release();
}

TEST(scalars_rows_and_columns_broadcast_from_either_side)
{
    const tc_shape pairs[][2] = {
        {TC_SHAPE(4099), TC_SHAPE(1)},
        {TC_SHAPE(17, 301), TC_SHAPE(1, 301)},
        {TC_SHAPE(17, 301), TC_SHAPE(17, 1)},
        {TC_SHAPE(1301, 3), TC_SHAPE(1, 3)},
        {TC_SHAPE(1301, 3), TC_SHAPE(1301, 1)},
        {TC_SHAPE(2, 2305), TC_SHAPE(1, 2305)},
        {TC_SHAPE(9, 1), TC_SHAPE(1, 301)},
        {TC_SHAPE(401, 2, 3), TC_SHAPE(401, 1, 3)},
        {TC_SHAPE(3, 5, 259), TC_SHAPE(1, 5, 1)},
        {TC_SHAPE(3, 4, 49), TC_SHAPE(1, 4, 1)},
        {TC_SHAPE(5, 1, 3), TC_SHAPE(1, 7, 1)},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        check_pair(pairs[i][0], pairs[i][1]);
        check_pair(pairs[i][1], pairs[i][0]);
    }
}

TEST(lists_of_any_length_fold_in_place)
{
    static const uint32_t lengths[] = {1, 2, 3, 8, 9, 25};
    static tc_tensor list[25];
    static double sums[3 * 150];
    const tc_shape shape = TC_SHAPE(3, 150);
    for (size_t k = 0; k < COUNT_OF(lengths); k++) {
        uint32_t length = lengths[k];
        for (size_t item = 0; item < length; item++)
            list[item] = integers(item + 1 == length || item % 4 == 0
                                      ? shape
                                      : TC_SHAPE(item % 2 ? 3 : 1, item % 2 ? 1 : 150));
        for (size_t i = 0; i < COUNT_OF(sums); i++) {
            sums[i] = 0;
            for (size_t item = 0; item < length; item++)
                sums[i] += broadcast_get(&list[item], &shape, i);
        }
        tc_tensor z = list[length - 1];
        test_note("%u inputs", (unsigned)length);
        CHECK_OK(tc_run(&tc_op_sum, &(tc_args){.in = {list}, .in_count = {length}, .out = {&z}}));
        for (size_t i = 0; i < COUNT_OF(sums); i++)
            CHECK_EXACT(i, sums[i], test_get(&z, i));
        test_release();
    }
}

TEST(a_sum_of_f16_accumulates_in_f32)
{
    test_needs(TC_F16);
    static tc_tensor list[21];
    list[0] = test_tensor_of(TC_F16, TC_SHAPE(1), (double[]){2048});
    list[1] = test_tensor_of(TC_F16, TC_SHAPE(1), (double[]){1});
    for (size_t i = 2; i < COUNT_OF(list); i++)
        list[i] = list[1];
    tc_tensor z = test_tensor(TC_F16, TC_SHAPE(1));
    CHECK_OK(tc_run(&tc_op_sum, &(tc_args){.in = {list}, .in_count = {21}, .out = {&z}}));
    CHECK_EXACT(0, 2068, test_get(&z, 0));
}

TEST(clip_reads_its_bounds_at_each_launch)
{
    tc_tensor x = integers(TC_SHAPE(3000)), z = test_tensor(TC_I32, x.shape);
    tc_tensor most = integers(TC_SHAPE());
    tc_plan plan;
    size_t workspace;
    CHECK_OK(tc_plan_init(&plan, &tc_op_clip, &(tc_args){.in = {&x, NULL, &most}, .out = {&z}},
                          &workspace));
    CHECK_INT(0, 0, workspace);
    for (int bound = -5; bound <= 5; bound += 10) {
        test_set(&most, 0, bound);
        CHECK_OK(tc_launch(&plan, NULL, NULL, 0));
        CHECK_OK(tc_synchronize(NULL));
        for (size_t i = 0; i < 3000; i++)
            CHECK_EXACT(i, fmin(test_get(&x, i), bound), test_get(&z, i));
    }
}

TEST(pow_takes_an_exponent_of_another_type)
{
    tc_tensor x = test_tensor_of(TC_I32, TC_SHAPE(4), (double[]){-3, 7, -1, 10});
    tc_tensor z = test_tensor(TC_I32, x.shape);
    for (EACH_TYPE(dtype, TC_NUMBERS)) {
        tc_tensor y = test_tensor_of(dtype, x.shape, (double[]){5, 0, 101, 7});
        test_note("%s", tc_dtype_name(dtype));
        CHECK_OK(tc_run(&tc_op_pow, &(tc_args){.in = {&x, &y}, .out = {&z}}));
        for (size_t i = 0; i < 4; i++)
            CHECK_EXACT(i, ((double[]){-243, 1, -1, 1e7})[i], test_get(&z, i));
    }
}

TEST(bad_elementwise_calls_are_named)
{
    tc_tensor list[] = {integers(TC_SHAPE(3)), integers(TC_SHAPE(1)), integers(TC_SHAPE(2))};
    tc_tensor z = test_tensor(TC_I32, TC_SHAPE(3));
    CHECK_FAILS(tc_run(&tc_op_max, &(tc_args){.in = {list}, .in_count = {3}, .out = {&z}}),
                TC_ERROR_SHAPE, "x[2] has shape [2], x[0] has [3]");
    CHECK_FAILS(tc_run(&tc_op_clip, &(tc_args){.in = {list, list}, .out = {&z}}), TC_ERROR_SHAPE,
                "min has shape [3], and must be a scalar");
    tc_args args = {.in = {list}, .out = {&z}, .attrs = TC_ATTRS(TC_INT_ATTR("to", 8))};
    CHECK_FAILS(tc_run(&tc_op_cast, &args), TC_ERROR_ATTRIBUTE, "to is 8");
    CHECK(test_untouched(&z));
}

TEST(gelu_refuses_an_unknown_approximation)
{
    test_needs(TC_F32);
    tc_tensor x = test_random_tensor(TC_F32, TC_SHAPE(3), 0, 1);
    tc_args args = {
        .in = {&x}, .out = {&x}, .attrs = TC_ATTRS(TC_STRING_ATTR("approximate", "fast"))};
    CHECK_FAILS(tc_run(&tc_op_gelu, &args), TC_ERROR_ATTRIBUTE, "approximate is 'fast'");
}
