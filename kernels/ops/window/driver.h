/* The driver that all window operators share, float and int8: a sweep whose input has a halo.
 *
 * A call is a batch of images for each group. An image has four axes: channels, and three spatial
 * ones, of which the first have length 1 if it has fewer. Along each, output o reads the inputs
 * o * stride + t * dilation - pad_before, for its taps t. That covers channels too: a convolution
 * has a tap for each input channel and a stride of 0, and all else has one tap and a stride of 1.
 *
 * A step gets the *patch* of X that its outputs and taps reach, padded, and adds their effect to a
 * tile of Y. */
#ifndef KERNELS_OPS_WINDOW_DRIVER_H
#define KERNELS_OPS_WINDOW_DRIVER_H

#include <tilecore/sweep.h>

enum { CHANNELS, DEPTH, HEIGHT, WIDTH, WINDOW_AXES, MOST_SPATIAL_AXES = WINDOW_AXES - DEPTH };
enum { PORT_X, PORT_W, PORT_B };

typedef struct tc_window_axis {
    size_t inputs, outputs, taps;
    size_t stride, dilation, pad_before, pad_after;
} tc_window_axis;

typedef struct tc_window {
    tc_window_axis axis[WINDOW_AXES];
    size_t batch, groups;
    unsigned spatial_axes;
} tc_window;

/* The sweep's axes. Where channels do not mix, each input channel is a GROUP, and its outputs are
 * the FILTERs. Weights stay while the pixels and the images pass. */
enum { TAP_C, TAP_W, TAP_H, TAP_D, OUT_W, OUT_H, OUT_D, IMAGE, FILTER, GROUP };
enum { TAP_AXES = (1 << OUT_W) - 1 }; /* as a mask */
/* Its operands. */
enum { X, Y, W, B, WINDOW_OPERANDS };

/* For a spatial axis. */
static inline unsigned tc_tap_axis(unsigned axis)
{
    return TAP_W + WIDTH - axis;
}

static inline unsigned tc_output_axis(unsigned axis)
{
    return OUT_W + WIDTH - axis;
}

/* If stride and dilation have a common factor, only one input in this many is read. */
size_t tc_window_pace(const tc_window_axis *axis);

/* The sweep's halo. It counts only the inputs that some tap reaches, so its stride and dilation may
 * be less than the window's. */
static inline const tc_halo *tc_window_halo(const tc_sweep *sweep, unsigned axis)
{
    return &sweep->halo[WIDTH - axis];
}

/* A tensor's strides. For weights, `outer` is from one filter to the next. */
typedef struct tc_image_strides {
    ptrdiff_t outer, axis[WINDOW_AXES];
} tc_image_strides;

/* Starts a sweep that has only its call, with the operands X and Y. The others are optional, and
 * come in order. A pool passes over the taps that meet only padding, however many they are. */
void tc_window_describe(tc_sweep *sweep, const tc_window *window, tc_image_strides x,
                        tc_image_strides y, bool pools);
void tc_window_add_output(tc_sweep *sweep, unsigned port, tc_image_strides strides);
void tc_window_add_weights(tc_sweep *sweep, tc_image_strides strides);
void tc_window_add_bias(tc_sweep *sweep, ptrdiff_t stride);

/* For a pool: whether the step has several pixels of outputs, all of whose windows cover the same
 * inputs. It is then enough to compute the first, and repeat it. */
bool tc_window_pixels_agree(const tc_step *step);
void tc_window_repeat_first_pixel(tc_tile results, bool channels_last);

/* The taps that tiles may cut, unless the sweep is repeatable. All but the first keep the order of
 * an output's terms, so that its bits do not depend on the tiles, nor therefore on the engine. */
typedef enum tc_tap_cuts {
    TC_CUTS_ANY,
    TC_CUTS_NONE,
    TC_CUTS_CHANNELS,    /* for terms whose channel changes slowest */
    TC_CUTS_PIXELS_FIRST /* and fastest: channels are cut only when one pixel is left */
} tc_tap_cuts;

/* A way to compute steps. Its functions get a sweep with trial tiles, and the tiling data. */
typedef struct tc_window_method tc_window_method;
struct tc_window_method {
    struct {
        tc_axes cols, rows;
    } layout[WINDOW_OPERANDS];
    /* Of a step, as costs.h counts. */
    float (*cost)(const tc_window_method *method, const tc_sweep *sweep, const void *data);
    size_t (*scratch)(const tc_window_method *method, const tc_sweep *sweep, const void *data);
    /* It takes only whole windows and all channels, in whole strides of the input. */
    bool planar;
    bool whole_rows; /* Its tiles of outputs are never cut across. */
    tc_tap_cuts cuts;
    /* If not null, describes the sweep afresh before this method is tried. */
    void (*describe)(const tc_window_method *method, tc_sweep *sweep, const void *data);
};

/* Plans the sweep with the cheapest of the methods, which end with null, and gives that one. */
tc_status tc_window_plan(tc_sweep *sweep, tc_tiling *tiling, const tc_window *window,
                         const tc_window_method *const *methods, const tc_window_method **chosen);

/* The product of the tiles on the axes from `first` to `last`. */
float tc_tile_points(const tc_sweep *sweep, unsigned first, unsigned last);

#endif
