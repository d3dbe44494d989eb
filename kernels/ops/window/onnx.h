/* What ONNX's window operators share: their attributes, and tiles in one of two layouts. */
#ifndef KERNELS_OPS_WINDOW_ONNX_H
#define KERNELS_OPS_WINDOW_ONNX_H

#include "kernels/ops/activation.h"
#include "kernels/ops/window/driver.h"
#include "kernels/vector/window/planes.h"
#include "kernels/vector/window/slide.h"

enum { PORT_Y, PORT_INDICES };

typedef enum tc_window_kind {
    TC_WINDOW_MAX,
    TC_WINDOW_SUM,
    TC_WINDOW_DEPTHWISE,
    TC_WINDOW_MATMUL,
} tc_window_kind;

typedef struct tc_layer_method tc_layer_method;

/* The tiling data. */
typedef struct tc_window_layer {
    tc_window window;
    tc_window_kind kind;
    tc_dtype dtype;
    bool indices, counts_padding;
    bool repeatable;    /* its results' bits depend on its tiles */
    bool channels_last; /* in X's tiles, whatever the tensors' strides */
    const tc_layer_method *method;
    tc_activation *activation; /* may be null */
} tc_window_layer;

/* The part of an axis that one step works on. */
typedef struct tc_window_span {
    tc_range outputs, taps;
    size_t output_step, tap_step; /* in elements of the patch */
    size_t result_step;           /* from one output to the next */
} tc_window_span;

typedef struct tc_window_step {
    const tc_call *call;
    const tc_window_layer *layer;
    size_t image;
    tc_window_span span[WINDOW_AXES];
    bool first, last; /* of the steps that share these results */
    /* With channels as rows or as columns. Results are f32 for sums of f16. */
    tc_tile patch, results;
    const tc_step *of_sweep; /* for any weights and bias, or indices */
} tc_window_step;

struct tc_layer_method {
    tc_window_method driver;
    bool channels_last;
    /* X's tile is all the pixels of its channels, with no padding. They take the axis TAP_C. */
    bool whole_planes;
    uint8_t pitched; /* bit i: operand i's tiles may have gaps between their rows */
    void (*compute)(const tc_window_step *step); /* null for the operator's `slide` */
    void (*kernel)(const tc_block *block);       /* null for tc_window_kernel */
};
/* The `describe` of every such method. */
void tc_describe_layer(const tc_window_method *method, tc_sweep *sweep, const void *layer);

#define PIXELS       TC_AXES(OUT_W, OUT_H, OUT_D)
#define ALL_OPERANDS ((1 << WINDOW_OPERANDS) - 1)

/* Methods to choose from, which end with null. */
typedef struct tc_layer_methods {
    const tc_window_method *list[4];
} tc_layer_methods;

/* Each lists the methods that suit a layer, and says whether it must be `repeatable`. The first is
 * for TC_WINDOW_MATMUL, and the second for the other kinds. */
tc_layer_methods tc_product_methods(tc_window_layer *layer, const tc_call *call);
tc_layer_methods tc_plane_methods(tc_window_layer *layer, const tc_call *call);
/* Only the sliding kernels, which take any pool or depthwise convolution. */
tc_layer_methods tc_sliding_methods(tc_window_layer *layer, const tc_call *call);

/* With channels first, and last. They take any window. */
extern const tc_layer_method tc_sliding_pools[2], tc_sliding_depthwise[2];

/* What an operator supplies. */
typedef struct tc_window_rule {
    tc_status (*describe)(tc_window_layer *layer, const tc_call *call); /* all but the layout */
    tc_layer_methods (*methods)(tc_window_layer *layer, const tc_call *call);
    void (*slide)(const tc_window_step *step);
    tc_planes_kernel *const *roll, *const *masked; /* by type */
} tc_window_rule;

tc_status tc_window_infer(const tc_call *call);
tc_status tc_window_tiling(const tc_call *call, tc_tiling *tiling);
void tc_window_kernel(const tc_block *block);

#define TC_WINDOW_OPERATOR(...)                                                                    \
    .strided = true, .infer = tc_window_infer, .tiling = tc_window_tiling,                         \
    .kernel = tc_window_kernel, .data = &(const tc_window_rule)                                    \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

#define TC_NO_INT64S(name) TC_LIST_ATTR(name, TC_ATTR_INT64_LIST, NULL, 0)
#define TC_WINDOW_ATTRS                                                                            \
    TC_STRING_ATTR("auto_pad", "NOTSET"), TC_NO_INT64S("dilations"), TC_NO_INT64S("pads"),         \
        TC_NO_INT64S("strides")

/* For `describe`. These two fill in the batch, the type and the axes, with channels as for a pool:
 * for one window over each whole image, or for the window of TC_WINDOW_ATTRS and kernel_shape. */
tc_status tc_window_whole(tc_window_layer *layer, const tc_call *call);
tc_status tc_window_from_attributes(tc_window_layer *layer, const tc_call *call,
                                    const tc_shape *weights, bool ceil_mode);
/* An int attribute that must be 0 or 1. */
tc_status tc_window_flag(const tc_call *call, const char *name, bool *flag);

tc_image_strides tc_strides_of(const tc_tensor *tensor);
bool tc_has_channels_last(const tc_tensor *tensor);
/* Whether one channel of one window, with its weights, surely fits local memory on any engine. */
bool tc_window_is_small(const tc_window_layer *layer);

/* For methods: the scratch for any f32 sums of f16, and for a value of each channel: a widened
 * bias, or a pool's partial result. */
size_t tc_window_scratch(const tc_window_method *method, const tc_sweep *sweep, const void *layer);

/* For `compute`: a sliding kernel on the step's tiles. */
void tc_window_slide(const tc_window_step *step, tc_slide_kernel *const *table, bool accumulate);

/* The step's bias, in the type of its results. */
tc_tile tc_window_bias(const tc_window_step *step);

/* Pools a step's patch into its results: by sliding, or by rows if there is only one pixel. */
typedef struct tc_window_pooling {
    tc_slide_kernel *const *slide;
    void (*reduce_rows)(tc_tile z, tc_tile x);
    void (*combine)(tc_tile z, tc_tile x, tc_tile y);
} tc_window_pooling;
void tc_window_pool(const tc_window_step *step, const tc_window_pooling *pooling);

/* The axis at a place in the tiles' layout, the outermost being 0. */
static inline unsigned tc_window_axis_at(const tc_window_layer *layer, unsigned place)
{
    return (place + layer->channels_last) % WINDOW_AXES;
}

/* Of `count` positions `step` apart, those from 0 up to `length`. */
tc_range tc_window_clip(ptrdiff_t first, size_t step, size_t count, size_t length);

/* The step, cut down to the first pixel of its outputs. */
tc_window_step tc_window_first_pixel(const tc_window_step *step);

#endif
