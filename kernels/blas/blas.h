/* What the CBLAS routines share. */
#ifndef KERNELS_BLAS_BLAS_H
#define KERNELS_BLAS_BLAS_H

#include <cblas.h>
#include <tilecore/launch.h>

#define INLINE static inline __attribute__((always_inline))

/* Tells cblas_xerbla that argument `position` has a value that it must not. */
void tc_blas_refuse(const char *routine, int position, const char *name, int value,
                    const char *rule, int bound) __attribute__((cold));

/* Runs an operator on all harts. If that cannot be done, as from inside a kernel, returns false
 * with nothing written, and the caller's hart does the work alone. */
bool tc_blas_launch(const tc_op *op, const tc_args *args);

/* For an operator whose caller has already worked out the outputs. */
tc_status tc_blas_infer(const tc_call *call);

/* With a negative increment, a vector starts at the end of its array. */
static inline char *tc_blas_first(const void *array, int count, int increment, size_t size)
{
    return (char *)array +
           (increment < 0 ? (ptrdiff_t)(1 - count) * increment * (ptrdiff_t)size : 0);
}

#endif
