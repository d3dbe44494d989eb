/* MatMul's batches and vectors. */
#include "operands.h"

/* The last `axes` of the batch, some of them broadcast, and then the matrix or vector. */
static tc_shape shape_in(const tc_shape *batch, int axes, tc_shape matrix)
{
    tc_shape shape = {0};
    for (int axis = batch->rank - axes; axis < batch->rank; axis++)
        shape.dim[shape.rank++] = test_random() % 3 ? batch->dim[axis] : 1;
    for (int axis = 0; axis < matrix.rank; axis++)
        shape.dim[shape.rank++] = matrix.dim[axis];
    return shape;
}

/* Which of an operand's matrices goes into matrix `index` of the result. */
static size_t source_of(size_t index, const tc_shape *y, int y_axes, const tc_shape *shape)
{
    size_t source = 0, scale = 1;
    for (int axis = shape->rank - 2; axis-- > 0; scale *= shape->dim[axis]) {
        size_t length = y->dim[--y_axes];
        source += index % length % shape->dim[axis] * scale;
        index /= length;
    }
    return source;
}

TEST(mat_mul_broadcasts_batches_and_takes_vectors)
{
    for (int round = 0; round < 16 * ROUNDS; round++) {
        tc_dtype dtype = any_float();
        bool a_is_vector = round % 4 == 1, b_is_vector = round % 3 == 2;
        size_t m = a_is_vector ? 1 : any_length(ROUNDS > 1 ? 40 : 8);
        size_t n = b_is_vector ? 1 : any_length(ROUNDS > 1 ? 40 : 8), k = any_length(40);
        tc_shape batch = TC_SHAPE(2, test_between(1, 2), 3);
        tc_shape a_shape =
            a_is_vector ? TC_SHAPE(k) : shape_in(&batch, (int)test_between(0, 3), TC_SHAPE(m, k));
        tc_shape b_shape =
            b_is_vector ? TC_SHAPE(k) : shape_in(&batch, (int)test_between(0, 3), TC_SHAPE(k, n));
        test_note("%s %s times %s", tc_dtype_name(dtype), tc_shape_format(&a_shape).text,
                  tc_shape_format(&b_shape).text);
        operand a = random_operand(dtype, a_shape, any_layout());
        operand b = random_operand(dtype, b_shape, any_layout());
        operand y = {0};
        tc_args args = {.in = {&a.tensor, &b.tensor}, .out = {&y.tensor}};
        CHECK_OK(tc_infer(&tc_op_mat_mul, &args));
        y = blank_operand(dtype, y.tensor.shape, any_layout());
        CHECK_OK(tc_run(&tc_op_mat_mul, &args));

        int axes = y.tensor.shape.rank - !a_is_vector - !b_is_vector;
        for (size_t i = 0; i < tc_tensor_count(&y.tensor); i++) {
            size_t from_a = source_of(i / (m * n), &y.tensor.shape, axes, &a_shape);
            size_t from_b = source_of(i / (m * n), &y.tensor.shape, axes, &b_shape);
            check_element(&y.tensor, i,
                          dot_of(a.values + (from_a * m + i / n % m) * k, 1,
                                 b.values + from_b * k * n + i % n, n, k));
        }
        check_gaps(&y);
        test_release();
    }
}

TEST(mat_mul_of_many_small_products)
{
    for (size_t m = 3; m < 10 + 2 * ROUNDS; m++) {
        const tc_dtype dtype = any_float();
        const size_t count = test_between(15, 20), n = test_between(1, 9), k = test_between(1, 11);
        test_note("%s %zu of %zux%zux%zu", tc_dtype_name(dtype), count, m, n, k);
        operand a = random_operand(dtype, TC_SHAPE(count, m, k), m % 4 ? DENSE : any_layout());
        operand b = random_operand(dtype, TC_SHAPE(count, k, n), DENSE);
        operand y = blank_operand(dtype, TC_SHAPE(count, m, n), m % 3 ? DENSE : any_layout());
        CHECK_OK(
            tc_run(&tc_op_mat_mul, &(tc_args){.in = {&a.tensor, &b.tensor}, .out = {&y.tensor}}));
        for (size_t i = 0; i < count * m * n; i++)
            check_element(
                &y.tensor, i,
                dot_of(a.values + i / n * k, 1, b.values + i / (m * n) * k * n + i % n, n, k));
        check_gaps(&y);
        test_release();
    }
}

static tc_status infer(tc_shape a_shape, tc_shape b_shape, tc_tensor *y)
{
    tc_tensor a = tc_tensor_wrap(NULL, TC_F32, a_shape), b = tc_tensor_wrap(NULL, TC_F32, b_shape);
    return tc_infer(&tc_op_mat_mul, &(tc_args){.in = {&a, &b}, .out = {y}});
}

TEST(mat_mul_infers_shapes_as_numpy_does)
{
    test_needs(TC_F32);
    const tc_shape cases[][3] = {
        {TC_SHAPE(3), TC_SHAPE(3), TC_SHAPE()},
        {TC_SHAPE(3), TC_SHAPE(2, 3, 4), TC_SHAPE(2, 4)},
        {TC_SHAPE(5, 2, 4, 3), TC_SHAPE(3), TC_SHAPE(5, 2, 4)},
        {TC_SHAPE(5, 1, 2, 3), TC_SHAPE(6, 3, 4), TC_SHAPE(5, 6, 2, 4)},
        {TC_SHAPE(0, 2, 3), TC_SHAPE(1, 3, 4), TC_SHAPE(0, 2, 4)},
    };
    tc_tensor y = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK_OK(infer(cases[i][0], cases[i][1], &y));
        CHECK(tc_shape_equal(&y.shape, &cases[i][2]));
    }
    CHECK_FAILS(infer(TC_SHAPE(2, 3), TC_SHAPE(4), &y), TC_ERROR_SHAPE, "are 3 and 4");
    CHECK_FAILS(infer(TC_SHAPE(2, 1, 3), TC_SHAPE(5, 3, 1), &y), TC_ERROR_SHAPE,
                "do not broadcast");
    CHECK_FAILS(infer(TC_SHAPE(3), TC_SHAPE(), &y), TC_ERROR_SHAPE, "B has no dimensions");
}
