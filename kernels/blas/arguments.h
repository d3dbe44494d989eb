/* Testing arguments. Each test tells cblas_xerbla of one that fails it. */
#ifndef KERNELS_BLAS_ARGUMENTS_H
#define KERNELS_BLAS_ARGUMENTS_H

#include "kernels/blas/blas.h"

INLINE bool at_least(const char *routine, int position, const char *name, int value, int least)
{
    if (value < least)
        tc_blas_refuse(routine, position, name, value, "at least", least);
    return value >= least;
}

INLINE bool among(const char *routine, int position, const char *name, int value, int least,
                  int most)
{
    if (value > most)
        tc_blas_refuse(routine, position, name, value, "at most", most);
    return value <= most && at_least(routine, position, name, value, least);
}

INLINE bool is_increment(const char *routine, int position, const char *name, int value)
{
    if (value == 0)
        tc_blas_refuse(routine, position, name, value, "other than", 0);
    return value != 0;
}

#endif
