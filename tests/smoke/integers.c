/* The families of general operators that every core has. */
#include <sys/param.h>

#include "smoke.h"

enum { ROWS = 3, COLS = 37 };

TEST(elementwise_add)
{
    tc_tensor x = whole_numbers(TC_I32, TC_SHAPE(ROWS, COLS), 100000);
    tc_tensor y = whole_numbers(TC_I32, TC_SHAPE(COLS), 100000), z = test_tensor(TC_I32, x.shape);
    RUN(add, .in = {&x, &y}, .out = {&z});
    EXPECT_INTEGERS(z, integer_at(&x, i) + integer_at(&y, i % COLS));
}

static int32_t largest_in_row(const tc_tensor *x, size_t row)
{
    int32_t largest = INT32_MIN;
    for (size_t col = 0; col < COLS; col++)
        largest = MAX(largest, integer_at(x, row * COLS + col));
    return largest;
}

TEST(reduce_max)
{
    tc_tensor x = whole_numbers(TC_I32, TC_SHAPE(ROWS, COLS), 100000);
    tc_tensor axes = tc_tensor_wrap((const int32_t[]){1}, TC_I32, TC_SHAPE(1));
    tc_tensor maxima = test_tensor(TC_I32, TC_SHAPE(ROWS, 1));
    RUN(reduce_max, .in = {&x, &axes}, .out = {&maxima});
    EXPECT_INTEGERS(maxima, largest_in_row(&x, i));
}

TEST(movement_transpose)
{
    tc_tensor x = whole_numbers(TC_I16, TC_SHAPE(ROWS, COLS), 30000);
    tc_tensor y = test_tensor(TC_I16, TC_SHAPE(COLS, ROWS));
    RUN(transpose, .in = {&x}, .out = {&y});
    EXPECT_INTEGERS(y, integer_at(&x, i % ROWS * COLS + i / ROWS));
}

TEST(window_max_pool)
{
    tc_tensor x = whole_numbers(TC_I8, TC_SHAPE(1, 1, ROWS, COLS), 127);
    tc_tensor y = test_tensor(TC_I8, TC_SHAPE(1, 1, ROWS - 1, COLS));
    RUN(max_pool, .in = {&x}, .out = {&y}, .attrs = TC_ATTRS(INTS("kernel_shape", 2, 1)));
    EXPECT_INTEGERS(y, MAX(integer_at(&x, i), integer_at(&x, i + COLS)));
}
