/* Arithmetic on tiles of one shape and type, float or integer. The result may be exactly one of the
 * operands. A scalar is first converted to the tiles' type. */
#ifndef TILECORE_VECTOR_ARITHMETIC_H
#define TILECORE_VECTOR_ARITHMETIC_H

#include <tilecore/tile.h>

TC_BEGIN_DECLS

/* Integers wrap. Their division truncates, and gives 0 for a divisor of 0. NaN passes through min
 * and max. */
TC_INLINE void tc_add(tc_tile z, tc_tile x, tc_tile y);
TC_INLINE void tc_sub(tc_tile z, tc_tile x, tc_tile y);
TC_INLINE void tc_mul(tc_tile z, tc_tile x, tc_tile y);
TC_INLINE void tc_div(tc_tile z, tc_tile x, tc_tile y);
TC_INLINE void tc_min(tc_tile z, tc_tile x, tc_tile y);
TC_INLINE void tc_max(tc_tile z, tc_tile x, tc_tile y);
TC_INLINE void tc_pow(tc_tile z, tc_tile x, tc_tile y);

/* Integers drop a scalar's fraction. If it is outside their range, a sum, difference or product
 * wraps, min and max take the nearest end of the range, and a division or power ends the block. */
TC_INLINE void tc_add_scalar(tc_tile z, tc_tile x, double y);
TC_INLINE void tc_sub_scalar(tc_tile z, tc_tile x, double y);
TC_INLINE void tc_mul_scalar(tc_tile z, tc_tile x, double y);
TC_INLINE void tc_div_scalar(tc_tile z, tc_tile x, double y);
TC_INLINE void tc_min_scalar(tc_tile z, tc_tile x, double y);
TC_INLINE void tc_max_scalar(tc_tile z, tc_tile x, double y);
TC_INLINE void tc_pow_scalar(tc_tile z, tc_tile x, double y);

/* The same with all 64 bits of an integer, where a double has 53. u64 tiles take y as unsigned. */
void tc_add_scalar_int(tc_tile z, tc_tile x, int64_t y);
void tc_sub_scalar_int(tc_tile z, tc_tile x, int64_t y);
void tc_mul_scalar_int(tc_tile z, tc_tile x, int64_t y);
void tc_div_scalar_int(tc_tile z, tc_tile x, int64_t y);
void tc_min_scalar_int(tc_tile z, tc_tile x, int64_t y);
void tc_max_scalar_int(tc_tile z, tc_tile x, int64_t y);
void tc_pow_scalar_int(tc_tile z, tc_tile x, int64_t y);

/* A scalar for each row: y is [rows,1], as tc_row_sum makes, and does not overlap z. */
void tc_add_per_row(tc_tile z, tc_tile x, tc_tile y);
void tc_sub_per_row(tc_tile z, tc_tile x, tc_tile y);
void tc_mul_per_row(tc_tile z, tc_tile x, tc_tile y);
void tc_div_per_row(tc_tile z, tc_tile x, tc_tile y);

/* A scalar for each column: y is [1,cols], as tc_col_sum makes, and does not overlap z. */
void tc_add_per_col(tc_tile z, tc_tile x, tc_tile y);
void tc_sub_per_col(tc_tile z, tc_tile x, tc_tile y);
void tc_mul_per_col(tc_tile z, tc_tile x, tc_tile y);
void tc_div_per_col(tc_tile z, tc_tile x, tc_tile y);

/* z = x * y + w, and z = a * x + y. Each is rounded once. */
void tc_fma(tc_tile z, tc_tile x, tc_tile y, tc_tile w);
void tc_axpy(tc_tile z, double a, tc_tile x, tc_tile y);

TC_INLINE void tc_abs(tc_tile z, tc_tile x);
TC_INLINE void tc_neg(tc_tile z, tc_tile x);

/* z = min(max(x, least), most) */
void tc_clip(tc_tile z, tc_tile x, double least, double most);

/* Floats and signed integers. */
TC_INLINE void tc_relu(tc_tile z, tc_tile x);

/* Floats only. tc_round takes a tie to the even integer. */
TC_INLINE void tc_leaky_relu(tc_tile z, tc_tile x, double slope);
TC_INLINE void tc_floor(tc_tile z, tc_tile x);
TC_INLINE void tc_ceil(tc_tile z, tc_tile x);
TC_INLINE void tc_round(tc_tile z, tc_tile x);

/* Any type, bf16 and bool too. They convert as tc_element_set and tc_element_set_int do. */
void tc_fill(tc_tile z, double value);
void tc_fill_int(tc_tile z, int64_t value);

/* Element i, counted row by row, becomes start + i * step. Any type but bool. */
void tc_iota(tc_tile z, double start, double step);

TC_END_DECLS

#include <tilecore/detail/arithmetic.h>
#endif
