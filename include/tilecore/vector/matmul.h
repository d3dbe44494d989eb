/* The matrix product of tiles. */
#ifndef TILECORE_VECTOR_MATMUL_H
#define TILECORE_VECTOR_MATMUL_H

#include <tilecore/tile.h>

TC_BEGIN_DECLS

enum {
    TC_MATMUL_ACCUMULATE = 1,  /* add to c; otherwise c is not read */
    TC_MATMUL_TRANSPOSE_A = 2, /* a is [k,m] */
    TC_MATMUL_TRANSPOSE_B = 4, /* b is [n,k] */
    TC_MATMUL_F16_SUMS = 8,    /* for an f16 c: sum in f16, which is faster, instead of f32 */
};

/* c[m,n] = a[m,k] b[k,n], in f16, f32 or f64. With f16 operands c may be f32; with i8 operands it
 * is i32, and wraps. c must not overlap a or b. A transposed b is faster if the local buffer has
 * room left for a copy of it. */
void tc_matmul(tc_tile c, tc_tile a, tc_tile b, unsigned flags);

TC_END_DECLS
#endif
