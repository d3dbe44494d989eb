/* Conversions of single elements, and the scalar arithmetic that a core lacks. */
#include <math.h>
#include <string.h>

#include "harness.h"

/* Straight from the format's definition. */
static double decode(unsigned bits, int fraction_bits)
{
    int bias = (1 << (14 - fraction_bits)) - 1, exponent = (int)(bits >> fraction_bits);
    unsigned one = 1U << fraction_bits, fraction = bits & (one - 1);
    return exponent ? ldexp(one + fraction, exponent - bias - fraction_bits)
                    : ldexp(fraction, 1 - bias - fraction_bits);
}

/* Samples the finite values of every exponent, and the points around the tie above each. */
static void check_format(uint16_t narrow(double), float widen(uint16_t), int fraction_bits)
{
    unsigned infinity = 0x7fffU >> fraction_bits << fraction_bits;
    for (unsigned bits = 0; bits < infinity; bits += bits < 64 || infinity - bits < 64 ? 1 : 15) {
        double value = decode(bits, fraction_bits),
               tie = (value + decode(bits + 1, fraction_bits)) / 2;
        CHECK_EXACT(bits, value, widen((uint16_t)bits));
        CHECK_EXACT(bits, -value, widen((uint16_t)(bits | 0x8000)));
        CHECK_INT(bits, bits | 0x8000, narrow(-value));
        CHECK_INT(bits, bits, narrow(nextafter(tie, 0)));
        CHECK_INT(bits, bits + bits % 2, narrow(tie));
        CHECK_INT(bits, bits + 1, narrow(nextafter(tie, INFINITY)));
    }
    CHECK_INT(0, infinity, narrow(1e300));
    CHECK_INT(0, 0, narrow(1e-300));
    CHECK_EXACT(0, -INFINITY, widen(narrow(-INFINITY)));
    CHECK_EXACT(0, NAN, widen(narrow(NAN)));
}

TEST(f16_conversion_rounds_to_nearest_even)
{
    check_format(tc_f16_from_double, tc_f16_to_float, 10);
    check_format(tc_bf16_from_double, tc_bf16_to_float, 7);
}

TEST(element_stores_saturate)
{
    static const struct {
        tc_dtype dtype;
        size_t size;
        double stored;
        int64_t expected;
    } cases[] = {
        {TC_I8, 1, 300, 127},
        {TC_I8, 1, -128.9, -128},
        {TC_U8, 1, -1, 0},
        {TC_I16, 2, -7.9, -7},
        {TC_U16, 2, 1e9, 65535},
        {TC_I32, 4, NAN, 0},
        {TC_U32, 4, 5e9, UINT32_MAX},
        {TC_I64, 8, 0x1p63, INT64_MAX},
        {TC_I64, 8, -INFINITY, INT64_MIN},
        {TC_U64, 8, 0x1p64, -1},
        {TC_BOOL, 1, 0.25, 1},
        {TC_F32, 4, -2.5, -2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t array[2] = {0};
        tc_element_set(array, cases[i].dtype, 1, cases[i].stored);
        CHECK_INT(i, cases[i].size, tc_dtype_size(cases[i].dtype));
        CHECK_INT(i, cases[i].expected, tc_element_get_int(array, cases[i].dtype, 1));
        CHECK_INT(i, 0, tc_element_get_int(array, cases[i].dtype, 0));
    }
}

TEST(element_stores_truncate_at_every_size)
{
    for (int exponent = 0; exponent < 63; exponent++) {
        /* Its bits past the 53rd are zero, so a double holds it; and any half that is added. */
        uint64_t whole = ((uint64_t)test_random() << 32 | test_random() | UINT64_C(1) << 63) >> 12;
        whole = exponent < 51 ? whole >> (51 - exponent) : whole << (exponent - 51);
        const double value = (double)whole + (exponent < 52 ? 0.5 : 0);
        int64_t wide;
        int16_t narrow;
        tc_element_set(&wide, TC_I64, 0, -value);
        CHECK_INT(exponent, -(int64_t)whole, wide);
        tc_element_set(&wide, TC_U64, 0, 2 * (double)whole);
        CHECK_INT(exponent, 2 * whole, wide);
        tc_element_set(&narrow, TC_I16, 0, value);
        CHECK_INT(exponent, exponent < 15 ? whole : INT16_MAX, narrow);
    }
}

/* Often special, or near `other`, where sums cancel. */
static float any_float(float other)
{
    static const uint32_t special[] = {0,          1,          0x7fffff,  0x800000,
                                       0x7f7fffff, 0x7f800000, 0x7fc00000};
    uint32_t bits;
    memcpy(&bits, &other, sizeof bits);
    const uint32_t choices[] = {special[test_between(0, COUNT_OF(special) - 1)], test_random(),
                                bits + test_random() % 8 - 4, test_random() & 0x7ff00003,
                                bits ^ test_random() >> 4};
    bits = choices[test_between(0, COUNT_OF(choices) - 1)] ^ test_random() << 31;
    memcpy(&other, &bits, sizeof bits);
    return other;
}

/* A build for size has its own helpers for these on a core with no FPU, but not for doubles. Those
 * have over twice the digits, so rounding their result again is still correct. */
TEST(scalar_floats_round_as_doubles_do)
{
    for (size_t i = 0; i < 3000; i++) {
        const float x = any_float(1), y = any_float(x);
        const volatile double a = x, b = y;
        test_note("%a and %a", a, b);
        CHECK_EXACT(i, (float)(a + b), x + y);
        CHECK_EXACT(i, (float)(a - b), x - y);
        CHECK_EXACT(i, (float)(a * b), x * y);
        CHECK_EXACT(i, (float)(a / b), x / y);
        CHECK((x < y) == (a < b) && (x <= y) == (a <= b) && (x == y) == (a == b));
        CHECK((x > y) == (a > b) && (x >= y) == (a >= b) && (x != y) == (a != b));
        const uint32_t whole = test_random() >> i % 32;
        const volatile double exact = whole;
        CHECK_EXACT(i, (float)exact, (float)whole);
    }
}

TEST(long_integers_divide)
{
    for (unsigned i = 0; i < 64 * 64; i++) {
        const uint64_t x = ((uint64_t)test_random() << 32 | test_random()) >> i % 64;
        const volatile uint64_t y = ((uint64_t)test_random() << 32 | test_random()) >> i / 64 | 1;
        uint64_t product;
        CHECK(!__builtin_mul_overflow(x / y, y, &product) && product <= x);
        CHECK(x - product == x % y && x % y < y);
        CHECK_INT(i, 31 - i % 32, __builtin_clz((test_random() | 1U << 31) >> (31 - i % 32)));
    }
}
