/* The compiler's helpers for what a small core lacks, in builds for size. libgcc's are written for
 * speed, and those here take a fifth of their 6 KiB. A program's own definitions come first. */
#include <stdbool.h>
#include <stdint.h>

#define HELPER __attribute__((weak))

#if defined __OPTIMIZE_SIZE__ && __riscv_xlen == 32

static __attribute__((noinline)) uint64_t divide(uint64_t dividend, uint64_t divisor,
                                                 bool remainder)
{
    if (!((dividend | divisor) >> 32))
        return remainder ? (uint32_t)dividend % (uint32_t)divisor
                         : (uint32_t)dividend / (uint32_t)divisor;
    /* The dividend's bits move up into `rest`, and the quotient's follow them. */
    uint64_t rest = 0;
    for (int bit = 0; bit < 64; bit++) {
        rest = rest << 1 | dividend >> 63;
        dividend <<= 1;
        if (rest >= divisor) {
            rest -= divisor;
            dividend |= 1;
        }
    }
    return remainder ? rest : dividend;
}

HELPER int __clzsi2(uint32_t value)
{
    int zeros = 0;
    for (int half = 16; half > 0; half /= 2) {
        if (!(value >> (32 - half))) {
            zeros += half;
            value <<= half;
        }
    }
    return zeros;
}

HELPER uint64_t __udivdi3(uint64_t dividend, uint64_t divisor)
{
    return divide(dividend, divisor, false);
}

HELPER uint64_t __umoddi3(uint64_t dividend, uint64_t divisor)
{
    return divide(dividend, divisor, true);
}

#endif

#if defined __OPTIMIZE_SIZE__ && !defined __riscv_flen

/* IEEE 754's binary32, rounded to nearest with ties to even. A NaN result is RISC-V's canonical
 * one. */
#define SIGN     0x80000000U
#define INFINITE 0x7f800000U
#define NO_VALUE 0x7fc00000U
enum { FRACTION_BITS = 23, BIAS = 127, LARGEST_EXPONENT = 254 };
/* A significand's leading one is bit 30, which leaves room for a carry above it and for rounding
 * below. Its lowest bit also stands for any that were lost. */
enum { LEAD = 30, GUARD_BITS = LEAD - FRACTION_BITS };

typedef union {
    float value;
    uint32_t bits;
} word;

static uint32_t bits_of(float value)
{
    return (word){.value = value}.bits;
}

static float from_bits(uint32_t bits)
{
    return (word){.bits = bits}.value;
}

/* It is significand * 2^(exponent - BIAS - LEAD). */
typedef struct number {
    uint32_t significand;
    int exponent;
} number;

static uint32_t shift_right(uint32_t significand, int by)
{
    return by > 31 ? significand != 0
                   : significand >> by | (significand >> by << by != significand);
}

static __attribute__((noinline)) number normalized(uint32_t significand, int exponent)
{
    if (significand >> (LEAD + 1))
        return (number){significand >> 1 | (significand & 1), exponent + 1};
    for (; significand && !(significand >> LEAD); exponent--)
        significand <<= 1;
    return (number){significand, exponent};
}

/* Of a finite magnitude. */
static __attribute__((noinline)) number unpack(uint32_t magnitude)
{
    const int exponent = (int)(magnitude >> FRACTION_BITS);
    const uint32_t fraction = magnitude << (32 - FRACTION_BITS) >> (32 - LEAD);
    return exponent ? (number){fraction | 1U << LEAD, exponent} : normalized(fraction, 1);
}

static __attribute__((noinline)) float pack(uint32_t significand, int exponent, uint32_t sign)
{
    number n = normalized(significand, exponent);
    if (!n.significand || n.exponent > LARGEST_EXPONENT)
        return from_bits(sign | (n.significand ? INFINITE : 0));
    if (n.exponent < 1)
        n = (number){shift_right(n.significand, 1 - n.exponent), 1};
    const uint32_t nudge = (1U << (GUARD_BITS - 1)) - 1 + (n.significand >> GUARD_BITS & 1);
    /* The leading one, and any carry from rounding, add into the exponent. */
    return from_bits(sign | (((uint32_t)(n.exponent - 1) << FRACTION_BITS) +
                             ((n.significand + nudge) >> GUARD_BITS)));
}

