/* Calls that fill or move elements. */
#ifndef ASCENDC_REARRANGE_H
#define ASCENDC_REARRANGE_H

#include "copy.h"
#include "repeats.h"

namespace AscendC
{

struct CopyRepeatParams {
    uint16_t dstStride = DEFAULT_BLK_STRIDE, srcStride = DEFAULT_BLK_STRIDE;
    uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE, srcRepeatSize = DEFAULT_REPEAT_STRIDE;

    CopyRepeatParams() = default;
    CopyRepeatParams(uint16_t toBlock, uint16_t fromBlock, uint16_t toRepeat, uint16_t fromRepeat)
        : dstStride(toBlock), srcStride(fromBlock), dstRepeatSize(toRepeat),
          srcRepeatSize(fromRepeat)
    {
    }
};

struct BrcbRepeatParams {
    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE, dstRepStride = DEFAULT_REPEAT_STRIDE;

    BrcbRepeatParams() = default;
    BrcbRepeatParams(uint16_t block, uint16_t repeat) : dstBlkStride(block), dstRepStride(repeat) {}
};

enum class TransposeType : uint8_t {
    TRANSPOSE_ND2ND_B16,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW
};

struct TransposeParamsExt {
    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;

    TransposeParamsExt() = default;
    TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type)
    {
    }
};

} // namespace AscendC

namespace tc_ascend
{

/* Moves between a row and the elements at `offsets`, in bytes from the start of `indexed`. */
void move_by_offsets(const char *call, tc_tile listed, Local indexed, Local offsets, bool gathers);
void transpose(Local to, Local from, tc_dtype type, const AscendC::TransposeParamsExt &params);

/* The rows of a piece of the mask-and-repeat form of Gather or Scatter. */
void move_by_offsets(const char *call, const Piece &piece, Local indexed, Local offsets,
                     bool gathers);

template <typename T> void fill(tc_tile z, T value)
{
    if constexpr (std::is_same_v<T, float>)
        tc_fill(z, value);
    else
        tc_fill_int(tc_tile_wrap(z.address, bits_type<T>, z.rows, z.cols, z.pitch),
                    int64_t(bits_of(value)));
}

} // namespace tc_ascend

