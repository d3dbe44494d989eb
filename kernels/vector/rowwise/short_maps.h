/* The last pass over short rows, which reduce/short_rows.h describes. */
#ifndef KERNELS_VECTOR_ROWWISE_SHORT_MAPS_H
#define KERNELS_VECTOR_ROWWISE_SHORT_MAPS_H

#include "kernels/vector/reduce/short_rows.h"
#include "kernels/vector/rowwise/common.h"

/* The steps of a map, which are taken in this order. */
enum { LESS_CENTRE = 1, LESS_SPREAD = 2, TIMES_SPREAD = 4, TIMES_SCALE = 8, PLUS_BIAS = 16 };

INLINE rows_t input_rows(const tc_rowwise_job *job)
{
    return (rows_t){job->x.first, job->x.pitch, false};
}

INLINE rows_t output_rows(const tc_rowwise_job *job)
{
    return (rows_t){job->y, job->y_pitch, false};
}

/* `steps` is a constant, and any weights are shared. `to` may be `from`. */
INLINE void map_short_rows(const tc_rowwise_job *job, rows_t to, rows_t from, unsigned steps)
{
    const size_t count = job->x.count, length = job->x.length, lanes = half_max_length();
    const elem_t *scales = job->scale.first, *biases = job->bias.first;
    cursor x = cursor_on(from), y = cursor_on(to);
    cursor centres = cursor_on_array(job->centres), spreads = cursor_on_array(job->spreads);
    for (size_t left = count;; left -= TC_ROWS_TOGETHER) {
        if (TC_UNLIKELY(left < TC_ROWS_TOGETHER)) {
            keep_within(&x, left), keep_within(&y, left);
            keep_within(&centres, left), keep_within(&spreads, left);
        }
        wide_t centre[TC_ROWS_TOGETHER], spread[TC_ROWS_TOGETHER];
        if (steps & LESS_CENTRE)
            EACH_ROW_TOGETHER(k, centre[k] = *(wide_t *)row_of(&centres, k));
        if (steps & (LESS_SPREAD | TIMES_SPREAD))
            EACH_ROW_TOGETHER(k, spread[k] = *(wide_t *)row_of(&spreads, k));
        for (size_t at = 0; at < length; at += lanes) {
            const size_t vl = MIN(length - at, lanes);
            half_vec_t v0, v1, v2, v3, *const v[] = {&v0, &v1, &v2, &v3};
            EACH_ROW_TOGETHER(k, *v[k] = load_half(&x, k, from.wide, at, vl));
            if (steps & LESS_CENTRE)
                EACH_ROW_TOGETHER(k, *v[k] = __riscv_vfsub(*v[k], centre[k], vl));
            if (steps & LESS_SPREAD)
                EACH_ROW_TOGETHER(k, *v[k] = __riscv_vfsub(*v[k], spread[k], vl));
            if (steps & TIMES_SPREAD)
                EACH_ROW_TOGETHER(k, *v[k] = __riscv_vfmul(*v[k], spread[k], vl));
            if (steps & PLUS_BIAS) {
                half_vec_t scale = load_and_widen_half(scales + at, vl);
                half_vec_t bias = load_and_widen_half(biases + at, vl);
                EACH_ROW_TOGETHER(k, *v[k] = __riscv_vfmadd(*v[k], scale, bias, vl));
            } else if (steps & TIMES_SCALE) {
                half_vec_t scale = load_and_widen_half(scales + at, vl);
                EACH_ROW_TOGETHER(k, *v[k] = __riscv_vfmul(*v[k], scale, vl));
            }
            EACH_ROW_TOGETHER(k, store_half(&y, k, to.wide, at, *v[k], vl));
        }
        if (left <= TC_ROWS_TOGETHER)
            return;
        advance(&x), advance(&y), advance(&centres), advance(&spreads);
    }
}

#endif
