/* Conversions between tiles of one shape and any two types. They may be exactly the same memory if
 * their elements have one size. */
#ifndef TILECORE_VECTOR_CAST_H
#define TILECORE_VECTOR_CAST_H

#include <tilecore/tile.h>

TC_BEGIN_DECLS

typedef enum tc_rounding {
    TC_ROUND_NEAREST_EVEN = 0,
    TC_ROUND_TO_ZERO = 1,
    TC_ROUND_DOWN = 2,
    TC_ROUND_UP = 3,
    TC_ROUND_NEAREST_AWAY = 4,
} tc_rounding;

/* As C does: to a float it rounds to nearest even, to an integer it truncates, and to bool it tests
 * for zero. A narrowed integer wraps. A float that an integer cannot hold gives the nearest one
 * that it can, and NaN gives 0. */
void tc_cast(tc_tile z, tc_tile x);

/* With `saturate`, every value beyond the finite range of z's type gives the end of that range. */
void tc_cast_with(tc_tile z, tc_tile x, tc_rounding rounding, bool saturate);

/* Values that are narrower than a byte. The packed tile is u8 or i8, and each of its rows has just
 * the bytes that hold a row of the other, lowest bits first. The two do not overlap.
 * z is i8, for values from -8 to 7, or u8, for 0 to 15. */
void tc_unpack_int4(tc_tile z, tc_tile packed);
/* Between bools and single bits. Spare bits at the end of a packed row become 0. */
void tc_unpack_bits(tc_tile z, tc_tile packed);
void tc_pack_bits(tc_tile packed, tc_tile x);

TC_END_DECLS
#endif
