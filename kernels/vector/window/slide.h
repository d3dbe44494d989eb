/* Combining the taps of a window for each output, in the local buffer. */
#ifndef KERNELS_VECTOR_WINDOW_SLIDE_H
#define KERNELS_VECTOR_WINDOW_SLIDE_H

#include <tilecore/tile.h>

/* A matrix of outputs, whose rows are vectors. Steps count elements. */
typedef struct tc_slide {
    size_t rows, row_step, lanes, lane_step;
    size_t taps[3], tap_step[3]; /* outermost first; none is zero */
    const void *patch;
    const void *weights; /* the first tap's: one for each lane, or one for all */
    size_t weight_step;
    bool weight_for_each_lane;
    bool accumulate; /* or else the results are not read */
    void *results;   /* dense; sums of f16 are f32 */
} tc_slide;
typedef void tc_slide_kernel(const tc_slide *slide);

/* One tap's offer to a row of running maxima. An index below zero marks one with no value yet. */
typedef struct tc_offer {
    size_t count;
    const void *values;
    size_t value_step;
    int64_t first_index, index_step;
    void *maxima;
    int64_t *indices;
} tc_offer;
typedef void tc_offer_kernel(tc_offer offer);

/* Copies a box of a patch, whose axes may overlap there, to a dense tile. Steps and starts count
 * elements. The axes come innermost first; none is empty. */
typedef struct tc_unrolled_axis {
    size_t count, to_step, patch_step;
} tc_unrolled_axis;
void tc_unroll(tc_tile to, size_t to_start, tc_tile patch, size_t patch_start,
               const tc_unrolled_axis *axes, size_t count);

/* Makes a copy of the patch for each shift. A row of the patch is a channel: rows of an image as
 * wide as `to`, which is dense and has `rows_each` for each channel. Element i of a row becomes the
 * image's element i + shift, or zero if that has none. Any spare rows are left undefined. Neither
 * is empty. */
typedef struct tc_shifts {
    ptrdiff_t first;
    size_t step, count;
} tc_shifts;
void tc_shift_rows(const tc_tile *to, size_t rows_each, const tc_tile *patch,
                   const tc_shifts *shifts);

/* Repeats the first `count` steps, so that there are `times` as many. */
void tc_repeat_steps(int32_t *steps, size_t count, size_t times);

#endif
