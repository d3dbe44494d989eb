/* Cast, which saturates. */
#ifndef ASCENDC_CAST_H
#define ASCENDC_CAST_H

#include "repeats.h"

namespace AscendC
{

enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD
};

} // namespace AscendC

namespace tc_ascend
{

/* Between floats of one type, it rounds to a whole number. */
void cast(tc_tile z, tc_tile x, AscendC::RoundMode mode);
/* The packed side is u8, with half the columns of the other. */
void cast_from_int4(tc_tile z, tc_tile packed);
void cast_to_int4(tc_tile packed, tc_tile x, AscendC::RoundMode mode);

} // namespace tc_ascend

namespace AscendC
{

template <typename T, typename U, auto... options>
void Cast(const LocalTensor<T> &to, const LocalTensor<U> &from, RoundMode mode, uint32_t count)
{
    using namespace tc_ascend;
    if constexpr (bits_in<U> == 4)
        cast_from_int4(to.tc_row(__func__, count), from.tc_row(__func__, count / 2));
    else if constexpr (bits_in<T> == 4)
        cast_to_int4(to.tc_row(__func__, count / 2), from.tc_row(__func__, count), mode);
    else
        cast(to.tc_row(__func__, count), from.tc_row(__func__, count), mode);
}

template <typename T, typename U, auto... options>
void Cast(const LocalTensor<T> &to, const LocalTensor<U> &from, RoundMode mode,
          tc_ascend::Mask mask, uint8_t repeats, const UnaryRepeatParams &p)
{
    using namespace tc_ascend;
    const Operand z = operand(to, p.dstBlkStride, p.dstRepStride);
    const Operand x = operand(from, p.srcBlkStride, p.srcRepStride);
    if constexpr (bits_in<T> == 4 || bits_in<U> == 4) {
        /* A repeat has two blocks of nibbles, so its lanes are taken as adjacent. */
        const Operand &nibbles = bits_in<T> == 4 ? z : x;
        walk(__func__, mask.unless_set_apart<options...>(), repeats, {bits_in<T> == 4 ? x : z},
             [&](const Piece &piece) {
                 const size_t pitch = nibbles.repeat_stride * BLOCK;
                 const tc_tile whole = piece.tile[0];
                 const tc_tile packed =
                     matrix("Cast", nibbles.local.after(piece.repeat * pitch + piece.lane / 2),
                            TC_U8, whole.rows, whole.cols / 2, pitch, 1);
                 bits_in<T> == 4 ? cast_to_int4(packed, whole, mode)
                                 : cast_from_int4(whole, packed);
             });
    } else {
        walk(__func__, mask.unless_set_apart<options...>(), repeats, {z, x},
             [mode](const Piece &piece) { cast(piece.tile[0], piece.tile[1], mode); });
    }
}

/* For casts from int32_t to half. */
inline void SetDeqScale(half scale)
{
    tc_ascend::core.dequantization = scale;
}

template <typename From, typename To, RoundMode mode> To ScalarCast(From value)
{
    To result;
    tc_ascend::cast(tc_tile_wrap(&result, tc_ascend::dtype<To>, 1, 1, 1),
                    tc_tile_wrap(&value, tc_ascend::dtype<From>, 1, 1, 1), mode);
    return result;
}

} // namespace AscendC

#endif
