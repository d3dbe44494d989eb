#include "kernels/vector/int8/lanes.h"

#include "kernels/vector/int8/pointwise.h"

INLINE vint16m2_t load_centred(const int8_t *x, int32_t zero_point, size_t vl)
{
    return __riscv_vwsub_vx(__riscv_vle8_v_i8m1(x, vl), (int8_t)zero_point, vl);
}

/* The headroom is reached in two factors, each of which fits 16 bits. */
enum { FIRST_BITS = 6, SECOND_BITS = TC_INT8_ADD_HEADROOM - FIRST_BITS };

INLINE void add(int8_t *y, const int8_t *a, const int8_t *b, size_t n, tc_int8_binary how,
                bool plain)
{
    const int16_t a_factor = (int16_t)((how.negate_a ? -1 : 1) * (1 << (SECOND_BITS - 1)));
    if (how.b_factor.shift < 0)
        __builtin_unreachable();
    if (plain && how.y_factor.shift <= 0)
        __builtin_unreachable();
    for (size_t vl; n > 0; n -= vl, a += vl, b += vl, y += vl) {
        vl = __riscv_vsetvl_e8m1(n);
        vint16m2_t fine = load_centred(b, how.b_zero_point, vl);
        vint16m2_t coarse = load_centred(a, how.a_zero_point, vl);
        fine = __riscv_vsll(fine, FIRST_BITS, vl);
        coarse = __riscv_vsll(coarse, FIRST_BITS, vl);
        vint32m4_t sum = __riscv_vwmul(fine, 1 << SECOND_BITS, vl);
        sum = multiply(sum, how.b_factor, true, vl);
        sum = __riscv_vssra(sum, (size_t)how.b_factor.shift, TIES_UP, vl);
        if (!plain && how.negate_b)
            sum = __riscv_vneg(sum, vl);
        sum = __riscv_vwmacc(sum, a_factor, coarse, vl);
        __riscv_vse8(y, requantize(sum, how.y_factor, how.range, vl), vl);
    }
}

void tc_int8_add(int8_t *y, const int8_t *a, const int8_t *b, size_t n, const tc_int8_binary *how)
{
    if (!how->negate_b && how->y_factor.shift > 0)
        add(y, a, b, n, *how, true);
    else
        add(y, a, b, n, *how, false);
}

void tc_int8_mul(int8_t *y, const int8_t *a, const int8_t *b, size_t n, const tc_int8_binary *how)
{
    const tc_int8_binary h = *how;
    for (size_t vl; n > 0; n -= vl, a += vl, b += vl, y += vl) {
        vl = __riscv_vsetvl_e8m1(n);
        vint32m4_t product = __riscv_vwmul(load_centred(a, h.a_zero_point, vl),
                                           load_centred(b, h.b_zero_point, vl), vl);
        __riscv_vse8(y, requantize(product, h.y_factor, h.range, vl), vl);
    }
}

void tc_int8_look_up(uint8_t *y, const uint8_t *x, size_t n, const uint8_t table[256])
{
    for (size_t vl; n > 0; n -= vl, x += vl, y += vl) {
        vl = __riscv_vsetvl_e8m2(n);
        __riscv_vse8(y, __riscv_vluxei8(table, __riscv_vle8_v_u8m2(x, vl), vl), vl);
    }
}

enum { FRACTION_BITS = 23, HIDDEN_BIT = 1 << FRACTION_BITS, FRACTION = HIDDEN_BIT - 1 };
enum { INFINITY_BITS = 0x7f800000, SIGN_OF_BYTE = 0x80 };

/* x / divisor, correctly rounded, with 23 fraction bits. x lies in [divisor, 2 * divisor). */
INLINE vuint32m4_t divide_significands(vuint32m4_t x, uint32_t divisor, uint32_t reciprocal,
                                       size_t vl)
{
    /* An estimate with one bit more, which is exact or one short. */
    vuint32m4_t quotient =
        __riscv_vsrl(__riscv_vmulhu(__riscv_vsll(x, 7, vl), reciprocal, vl), 6, vl);
    vuint32m4_t rest =
        __riscv_vnmsac(__riscv_vsll(x, FRACTION_BITS + 1, vl), divisor, quotient, vl);
    quotient = __riscv_vadc(quotient, 0, __riscv_vmsgeu(rest, divisor, vl), vl);
    return __riscv_vssrl(quotient, 1, TIES_UP, vl); /* A quotient of floats is never a tie. */
}

