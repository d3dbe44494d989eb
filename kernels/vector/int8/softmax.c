/* TFLite's fixed-point softmax. Unless a name says otherwise, values have 31 fraction bits. */
#include "kernels/vector/int8/lanes.h"

#include "kernels/vector/int8/exponential.h"
#include "kernels/vector/int8/pointwise.h"

enum { EXPONENT_FRACTION_BITS = 26, QUARTER = 1 << (EXPONENT_FRACTION_BITS - 2) };
enum { SUM_WHOLE_BITS = 12 };

#define TIMES(a, b) __riscv_vsmul(a, b, TIES_UP, vl)

/* For [-1/4, 0): Taylor's series about -1/8, to the fourth power. */
INLINE vint32m2_t exp_near_zero(vint32m2_t x, size_t vl)
{
    x = __riscv_vadd(x, ONE_EIGHTH, vl);
    vint32m2_t square = TIMES(x, x);
    vint32m2_t series = __riscv_vssra(TIMES(square, square), 2, TIES_UP, vl);
    series = TIMES(__riscv_vadd(series, TIMES(square, x), vl), ONE_THIRD);
    series = __riscv_vssra(__riscv_vadd(series, square, vl), 1, TIES_UP, vl);
    series = TIMES(__riscv_vadd(series, x, vl), EXP_MINUS_ONE_EIGHTH);
    return __riscv_vadd(series, EXP_MINUS_ONE_EIGHTH, vl);
}

INLINE vint32m2_t exponentials(const int8_t *x, int8_t largest, const tc_int8_softmax *how,
                               size_t vl)
{
    vint32m2_t difference =
        __riscv_vsub(__riscv_vsext_vf4(__riscv_vle8_v_i8mf2(x, vl), vl), largest, vl);
    vint32m2_t exponent =
        TIMES(__riscv_vsll(difference, (size_t)-how->factor.shift, vl), how->factor.multiplier);
    vint32m2_t near = __riscv_vsub(__riscv_vand(exponent, QUARTER - 1, vl), QUARTER, vl);
    vint32m2_t quarters = __riscv_vsub(near, exponent, vl);
    vint32m2_t y = exp_near_zero(__riscv_vsll(near, 31 - EXPONENT_FRACTION_BITS, vl), vl);
    for (size_t bit = 0; bit < sizeof exp_of_bit / sizeof *exp_of_bit; bit++) {
        vbool16_t set = __riscv_vmsne(__riscv_vand(quarters, QUARTER << bit, vl), 0, vl);
        y = __riscv_vsmul_mu(set, y, y, exp_of_bit[bit], TIES_UP, vl);
    }
    y = __riscv_vmerge(y, INT32_MAX, __riscv_vmseq(exponent, 0, vl), vl);
    return __riscv_vmerge(y, 0, __riscv_vmslt(difference, how->least_difference, vl), vl);
}

int8_t tc_int8_largest(const int8_t *x, size_t n, int8_t so_far)
{
    vint8m1_t largest = __riscv_vmv_s_x_i8m1(so_far, 1);
    for (size_t vl; n > 0; n -= vl, x += vl) {
        vl = __riscv_vsetvl_e8m2(n);
        largest = __riscv_vredmax(__riscv_vle8_v_i8m2(x, vl), largest, vl);
    }
    return __riscv_vmv_x(largest);
}

uint64_t tc_int8_sum_exponentials(const int8_t *x, size_t n, int8_t largest,
                                  const tc_int8_softmax *how)
{
    uint64_t sum = 0;
    for (size_t vl; n > 0; n -= vl, x += vl) {
        vl = __riscv_vsetvl_e32m2(n); /* 4096 lanes at most, so their sum fits. */
        vint32m2_t terms =
            __riscv_vssra(exponentials(x, largest, how, vl), SUM_WHOLE_BITS, TIES_UP, vl);
        sum += (uint32_t)__riscv_vmv_x(__riscv_vredsum(terms, __riscv_vmv_s_x_i32m1(0, 1), vl));
    }
    return sum;
}

static int64_t times(int64_t a, int64_t b)
{
    return (a * b + (1 << 30)) >> 31;
}

/* 1 / (1 + x) for [0, 1), by three of Newton's steps with 29 fraction bits. */
static int32_t reciprocal_of_one_plus(uint32_t x)
{
    enum { ONE = 1 << 29, FORTY_EIGHT_17THS = 1515870810, THIRTY_TWO_17THS = 1010580540 };
    int64_t half = ((int64_t)x + INT32_MAX + 1) / 2;
    int64_t guess = FORTY_EIGHT_17THS + times(half, -THIRTY_TWO_17THS);
    for (int step = 0; step < 3; step++)
        guess += 4 * times(guess, ONE - times(half, guess));
    return (int32_t)MIN(2 * guess, INT32_MAX);
}

void tc_int8_share_exponentials(int8_t *y, const int8_t *x, size_t n, int8_t largest, uint64_t sum,
                                const tc_int8_softmax *how)
{
    /* From a sum of 512 up, no share reaches half of an output step. */
    int32_t reciprocal = 0;
    size_t shift = 0;
    if (sum < UINT64_C(512) << (31 - SUM_WHOLE_BITS)) {
        int zeros = __builtin_clz((uint32_t)sum);
        reciprocal = reciprocal_of_one_plus((uint32_t)sum << zeros & INT32_MAX);
        shift = (size_t)(SUM_WHOLE_BITS - zeros + 31 - 8);
    }
    for (size_t vl; n > 0; n -= vl, x += vl, y += vl) {
        vl = __riscv_vsetvl_e32m2(n);
        vint32m2_t share = TIMES(exponentials(x, largest, how, vl), reciprocal);
        vint16m1_t half = __riscv_vadd(__riscv_vnclip(share, shift, TIES_UP, vl), INT8_MIN, vl);
        __riscv_vse8(y, __riscv_vnclip(half, 0, TIES_UP, vl), vl);
    }
}
