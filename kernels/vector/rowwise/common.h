/* What the parts of rowwise_typed.c share. They take rows one at a time and columns abreast. */
#ifndef KERNELS_VECTOR_ROWWISE_COMMON_H
#define KERNELS_VECTOR_ROWWISE_COMMON_H

#include <math.h>

#include "kernels/vector/reduce/cut.h"
#include "kernels/vector/rowwise/rowwise.h"

#define REAL_LMUL m4
#if SEW == 64
#define REAL_SEW 64
#endif
#include "kernels/vector/math/real.h"

/* Visits [0, n) with `vl` elements at `at`. Only the last visit is short of a full vector. */
#define EACH_VECTOR(at, vl, n)                                                                     \
    for (size_t at = 0, vl; vl = MIN((n) - at, vec_max_length()), vl > 0; at += vl)

/* For so few lines, scalar divisions and roots are faster than one on a vector. */
enum { FEW_LINES = 8 };

INLINE wide_vec_t load_wide(const elem_t *x, size_t vl)
{
    return widen(vec_load(x, vl), vl);
}

INLINE void store_narrow(elem_t *y, wide_vec_t v, size_t vl)
{
    vec_store(y, narrow(v, vl), vl);
}

INLINE wide_t sum_of_lanes(wide_vec_t v, size_t lanes, wide_t start)
{
    return __riscv_vfmv_f(__riscv_vfredusum(v, wide_seed(start), lanes));
}

INLINE void store_sums(wide_t *sums, wide_vec_t v, bool begun, size_t vl)
{
    wide_store(sums, begun ? __riscv_vfadd(v, wide_load(sums, vl), vl) : v, vl);
}

#endif
