/* The two ends of a product whose float input is quantised as it comes, in TFLite's way. */
#ifndef KERNELS_VECTOR_INT8_DYNAMIC_H
#define KERNELS_VECTOR_INT8_DYNAMIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct tc_float_range {
    float least, most;
} tc_float_range;

/* A byte is x * inverse + zero_point, with ties away from zero. */
typedef struct tc_row_affine {
    float scale, zero_point, inverse;
} tc_row_affine;

/* Widens the range to cover x, whose NaNs it passes over. */
tc_float_range tc_widen_range(tc_float_range range, const float *x, size_t n);
/* For a range that holds zero. */
tc_row_affine tc_affine_for(tc_float_range range, bool symmetric);
void tc_quantize_row(int8_t *y, const float *x, size_t n, float inverse, float zero_point);

/* Sums that become floats where they lie. Each row of `of_rows` is a scale and a zero point; the
 * rows of `channels` are scales, sums of weights and biases. */
typedef struct tc_scaled_sums {
    void *y;
    const float *of_rows, *channels;
    size_t rows, cols, y_pitch, of_rows_pitch, channels_pitch;
} tc_scaled_sums;
void tc_scale_sums(const tc_scaled_sums *job);

#endif
