/* Comparisons and choices. Their masks have a bit for each element. */
#ifndef ASCENDC_COMPARE_H
#define ASCENDC_COMPARE_H

#include "repeats.h"

namespace AscendC
{

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
/* The first uses the same bits in every repeat. */
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

struct GatherMaskParams {
    uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
    uint16_t repeatTimes = 0, src0RepeatStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;

    GatherMaskParams() = default;
    GatherMaskParams(uint8_t block, uint16_t repeats, uint16_t repeat, uint8_t patternRepeat)
        : src0BlockStride(block), repeatTimes(repeats), src0RepeatStride(repeat),
          src1RepeatStride(patternRepeat)
    {
    }
};

} // namespace AscendC

namespace tc_ascend
{

/* A mask in local memory. Lane l of repeat r is bit r * `per_repeat` + l. */
struct Bits {
    const char *call;
    Local local;
    size_t per_repeat;
};

/* The piece has one or two sources, from `first` on. With one, the scalar is the other. */
void compare(Bits to, const Piece &piece, bool has_second, double scalar, AscendC::CMPMODE mode);
void select(Bits from, const Piece &piece, bool has_second, double scalar);
/* `pattern` has no address if `built_in` stands for it. Gives how many elements were kept. */
uint64_t gather_by_mask(Local to, Local from, tc_dtype type, Local pattern, unsigned built_in,
                        bool counts, size_t count, const AscendC::GatherMaskParams &params);

inline Local comparison_register()
{
    return {reinterpret_cast<char *>(core.comparison), sizeof core.comparison, nullptr};
}

} // namespace tc_ascend

