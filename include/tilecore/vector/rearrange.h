/* Moving the elements of a tile of any type. z has x's type and overlaps no operand. */
#ifndef TILECORE_VECTOR_REARRANGE_H
#define TILECORE_VECTOR_REARRANGE_H

#include <tilecore/tile.h>

TC_BEGIN_DECLS

/* Repeats x, which is [rows,1], [1,cols] or [1,1], over z. An x of z's own shape is copied. */
void tc_broadcast(tc_tile z, tc_tile x);

/* z[col][row] = x[row][col] */
void tc_transpose(tc_tile z, tc_tile x);

/* z[row][col] = x[row][indices[row][col]]. `indices` is i32 or i64, and has z's shape or one row
 * that all rows share. A negative index counts from the end; one out of range ends the block. */
void tc_gather(tc_tile z, tc_tile x, tc_tile indices);

/* z[row][indices[row][col]] = x[row][col], where `indices` has x's shape or one row. The last of
 * equal indices wins, and the rest of z stays as it is. */
void tc_scatter(tc_tile z, tc_tile x, tc_tile indices);

/* Sorts each row of floats or integers. If z has fewer columns than x, it gets only the first
 * ones: the top k. `positions` is i32 and has z's shape; it gets the column that each value came
 * from. Equal values keep their order, and NaN is above all others. */
typedef enum tc_order { TC_ASCENDING, TC_DESCENDING } tc_order;
void tc_row_sort(tc_tile z, tc_tile positions, tc_tile x, tc_order order);

TC_END_DECLS
#endif
