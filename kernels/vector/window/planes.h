/* Small two-dimensional windows over channels that do not mix. These kernels leave out the padding
 * themselves, so X needs no padded copy. An output's bits do not depend on the tile it is in. */
#ifndef KERNELS_VECTOR_WINDOW_PLANES_H
#define KERNELS_VECTOR_WINDOW_PLANES_H

#include <sys/param.h>
#include <tilecore/context.h>
#include <tilecore/tile.h>

/* The kinds of window, for the preprocessor. */
#define TC_MAXIMUM  1
#define TC_AVERAGE  2
#define TC_WEIGHTED 3

/* Output o of the tile reads positions first + o * stride + t * dilation, for its taps t. */
typedef struct tc_plane_axis {
    size_t inputs, outputs, taps, stride, dilation;
    ptrdiff_t first;
    ptrdiff_t counted_from, counted_to; /* the positions that an average counts */
} tc_plane_axis;

/* Steps count elements. In each operand, either channels or pixels are adjacent. */
typedef struct tc_planes {
    tc_plane_axis down, across;
    size_t channels;
    const void *x; /* position 0, which may lie outside the tile */
    size_t x_channel, x_col, x_row;
    void *y; /* its rows follow each other without a gap */
    size_t y_channel, y_col;
    const void *weights, *bias; /* for a convolution; the bias may be null */
    size_t weight_channel, weight_tap;
    bool counts_padding;
    void *scratch;
    size_t scratch_bytes; /* from tc_planes_scratch */
} tc_planes;

/* Each kind of window has two: `roll` for adjacent channels, and `masked` for adjacent pixels. */
typedef void tc_planes_kernel(const tc_planes *planes);

enum {
    /* Holds the masks of a 3x3 window for 500 pixels, which then pass one channel after another. */
    TC_PLANES_LEAST_SCRATCH = 1024,
    TC_PLANES_STRIP_BYTES = 16, /* that say where one vector of windows lies */
    /* In a masked kernel. Their totals and inputs take 24 registers. With their outputs they also
     * fit a 4-way cache, when planes are a power of two apart. */
    TC_CHANNELS_ABREAST = 3,
};

/* At least a mask for each tap and one more and, for an average, two groups of four registers. */
static inline size_t tc_planes_scratch(size_t taps, bool averages)
{
    const size_t vlen = tc_device()->vlen, mask = howmany(vlen, 64);
    const size_t needed = 8 * (howmany(taps * mask, 8) + howmany(mask, 8)) + TC_PLANES_STRIP_BYTES +
                          (averages ? vlen : vlen / 4);
    return MAX(needed, TC_PLANES_LEAST_SCRATCH);
}

/* z /= count, with the bits that these kernels give an average. `data` is z's. */
typedef void tc_averaging_kernel(void *data, tc_tile z, double count);

#endif
