/* All the product kernels for one type: register tiles of each width and height (register_tile.h),
 * stacks of narrow products (narrow.h), and dot products (dots.h). The includer sets WIDENS, to 1
 * for f32 sums of f16 or i32 sums of i8, and FAMILY, the name of the table. With LISTED, the steps
 * between b's rows come from a list. Integers have the register tiles and pairs of terms
 * (byte_pairs.h), and no alpha or c. */
#include "kernels/vector/in_order.h"
/* The rest must follow that. */
#include <sys/param.h>

#include "kernels/vector/matmul/product.h"

#define LMUL m1
#include "kernels/vector/typed.h"
#undef LMUL

#ifndef LISTED
#define LISTED 0
#endif

#define HALF_OF_m1 mf2
#define HALF_OF_m2 m1
#define HALF_OF_m4 m2
#define HALF_OF_m8 m4

#if !IS_FLOAT
#define SUM_SEW       32
#define LMUL          JOIN(QUARTER_OF_, SUM_LMUL, , )
#define QUARTER_OF_m1 mf4
#define QUARTER_OF_m2 mf2
#define QUARTER_OF_m4 m1
#define QUARTER_OF_m8 m2
#define MULTIPLY_ADD  __riscv_vwmacc
#elif WIDENS
#define SUM_SEW           32
#define LMUL              JOIN(HALF_OF_, SUM_LMUL, , )
#define MULTIPLY_ADD      __riscv_vfwmacc
#define MULTIPLY          __riscv_vfwmul
#define WIDEN(vector, vl) __riscv_vfwcvt_f(vector, vl)
#define NARROW(sums, vl)  __riscv_vfncvt_f(sums, vl)
#else
#define SUM_SEW           SEW
#define LMUL              SUM_LMUL
#define MULTIPLY_ADD      __riscv_vfmacc
#define MULTIPLY          __riscv_vfmul
#define WIDEN(vector, vl) (vector)
#define NARROW(sums, vl)  (sums)
#endif

#if IS_FLOAT
typedef JOIN(FLOAT_, SUM_SEW, , ) sum_t;
#define sum_splat              JOIN(__riscv_vfmv_v_f_f, SUM_SEW, SUM_LMUL, )
#define AS_OPERAND(vector, vl) (vector)
#else
typedef int32_t sum_t;
#define sum_splat              JOIN(__riscv_vmv_v_x_i32, SUM_LMUL, , )
#define AS_OPERAND(vector, vl) __riscv_vsext_vf2(vector, vl) /* A product widens only once. */
#endif
#define FACTOR(factor)    (SEW == 64 ? (sum_t)(factor).f64 : (sum_t)(factor).f32)
#define sum_load          JOIN(JOIN(__riscv_vle, SUM_SEW, _v_, KIND), SUM_SEW, SUM_LMUL, )
#define sum_store         JOIN(__riscv_vse, SUM_SEW, , )
#define sum_zeros(vl)     sum_splat(0, vl)
#define sum_load_strided  JOIN(JOIN(__riscv_vlse, SUM_SEW, , ), _v_f, SUM_SEW, SUM_LMUL)
#define sum_store_strided JOIN(__riscv_vsse, SUM_SEW, , )
#define vec_load_strided  JOIN(JOIN(__riscv_vlse, SEW, , ), _v_, DTYPE, LMUL)
#define vec_store_strided JOIN(__riscv_vsse, SEW, , )
#define sum_vec           __typeof__(sum_load(NULL, 0))
#define stored_vec        __typeof__(vec_load(NULL, 0))
#define operand_vec       __typeof__(AS_OPERAND(vec_load(NULL, 0), 0))
#define NAMED(name)       JOIN(name, _, WIDTH, )

/* How far a register tile has read its operands. The steps are in bytes. */
typedef struct cursor {
    const char *a[TC_TILE_ROWS], *b;
    elem_t scalar[TC_TILE_ROWS]; /* of each row of a, for the next term */
    ptrdiff_t b_row_step, b_col_step;
    const int32_t *b_steps; /* if LISTED: where b_row_step came from */
} cursor;

#define MICROKERNEL(height)                                                                        \
    static inline void NAMED(rows_##height)(const tc_product *p, size_t row, size_t end_row,       \
                                            size_t col, size_t end_col)                            \
    {                                                                                              \
        NAMED(cover)(p, height, row, end_row, col, end_col);                                       \
    }

#define WIDTH    TC_WIDTH_1
#define SUM_LMUL m1
#include "kernels/vector/matmul/register_tile.h"

#define WIDTH    TC_WIDTH_2
#define SUM_LMUL m2
#include "kernels/vector/matmul/register_tile.h" // NOLINT(readability-duplicate-include)

#define WIDTH    TC_WIDTH_4
#define SUM_LMUL m4
#include "kernels/vector/matmul/register_tile.h" // NOLINT(readability-duplicate-include)

#define WIDTH    TC_WIDTH_8
#define SUM_LMUL m8
#include "kernels/vector/matmul/register_tile.h" // NOLINT(readability-duplicate-include)

#if !LISTED
#define WIDTH    TC_WIDTH_STRIDED
#define SUM_LMUL m2
#include "kernels/vector/matmul/register_tile.h" // NOLINT(readability-duplicate-include)
#endif

#if !LISTED && IS_FLOAT
#define SUM_LMUL m1
#include "kernels/vector/matmul/narrow.h"

#define SUM_LMUL m4 /* TC_DOT_ROWS sums, two pieces of a and one of b take 28 registers. */
#include "kernels/vector/matmul/dots.h"
#endif

#if !IS_FLOAT
#include "kernels/vector/matmul/byte_pairs.h"
#endif

#define ALL_HEIGHTS(width)                                                                         \
    .tile[width] = {rows_1_##width, rows_2_##width, rows_3_##width,                                \
                    rows_4_##width, rows_5_##width, rows_6_##width}

const tc_product_kernels TYPED(FAMILY) = {
    .element_shift = __builtin_ctz(sizeof(elem_t)),
    .sum_shift = __builtin_ctz(sizeof(sum_t)),
    ALL_HEIGHTS(TC_WIDTH_1),
    ALL_HEIGHTS(TC_WIDTH_2),
    ALL_HEIGHTS(TC_WIDTH_4),
    .tile[TC_WIDTH_8] = {rows_1_TC_WIDTH_8, rows_2_TC_WIDTH_8},
#if !LISTED
    ALL_HEIGHTS(TC_WIDTH_STRIDED),
#endif
#if !LISTED && IS_FLOAT
    .narrow_stack = narrow_stack,
    .dots = dots,
    .stretch_of_dots = stretch_of_dots,
#elif !IS_FLOAT
    .by_pairs = cover_by_pairs,
#endif
};
