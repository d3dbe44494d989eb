/* The mask-and-repeat forms. A repeat takes 256 bytes of the widest operand, as eight blocks that
 * may lie apart, and the mask picks among their lanes. Each run of picked lanes becomes one call of
 * a primitive, on tiles that have a row for each repeat. */
#ifndef ASCENDC_REPEATS_H
#define ASCENDC_REPEATS_H

#include <initializer_list>

#include "tensor.h"

namespace AscendC
{

struct UnaryRepeatParams {
    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE, srcBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE, srcRepStride = DEFAULT_REPEAT_STRIDE;

    UnaryRepeatParams() = default;
    UnaryRepeatParams(uint16_t toBlock, uint16_t fromBlock, uint8_t toRepeat, uint8_t fromRepeat)
        : dstBlkStride(toBlock), srcBlkStride(fromBlock), dstRepStride(toRepeat),
          srcRepStride(fromRepeat)
    {
    }
};

struct BinaryRepeatParams {
    uint8_t dstBlkStride = DEFAULT_BLK_STRIDE, src0BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src1BlkStride = DEFAULT_BLK_STRIDE, dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE, src1RepStride = DEFAULT_REPEAT_STRIDE;

    BinaryRepeatParams() = default;
    BinaryRepeatParams(uint8_t toBlock, uint8_t firstBlock, uint8_t secondBlock, uint8_t toRepeat,
                       uint8_t firstRepeat, uint8_t secondRepeat)
        : dstBlkStride(toBlock), src0BlkStride(firstBlock), src1BlkStride(secondBlock),
          dstRepStride(toRepeat), src0RepStride(firstRepeat), src1RepStride(secondRepeat)
    {
    }
};

enum class MaskMode : uint8_t { NORMAL, COUNTER };

} // namespace AscendC

namespace tc_ascend
{

/* A mask argument: so many lanes from the first, a bit for each lane, or the core's own mask. */
struct Mask {
    uint64_t count = 0;
    const uint64_t *bits = nullptr;
    bool is_cores = false;

    template <typename N, typename = std::enable_if_t<std::is_convertible_v<N, uint64_t>>>
    Mask(N lanes) : count(lanes)
    {
    }
    Mask(const uint64_t *given) : bits(given) {}

    /* With a call's template arguments after the types, of which the first is isSetMask. */
    template <auto sets = true, auto...> Mask unless_set_apart() const
    {
        Mask mask = *this;
        mask.is_cores = !sets;
        return mask;
    }
};

/* Repeats that pick the same lanes. */
struct Pass {
    uint64_t bits[2];
    size_t first, repeats;

    bool picks(size_t lane) const
    {
        return bits[lane / 64] >> lane % 64 & 1;
    }
};

/* A mask that counts elements makes a second, for the last repeat. */
struct Passes {
    Pass pass[2];
    size_t lanes;

    Passes(const char *call, Mask mask, size_t repeats, size_t lanes);
};

struct Operand {
    Local local;
    tc_dtype type;
    size_t block_stride, repeat_stride;
};

template <typename T>
Operand operand(const AscendC::LocalTensor<T> &tensor, size_t block_stride, size_t repeat_stride,
                tc_dtype as = dtype<T>)
{
    return {tensor.tc_local, as, block_stride, repeat_stride};
}

using Operands = std::initializer_list<Operand>;

/* The operands' tiles, and the repeat and the lane at which they start. */
struct Piece {
    tc_tile tile[3];
    size_t repeat, lane;
};

/* Borrows a lambda, with no code for each. */
template <typename Argument> class Callback
{
  public:
    template <typename F>
    Callback(const F &function)
        : state(&function), call([](const void *f, Argument a) { (*static_cast<const F *>(f))(a); })
    {
    }
    void operator()(Argument argument) const
    {
        call(state, argument);
    }

  private:
    const void *state;
    void (*call)(const void *, Argument);
};
using Step = Callback<const Piece &>;

void walk(const char *call, const Pass &pass, size_t lanes, Operands operands, Step step);
void walk(const char *call, Mask mask, size_t repeats, Operands operands, Step step);

/* Cuts tiles of one shape into parts of at most CHUNK elements, which a Stack can hold. The piece's
 * `repeat` and `lane` are a row and a column. */
constexpr size_t CHUNK = 512;
void in_chunks(std::initializer_list<tc_tile> tiles, Step step);
/* The same of a piece's first `operands`, `most_rows` at a time. Each part keeps its own place. */
void in_chunks(const Piece &whole, size_t operands, size_t most_rows, Step step);

/* The bits of the first `lanes`. */
void set_first_lanes(uint64_t bits[2], size_t lanes);

} // namespace tc_ascend

namespace AscendC
{

/* clang-format off */
inline void SetMaskCount() { tc_ascend::core.counts = true; }
inline void SetMaskNorm() { tc_ascend::core.counts = false; }
inline void ResetMask() { tc_ascend::core.mask[0] = tc_ascend::core.mask[1] = FULL_MASK; }
/* clang-format on */

template <typename T, MaskMode = MaskMode::NORMAL> void SetVectorMask(uint64_t high, uint64_t low)
{
    tc_ascend::core.mask[0] = low;
    tc_ascend::core.mask[1] = high;
}

template <typename T, MaskMode mode = MaskMode::NORMAL> void SetVectorMask(int32_t count)
{
    if (mode == MaskMode::COUNTER)
        SetVectorMask<T>(0, count);
    else
        tc_ascend::set_first_lanes(tc_ascend::core.mask, count);
}

} // namespace AscendC

