/* The language's keywords, element types and constants. */
#ifndef ASCENDC_TYPES_H
#define ASCENDC_TYPES_H

#include <tilecore/tilecore.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

/* Ascend's compiler inlines all that a kernel calls, so two kernels may give one name to different
 * classes. */
#define __global__ __attribute__((flatten))
#define __aicore__
#define __host__
#define __gm__
#define __ubuf__
#define __cbuf__
#define __local_mem__
#define __inout_pipe__(pipe)
#define GM_ADDR uint8_t *

/* The vector cores of an Ascend 910B. */
#define __CCE_AICORE__ 220
#define __NPU_ARCH__   2201

using half = _Float16;
using float16_t = half;
using float32_t = float;

struct bfloat16_t {
    tc_bf16 bits;

    bfloat16_t() = default;
    template <typename T, typename = std::enable_if_t<std::is_convertible_v<T, double>>>
    bfloat16_t(T value) : bits(tc_bf16_from_double(static_cast<double>(value)))
    {
    }
    operator float() const
    {
        return __builtin_bit_cast(float, uint32_t(bits) << 16);
    }
};

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
/* clang-format off */
enum event_t {
    EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7
};

namespace AscendC {

enum class TPosition : int32_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM,
    TSCM, C2PIPE2GM, C2PIPE2LOCAL, MAX
};
using QuePosition = TPosition;
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC };
/* clang-format on */

using ::bfloat16_t, ::half;

/* Two lie in a byte, so only a tensor can hold it. */
struct int4b_t {
    uint8_t pair;
};

constexpr uint16_t ONE_BLK_SIZE = 32, DEFAULT_C0_SIZE = 32, ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint8_t DEFAULT_BLK_STRIDE = 1, DEFAULT_REPEAT_STRIDE = 8, DEFAULT_BLK_NUM = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4, ONE_BYTE_BIT_SIZE = 8, MAX_REPEAT_TIMES = 255;
constexpr uint32_t B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, BLOCK_CUBE = 16;
constexpr uint32_t TOTAL_UB_SIZE = 192 << 10, TOTAL_VEC_LOCAL_SIZE = 184 << 10;
constexpr uint64_t MASK_PLACEHOLDER = 0, FULL_MASK = UINT64_MAX;

template <typename A, typename B> using IsSameType = std::is_same<A, B>;
template <bool test, typename A, typename B> using Conditional = std::conditional<test, A, B>;
template <typename T> using PrimT = T;
template <typename T, typename... Among> constexpr bool SupportType()
{
    return (std::is_same_v<T, Among> || ...);
}

} // namespace AscendC

namespace tc_ascend
{

/* Local addresses and strides come in data blocks, and a repeat takes eight. */
constexpr size_t BLOCK = 32, REPEAT = 256;

constexpr size_t round_up(size_t bytes)
{
    return (bytes + BLOCK - 1) & -BLOCK;
}

/* The elements in the data blocks that hold `count`. */
template <typename T> constexpr size_t padded(size_t count)
{
    return round_up(count * sizeof(T)) / sizeof(T);
}

constexpr tc_dtype unsigned_type(size_t bytes)
{
    return bytes == 1 ? TC_U8 : bytes == 2 ? TC_U16 : bytes == 4 ? TC_U32 : TC_U64;
}

template <typename T> constexpr tc_dtype bits_type = unsigned_type(sizeof(T));

template <typename T>
constexpr tc_dtype dtype = std::is_same_v<T, half>         ? TC_F16
                           : std::is_same_v<T, bfloat16_t> ? TC_BF16
                           : std::is_same_v<T, float>      ? TC_F32
                           : std::is_same_v<T, double>     ? TC_F64
                           : std::is_same_v<T, bool>       ? TC_BOOL
                           : !std::is_signed_v<T>          ? bits_type<T>
                           : sizeof(T) == 1                ? TC_I8
                           : sizeof(T) == 2                ? TC_I16
                           : sizeof(T) == 4                ? TC_I32
                                                           : TC_I64;

template <typename T>
constexpr size_t bits_in = std::is_same_v<T, AscendC::int4b_t> ? 4 : 8 * sizeof(T);

template <typename T> constexpr size_t bytes_of(size_t count)
{
    return bits_in<T> == 4 ? (count + 1) / 2 : count * sizeof(T);
}

/* The type of a scalar operand, which plays no part in deducing T. */
template <typename T> using Scalar = std::enable_if_t<true, T>;

#ifdef TC_CHECK
constexpr bool CHECKED = true;
#else
constexpr bool CHECKED = false;
#endif

} // namespace tc_ascend

#endif
