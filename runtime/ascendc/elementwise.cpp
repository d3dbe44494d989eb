/* The elementwise calls that take several primitives. */
#include <cmath>

#include "ascendc/activations.h"
#include "ascendc/arithmetic.h"

namespace tc_ascend
{
namespace
{

using AscendC::RoundMode;
using Floats = Stack<CHUNK * sizeof(float)>;

tc_tile bits(tc_tile tile)
{
    return tc_tile_reinterpret(tile, unsigned_type(tc_dtype_size(tile.dtype)));
}

bool is_float(tc_dtype type)
{
    return TC_TYPE(type) & (TC_FLOATS | TC_TYPE(TC_BF16));
}

tc_tile widened(Floats &room, tc_tile x)
{
    const tc_tile wide = room.like(x, TC_F32);
    tc_cast(wide, x);
    return wide;
}

/* Truncating leaves the odd neighbour or the even one, so an inexact result gets its last bit set.
 */
void round_to_odd(tc_tile z, tc_tile x)
{
    Floats narrow, back, flags;
    const tc_tile truncated = narrow.like(x, z.dtype), inexact = flags.like(x, TC_BOOL);
    tc_cast_with(truncated, x, TC_ROUND_TO_ZERO, true);
    tc_not_equal(inexact, widened(back, truncated), x);
    tc_cast(back.like(x, TC_U16), inexact);
    tc_or(bits(z), bits(truncated), back.like(x, TC_U16));
}

/* The floor of the magnitude, with the sign put back. */
void round_magnitude(tc_tile z, tc_tile x, bool to_nearest)
{
    Floats room, signs;
    const tc_tile value = widened(room, x), sign = signs.like(x, TC_U32);
    tc_and_scalar(sign, bits(value), INT32_MIN);
    tc_abs(value, value);
    if (to_nearest) /* Just under a half, so that no sum is rounded up across a whole number. */
        tc_add_scalar(value, value, 0.5 - 0x1p-25);
    tc_floor(value, value);
    tc_or(bits(value), bits(value), sign);
    tc_cast(z, value);
}

void round_to_whole(tc_tile z, tc_tile x, RoundMode mode)
{
    if (mode == RoundMode::CAST_FLOOR)
        tc_floor(z, x);
    else if (mode == RoundMode::CAST_CEIL)
        tc_ceil(z, x);
    else if (mode == RoundMode::CAST_RINT)
        tc_round(z, x);
    else
        in_chunks({z, x}, [mode](const Piece &p) {
            round_magnitude(p.tile[0], p.tile[1], mode == RoundMode::CAST_ROUND);
        });
}

void dequantize(tc_tile z, tc_tile x)
{
    Floats room;
    const tc_tile value = widened(room, x);
    tc_mul_scalar(value, value, core.dequantization);
    tc_cast_with(z, value, TC_ROUND_NEAREST_EVEN, true);
}

/* x (1/2 + sign(x) (1/2 - 0.1444 (min(0.7071 |x|, 1.769) - 1.769)^2)), as
 * x/2 + |x| (1/2 - ...). */
void faster_gelu_v2(tc_tile x, tc_tile curve, tc_tile size)
{
    tc_abs(size, x);
    tc_mul_scalar(curve, size, 0.7071);
    tc_min_scalar(curve, curve, 1.769);
    tc_sub_scalar(curve, curve, 1.769);
    tc_mul(curve, curve, curve);
    tc_mul_scalar(curve, curve, -0.1444);
    tc_add_scalar(curve, curve, 0.5);
    tc_mul(curve, curve, size);
    tc_axpy(x, 0.5, x, curve);
}

void swish(tc_tile x, double beta, tc_tile t)
{
    tc_mul_scalar(t, x, beta);
    tc_sigmoid(t, t);
    tc_mul(x, x, t);
}

/* Leaves the result in x. y and t may change. */
void evaluate_in_place(Formula formula, tc_tile x, tc_tile y, tc_tile t, double scalar)
{
    constexpr double FASTER_GELU_SLOPE = 1.702;
    switch (formula) {
    case Formula::LOG2:
    case Formula::LOG10:
        tc_log(x, x);
        return tc_mul_scalar(x, x, formula == Formula::LOG2 ? M_LOG2E : M_LOG10E);
    case Formula::TAN:
        tc_cos(t, x);
        tc_sin(x, x);
        return tc_div(x, x, t);
    case Formula::SINH: /* as tanh cosh, which loses no digits near 0 */
    case Formula::COSH:
        tc_tanh(y, x);
        tc_abs(x, x);
        tc_exp(x, x);
        tc_reciprocal(t, x);
        tc_add(x, x, t);
        tc_mul_scalar(x, x, 0.5);
        return formula == Formula::SINH ? tc_mul(x, x, y) : void();
    case Formula::ERFC:
        tc_erf(x, x);
        tc_neg(x, x);
        return tc_add_scalar(x, x, 1);
    case Formula::SIGN: /* Even the least float passes 1 in two steps. */
        tc_mul_scalar(x, x, 0x1p100);
        tc_mul_scalar(x, x, 0x1p100);
        return tc_clip(x, x, -1, 1);
    case Formula::FRAC:
        round_magnitude(t, x, false);
        return tc_sub(x, x, t);
    case Formula::FASTER_GELU:
        return swish(x, FASTER_GELU_SLOPE, t);
    case Formula::FASTER_GELU_V2:
        return faster_gelu_v2(x, t, y);
    case Formula::SWISH:
        return swish(x, scalar, t);
    case Formula::SWIGLU:
        swish(y, scalar, t);
        return tc_mul(x, x, y);
    case Formula::GEGLU:
        tc_gelu_tanh(y, y);
        return tc_mul(x, x, y);
    case Formula::REGLU:
        tc_relu(y, y);
        return tc_mul(x, x, y);
    case Formula::SCALAR_POWER:
        tc_fill(t, scalar);
        return tc_pow(x, t, x);
    }
}

} // namespace

void evaluate(Formula formula, tc_tile z, tc_tile x, tc_tile y, double scalar)
{
    const bool has_y = formula >= Formula::SWIGLU && formula <= Formula::REGLU;
    in_chunks({z, x, y}, [=](const Piece &p) {
        Floats first, second, third;
        const tc_tile value = widened(first, p.tile[1]);
        evaluate_in_place(formula, value,
                          has_y ? widened(second, p.tile[2]) : second.like(value, TC_F32),
                          third.like(value, TC_F32), scalar);
        tc_cast(p.tile[0], value);
    });
}

void cast(tc_tile z, tc_tile x, RoundMode mode)
{
    static constexpr tc_rounding roundings[] = {
        TC_ROUND_NEAREST_EVEN, TC_ROUND_NEAREST_EVEN, TC_ROUND_DOWN,   TC_ROUND_UP,
        TC_ROUND_NEAREST_AWAY, TC_ROUND_TO_ZERO,      TC_ROUND_TO_ZERO};
    const bool widens = tc_dtype_size(z.dtype) > tc_dtype_size(x.dtype);
    if (is_float(z.dtype) && is_float(x.dtype) && widens)
        tc_cast(z, x);
    else if (z.dtype == x.dtype && (mode == RoundMode::CAST_NONE || !is_float(z.dtype)))
        tc_tile_copy(z, x);
    else if (z.dtype == x.dtype)
        round_to_whole(z, x, mode);
    else if (z.dtype == TC_F16 && x.dtype == TC_I32)
        in_chunks({z, x}, [](const Piece &p) { dequantize(p.tile[0], p.tile[1]); });
    else if (mode == RoundMode::CAST_ODD && x.dtype == TC_F32 && is_float(z.dtype))
        in_chunks({z, x}, [](const Piece &p) { round_to_odd(p.tile[0], p.tile[1]); });
    else
        tc_cast_with(z, x, roundings[unsigned(mode)], true);
}

static tc_tile packed_part(tc_tile packed, const Piece &p)
{
    return tc_tile_view(packed, p.repeat, p.lane / 2, p.tile[0].rows, p.tile[0].cols / 2);
}

void cast_from_int4(tc_tile z, tc_tile packed)
{
    in_chunks({z}, [=](const Piece &p) {
        Stack<CHUNK> bytes;
        const tc_tile values = bytes.like(p.tile[0], TC_I8);
        tc_unpack_int4(values, packed_part(packed, p));
        tc_cast(p.tile[0], values);
    });
}

void cast_to_int4(tc_tile packed, tc_tile x, RoundMode mode)
{
    in_chunks({x}, [=](const Piece &p) {
        Stack<CHUNK> bytes, shifted;
        const tc_tile values = bytes.like(p.tile[0], TC_I8);
        cast(values, p.tile[0], mode);
        tc_clip(values, values, -8, 7);
        /* Each pair is a u16, whose second nibble moves down beside its first. */
        const tc_tile pairs = tc_tile_reinterpret(values, TC_U16),
                      high = shifted.like(pairs, TC_U16);
        tc_and_scalar(pairs, pairs, 0x0f0f);
        tc_shift_right_scalar(high, pairs, 4);
        tc_or(pairs, pairs, high);
        tc_cast(packed_part(packed, p), pairs);
    });
}

void multiply_add(tc_tile z, tc_tile x, const tc_tile *y, double scalar)
{
    in_chunks({z, x, y ? *y : x}, [=](const Piece &p) {
        Floats first, second;
        if (y)
            tc_fma(p.tile[0], widened(first, p.tile[1]), widened(second, p.tile[2]), p.tile[0]);
        else
            tc_axpy(p.tile[0], scalar, widened(first, p.tile[1]), p.tile[0]);
    });
}

void combine_and_cast(Binary *combine, bool rectifies, tc_tile z, tc_tile x, tc_tile y)
{
    in_chunks({z, x, y}, [=](const Piece &p) {
        Floats first, second;
        const tc_tile value = widened(first, p.tile[1]);
        combine(value, value, widened(second, p.tile[2]));
        if (rectifies)
            tc_relu(value, value);
        tc_cast_with(p.tile[0], value, TC_ROUND_NEAREST_EVEN, true);
    });
}

} // namespace tc_ascend
