/* Calls on single values. */
#ifndef ASCENDC_SCALAR_H
#define ASCENDC_SCALAR_H

#include <tuple>

#include "types.h"

/* Ascend's compiler provides these. As templates they yield to a kernel's own, and to <cmath>'s. */
/* clang-format off */
template <typename A, typename B, typename... None> constexpr auto min(A a, B b, None...) { return b < a ? b : a; }
template <typename A, typename B, typename... None> constexpr auto max(A a, B b, None...) { return a < b ? b : a; }
template <typename T, typename... None> constexpr T abs(T x, None...) { return x < 0 ? -x : x; }
template <typename T, typename... None> T sqrt(T x, None...) { return T(__builtin_sqrt(double(x))); }

namespace AscendC {

inline float ToFloat(bfloat16_t value) { return value; }
inline bfloat16_t ToBfloat16(float value) { return value; }

constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return b ? (a + b - 1) / b : 0; }
constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return Ceil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return Ceil(a, b) * b; }

template <int bit> int64_t ScalarGetCountOfValue(uint64_t x) { return __builtin_popcountll(bit ? x : ~x); }
template <int bit> int64_t ScalarGetSFFValue(uint64_t x) { return __builtin_ffsll(bit ? x : ~x) - 1; }
inline int64_t ScalarCountLeadingZero(uint64_t x) { return x ? __builtin_clzll(x) : 64; }
inline int64_t CountBitsCntSameAsSignBit(int64_t x) { return x == 0 || x == -1 ? -1 : __builtin_clrsbll(x); }
/* clang-format on */

namespace Std
{
using ::max, ::min;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t;
using std::get, std::make_tuple, std::tuple, std::tuple_size;
using std::index_sequence, std::integer_sequence, std::make_index_sequence;
using std::is_base_of, std::is_convertible, std::is_same, std::is_same_v;
} // namespace Std

} // namespace AscendC

#endif
