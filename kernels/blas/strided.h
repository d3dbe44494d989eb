/* What the routines that run the loops of level1.h share. */
#ifndef KERNELS_BLAS_STRIDED_H
#define KERNELS_BLAS_STRIDED_H

#include <sys/param.h>
#include <tilecore/sweep.h>

#include "kernels/blas/blas.h"
#include "kernels/vector/matmul/level1.h"

/* Elements that repay planning a launch, and waking one more worker. */
enum { WORTH_SHARING = 1 << 15, LEAST_PER_BLOCK = 1 << 12 };

INLINE bool is_worth_sharing(size_t elements)
{
    return elements >= WORTH_SHARING && tc_this_device.workers > 1;
}

INLINE size_t blocks_for(size_t elements)
{
    return MIN(elements / LEAST_PER_BLOCK, tc_this_device.workers);
}

INLINE tc_strided vector_at(const void *array, int count, int increment, size_t size)
{
    return (tc_strided){tc_blas_first(array, count, increment, size), increment * (ptrdiff_t)size};
}

/* Absent for an operand that has no tiles. */
INLINE tc_strided vector_of_input(tc_tile tile, tc_dtype dtype)
{
    return (tc_strided){(char *)tc_tile_data(tile), (ptrdiff_t)tc_dtype_size(dtype)};
}

static inline tc_tensor tensor_of_vector(tc_strided vector, tc_dtype dtype, size_t count)
{
    return (tc_tensor){
        vector.first, dtype, TC_SHAPE(count), {vector.step / (ptrdiff_t)tc_dtype_size(dtype)}};
}

#endif
