/* Sums and extremes of a tile of floats or integers. The result does not overlap `x`.
 *
 * Integer sums wrap. f16 is summed in f32. A NaN is both the maximum and the minimum. With no
 * elements, a sum is 0, a maximum is the type's lowest value, and a minimum is its highest. */
#ifndef TILECORE_VECTOR_REDUCE_H
#define TILECORE_VECTOR_REDUCE_H

#include <tilecore/tile.h>

TC_BEGIN_DECLS

/* Of each row: z is [rows,1] and has x's type. A sum of f16 may also be f32. */
void tc_row_sum(tc_tile z, tc_tile x);
void tc_row_max(tc_tile z, tc_tile x);
void tc_row_min(tc_tile z, tc_tile x);
/* The column of each row's first maximum. z is i32 or i64, and x has at least one column. */
void tc_row_argmax(tc_tile z, tc_tile x);

/* The same of each column: z is [1,cols]. */
void tc_col_sum(tc_tile z, tc_tile x);
void tc_col_max(tc_tile z, tc_tile x);
void tc_col_min(tc_tile z, tc_tile x);
void tc_col_argmax(tc_tile z, tc_tile x);

/* The same of the whole tile: z is [1,1]. The argmax is row * cols + column. */
void tc_reduce_sum(tc_tile z, tc_tile x);
void tc_reduce_max(tc_tile z, tc_tile x);
void tc_reduce_min(tc_tile z, tc_tile x);
void tc_reduce_argmax(tc_tile z, tc_tile x);

/* Running sums along each row, or down each column, added in order. Each includes its own element.
 * z has x's shape and type, and may be exactly x. */
void tc_row_prefix_sum(tc_tile z, tc_tile x);
void tc_col_prefix_sum(tc_tile z, tc_tile x);

TC_END_DECLS
#endif
