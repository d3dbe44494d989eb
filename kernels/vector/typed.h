/* For sources that are compiled once for each element type.
 *
 * Such a source lists its types in a line "Compiled for: f16 f32 ...", which Make reads. It defines
 * LMUL, includes this header, and is written against elem_t and vec_t. dispatch.h finds the
 * results. */
#ifndef KERNELS_VECTOR_TYPED_H
#define KERNELS_VECTOR_TYPED_H

#include <tilecore/dtype.h>

#include "kernels/vector/intrinsics.h"

/* Make passes the type as a letter and a width: -DKIND=f -DSEW=32. */
#define DTYPE       JOIN(KIND, SEW, , )
#define TYPED(name) JOIN(tc_, name, _, DTYPE) /* add -> tc_add_f32 */

/* Picks the argument that suits the type: a float, a signed or an unsigned integer. */
#define BY_KIND(for_float, for_signed, for_unsigned)                                               \
    JOIN(PICK_, KIND, , )(for_float, for_signed, for_unsigned)
#define PICK_f(a, b, c) a
#define PICK_i(a, b, c) b
#define PICK_u(a, b, c) c
#define IS_FLOAT        BY_KIND(1, 0, 0)

#define FLOAT_16 _Float16
#define FLOAT_32 float
#define FLOAT_64 double
typedef BY_KIND(JOIN(FLOAT_, SEW, , ), JOIN(int, SEW, _t, ), JOIN(uint, SEW, _t, )) elem_t;

/* The intrinsics that have no overloaded form. Those in _as take any register group. */
#define vec_length_as(lmul) JOIN(__riscv_vsetvl_e, SEW, lmul, )
#define vec_load_as(lmul)   JOIN(JOIN(__riscv_vle, SEW, , ), _v_, DTYPE, lmul)
#define vec_length          vec_length_as(LMUL)
#define vec_max_length      JOIN(__riscv_vsetvlmax_e, SEW, LMUL, )
#define vec_load            vec_load_as(LMUL)
#define vec_store           JOIN(__riscv_vse, SEW, , )
#define vec_splat                                                                                  \
    JOIN(BY_KIND(__riscv_vfmv_v_f_, __riscv_vmv_v_x_, __riscv_vmv_v_x_), DTYPE, LMUL, )
typedef __typeof__(vec_load(NULL, 0)) vec_t;

#endif
