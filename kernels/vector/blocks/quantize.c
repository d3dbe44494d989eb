/* Inputs become bytes from -127 to 127, with a scale for each block. */
#include "kernels/vector/in_order.h"
/* The rest must follow that. */
#include <sys/param.h>

#include "kernels/vector/blocks/strip.h"
#include "kernels/vector/intrinsics.h"

#if __riscv_v_elen_fp >= 32

/* Below this, a scale's inverse could overflow. */
#define LEAST_SIZE_BITS 0x0d800000 /* 2^-100 */
/* In an f32: the last digit of an f16, and the least and the greatest normal one. */
#define LAST_DIGIT (1U << 13)
#define LEAST_HALF_BITS 0x38800000U
#define MOST_HALF_BITS 0x477fe000U
/* So many of x's rows go together, while the next are loaded. */
enum { ROWS = 4 };

/* Gives each block a lane: `turned` gets a row of `vl` for each place in a block. Returns the sizes,
 * which are compared as integers, so that NaN is the largest and spoils its block's scale. */
#define TURN(lmul) \
    INLINE vfloat32##lmul##_t turn_##lmul(float *turned, const float *x, size_t vl) \
    { \
        const ptrdiff_t apart = TC_BLOCK * sizeof *x; \
        vuint32##lmul##_t sizes = __riscv_vmv_v_x_u32##lmul(LEAST_SIZE_BITS, vl); \
        vuint32##lmul##_t size = sizes; \
        vfloat32##lmul##_t row = __riscv_vlse32_v_f32##lmul(x, apart, vl); \
        _Pragma("GCC unroll 32") for (int j = 1; j < TC_BLOCK; j++) { \
 const float *const from = x + j; \
 float *const to = turned; \
 turned += vl; \
            sizes = __riscv_vmaxu(sizes, size, vl); \
            __riscv_vse32(to, row, vl); \
            size = __riscv_vreinterpret_u32##lmul(__riscv_vfabs(row, vl)); \
            row = __riscv_vlse32_v_f32##lmul(from, apart, vl); \
        } \
        __riscv_vse32(turned, row, vl); \
        sizes = __riscv_vmaxu(__riscv_vmaxu(sizes, size, vl), __riscv_vreinterpret_u32##lmul(__riscv_vfabs(row, vl)), vl); \
        return __riscv_vreinterpret_f32##lmul(sizes); \
    }

/* Notes the scales, rounded to the digits of an f16, and returns their inverses. */
#define NOTE_SCALES(lmul) \
    INLINE vfloat32##lmul##_t note_scales_##lmul(tc_input_note *notes, vfloat32##lmul##_t sizes, bool *are_halves, size_t vl) \
    { \
        const __auto_type exact = __riscv_vreinterpret_u32##lmul(__riscv_vfmul(sizes, 1.0F / INT8_MAX, vl)); \
        const __auto_type bits = __riscv_vand(__riscv_vadd(exact, LAST_DIGIT / 2, vl), -LAST_DIGIT, vl); \
        const __auto_type inverses = __riscv_vfrdiv(__riscv_vreinterpret_f32##lmul(bits), 1, vl); \
        __riscv_vsse32((uint32_t *)&notes->scale, sizeof *notes, bits, vl); \
        const __auto_type above = __riscv_vsub(bits, LEAST_HALF_BITS, vl); \
        const __auto_type abnormal = __riscv_vmsgtu(above, MOST_HALF_BITS - LEAST_HALF_BITS, vl); \
        __riscv_vsse16(&notes->half, sizeof *notes, __riscv_vadd(__riscv_vnsrl(above, 13, vl), 1 << 10, vl), vl); \
        *are_halves = __riscv_vfirst(abnormal, vl) < 0; \
        return inverses; \
    }

#define POINT_AHEAD() UNROLL(i, ROWS, ahead[i] = next, next += vl)
#define QUANTIZE(lmul, half, quarter) \
    TURN(lmul) \
    NOTE_SCALES(lmul) \
    static bool quantize_##lmul(int8_t *steps, tc_input_note *notes, const float *blocks, float *x, \
                                size_t vl, unsigned bits) \
    { \
        vfloat32##lmul##_t v0, v1, v2, v3, *const v[] = {&v0, &v1, &v2, &v3}; \
        vint16##half##_t q0, q1, q2, q3, *const q[] = {&q0, &q1, &q2, &q3}; \
        bool are_halves; \
        const vfloat32##lmul##_t inverse = note_scales_##lmul(notes, turn_##lmul(x, blocks, vl), &are_halves, vl); \
        const float *ahead[ROWS], *next = x; \
        POINT_AHEAD(); \
        UNROLL(i, ROWS, *v[i] = __riscv_vle32_v_f32##lmul(ahead[i], vl)); \
        const size_t run = TC_RUN(bits); \
        const int16_t zero = (int16_t)-(1 << (bits - 1)); \
        int16_t *offsets = notes->offsets; \
        vint16##half##_t sum = __riscv_vmv_v_x_i16##half(0, vl); \
        UNROLL(group, TC_BLOCK / ROWS, { \
            int8_t *to[ROWS]; \
            POINT_AHEAD(); \
            UNROLL(i, ROWS, to[i] = steps, steps += TC_GROUP_BLOCKS); \
            UNROLL(i, ROWS, *v[i] = __riscv_vfmul(*v[i], inverse, vl)); \
            UNROLL(i, ROWS, { \
                *q[i] = __riscv_vfncvt_x(*v[i], vl); \
                if (group + 1 < TC_BLOCK / ROWS) \
                    *v[i] = __riscv_vle32_v_f32##lmul(ahead[i], vl); \
                if (i > 0) \
                    sum = __riscv_vadd(sum, *q[i - 1], vl); \
            }); \
            sum = __riscv_vadd(sum, q3, vl); \
            vint8##quarter##_t b0, b1, b2, b3, *const bytes[] = {&b0, &b1, &b2, &b3}; \
            UNROLL(i, ROWS, *bytes[i] = __riscv_vncvt_x(*q[i], vl)); \
            UNROLL(i, ROWS, __riscv_vse8(to[i], *bytes[i], vl)); \
            if (group % 2 && bits != 8 && ((group + 1) * ROWS & (run - 1)) == 0) { \
                __riscv_vsse16(offsets++, sizeof *notes, __riscv_vmul(sum, zero, vl), vl); \
                sum = __riscv_vmv_v_x_i16##half(0, vl); \
            } \
        }); \
        return are_halves; \
    }

QUANTIZE(m2, m1, mf2)
QUANTIZE(m4, m2, m1)

bool tc_quantize_blocks(tc_input_group *groups, size_t first, tc_input_note *notes, const float *x,
                        float *scratch, size_t count, unsigned bits)
{
    const size_t place = first / TC_GROUP_BLOCKS * sizeof *groups + first % TC_GROUP_BLOCKS;
    bool are_halves = true;
    for (size_t at = 0, vl; at < count; at += vl) {
        vl = MIN(count - at, __riscv_vlenb());
        tc_input_note *some = notes + first + at;
        __riscv_vsse32(&some->place, sizeof *some,
                       __riscv_vadd(__riscv_vid_v_u32m4(vl), (uint32_t)(place + at), vl), vl);
        are_halves &= (2 * vl > __riscv_vlenb() ? quantize_m4 : quantize_m2)((int8_t *)groups + place + at, some,
                                                               x + at * TC_BLOCK, scratch, vl, bits);
    }
    return are_halves;
}

#endif
