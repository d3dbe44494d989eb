/* Convolution and pooling of one patch: the part of a layer that is in local memory at once. */
#ifndef KERNELS_VECTOR_INT8_PATCH_H
#define KERNELS_VECTOR_INT8_PATCH_H

#include <stddef.h>
#include <sys/param.h>

#include "kernels/vector/int8/rescale.h"

/* A build for size leaves out code that only saves time, and only for rare layers. */
#ifdef __OPTIMIZE_SIZE__
enum { TC_INT8_SHORT_CUTS = false };
#else
enum { TC_INT8_SHORT_CUTS = true };
#endif

/* How a window moves along the height or the width. */
typedef struct tc_int8_axis {
    size_t in, out, taps, stride, dilation, before;
} tc_int8_axis;

typedef struct tc_int8_layer {
    tc_int8_axis down, across;
    size_t outputs;    /* channels, of all groups */
    size_t multiplier; /* outputs for each input channel, where channels do not mix; else 0 */
    tc_int8_range range;
    int32_t x_zero_point;
    tc_rescale mean;
    bool large_factors; /* some channel has no shift to the right */
    bool pairs_of_taps; /* no weight is -128, so the sum of two products fits 16 bits */
    int8_t w_zero_point;
} tc_int8_layer;

typedef struct tc_int8_extent {
    size_t rows, cols, outputs;           /* of the result */
    size_t taps_down, taps_across, depth; /* of the window; `depth` counts input channels */
} tc_int8_extent;

typedef struct tc_int8_patch {
    const tc_int8_layer *layer;
    tc_int8_extent size;
    size_t top, left; /* in the layer's result */
    const int8_t *x;  /* with its padding in place */
    size_t x_row, x_pixel;
    const int8_t *w; /* a row for each tap and channel, a column for each output */
    size_t w_pitch;
    const int32_t *bias, *multiplier, *shift;
    int8_t *y;
    size_t y_pixel;
    /* A window too large for one patch is summed in parts, in [pixels][outputs] of `sums`. */
    int32_t *sums;
    bool resumes, suspends;
    void *scratch;
    size_t scratch_bytes;
} tc_int8_patch;

typedef void tc_int8_compute(const tc_int8_patch *patch);

/* Convolution with output channels in the lanes, of this many pixels at once. */
enum { TC_INT8_PIXELS_AT_ONCE = 6 };
tc_int8_compute tc_int8_conv_by_channels;

/* The same, one pixel at a time, on the shortest vectors that hold the outputs. */
enum { TC_INT8_GATHERS_IN_A_ROUND = 8 }; /* which share a load of x, if a register holds it */
tc_int8_compute tc_int8_conv_singly;

/* The rows of weights that one of its vectors holds. Spreading x over them takes a gather. On
 * cores with long registers that costs a cycle a lane, and pays only for very few outputs. */
static inline size_t tc_int8_terms_at_once(const tc_int8_layer *layer, const tc_int8_extent *size,
                                           size_t lanes)
{
    enum { QUICK_GATHER_LANES = 32, VERY_FEW_OUTPUTS = 4, FEWEST_TERMS = 2 };
    enum { MOST_LANES = 128 }; /* which a byte can number */
    const size_t outputs = size->outputs;
    if (!TC_INT8_SHORT_CUTS || outputs != layer->outputs || FEWEST_TERMS * outputs > lanes ||
        (lanes > QUICK_GATHER_LANES && outputs > VERY_FEW_OUTPUTS))
        return 1;
    size_t run = size->depth * (layer->across.dilation == 1 ? size->taps_across : 1);
    return run < FEWEST_TERMS ? 1 : MIN(MIN(lanes, MOST_LANES) / outputs, run);
}

/* Convolution with pixels in the lanes, for few output channels. It takes whole windows, and an
 * input of tc_int8_plane_length() * stride pixels along each axis. */
tc_int8_compute tc_int8_conv_by_pixels;
size_t tc_int8_conv_by_pixels_scratch(const tc_int8_layer *layer, const tc_int8_extent *size);

static inline size_t tc_int8_plane_length(const tc_int8_axis *axis, size_t outputs)
{
    return outputs + (axis->taps - 1) * axis->dilation / axis->stride;
}

/* Depthwise convolution, of this many vectors of pixels at once. */
enum { TC_INT8_DEPTHWISE_VECTORS = 4 };
tc_int8_compute tc_int8_depthwise;
size_t tc_int8_depthwise_scratch(const tc_int8_layer *layer, const tc_int8_extent *size);

/* Runs one of those that can resume, for weights with a zero point. It takes scratch for the sums,
 * besides that one's own. */
void tc_int8_offset_weights(const tc_int8_patch *patch, tc_int8_compute *compute);

/* Pooling, on vectors twice as long as the others'. Its taps are cheap, so splitting the columns
 * pays only if a vector then holds this many pixels. */
enum { TC_INT8_PIXELS_TO_SPLIT_FOR = 4 };
tc_int8_compute tc_int8_max_pool, tc_int8_average_pool, tc_int8_mean;
size_t tc_int8_pool_scratch(const tc_int8_layer *layer, const tc_int8_extent *size);

#endif