/* Each defines both forms of a call, from statements on the tiles z, x and y, or a scalar s. `as`
 * is `dtype`, or `bits_type` for a call on the elements' bits. `Source` is T, or U if the sources
 * have a type of their own. */
#define TC_ASCEND_TYPES_T typename T
#define TC_ASCEND_TYPES_U typename T, typename U

#define TC_ASCEND_UNARY(Name, as, ...)                                                             \
    template <typename T, auto... options>                                                         \
    void Name(const LocalTensor<T> &to, const LocalTensor<T> &from, uint32_t count)                \
    {                                                                                              \
        const tc_tile z = to.tc_row(#Name, count, tc_ascend::as<T>);                               \
        const tc_tile x = from.tc_row(#Name, count, tc_ascend::as<T>);                             \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    template <typename T, auto... options>                                                         \
    void Name(const LocalTensor<T> &to, const LocalTensor<T> &from, tc_ascend::Mask mask,          \
              uint8_t repeats, const UnaryRepeatParams &p)                                         \
    {                                                                                              \
        tc_ascend::walk(                                                                           \
            #Name, mask.unless_set_apart<options...>(), repeats,                                   \
            {tc_ascend::operand(to, p.dstBlkStride, p.dstRepStride, tc_ascend::as<T>),             \
             tc_ascend::operand(from, p.srcBlkStride, p.srcRepStride, tc_ascend::as<T>)},          \
            [](const tc_ascend::Piece &piece) {                                                    \
                const tc_tile z = piece.tile[0], x = piece.tile[1];                                \
                __VA_ARGS__;                                                                       \
            });                                                                                    \
    }

#define TC_ASCEND_WITH_SCALAR(Name, Source, ...)                                                   \
    template <TC_ASCEND_TYPES_##Source, auto... options>                                           \
    void Name(const LocalTensor<T> &to, const LocalTensor<Source> &from,                           \
              tc_ascend::Scalar<Source> s, uint32_t count)                                         \
    {                                                                                              \
        const tc_tile z = to.tc_row(#Name, count), x = from.tc_row(#Name, count);                  \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    template <TC_ASCEND_TYPES_##Source, auto... options>                                           \
    void Name(const LocalTensor<T> &to, const LocalTensor<Source> &from,                           \
              tc_ascend::Scalar<Source> s, tc_ascend::Mask mask, uint8_t repeats,                  \
              const UnaryRepeatParams &p)                                                          \
    {                                                                                              \
        tc_ascend::walk(#Name, mask.unless_set_apart<options...>(), repeats,                       \
                        {tc_ascend::operand(to, p.dstBlkStride, p.dstRepStride),                   \
                         tc_ascend::operand(from, p.srcBlkStride, p.srcRepStride)},                \
                        [s](const tc_ascend::Piece &piece) {                                       \
                            const tc_tile z = piece.tile[0], x = piece.tile[1];                    \
                            __VA_ARGS__;                                                           \
                        });                                                                        \
    }

#define TC_ASCEND_BINARY(Name, Source, as, ...)                                                    \
    template <TC_ASCEND_TYPES_##Source, auto... options>                                           \
    void Name(const LocalTensor<T> &to, const LocalTensor<Source> &first,                          \
              const LocalTensor<Source> &second, uint32_t count)                                   \
    {                                                                                              \
        const tc_tile z = to.tc_row(#Name, count, tc_ascend::as<T>);                               \
        const tc_tile x = first.tc_row(#Name, count, tc_ascend::as<Source>);                       \
        const tc_tile y = second.tc_row(#Name, count, tc_ascend::as<Source>);                      \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    template <TC_ASCEND_TYPES_##Source, auto... options>                                           \
    void Name(const LocalTensor<T> &to, const LocalTensor<Source> &first,                          \
              const LocalTensor<Source> &second, tc_ascend::Mask mask, uint8_t repeats,            \
              const BinaryRepeatParams &p)                                                         \
    {                                                                                              \
        constexpr tc_dtype type = tc_ascend::as<Source>;                                           \
        tc_ascend::walk(#Name, mask.unless_set_apart<options...>(), repeats,                       \
                        {tc_ascend::operand(to, p.dstBlkStride, p.dstRepStride, tc_ascend::as<T>), \
                         tc_ascend::operand(first, p.src0BlkStride, p.src0RepStride, type),        \
                         tc_ascend::operand(second, p.src1BlkStride, p.src1RepStride, type)},      \
                        [](const tc_ascend::Piece &piece) {                                        \
                            const tc_tile z = piece.tile[0], x = piece.tile[1], y = piece.tile[2]; \
                            __VA_ARGS__;                                                           \
                        });                                                                        \
    }

#endif