HELPER float __addsf3(float x, float y)
{
    const bool swap = bits_of(x) << 1 < bits_of(y) << 1;
    const uint32_t large = bits_of(swap ? y : x), small = bits_of(swap ? x : y);
    if ((large ^ small) == SIGN)
        return from_bits((large & ~SIGN) >= INFINITE ? NO_VALUE : 0);
    if ((large & ~SIGN) >= INFINITE)
        return from_bits((large & ~SIGN) > INFINITE ? NO_VALUE : large);
    if (!(small & ~SIGN))
        return from_bits(large);
    const number a = unpack(large & ~SIGN), b = unpack(small & ~SIGN);
    const uint32_t aligned = shift_right(b.significand, a.exponent - b.exponent);
    return pack(a.significand + ((large ^ small) & SIGN ? -aligned : aligned), a.exponent,
                large & SIGN);
}

HELPER float __subsf3(float x, float y)
{
    return __addsf3(x, from_bits(bits_of(y) ^ SIGN));
}

HELPER float __mulsf3(float x, float y)
{
    const uint32_t sign = (bits_of(x) ^ bits_of(y)) & SIGN;
    const uint32_t first = bits_of(x) & ~SIGN, second = bits_of(y) & ~SIGN;
    if (first > INFINITE || second > INFINITE)
        return from_bits(NO_VALUE);
    if (first == INFINITE || second == INFINITE)
        return from_bits(first && second ? sign | INFINITE : NO_VALUE);
    const number a = unpack(first), b = unpack(second);
    const uint64_t product = (uint64_t)a.significand * b.significand;
    return pack((uint32_t)(product >> 32) | ((uint32_t)product != 0),
                a.exponent + b.exponent - BIAS + 32 - LEAD, sign);
}

HELPER float __divsf3(float x, float y)
{
    const uint32_t sign = (bits_of(x) ^ bits_of(y)) & SIGN;
    const uint32_t first = bits_of(x) & ~SIGN, second = bits_of(y) & ~SIGN;
    if (first > INFINITE || second > INFINITE || (first == second && (!first || first == INFINITE)))
        return from_bits(NO_VALUE);
    if (first == INFINITE || !second)
        return from_bits(sign | INFINITE);
    if (second == INFINITE)
        return from_bits(sign);
    /* Long division, of the 24 bits of each, for GUARD_BITS more of the quotient at a step. */
    enum { STEPS = 4 };
    const number a = unpack(first), b = unpack(second);
    const uint32_t divisor = b.significand >> GUARD_BITS;
    uint32_t rest = a.significand, quotient = 0;
    for (int step = 0; step < STEPS; step++, rest = rest % divisor << GUARD_BITS)
        quotient = (quotient << GUARD_BITS) + rest / divisor;
    return pack(quotient | (rest != 0), a.exponent - b.exponent + BIAS + LEAD - STEPS * GUARD_BITS,
                sign);
}

HELPER float __floatunsisf(uint32_t value)
{
    return pack(value, BIAS + LEAD, 0);
}

/* Below, at or above zero, as x is to y; or `unordered`. */
static __attribute__((noinline)) long compare(float x, float y, long unordered)
{
    const int32_t first = (int32_t)(bits_of(x) & ~SIGN), second = (int32_t)(bits_of(y) & ~SIGN);
    if (first > (int32_t)INFINITE || second > (int32_t)INFINITE)
        return unordered;
    const int32_t a = bits_of(x) & SIGN ? -first : first, b = bits_of(y) & SIGN ? -second : second;
    return (a > b) - (a < b);
}

HELPER long __lesf2(float x, float y)
{
    return compare(x, y, 1);
}

HELPER long __gesf2(float x, float y)
{
    return compare(x, y, -1);
}

#define SAME_AS(function) __attribute__((weak, alias(#function)))
long __ltsf2(float x, float y) SAME_AS(__lesf2);
long __eqsf2(float x, float y) SAME_AS(__lesf2);
long __nesf2(float x, float y) SAME_AS(__lesf2);
long __gtsf2(float x, float y) SAME_AS(__gesf2);

#endif