void tc_int8_quantize(uint8_t *y, const uint32_t *x, size_t n, const tc_int8_affine *how)
{
    const uint32_t divisor = (how->scale & FRACTION) | HIDDEN_BIT;
    const uint32_t reciprocal = (uint32_t)(((UINT64_C(1) << 55) - 1) / divisor);
    const int32_t unit_shift = (int32_t)(how->scale >> FRACTION_BITS) + FRACTION_BITS;
    const int8_t flip = how->is_unsigned ? INT8_MIN : 0;
    const int16_t zero_point = (int16_t)(how->zero_point + flip);
    for (size_t vl; n > 0; n -= vl, x += vl, y += vl) {
        vl = __riscv_vsetvl_e32m4(n);
        vuint32m4_t bits = __riscv_vle32_v_u32m4(x, vl), size = __riscv_vand(bits, INT32_MAX, vl);
        size = __riscv_vmerge(size, 0, __riscv_vmsgtu(size, INFINITY_BITS, vl), vl);
        vuint32m4_t significand = __riscv_vor(__riscv_vand(size, FRACTION, vl), HIDDEN_BIT, vl);
        vbool8_t smaller = __riscv_vmsltu(significand, divisor, vl);
        significand = __riscv_vsll_mu(smaller, significand, significand, 1, vl);
        vint32m4_t exponent = __riscv_vreinterpret_i32m4(__riscv_vsrl(size, FRACTION_BITS, vl));
        vint32m4_t shift = __riscv_vadc(__riscv_vrsub(exponent, unit_shift, vl), 0, smaller, vl);
        /* Beyond these limits the result saturates, or is zero. */
        shift = __riscv_vmin(__riscv_vmax(shift, FRACTION_BITS - 9, vl), FRACTION_BITS + 3, vl);
        vint32m4_t whole = __riscv_vreinterpret_i32m4(
            __riscv_vssrl(divide_significands(significand, divisor, reciprocal, vl),
                          __riscv_vreinterpret_u32m4(shift), TIES_UP, vl));
        whole = __riscv_vrsub_mu(__riscv_vmsgtu(bits, INT32_MAX, vl), whole, whole, 0, vl);
        vint16m2_t half = __riscv_vadd(__riscv_vncvt_x(whole, vl), zero_point, vl);
        __riscv_vse8((int8_t *)y, __riscv_vxor(__riscv_vnclip(half, 0, TIES_UP, vl), flip, vl), vl);
    }
}

void tc_int8_dequantize(uint32_t *y, const uint8_t *x, size_t n, const tc_int8_affine *how)
{
    const uint32_t significand = (how->scale & FRACTION) | HIDDEN_BIT;
    const uint8_t flip = how->is_unsigned ? 0 : SIGN_OF_BYTE;
    const uint32_t zero_point = (uint32_t)how->zero_point + flip;
    /* The hidden bit of the rounded product adds the last one to the exponent. */
    const uint32_t exponent = how->scale - significand;
    for (size_t vl; n > 0; n -= vl, x += vl, y += vl) {
        vl = __riscv_vsetvl_e32m4(n);
        vuint32m4_t byte =
            __riscv_vzext_vf4(__riscv_vxor(__riscv_vle8_v_u8m1(x, vl), flip, vl), vl);
        vuint32m4_t steps = __riscv_vsub(byte, zero_point, vl);
        vuint32m4_t size = __riscv_vminu(steps, __riscv_vrsub(steps, 0, vl), vl);
        vuint32m4_t product = __riscv_vmul(size, significand, vl);
        vuint32m4_t excess = __riscv_vmv_v_x_u32m4(0, vl); /* bits beyond a float's 24 */
        for (uint32_t trial = 8; trial > 0; trial /= 2) {
            vbool8_t more =
                __riscv_vmsgeu(__riscv_vsrl(product, excess, vl), HIDDEN_BIT * (1U << trial), vl);
            excess = __riscv_vadd_mu(more, excess, excess, trial, vl);
        }
        vuint32m4_t bits = __riscv_vssrl(product, excess, __RISCV_VXRM_RNE, vl);
        bits = __riscv_vadd(__riscv_vmacc(bits, HIDDEN_BIT, excess, vl), exponent, vl);
        bits = __riscv_vor(bits, __riscv_vand(steps, 1U << 31, vl), vl);
        __riscv_vse32(y, __riscv_vmerge(bits, 0, __riscv_vmseq(size, 0, vl), vl), vl);
    }
}
