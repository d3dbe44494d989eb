/* Unless a name says otherwise, 16-bit values have 15 fraction bits. */
#include "kernels/vector/int8/per_channel.h"

#include "kernels/vector/int8/exponential.h"
#include "kernels/vector/int8/lstm.h"

enum { GATE_BITS = 3 }; /* whole bits of what a gate's function is given */
enum { ONE = INT16_MAX, HALF = 1 << 14 };
/* With 13 fraction bits: one, and the line from which a reciprocal is refined. */
enum { WIDE_ONE = 1 << 13, FORTY_EIGHT_SEVENTEENTHS = 23130, THIRTY_TWO_SEVENTEENTHS = 15420 };

#define SHORT(constant) ((int16_t)(((constant) + (1 << 15)) >> 16))
#define TIMES(a, b)     __riscv_vsmul(a, b, TIES_UP, vl)

/* Ties go away from zero. */
INLINE vint16m2_t halve(vint16m2_t x, size_t times, size_t vl)
{
    return __riscv_vssra(__riscv_vadd(x, __riscv_vsra(x, 15, vl), vl), times, TIES_UP, vl);
}

INLINE vint16m2_t twice(vint16m2_t x, size_t vl)
{
    return __riscv_vsadd(x, x, vl);
}

/* exp(x), for a negative x with so many whole bits. */
INLINE vint16m2_t exponential(vint16m2_t x, int bits, size_t vl)
{
    const int16_t quarter = (int16_t)(1 << (13 - bits));
    const vint16m2_t near = __riscv_vsub(__riscv_vand(x, (int16_t)(quarter - 1), vl), quarter, vl);
    const vint16m2_t quarters = __riscv_vsub(near, x, vl);
    /* Taylor's series about -1/8, to the fourth power. */
    const vint16m2_t t = __riscv_vadd(__riscv_vsll(near, (size_t)bits, vl), SHORT(ONE_EIGHTH), vl);
    const vint16m2_t square = TIMES(t, t);
    vint16m2_t y = __riscv_vadd(halve(TIMES(square, square), 2, vl), TIMES(square, t), vl);
    y = halve(__riscv_vadd(TIMES(y, SHORT(ONE_THIRD)), square, vl), 1, vl);
    y = TIMES(__riscv_vadd(y, t, vl), SHORT(EXP_MINUS_ONE_EIGHTH));
    y = __riscv_vsadd(y, SHORT(EXP_MINUS_ONE_EIGHTH), vl);
    for (int bit = 0; bit < MIN(bits + 2, (int)(sizeof exp_of_bit / sizeof *exp_of_bit)); bit++) {
        vbool8_t set = __riscv_vmsne(__riscv_vand(quarters, (int16_t)(quarter << bit), vl), 0, vl);
        y = __riscv_vsmul_mu(set, y, y, SHORT(exp_of_bit[bit]), TIES_UP, vl);
    }
    if (bits > 5) /* The table ends before exp(-32), which is zero. */
        y = __riscv_vmerge(y, 0, __riscv_vmslt(x, (int16_t)(-128 * quarter), vl), vl);
    return y;
}

/* 2 / (1 + exp(-|x|)), with 13 fraction bits, by three steps of Newton's method. */
static vint16m2_t twice_logistic_of_size(vint16m2_t x, int bits, size_t vl)
{
    const vint16m2_t e = exponential(__riscv_vmin(x, __riscv_vneg(x, vl), vl), bits, vl);
    const vint16m2_t half = __riscv_vaadd(e, ONE, TIES_UP, vl);
    vint16m2_t y =
        __riscv_vadd(TIMES(half, -THIRTY_TWO_SEVENTEENTHS), FORTY_EIGHT_SEVENTEENTHS, vl);
    for (int step = 0; step < 3; step++) {
        const vint16m2_t error = TIMES(y, __riscv_vrsub(TIMES(half, y), WIDE_ONE, vl));
        y = __riscv_vadd(y, twice(twice(error, vl), vl), vl);
    }
    return y;
}

