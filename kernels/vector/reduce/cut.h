/* For typed sums: carrying their lanes over a tc_cut. `at` is where those lanes wait. */
#ifndef KERNELS_VECTOR_REDUCE_CUT_H
#define KERNELS_VECTOR_REDUCE_CUT_H

#include "kernels/vector/reduce/fold.h"
#include "kernels/vector/reduce/wide.h"

#define NOTHING ((wide_t)(-0.0)) /* Unlike 0, it leaves the sign of a zero alone. */

INLINE bool resumes(const tc_cut *cut)
{
    return IS_FLOAT && TC_UNLIKELY(cut) && cut->resumes;
}

INLINE wide_vec_t carried(const tc_cut *cut, size_t at, size_t vl)
{
    return wide_load((const wide_t *)cut->lanes + at, vl);
}

INLINE wide_vec_t carried_or_zero(const tc_cut *cut, size_t at, size_t vl)
{
    return resumes(cut) ? carried(cut, at, vl) : wide_splat(0, vl);
}

/* What a call adds to the totals: its sums, or nothing if they must wait for the next call. */
INLINE wide_vec_t unless_carried(const tc_cut *cut, size_t at, wide_vec_t sums, size_t vl)
{
    if (!IS_FLOAT || TC_LIKELY(!cut) || !cut->pauses)
        return sums;
    wide_store((wide_t *)cut->lanes + at, sums, vl);
    return wide_splat(NOTHING, vl);
}

#endif
