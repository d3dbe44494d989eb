/* Primitives that go down columns, or along lines in order. */
#include "on_tiles.h"

static const size_t shapes[][2] = {{3, 70}, {37, 5}, {1, 9}, {9, 1}};

DEFINE_RUN(col_sum, X)
DEFINE_RUN(col_max, X)
DEFINE_RUN(col_min, X)
DEFINE_RUN(col_argmax, X)
DEFINE_RUN(row_prefix_sum, X)
DEFINE_RUN(col_prefix_sum, X)

/* Whole numbers so small that every sum is exact, and maxima tie. */
static tc_tensor small_numbers(tc_dtype dtype, size_t rows, size_t cols)
{
    tc_tensor x = test_tensor(dtype, TC_SHAPE(rows, cols));
    for (size_t i = 0; i < rows * cols; i++)
        tc_element_set_int(x.data, dtype, (ptrdiff_t)i, test_random() % 2 + (i % 7 == 0));
    return x;
}

static int64_t at(const tc_tensor *x, size_t row, size_t col)
{
    return tc_element_get_int(x->data, x->dtype, (ptrdiff_t)(row * x->shape.dim[1] + col));
}

static void check_columns(const tc_tensor *x)
{
    tile_function *const functions[] = {run_col_sum, run_col_max, run_col_min, run_col_argmax};
    const size_t rows = x->shape.dim[0], cols = x->shape.dim[1];
    for (size_t f = 0; f < COUNT_OF(functions); f++) {
        tc_tensor z = test_tensor(f == 3 ? TC_I32 : x->dtype, TC_SHAPE(1, cols));
        if (rows == 1 && z.dtype == x->dtype)
            continue; /* on_tiles might work in place. */
        CHECK_OK(on_tiles(functions[f], &z, x, NULL, NULL));
        for (size_t col = 0; col < cols; col++) {
            int64_t expected[] = {0, -1, INT8_MAX, 0};
            for (size_t row = 0; row < rows; row++) {
                const int64_t value = at(x, row, col);
                expected[0] += value;
                if (value > expected[1])
                    expected[1] = value, expected[3] = (int64_t)row;
                if (value < expected[2])
                    expected[2] = value;
            }
            CHECK_INT(col, expected[f], at(&z, 0, col));
        }
    }
}

static void check_prefix_sums(const tc_tensor *x, bool down)
{
    tc_tensor z = test_tensor(x->dtype, x->shape);
    CHECK_OK(on_tiles(down ? run_col_prefix_sum : run_row_prefix_sum, &z, x, NULL, NULL));
    for (size_t line = 0; line < x->shape.dim[down]; line++) {
        int64_t sum = 0;
        for (size_t i = 0; i < x->shape.dim[!down]; i++) {
            sum += down ? at(x, i, line) : at(x, line, i);
            CHECK_INT(i, sum, down ? at(&z, i, line) : at(&z, line, i));
        }
    }
}

TEST(column_reductions_and_prefix_sums_match_scalar_loops)
{
    for (EACH_TYPE(dtype, TC_NUMBERS)) {
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            test_note("%s, shape %zu", tc_dtype_name(dtype), i);
            const tc_tensor x = small_numbers(dtype, shapes[i][0], shapes[i][1]);
            check_columns(&x);
            check_prefix_sums(&x, false);
            check_prefix_sums(&x, true);
            test_release();
        }
    }
    tc_tensor x = small_numbers(TC_I32, 2, 3), z = test_tensor(TC_I32, TC_SHAPE(2, 1));
    CHECK_FAILS(on_tiles(run_col_sum, &z, &x, NULL, NULL), TC_ERROR_KERNEL, "is i32[1,3], not");
}

TEST(prefix_sums_of_floats_add_in_order_in_f32)
{
    for (EACH_TYPE(dtype, TC_TYPE(TC_F16) | TC_TYPE(TC_F32))) {
        for (size_t rows = 1; rows <= 5; rows += 4) {
            const tc_tensor x = test_random_tensor(dtype, TC_SHAPE(rows, 41), -100, 100);
            tc_tensor z = test_tensor(dtype, x.shape), rounded = test_tensor(dtype, TC_SHAPE(1));
            CHECK_OK(on_tiles(run_row_prefix_sum, &z, &x, NULL, NULL));
            float sum = 0;
            for (size_t i = 0; i < rows * 41; i++) {
                sum = (i % 41 ? sum : 0) + (float)test_get(&x, i);
                test_set(&rounded, 0, sum);
                CHECK_EXACT(i, test_get(&rounded, 0), test_get(&z, i));
            }
        }
    }
}

/* (((x + y) * y) - y) / y, which is x + y - 1. */
static void chain_per_col(tc_tile z, const tc_tile *in)
{
    tc_add_per_col(z, in[0], in[1]);
    tc_mul_per_col(z, z, in[1]);
    tc_sub_per_col(z, z, in[1]);
    tc_div_per_col(z, z, in[1]);
}

static void axpy(tc_tile z, const tc_tile *in)
{
    tc_axpy(z, 3, in[0], in[1]);
}

static void select_scalar(tc_tile z, const tc_tile *in)
{
    tc_select_scalar(z, in[1], in[0], 9);
}

TEST(per_column_operands_axpy_and_select_with_a_scalar)
{
    for (EACH_TYPE(dtype, TC_NUMBERS)) {
        test_note("%s", tc_dtype_name(dtype));
        const tc_shape shape = two_rows_of(dtype);
        const size_t cols = shape.dim[1];
        const tc_tensor x = small_numbers(dtype, 2, cols), y = small_numbers(dtype, 2, cols);
        const tc_tensor row = test_tensor(dtype, TC_SHAPE(1, cols));
        const tc_tensor chosen = test_tensor(TC_BOOL, shape);
        for (size_t i = 0; i < 2 * cols; i++) {
            test_set(&row, i % cols, (double)(i % cols % 9 + 1));
            test_set(&chosen, i, test_random() % 2);
        }
        tc_tensor z[] = {test_tensor(dtype, shape), test_tensor(dtype, shape),
                         test_tensor(dtype, shape)};
        CHECK_OK(on_tiles(chain_per_col, &z[0], &x, &row, NULL));
        CHECK_OK(on_tiles(axpy, &z[1], &x, &y, NULL));
        CHECK_OK(on_tiles(select_scalar, &z[2], &x, &chosen, NULL));
        for (size_t i = 0; i < 2 * cols; i++) {
            const double value = test_get(&x, i);
            CHECK_EXACT(i, value + test_get(&row, i % cols) - 1, test_get(&z[0], i));
            CHECK_EXACT(i, 3 * value + test_get(&y, i), test_get(&z[1], i));
            CHECK_EXACT(i, test_get(&chosen, i) ? value : 9, test_get(&z[2], i));
        }
        CHECK_FAILS(on_tiles(chain_per_col, &z[0], &x, &y, NULL), TC_ERROR_KERNEL, "should be");
        test_release();
    }
}

TEST(axpy_rounds_once)
{
    test_needs(TC_F32);
    const double third = (float)(1.0 / 3); /* Three of these are 1 + 2^-25. */
    const tc_tensor x = test_tensor_of(TC_F32, TC_SHAPE(1, 1), &third);
    const tc_tensor y = test_tensor_of(TC_F32, x.shape, (double[]){-1});
    tc_tensor z = test_tensor(TC_F32, x.shape);
    CHECK_OK(on_tiles(axpy, &z, &x, &y, NULL));
    CHECK_EXACT(0, 0x1p-25, test_get(&z, 0));
}
