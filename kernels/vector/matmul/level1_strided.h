/* Walking along a tc_strided, in a typed source. */
#ifndef KERNELS_VECTOR_MATMUL_LEVEL1_STRIDED_H
#define KERNELS_VECTOR_MATMUL_LEVEL1_STRIDED_H

#include "kernels/vector/matmul/level1.h"
#include "kernels/vector/typed.h"

#define vec_load_strided  JOIN(JOIN(__riscv_vlse, SEW, , ), _v_, DTYPE, LMUL)
#define vec_store_strided JOIN(__riscv_vsse, SEW, , )

INLINE vec_t take(tc_strided *from, size_t vl)
{
    const elem_t *first = (const elem_t *)from->first;
    from->first += (ptrdiff_t)vl * from->step;
    return from->step == sizeof(elem_t) ? vec_load(first, vl)
                                        : vec_load_strided(first, from->step, vl);
}

INLINE void put(tc_strided *to, vec_t values, size_t vl)
{
    elem_t *first = (elem_t *)to->first;
    to->first += (ptrdiff_t)vl * to->step;
    if (to->step == sizeof(elem_t))
        vec_store(first, values, vl);
    else
        vec_store_strided(first, to->step, values, vl);
}

#endif
