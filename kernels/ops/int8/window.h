/* int8 convolution and pooling, on the window driver. */
#ifndef KERNELS_OPS_INT8_WINDOW_H
#define KERNELS_OPS_INT8_WINDOW_H

#include "kernels/ops/int8/quantization.h"
#include "kernels/ops/window/driver.h"
#include "kernels/vector/int8/patch.h"

enum { PORT_CHANNELS = PORT_B };
enum { CHANNEL_ROWS = 3, MOST_METHODS = 3 };

/* A way to compute patches, and what the tiling must know of it. */
typedef struct tc_int8_method {
    tc_int8_compute *compute;
    size_t (*scratch)(const tc_int8_layer *layer, const tc_int8_extent *size); /* may be null */
    /* Of a patch, as costs.h counts. */
    float (*cost)(const tc_int8_layer *layer, const tc_int8_extent *size);
    bool planar; /* as in tc_window_method */
} tc_int8_method;

/* The tiling data. The operator sets the layer's arithmetic, and the tiling all else. */
typedef struct tc_int8_window {
    tc_int8_layer layer;
    tc_int8_compute *compute;
    size_t sums_bytes, scratch_bytes;
} tc_int8_window;

#define WINDOW_ATTRS                                                                               \
    TC_LIST_ATTR("strides", TC_ATTR_INT64_LIST, NULL, 0),                                          \
        TC_LIST_ATTR("pads", TC_ATTR_INT64_LIST, NULL, 0)

/* Item `index` of a list attribute that is empty, which gives `least`, or has `length` items. */
size_t tc_int8_list_item(const tc_call *call, const char *name, size_t index, size_t length,
                         size_t least);

/* Axis 0 (down) or 1 (across) of the call's x, from its "strides" and "pads". */
tc_window_axis tc_int8_read_axis(const tc_call *call, unsigned axis, size_t taps, size_t dilation);

/* A window of one pixel on images of one pixel, whose channels do not mix. */
tc_window tc_int8_pixel_window(size_t images, size_t channels, size_t outputs);

/* Plans with the cheapest of the methods, which end with null. The call's tensors are dense, and
 * it has weights if it has a second input. */
tc_status tc_int8_tile_window(const tc_call *call, tc_tiling *tiling, tc_window window,
                              int8_t padding, const tc_int8_method *const *methods);

#endif
