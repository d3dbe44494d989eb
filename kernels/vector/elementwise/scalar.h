/* Scalars for tiles of integers. tilecore/detail/span.h declares tc_scalar_set. */
#ifndef KERNELS_VECTOR_ELEMENTWISE_SCALAR_H
#define KERNELS_VECTOR_ELEMENTWISE_SCALAR_H

#include <tilecore/detail/span.h>

/* Where a scalar, without its fraction, lies from an integer type's range. For any other type it
 * is within. */
typedef enum tc_side { TC_WITHIN = 0, TC_BELOW = 1, TC_ABOVE = 2, TC_UNORDERED = 4 } tc_side;
tc_side tc_side_of(tc_dtype dtype, double y);
tc_side tc_side_of_int(tc_dtype dtype, int64_t y);

void tc_scalar_set_int(void *scalar, const char *caller, tc_misfit misfit, tc_dtype dtype,
                       int64_t y);

#endif
