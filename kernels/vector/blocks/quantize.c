/* Inputs become bytes from -127 to 127, with a scale for each block. */
#include "kernels/vector/blocks/strip.h"
#include "kernels/vector/intrinsics.h"

#if __riscv_v_elen_fp >= 32

/* Below this, a scale's inverse could overflow. */
#define LEAST_SIZE_BITS 0x0d800000 /* 2^-100 */

/* Sizes are compared as integers, so that NaN is the largest and spoils its block's scale. */
#define QUANTIZE(name, lmul, half)                                                                 \
    static void name(tc_input_group *group, size_t first, tc_input_note *notes, const float *x,    \
                     size_t count, size_t vl, unsigned bits)                                       \
    {                                                                                              \
        vuint32##lmul##_t sizes = __riscv_vmv_v_x_u32##lmul(2 * LEAST_SIZE_BITS, vl);              \
        _Pragma("GCC unroll 4") for (size_t j = 0; j < TC_BLOCK; j++) sizes = __riscv_vmaxu(       \
            sizes,                                                                                 \
            __riscv_vmul(__riscv_vle32_v_u32##lmul((const uint32_t *)x + j * count, vl), 2, vl),   \
            vl);                                                                                   \
        const vfloat32##lmul##_t size =                                                            \
            __riscv_vreinterpret_f32##lmul(__riscv_vsrl(sizes, 1, vl));                            \
        const vfloat32##lmul##_t inverse = __riscv_vfrdiv(size, INT8_MAX, vl);                     \
        __riscv_vsse32(&notes->scale, sizeof *notes, __riscv_vfmul(size, 1.0F / INT8_MAX, vl),     \
                       vl);                                                                        \
        const size_t run = bits == 8 ? TC_BLOCK : TC_RUN(bits);                                    \
        int8_t *steps = group->steps[0] + first;                                                   \
        for (size_t r = 0; r * run < TC_BLOCK; r++) {                                              \
            vint16##half##_t offset = __riscv_vmv_v_x_i16##half(0, vl);                            \
            for (size_t j = 0; j < run; j += 4, x += 4 * count, steps += 4 * TC_GROUP_BLOCKS) {    \
                vfloat32##lmul##_t v0, v1, v2, v3, *const v[] = {&v0, &v1, &v2, &v3};              \
                vint16##half##_t q0, q1, q2, q3, *const q[] = {&q0, &q1, &q2, &q3};                \
                UNROLL(i, 4,                                                                       \
                       *v[i] = __riscv_vfmul(__riscv_vle32_v_f32##lmul(x + i * count, vl),         \
                                             inverse, vl));                                        \
                UNROLL(i, 4, *q[i] = __riscv_vfncvt_x(*v[i], vl));                                 \
                if (bits != 8)                                                                     \
                    UNROLL(i, 4,                                                                   \
                           offset =                                                                \
                               __riscv_vnmsac(offset, (int16_t)(1 << (bits - 1)), *q[i], vl));     \
                UNROLL(i, 4,                                                                       \
                       __riscv_vse8(steps + i * TC_GROUP_BLOCKS, __riscv_vncvt_x(*q[i], vl), vl)); \
            }                                                                                      \
            if (bits != 8)                                                                         \
                __riscv_vsse16(&notes->offsets[r], sizeof *notes, offset, vl);                     \
        }                                                                                          \
    }

QUANTIZE(quantize_m2, m2, m1)
QUANTIZE(quantize_m4, m4, m2)

void tc_quantize_blocks(tc_input_group *group, size_t first, tc_input_note *notes, const float *x,
                        size_t count, unsigned bits)
{
    for (size_t at = 0, vl; at < count; at += vl) {
        vl = count - at < __riscv_vlenb() ? count - at : __riscv_vlenb();
        (2 * vl > __riscv_vlenb() ? quantize_m4 : quantize_m2)(group, first + at, notes + at,
                                                               x + at, count, vl, bits);
    }
}

#endif
