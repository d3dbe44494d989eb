/* Inputs become bytes from -127 to 127, with a scale for each block.
 *
 * Blocks are turned to lie across the lanes, so that nothing is reduced along a vector. A strided
 * load costs the same for a pair of floats as for one, so each block gets two lanes. */
#include "kernels/vector/in_order.h"
/* The rest must follow that. */
#include <sys/param.h>

#include "kernels/vector/blocks/strip.h"
#include "kernels/vector/intrinsics.h"

#if __riscv_v_elen_fp >= 32

/* Below this, a scale's inverse could overflow. */
#define LEAST_SIZE_BITS 0x0d800000U /* 2^-100 */
/* In an f32: the last digit of an f16, and the least and the greatest normal one. */
#define LAST_DIGIT      (1U << 13)
#define LEAST_HALF_BITS 0x38800000U
#define MOST_HALF_BITS  0x477fe000U

enum { PAIRS = TC_BLOCK / 2, ROWS = 4 /* go together, while the next are loaded */ };

/* The first pair of each of `lanes / 2` blocks. */
INLINE vfloat32m4_t load_pairs(const float *x, size_t lanes)
{
#if __riscv_v_elen >= 64
    return __riscv_vreinterpret_f32m4(__riscv_vreinterpret_u32m4(
        __riscv_vlse64_v_u64m4((const uint64_t *)x, TC_BLOCK * sizeof *x, lanes / 2)));
#else
    const vuint16m2_t lane = __riscv_vid_v_u16m2(lanes);
    const vuint16m2_t index =
        __riscv_vmacc(lane, TC_BLOCK - 2, __riscv_vsrl(lane, 1, lanes), lanes);
    return __riscv_vluxei16(x, __riscv_vsll(index, 2, lanes), lanes);
#endif
}

/* Gives `turned` a row for each pair, and `sizes` each lane's largest size. Those are compared as
 * integers, so that NaN is the largest and spoils its block's scale. */
static __attribute__((noinline)) void turn(float *turned, uint32_t *sizes, const float *x,
                                           size_t lanes)
{
    vfloat32m4_t v0, v1, v2, v3, *const v[] = {&v0, &v1, &v2, &v3};
    vuint32m4_t largest = __riscv_vmv_v_x_u32m4(LEAST_SIZE_BITS, lanes), size;
    const float *from[ROWS];
    float *to[ROWS];
    UNROLL(group, PAIRS / ROWS, {
        UNROLL(i, ROWS, from[i] = x, x += 2, to[i] = turned, turned += lanes);
        UNROLL(i, ROWS, *v[i] = load_pairs(from[i], lanes));
        UNROLL(i, ROWS, {
            if (group || i)
                largest = __riscv_vmaxu(largest, size, lanes);
            __riscv_vse32(to[i], *v[i], lanes);
            size = __riscv_vreinterpret_u32m4(__riscv_vfabs(*v[i], lanes));
        });
    });
    __riscv_vse32(sizes, __riscv_vmaxu(largest, size, lanes), lanes);
}

/* Notes the scales, rounded to the digits of an f16, and replaces the sizes with their inverses.
 * Returns whether all are normal f16, if those are wanted. */
static __attribute__((noinline)) bool note_scales(tc_input_note *notes, uint32_t *sizes,
                                                  size_t place, size_t count, bool are_halves)
{
    const ptrdiff_t pair = 2 * sizeof *sizes;
    for (size_t vl; count > 0; count -= vl, notes += vl, sizes += 2 * vl, place += 2 * vl) {
        vl = __riscv_vsetvl_e32m2(count);
        const vuint32m2_t first = __riscv_vlse32_v_u32m2(sizes, pair, vl);
        const vuint32m2_t size =
            __riscv_vmaxu(first, __riscv_vlse32_v_u32m2(sizes + 1, pair, vl), vl);
        const vuint32m2_t exact = __riscv_vreinterpret_u32m2(
            __riscv_vfmul(__riscv_vreinterpret_f32m2(size), 1.0F / INT8_MAX, vl));
        const vuint32m2_t scale =
            __riscv_vand(__riscv_vadd(exact, LAST_DIGIT / 2, vl), -LAST_DIGIT, vl);
        const vuint32m2_t places =
            __riscv_vadd(__riscv_vsll(__riscv_vid_v_u32m2(vl), 1, vl), (uint32_t)place, vl);
        const vfloat32m2_t inverse = __riscv_vfrdiv(__riscv_vreinterpret_f32m2(scale), 1, vl);
        __riscv_vsse32((uint32_t *)&notes->scale, sizeof *notes, scale, vl);
        __riscv_vsse32(&notes->place, sizeof *notes, places, vl);
        UNROLL(i, 2, __riscv_vsse32((float *)sizes + i, pair, inverse, vl));
        if (!are_halves)
            continue;
        const vuint32m2_t above = __riscv_vsub(scale, LEAST_HALF_BITS, vl);
        const vbool16_t abnormal = __riscv_vmsgtu(above, MOST_HALF_BITS - LEAST_HALF_BITS, vl);
        __riscv_vsse16(&notes->half, sizeof *notes,
                       __riscv_vadd(__riscv_vnsrl(above, 13, vl), 1 << 10, vl), vl);
        are_halves = __riscv_vfirst(abnormal, vl) < 0;
    }
    return are_halves;
}

