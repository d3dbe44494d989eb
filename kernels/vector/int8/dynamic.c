#include "kernels/vector/int8/dynamic.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "kernels/vector/intrinsics.h"

#if __riscv_v_elen_fp >= 32

tc_float_range tc_widen_range(tc_float_range range, const float *x, size_t n)
{
    const size_t lanes = __riscv_vsetvl_e32m4(n);
    vfloat32m4_t least = __riscv_vfmv_v_f_f32m4(range.least, lanes);
    vfloat32m4_t most = __riscv_vfmv_v_f_f32m4(range.most, lanes);
    for (size_t vl; n > 0; n -= vl, x += vl) {
        vl = __riscv_vsetvl_e32m4(MIN(n, lanes));
        const vfloat32m4_t a = __riscv_vle32_v_f32m4(x, vl);
        least = __riscv_vfmin_tu(least, least, a, vl);
        most = __riscv_vfmax_tu(most, most, a, vl);
    }
    const vfloat32m1_t zero = __riscv_vfmv_s_f_f32m1(0, 1);
    return (tc_float_range){__riscv_vfmv_f(__riscv_vfredmin(least, zero, lanes)),
                            __riscv_vfmv_f(__riscv_vfredmax(most, zero, lanes))};
}

tc_row_affine tc_affine_for(tc_float_range range, bool symmetric)
{
    if (range.least == range.most)
        return (tc_row_affine){1, 0, 1};
    if (symmetric) {
        const float size = MAX(-range.least, range.most);
        return (tc_row_affine){size / INT8_MAX, 0, INT8_MAX / size};
    }
    /* The zero point is measured from the end that is nearer to it. */
    const double scale = ((double)range.most - range.least) / UINT8_MAX;
    const double below = -range.least / scale, above = range.most / scale;
    const double zero_point =
        below - INT8_MIN < above + INT8_MAX ? INT8_MIN + below : INT8_MAX - above;
    const double held = MIN(MAX(zero_point, INT8_MIN), INT8_MAX);
    return (tc_row_affine){(float)scale, (float)(int32_t)(held + copysign(0.5, held)),
                           1 / (float)scale};
}

void tc_quantize_row(int8_t *y, const float *x, size_t n, float inverse, float zero_point)
{
    /* Adding this, with a value's sign, and then truncating takes its ties away from zero. */
    const vfloat32m8_t nearly_half =
        __riscv_vfmv_v_f_f32m8(0x1.fffffep-2F, __riscv_vsetvlmax_e32m8());
    for (size_t vl; n > 0; n -= vl, x += vl, y += vl) {
        vl = __riscv_vsetvl_e32m8(n);
        vfloat32m8_t a = __riscv_vfmul(__riscv_vle32_v_f32m8(x, vl), inverse, vl);
        if (zero_point != 0)
            a = __riscv_vfadd(a, zero_point, vl);
        a = __riscv_vfadd(a, __riscv_vfsgnj(nearly_half, a, vl), vl);
        __riscv_vse8(y, __riscv_vnclip(__riscv_vfncvt_rtz_x(a, vl), 0, __RISCV_VXRM_RNU, vl), vl);
    }
}

void tc_scale_sums(const tc_scaled_sums *job)
{
    for (size_t col = 0, vl; col < job->cols; col += vl) {
        vl = __riscv_vsetvl_e32m4(job->cols - col);
        const float *channel = job->channels + col, *of_row = job->of_rows;
        const vfloat32m4_t scales = __riscv_vle32_v_f32m4(channel, vl);
        const vint32m4_t weights =
            __riscv_vfcvt_rtz_x(__riscv_vle32_v_f32m4(channel + job->channels_pitch, vl), vl);
        const vfloat32m4_t bias = __riscv_vle32_v_f32m4(channel + 2 * job->channels_pitch, vl);
        float *y = (float *)job->y + col;
        for (size_t rows = job->rows; rows > 0;
             rows--, y += job->y_pitch, of_row += job->of_rows_pitch) {
            vint32m4_t sums = __riscv_vle32_v_i32m4((const int32_t *)y, vl);
            const vfloat32m4_t factors = __riscv_vfmul(scales, of_row[0], vl);
            sums = __riscv_vnmsac(sums, (int32_t)of_row[1], weights, vl);
            __riscv_vse32(y, __riscv_vfmadd(__riscv_vfcvt_f(sums, vl), factors, bias, vl), vl);
        }
    }
}

#endif
