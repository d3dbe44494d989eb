/* For typed folds: the two ways over a set of lines. *Along* takes one line at a time and ends each
 * with a reduction. *Abreast* gives each line a lane. Either may need strided loads. */
#ifndef KERNELS_VECTOR_REDUCE_WALK_H
#define KERNELS_VECTOR_REDUCE_WALK_H

#include "kernels/vector/reduce/cut.h"

#define vec_load_strided JOIN(JOIN(__riscv_vlse, SEW, , ), _v_, DTYPE, LMUL)

INLINE vec_t load_every(const elem_t *x, size_t step, size_t vl)
{
    return step == 1 ? vec_load(x, vl) : vec_load_strided(x, step * sizeof *x, vl);
}

INLINE size_t between_lines(const tc_lines *x)
{
    return x->down ? 1 : x->pitch;
}

INLINE size_t within_line(const tc_lines *x)
{
    return x->down ? x->pitch : 1;
}

INLINE size_t lines_in_all(const tc_lines *x)
{
    return x->among ? x->among : x->count;
}

/* Rough costs, in adjacent elements loaded: of a strided element, and of ending a line. */
enum { STRIDED = 4, REDUCTION = 256 };

INLINE bool goes_abreast(const tc_lines *x, size_t reduction)
{
    const size_t count = lines_in_all(x), group = vec_max_length();
    if (count == 1)
        return false;
    size_t abreast = ((count + group - 1) & -group) * x->length * (x->down ? 1 : STRIDED);
    size_t along = ((x->length + group - 1) & -group) * (x->down ? STRIDED : 1) + reduction;
    return abreast < along * count;
}

#endif