INLINE void note_offsets(int16_t *offsets, vint16m2_t sums, unsigned bits, size_t blocks)
{
    const vint32m2_t pairs = __riscv_vreinterpret_i32m2(sums);
    const vint16m1_t sum =
        __riscv_vadd(__riscv_vncvt_x(pairs, blocks), __riscv_vnsra(pairs, 16, blocks), blocks);
    __riscv_vsse16(offsets, sizeof(tc_input_note),
                   __riscv_vmul(sum, (int16_t)-(1 << (bits - 1)), blocks), blocks);
}

INLINE void round_to(int8_t *steps, tc_input_note *notes, const float *next, const float *inverses,
                     size_t vl, unsigned bits)
{
    const bool has_offsets = bits != 8;
    vfloat32m4_t v0, v1, v2, v3, *const v[] = {&v0, &v1, &v2, &v3};
    vint16m2_t q0, q1, q2, q3, *const q[] = {&q0, &q1, &q2, &q3}, sums;
    vint8m1_t b0, b1, b2, b3, *const bytes[] = {&b0, &b1, &b2, &b3};
    const float *ahead[ROWS];
    int8_t *to[ROWS];
    int16_t *offsets = notes->offsets;
    UNROLL(i, ROWS, ahead[i] = next, next += vl);
    const vfloat32m4_t inverse = __riscv_vle32_v_f32m4(inverses, vl);
    UNROLL(i, ROWS, *v[i] = __riscv_vle32_v_f32m4(ahead[i], vl));
    sums = __riscv_vmv_v_x_i16m2(0, vl);
    UNROLL(group, PAIRS / ROWS, {
        const bool more = group + 1 < PAIRS / ROWS;
        UNROLL(i, ROWS, ahead[i] = next, next += vl, to[i] = steps, steps += 2 * TC_GROUP_BLOCKS);
        UNROLL(i, ROWS, *v[i] = __riscv_vfmul(*v[i], inverse, vl));
        UNROLL(i, ROWS, {
            *q[i] = __riscv_vfncvt_x(*v[i], vl);
            if (more && i < ROWS / 2)
                *v[i] = __riscv_vle32_v_f32m4(ahead[i], vl);
            if (has_offsets && i > 0)
                sums = __riscv_vadd(sums, *q[i - 1], vl);
        });
        if (has_offsets)
            sums = __riscv_vadd(sums, q3, vl);
        UNROLL(i, ROWS, {
            *bytes[i] = __riscv_vncvt_x(*q[i], vl);
            if (more && i % 2) /* Only now are there registers for the rest. */
                *v[(ROWS + i) / 2] = __riscv_vle32_v_f32m4(ahead[(ROWS + i) / 2], vl);
        });
        UNROLL(i, ROWS, __riscv_vse8(to[i], *bytes[i], vl));
        if (has_offsets && ((group + 1) * 2 * ROWS & (TC_RUN(bits) - 1)) == 0) {
            note_offsets(offsets++, sums, bits, vl / 2);
            sums = __riscv_vmv_v_x_i16m2(0, vl);
        }
    });
}

static __attribute__((noinline)) void round_rows(int8_t *steps, tc_input_note *notes,
                                                 const float *turned, const float *inverses,
                                                 size_t vl, unsigned bits)
{
    if (bits == 8)
        round_to(steps, notes, turned, inverses, vl, 8);
    else if (bits == 4)
        round_to(steps, notes, turned, inverses, vl, 4);
    else if (bits == 5)
        round_to(steps, notes, turned, inverses, vl, 5);
    else
        round_to(steps, notes, turned, inverses, vl, 6);
}

bool tc_quantize_blocks(tc_input_group *groups, size_t first, tc_input_note *notes, const float *x,
                        float *scratch, size_t count, const tc_block_format *format)
{
    const size_t place = first / TC_GROUP_BLOCKS * sizeof *groups + first % TC_GROUP_BLOCKS * 2;
    const size_t most = __riscv_vsetvlmax_e32m4() / 2;
    uint32_t sizes[2 * TC_GROUP_BLOCKS];
    notes += first;
    for (size_t at = 0; at < count; at += most)
        turn(scratch + at * TC_BLOCK, sizes + 2 * at, x + at * TC_BLOCK, 2 * MIN(count - at, most));
    const bool are_halves = note_scales(notes, sizes, place, count, format->unit == TC_BLOCK);
    for (size_t at = 0; at < count; at += most)
        round_rows((int8_t *)groups + place + 2 * at, notes + at, scratch + at * TC_BLOCK,
                   (const float *)sizes + 2 * at, 2 * MIN(count - at, most), format->bits);
    return are_halves;
}

#endif