namespace AscendC
{

template <typename T, typename U>
void Compare(const LocalTensor<U> &to, const LocalTensor<T> &first, const LocalTensor<T> &second,
             CMPMODE mode, uint32_t count)
{
    tc_ascend::compare({__func__, to.tc_local, 0},
                       {{first.tc_row(__func__, count), second.tc_row(__func__, count)}}, true, 0,
                       mode);
}

template <typename T, typename U>
void CompareScalar(const LocalTensor<U> &to, const LocalTensor<T> &from,
                   tc_ascend::Scalar<T> scalar, CMPMODE mode, uint32_t count)
{
    tc_ascend::compare({__func__, to.tc_local, 0}, {{from.tc_row(__func__, count)}}, false,
                       static_cast<double>(scalar), mode);
}

/* As on a 910B, these compare every lane whatever the mask. */
template <typename T, typename U, auto...>
void Compare(const LocalTensor<U> &to, const LocalTensor<T> &first, const LocalTensor<T> &second,
             CMPMODE mode, tc_ascend::Mask, uint8_t repeats, const BinaryRepeatParams &p)
{
    using namespace tc_ascend;
    constexpr size_t lanes = REPEAT / sizeof(T);
    walk(__func__, {{FULL_MASK, FULL_MASK}, 0, repeats}, lanes,
         {operand(first, p.src0BlkStride, p.src0RepStride),
          operand(second, p.src1BlkStride, p.src1RepStride)},
         [&](const Piece &piece) {
             compare({"Compare", to.tc_local, lanes}, piece, true, 0, mode);
         });
}

template <typename T, typename U, auto...>
void CompareScalar(const LocalTensor<U> &to, const LocalTensor<T> &from,
                   tc_ascend::Scalar<T> scalar, CMPMODE mode, tc_ascend::Mask, uint8_t repeats,
                   const UnaryRepeatParams &p)
{
    using namespace tc_ascend;
    constexpr size_t lanes = REPEAT / sizeof(T);
    walk(__func__, {{FULL_MASK, FULL_MASK}, 0, repeats}, lanes,
         {operand(from, p.srcBlkStride, p.srcRepStride)}, [&](const Piece &piece) {
             compare({"CompareScalar", to.tc_local, lanes}, piece, false,
                     static_cast<double>(scalar), mode);
         });
}

/* Into the core's own mask of comparisons. */
template <typename T, auto...>
void Compare(const LocalTensor<T> &first, const LocalTensor<T> &second, CMPMODE mode,
             tc_ascend::Mask mask, const BinaryRepeatParams &p)
{
    Compare(LocalTensor<uint8_t>(tc_ascend::comparison_register()), first, second, mode, mask, 1,
            p);
}

constexpr size_t tc_comparison_bytes = 16;

template <typename T> void GetCmpMask(const LocalTensor<T> &to)
{
    tc_tile_copy(
        to.tc_row(__func__, tc_comparison_bytes, TC_U8),
        tc_ascend::row(__func__, tc_ascend::comparison_register(), TC_U8, tc_comparison_bytes));
}

template <typename T> void SetCmpMask(const LocalTensor<T> &from)
{
    const tc_tile bytes = from.tc_row(__func__, tc_comparison_bytes, TC_U8);
    tc_tile_excuse(bytes);
    tc_tile_copy(tc_ascend::row(__func__, tc_ascend::comparison_register(), TC_U8, bytes.cols),
                 bytes);
}

template <typename T, typename U, auto... options>
void Select(const LocalTensor<T> &to, const LocalTensor<U> &bits, const LocalTensor<T> &first,
            const LocalTensor<T> &second, SELMODE mode, tc_ascend::Mask mask, uint32_t repeats,
            const BinaryRepeatParams &p)
{
    using namespace tc_ascend;
    const Bits chosen = {__func__, bits.tc_local,
                         mode == SELMODE::VSEL_CMPMASK_SPR ? 0 : REPEAT / sizeof(T)};
    walk(__func__, mask.unless_set_apart<options...>(), repeats,
         {operand(to, p.dstBlkStride, p.dstRepStride),
          operand(first, p.src0BlkStride, p.src0RepStride),
          operand(second, p.src1BlkStride, p.src1RepStride)},
         [&](const Piece &piece) { select(chosen, piece, true, 0); });
}

template <typename T, typename U, auto... options>
void Select(const LocalTensor<T> &to, const LocalTensor<U> &bits, const LocalTensor<T> &from,
            tc_ascend::Scalar<T> scalar, SELMODE, tc_ascend::Mask mask, uint8_t repeats,
            const BinaryRepeatParams &p)
{
    using namespace tc_ascend;
    const Bits chosen = {__func__, bits.tc_local, REPEAT / sizeof(T)};
    walk(__func__, mask.unless_set_apart<options...>(), repeats,
         {operand(to, p.dstBlkStride, p.dstRepStride),
          operand(from, p.src0BlkStride, p.src0RepStride)},
         [&](const Piece &piece) { select(chosen, piece, false, static_cast<double>(scalar)); });
}

template <typename T, typename U>
void Select(const LocalTensor<T> &to, const LocalTensor<U> &bits, const LocalTensor<T> &first,
            const LocalTensor<T> &second, SELMODE mode, uint32_t count)
{
    const uint32_t each = mode == SELMODE::VSEL_CMPMASK_SPR ? tc_ascend::REPEAT / sizeof(T) : count;
    for (uint32_t at = 0; at < count; at += each) {
        const size_t some = count - at < each ? count - at : each;
        tc_ascend::select({__func__, bits.tc_local, 0},
                          {{to[at].tc_row(__func__, some), first[at].tc_row(__func__, some),
                            second[at].tc_row(__func__, some)}},
                          true, 0);
    }
}

template <typename T, typename U>
void Select(const LocalTensor<T> &to, const LocalTensor<U> &bits, const LocalTensor<T> &from,
            tc_ascend::Scalar<T> scalar, SELMODE, uint32_t count)
{
    tc_ascend::select({__func__, bits.tc_local, 0},
                      {{to.tc_row(__func__, count), from.tc_row(__func__, count)}}, false,
                      static_cast<double>(scalar));
}

/* By the core's two masks. */
template <typename T, SELMODE mode>
void Select(const LocalTensor<T> &to, const LocalTensor<T> &first, const LocalTensor<T> &second,
            uint8_t repeats, const BinaryRepeatParams &p)
{
    static_assert(mode == SELMODE::VSEL_CMPMASK_SPR,
                  "tilecore does not support Select with the address of its mask in SetCmpMask");
    Select<T, uint8_t, false>(to, LocalTensor<uint8_t>(tc_ascend::comparison_register()), first,
                              second, mode, MASK_PLACEHOLDER, repeats, p);
}

template <typename T, typename U>
void GatherMask(const LocalTensor<T> &to, const LocalTensor<T> &from, const LocalTensor<U> &pattern,
                bool counts, uint32_t count, const GatherMaskParams &params, uint64_t &kept)
{
    kept = tc_ascend::gather_by_mask(to.tc_local, from.tc_local, tc_ascend::bits_type<T>,
                                     pattern.tc_local, 0, counts, count, params);
}

template <typename T>
void GatherMask(const LocalTensor<T> &to, const LocalTensor<T> &from, uint8_t pattern, bool counts,
                uint32_t count, const GatherMaskParams &params, uint64_t &kept)
{
    kept = tc_ascend::gather_by_mask(to.tc_local, from.tc_local, tc_ascend::bits_type<T>, {},
                                     pattern, counts, count, params);
}

} // namespace AscendC

#endif
