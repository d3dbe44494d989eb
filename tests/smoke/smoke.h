/* What the smoke test's cases of operators share. They keep to integers where they can, since a
 * core with no FPU takes hundreds of instructions over a double. */
#ifndef TESTS_SMOKE_H
#define TESTS_SMOKE_H

#include "harness.h"

#define INTS(name, ...)                                                                            \
    TC_LIST_ATTR(name, TC_ATTR_INT64_LIST, ((const int64_t[]){__VA_ARGS__}),                       \
                 COUNT_OF(((const int64_t[]){__VA_ARGS__})))

/* RUN(add, .in = {&x, &y}, .out = {&z}) */
#define RUN(op, ...) CHECK_OK(tc_run(&tc_op_##op, &(tc_args){__VA_ARGS__}))

/* Each element of a dense tensor of integers must be `expected`, an expression in i. */
#define EXPECT_INTEGERS(tensor, expected)                                                          \
    for (size_t i = 0, count = tc_tensor_count(&(tensor)); i < count; i++)                         \
    CHECK_INT(i, expected, integer_at(&(tensor), i))

/* A tensor of random whole numbers from -limit to limit. */
tc_tensor whole_numbers(tc_dtype dtype, tc_shape shape, int limit);
int32_t integer_at(const tc_tensor *dense, size_t index);

#endif