namespace AscendC
{

template <typename T, auto...>
void Duplicate(const LocalTensor<T> &to, tc_ascend::Scalar<T> value, uint32_t count)
{
    tc_ascend::fill(to.tc_row(__func__, count), value);
}

template <typename T, auto... options>
void Duplicate(const LocalTensor<T> &to, tc_ascend::Scalar<T> value, tc_ascend::Mask mask,
               uint8_t repeats, uint16_t blockStride, uint8_t repeatStride)
{
    tc_ascend::walk(
        __func__, mask.unless_set_apart<options...>(), repeats,
        {tc_ascend::operand(to, blockStride, repeatStride)},
        [value](const tc_ascend::Piece &piece) { tc_ascend::fill(piece.tile[0], value); });
}

template <typename T>
void Arange(const LocalTensor<T> &to, tc_ascend::Scalar<T> first, tc_ascend::Scalar<T> step,
            uint32_t count)
{
    tc_iota(to.tc_row(__func__, count), static_cast<double>(first), static_cast<double>(step));
}

template <typename T>
void ArithProgression(const LocalTensor<T> &to, tc_ascend::Scalar<T> first,
                      tc_ascend::Scalar<T> step, uint32_t count)
{
    Arange(to, first, step, count);
}

template <typename T>
void CreateVecIndex(const LocalTensor<T> &to, tc_ascend::Scalar<T> first, uint32_t count)
{
    Arange(to, first, 1, count);
}

template <typename T>
void CreateVecIndex(const LocalTensor<T> &to, tc_ascend::Scalar<T> first, uint64_t mask,
                    uint8_t repeats, uint16_t blockStride, uint8_t repeatStride)
{
    using namespace tc_ascend;
    walk(
        __func__, mask, repeats, {operand(to, blockStride, repeatStride)}, [=](const Piece &piece) {
            const tc_tile z = piece.tile[0];
            for (size_t i = 0; i < z.rows; i++)
                tc_iota(tc_tile_view(z, i, 0, 1, z.cols),
                        static_cast<double>(first) + double((piece.repeat + i) * mask + piece.lane),
                        1);
        });
}

template <typename T, auto... options>
void Copy(const LocalTensor<T> &to, const LocalTensor<T> &from, tc_ascend::Mask mask,
          uint8_t repeats, const CopyRepeatParams &p)
{
    using namespace tc_ascend;
    walk(__func__, mask.unless_set_apart<options...>(), repeats,
         {operand(to, p.dstStride, p.dstRepeatSize), operand(from, p.srcStride, p.srcRepeatSize)},
         [](const Piece &piece) { tc_tile_copy(piece.tile[0], piece.tile[1]); });
}

/* Each element fills a block. */
template <typename T>
void Brcb(const LocalTensor<T> &to, const LocalTensor<T> &from, uint8_t repeats,
          const BrcbRepeatParams &p)
{
    using namespace tc_ascend;
    constexpr size_t lanes = BLOCK / sizeof(T), blocks = REPEAT / BLOCK;
    const size_t pitch = (p.dstBlkStride ? p.dstBlkStride : 1) * lanes;
    const bool even = p.dstRepStride * lanes == blocks * pitch;
    const size_t rows = even ? repeats * blocks : blocks;
    for (size_t i = 0; i < repeats; i += rows / blocks)
        tc_broadcast(
            matrix(__func__, to.tc_local.after(i * p.dstRepStride * BLOCK), dtype<T>, rows, lanes,
                   pitch),
            matrix(__func__, from[i * blocks].tc_local, dtype<T>, rows, 1, 1, i ? 1 : BLOCK));
}

template <typename T>
void Gather(const LocalTensor<T> &to, const LocalTensor<T> &from,
            const LocalTensor<uint32_t> &offsets, uint32_t base, uint32_t count)
{
    tc_ascend::move_by_offsets(__func__, to.tc_row(__func__, count), from.tc_local.after(base),
                               offsets.tc_local, true);
}

template <typename T>
void Scatter(const LocalTensor<T> &to, const LocalTensor<T> &from,
             const LocalTensor<uint32_t> &offsets, uint32_t base, uint32_t count)
{
    tc_ascend::move_by_offsets(__func__, from.tc_row(__func__, count), to.tc_local.after(base),
                               offsets.tc_local, false);
}

#define TC_ASCEND_BY_OFFSETS(Name, listed, indexed, gathers)                                       \
    template <typename T>                                                                          \
    void Name(const LocalTensor<T> &to, const LocalTensor<T> &from,                                \
              const LocalTensor<uint32_t> &offsets, uint32_t base, tc_ascend::Mask mask,           \
              uint8_t repeats, uint16_t repeatStride)                                              \
    {                                                                                              \
        tc_ascend::walk(#Name, mask, repeats, {tc_ascend::operand(listed, 1, repeatStride)},       \
                        [&](const tc_ascend::Piece &piece) {                                       \
                            tc_ascend::move_by_offsets(#Name, piece, indexed.tc_local.after(base), \
                                                       offsets.tc_local, gathers);                 \
                        });                                                                        \
    }
TC_ASCEND_BY_OFFSETS(Gather, to, from, true)
TC_ASCEND_BY_OFFSETS(Scatter, from, to, false)

template <typename T>
void Transpose(const LocalTensor<T> &to, const LocalTensor<T> &from,
               const LocalTensor<uint8_t> & = {}, const TransposeParamsExt &params = {})
{
    tc_ascend::transpose(to.tc_local, from.tc_local, tc_ascend::dtype<T>, params);
}

} // namespace AscendC

#endif
