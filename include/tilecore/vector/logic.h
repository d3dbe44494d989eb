/* Comparisons, selection and bit operations on tiles of one shape. The result may be exactly an
 * operand of its own type. */
#ifndef TILECORE_VECTOR_LOGIC_H
#define TILECORE_VECTOR_LOGIC_H

#include <tilecore/tile.h>

TC_BEGIN_DECLS

/* z is bool; x and y have one float or integer type, or for the first two, bool. Only tc_not_equal
 * is true of NaN. */
void tc_equal(tc_tile z, tc_tile x, tc_tile y);
void tc_not_equal(tc_tile z, tc_tile x, tc_tile y);
void tc_less(tc_tile z, tc_tile x, tc_tile y);
void tc_less_equal(tc_tile z, tc_tile x, tc_tile y);
void tc_greater(tc_tile z, tc_tile x, tc_tile y);
void tc_greater_equal(tc_tile z, tc_tile x, tc_tile y);

/* The scalar is first converted to the type of x, as by tc_element_set, unless it is outside the
 * range of an integer type: every u8 is less than 256. */
void tc_equal_scalar(tc_tile z, tc_tile x, double y);
void tc_not_equal_scalar(tc_tile z, tc_tile x, double y);
void tc_less_scalar(tc_tile z, tc_tile x, double y);
void tc_less_equal_scalar(tc_tile z, tc_tile x, double y);
void tc_greater_scalar(tc_tile z, tc_tile x, double y);
void tc_greater_equal_scalar(tc_tile z, tc_tile x, double y);

/* The same with all 64 bits of an integer. A u64 tile takes y as unsigned. */
void tc_equal_scalar_int(tc_tile z, tc_tile x, int64_t y);
void tc_not_equal_scalar_int(tc_tile z, tc_tile x, int64_t y);
void tc_less_scalar_int(tc_tile z, tc_tile x, int64_t y);
void tc_less_equal_scalar_int(tc_tile z, tc_tile x, int64_t y);
void tc_greater_scalar_int(tc_tile z, tc_tile x, int64_t y);
void tc_greater_equal_scalar_int(tc_tile z, tc_tile x, int64_t y);

/* z = condition ? x : y. The condition is bool; the others have any one type. */
void tc_select(tc_tile z, tc_tile condition, tc_tile x, tc_tile y);
/* y is converted as by tc_element_set. */
void tc_select_scalar(tc_tile z, tc_tile condition, tc_tile x, double y);

/* Integers and bool. A scalar wraps to the tiles' type. */
void tc_and(tc_tile z, tc_tile x, tc_tile y);
void tc_or(tc_tile z, tc_tile x, tc_tile y);
void tc_xor(tc_tile z, tc_tile x, tc_tile y);
void tc_not(tc_tile z, tc_tile x);
void tc_and_scalar(tc_tile z, tc_tile x, int64_t y);
void tc_or_scalar(tc_tile z, tc_tile x, int64_t y);
void tc_xor_scalar(tc_tile z, tc_tile x, int64_t y);

/* Integers. A right shift of a signed type copies the sign. A count that is negative, or is the
 * type's width or more, shifts every bit out. */
void tc_shift_left(tc_tile z, tc_tile x, tc_tile y);
void tc_shift_right(tc_tile z, tc_tile x, tc_tile y);
void tc_shift_left_scalar(tc_tile z, tc_tile x, unsigned y);
void tc_shift_right_scalar(tc_tile z, tc_tile x, unsigned y);

TC_END_DECLS
#endif