INLINE vint16m2_t logistic(vint16m2_t x, size_t vl)
{
    vint16m2_t y = twice(twice_logistic_of_size(x, GATE_BITS, vl), vl);
    y = __riscv_vrsub_mu(__riscv_vmslt(x, 0, vl), y, y, ONE, vl);
    return __riscv_vmerge(y, HALF, __riscv_vmseq(x, 0, vl), vl);
}

INLINE vint16m2_t hyperbolic_tangent(vint16m2_t x, int bits, size_t vl)
{
    vint16m2_t y = __riscv_vsub(twice_logistic_of_size(x, bits + 1, vl), WIDE_ONE, vl);
    y = twice(twice(y, vl), vl);
    y = __riscv_vrsub_mu(__riscv_vmslt(x, 0, vl), y, y, 0, vl);
    return __riscv_vmerge(y, 0, __riscv_vmseq(x, 0, vl), vl);
}

/* The two sides' sums are rescaled, and each addition saturates. */
static vint16m2_t gate_input(const tc_gate_sums sides[2], size_t gate, size_t cell, size_t vl)
{
    vint16m2_t total = __riscv_vmv_v_x_i16m2(0, vl);
    for (const tc_gate_sums *side = sides; side < sides + 2; side++) {
        const size_t part = TC_GATES * side->channels_pitch;
        const int32_t *bias = side->channels + gate * side->channels_pitch + cell;
        vint32m4_t sum = __riscv_vle32_v_i32m4(side->sums + gate * side->sums_pitch + cell, vl);
        sum = __riscv_vadd(sum, __riscv_vle32_v_i32m4(bias, vl), vl);
        const vint16m2_t right =
            multiply_by_any((vint32m4_t *[]){&sum}, 1, bias + part, bias + 2 * part, vl);
        sum = __riscv_vssra(sum, __riscv_vzext_vf2(__riscv_vreinterpret_u16m2(right), vl), TIES_UP,
                            vl);
        total = __riscv_vnclip(__riscv_vwadd_wv(sum, total, vl), 0, TIES_UP, vl);
    }
    return total;
}

INLINE vint16m2_t shifted_product(vint16m2_t a, vint16m2_t b, size_t shift, size_t vl)
{
    vint32m4_t product = __riscv_vwmul(a, b, vl);
    product = __riscv_vadd(product, minus_one_if_negative(product, vl), vl);
    return __riscv_vncvt_x(__riscv_vssra(product, shift, TIES_UP, vl), vl);
}

void tc_int8_lstm_step(int8_t *h, int16_t *next_cell, const int16_t *cell,
                       const tc_gate_sums sides[2], size_t n, const tc_int8_lstm *how)
{
    const tc_int8_range range = {how->h_zero_point, INT8_MIN, INT8_MAX};
    for (size_t i = 0, vl; i < n; i += vl) {
        vl = __riscv_vsetvl_e16m2(n - i);
        const vint16m2_t forget = logistic(gate_input(sides, TC_FORGET_GATE, i, vl), vl);
        const vint16m2_t input = how->coupled
                                     ? __riscv_vrsub(forget, ONE, vl)
                                     : logistic(gate_input(sides, TC_INPUT_GATE, i, vl), vl);
        const vint16m2_t news =
            hyperbolic_tangent(gate_input(sides, TC_CELL_GATE, i, vl), GATE_BITS, vl);
        vint16m2_t state = shifted_product(forget, __riscv_vle16_v_i16m2(cell + i, vl), 15, vl);
        state =
            __riscv_vsadd(state, shifted_product(input, news, 15 + (size_t)how->cell_bits, vl), vl);
        if (how->clip)
            state = __riscv_vmin(__riscv_vmax(state, (int16_t)-how->clip, vl), how->clip, vl);
        __riscv_vse16(next_cell + i, state, vl);
        const vint16m2_t output = logistic(gate_input(sides, TC_OUTPUT_GATE, i, vl), vl);
        const vint32m4_t shown =
            __riscv_vwmul(output, hyperbolic_tangent(state, how->cell_bits, vl), vl);
        __riscv_vse8(h + i, requantize(shown, how->h_factor, range, vl), vl);
    }
}
