/* Requantising several vectors of sums whose lanes are the same channels:
 *
 *     32 bits: multiply -> shift right -> 16 bits: add the zero point -> 8 bits: clamp
 *
 * Each stage runs on all the vectors before the next starts, which hides its latency and saves
 * changes of element width. */
#ifndef KERNELS_VECTOR_INT8_PER_CHANNEL_H
#define KERNELS_VECTOR_INT8_PER_CHANNEL_H

#include "kernels/vector/int8/lanes.h"

/* More sums than this leave no registers for the shifts until the multipliers are done with. */
enum { SUMS_BESIDE_SHIFTS = 4 };

/* OPAQUE makes this a load of its own, since there are no registers to keep an earlier one in. */
INLINE vint16m2_t load_shifts(const int32_t *shift, size_t vl)
{
    return __riscv_vncvt_x(__riscv_vle32_v_i32m4(OPAQUE(shift), vl), vl);
}

/* The first stage, if every channel shifts right. Returns those shifts. */
INLINE vint16m2_t multiply_by_small(vint32m4_t *const sum[], int count, const int32_t *multiplier,
                                    const int32_t *shift, tc_int8_range range, size_t vl)
{
    const int32_t one = OPAQUE(1); /* A multiply-add works in place, as in ADD_WIDENED. */
    vint16m2_t right;
    if (count <= SUMS_BESIDE_SHIFTS)
        right = load_shifts(shift, vl);
    vint32m4_t by = __riscv_vle32_v_i32m4(multiplier, vl);
    if (__builtin_expect(tc_keeps_negatives(range), true)) {
        UNROLL(i, count, {
            vint32m4_t nudge = minus_one_if_negative(*sum[i], vl);
            *sum[i] = __riscv_vmacc(__riscv_vsmul(*sum[i], by, TIES_UP, vl), one, nudge, vl);
        });
    } else {
        UNROLL(i, count, *sum[i] = __riscv_vsmul(*sum[i], by, TIES_UP, vl));
    }
    return count <= SUMS_BESIDE_SHIFTS ? right : load_shifts(shift, vl);
}

/* The same for any factors: a channel whose shift is negative shifts left first. */
INLINE vint16m2_t multiply_by_any(vint32m4_t *const sum[], int count, const int32_t *multiplier,
                                  const int32_t *shift, size_t vl)
{
    vint32m4_t left = __riscv_vmax(__riscv_vneg(__riscv_vle32_v_i32m4(shift, vl), vl), 0, vl);
    UNROLL(i, count, *sum[i] = __riscv_vsll(*sum[i], __riscv_vreinterpret_u32m4(left), vl));
    vint32m4_t by = __riscv_vle32_v_i32m4(multiplier, vl);
    UNROLL(i, count, *sum[i] = __riscv_vsmul(*sum[i], by, TIES_UP, vl));
    vint32m4_t rounds = __riscv_vmin(__riscv_vmax(__riscv_vle32_v_i32m4(shift, vl), 0, vl), 1, vl);
    UNROLL(i, count,
           *sum[i] = __riscv_vmacc(*sum[i], rounds, minus_one_if_negative(*sum[i], vl), vl));
    return __riscv_vmax(load_shifts(shift, vl), 0, vl);
}

/* Sets `count` vectors of y, six at most, and spoils the sums. */
INLINE void requantize_channels(vint8m1_t *const y[], vint32m4_t *const sum[], int count,
                                const int32_t *multiplier, const int32_t *shift, bool large_factors,
                                tc_int8_range range, size_t vl)
{
    vint16m2_t right = __builtin_expect(large_factors, false)
                           ? multiply_by_any(sum, count, multiplier, shift, vl)
                           : multiply_by_small(sum, count, multiplier, shift, range, vl);
    vint16m2_t h0, h1, h2, h3, h4, h5, *const half[] = {&h0, &h1, &h2, &h3, &h4, &h5};
    UNROLL(i, count,
           *half[i] = __riscv_vnclip(*sum[i], __riscv_vreinterpret_u16m2(right), TIES_UP, vl));
    UNROLL(i, count, *half[i] = __riscv_vsadd(*half[i], (int16_t)range.zero_point, vl));
    UNROLL(i, count, *y[i] = __riscv_vnclip(*half[i], 0, TIES_UP, vl));
    if (tc_narrower_than_int8(range))
        UNROLL(i, count, *y[i] = clamp(*y[i], range, vl));
}

#endif
