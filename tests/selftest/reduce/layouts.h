/* Tensors with random strides, for the reduction and data-movement cases. */
#ifndef TESTS_SELFTEST_REDUCE_LAYOUTS_H
#define TESTS_SELFTEST_REDUCE_LAYOUTS_H

#include "harness.h"

/* A poisoned tensor that is dense half of the time. Otherwise an axis is reversed, or has gaps, or
 * the first axis is the innermost. */
tc_tensor laid_out_tensor(tc_dtype dtype, tc_shape shape);

/* The same, with whole numbers from `least` to `most`, divided by `divisor`. */
tc_tensor laid_out_values(tc_dtype dtype, tc_shape shape, int least, int most, int divisor);

/* A few columns of a matrix whose rows lie 4 KiB apart, with whole numbers from -8 to 0. */
tc_tensor crowded_slice(tc_dtype dtype, size_t rows, size_t cols);

/* Infers the outputs, lays them out likewise, and runs. */
tc_status run_laid_out(const tc_op *op, const tc_args *args);

/* An i32 list: LIST(0, -1). */
#define LIST(...)                                                                                  \
    list_of((const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))
const tc_tensor *list_of(const double *values, size_t count);

/* Steps `index` through a shape in row-major order; false after the last. */
bool next_index(size_t *index, const tc_shape *shape);

/* The element at an index, which is taken as 0 along axes of length 1. */
double value_at(const tc_tensor *tensor, const size_t *index);

/* The `turn`th of the types in the set that this device has, going round. */
tc_dtype type_in_turn(tc_types types, size_t turn);

#endif
