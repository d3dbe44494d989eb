/* QConv, QDepthwiseConv and QFullyConnected. */

#include <string.h>

#include "kernels/ops/costs.h"
#include "kernels/ops/int8/window.h"

/* From this multiplier up, a depthwise convolution goes faster as a grouped one. */
enum { LARGE_MULTIPLIER = 32 };
/* Far more than the one copy of x that halving the depth adds, so that this counts as a saving. */
enum { CLASH_COPIES = 8 };

/* Of one vector of results, with `depth` multiplications for each tap. */
static float vector_cost(const tc_int8_extent *size, size_t depth)
{
    return (float)(size->taps_down * size->taps_across * depth) * COST_INT8_TAP + COST_INT8_RESULT;
}

/* A vector of twice the usual length counts as two. */
static float cost_of_one_pixel(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    const size_t lanes = tc_group_lanes(), terms = tc_int8_terms_at_once(layer, size, lanes);
    const size_t runs = size->taps_down * (layer->across.dilation == 1 ? 1 : size->taps_across);
    const size_t run = size->taps_down * size->taps_across * size->depth / runs;
    const size_t vectors = size->outputs <= lanes ? 1 : round_up(howmany(size->outputs, lanes), 2);
    const size_t round = TC_INT8_GATHERS_IN_A_ROUND * terms;
    const unsigned step = terms == 1                 ? COST_INT8_SINGLE_TAP
                          : round <= MIN(lanes, run) ? COST_INT8_GATHERED
                                                     : COST_INT8_LONE_GATHERED;
    float sums = (float)runs * ((float)howmany(run, terms) * (float)step + COST_INT8_RUN);
    return (sums + COST_INT8_SINGLE_RESULT + (terms > 1 ? COST_INT8_FOLD : 0)) * (float)vectors;
}

static float cost_singly(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    return (float)(size->rows * size->cols) * cost_of_one_pixel(layer, size);
}

/* Pixels go several at once, and a few left over go singly. */
static float cost_by_channels(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    size_t pixels = size->rows * size->cols, rest = pixels % TC_INT8_PIXELS_AT_ONCE;
    size_t left = rest <= TC_INT8_PIXELS_AT_ONCE / 2 ? rest : 0;
    size_t vectors =
        round_up(pixels - left, TC_INT8_PIXELS_AT_ONCE) * howmany(size->outputs, tc_group_lanes());
    return vector_cost(size, size->depth) * (float)vectors +
           (float)left * cost_of_one_pixel(layer, size);
}

/* Each input is gathered into a plane, four at a time if that keeps them aligned, and each result
 * is scattered. One output waits for its own sums, so it takes as long as two. */
static float cost_by_pixels(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    const size_t lanes = tc_group_lanes(), cols = tc_int8_plane_length(&layer->across, size->cols);
    size_t plane = round_up(tc_int8_plane_length(&layer->down, size->rows) * cols, lanes);
    float inputs =
        (float)plane * (float)(layer->down.stride * layer->across.stride) * (float)size->depth;
    size_t vectors = howmany((size->rows - 1) * cols + size->cols, lanes) * MAX(size->outputs, 2);
    return inputs * (size->depth % sizeof(int32_t) ? COST_COPY_STRIDED : COST_INT8_PLANED) +
           (float)vectors * (vector_cost(size, size->depth) + (float)lanes * COST_PICKED);
}

/* Each tap loads its own inputs, which doubles its cost. */
static float cost_depthwise(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    const size_t lanes = tc_group_lanes();
    size_t in_a_vector = MAX(lanes / size->depth, 1);
    size_t vectors =
        round_up(size->rows * howmany(size->cols, in_a_vector), TC_INT8_DEPTHWISE_VECTORS);
    return vector_cost(size, 2) *
           (float)(vectors * howmany(size->depth, lanes) * layer->multiplier);
}

/* It uses no scratch. But the inputs of pixels that go at once must not all share a set of the
 * cache, so such a tile asks for more than there is, by several copies of its x. Planning then cuts
 * its depth, and x is copied with a shorter pitch. */
static size_t scratch_by_channels(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    const uint64_t pitch = (uint64_t)layer->across.stride * size->depth;
    const size_t ways = tc_device()->caches.l1_ways,
                 way_bytes = ways ? tc_device()->caches.l1_bytes / ways : 0;
    if (!way_bytes || pitch % way_bytes || size->cols <= ways)
        return 0;
    return (size_t)MIN(tc_device()->local_bytes + CLASH_COPIES * pitch * size->cols, INT32_MAX);
}

static const tc_int8_method by_channels = {tc_int8_conv_by_channels, scratch_by_channels,
                                           cost_by_channels, false};
static const tc_int8_method singly = {tc_int8_conv_singly, NULL, cost_singly, false};
static const tc_int8_method by_pixels = {tc_int8_conv_by_pixels, tc_int8_conv_by_pixels_scratch,
                                         cost_by_pixels, true};
static const tc_int8_method depthwise = {tc_int8_depthwise, tc_int8_depthwise_scratch,
                                         cost_depthwise, false};

/* The same for weights with a zero point. */
#define WITH_OFFSET(method, price)                                                                 \
    static void offset_##method(const tc_int8_patch *patch)                                        \
    {                                                                                              \
        tc_int8_offset_weights(patch, (method).compute);                                           \
    }                                                                                              \
    static const tc_int8_method method##_with_offset = {offset_##method, scratch_with_offset,      \
                                                        price, false}

static size_t scratch_with_offset(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    const float sums = (float)size->rows * (float)size->cols * (float)size->outputs;
    return (size_t)MIN(sums, (float)tc_device()->local_bytes) * sizeof(int32_t) +
           (layer->multiplier ? tc_int8_depthwise_scratch(layer, size) : 0);
}

WITH_OFFSET(by_channels, cost_by_channels);
WITH_OFFSET(singly, cost_singly);
WITH_OFFSET(depthwise, cost_depthwise);

/* An operator's data. A program links only the methods of the operators that it names. */
typedef struct repertoire {
    const tc_int8_method *by_channels, *singly, *by_pixels, *depthwise; /* null if it lacks one */
    bool has_depthwise_weights;
    const struct repertoire *with_offset; /* if it has the attribute w_zero_point */
} repertoire;

static const repertoire offset_methods = {.by_channels = &by_channels_with_offset,
                                          .singly = &singly_with_offset,
                                          .depthwise = &depthwise_with_offset};

#define MIXING_METHODS .by_channels = &by_channels, .singly = &singly, .by_pixels = &by_pixels

static const tc_shape *weights_shape(const tc_call *call, int rank, const char *layout)
{
    const tc_tensor *w = call->args.in[PORT_W];
    const tc_shape *channels = &call->args.in[PORT_CHANNELS]->shape;
    if (w->shape.rank != rank || tc_tensor_count(w) == 0)
        tc_abort(TC_ERROR_SHAPE, "w has shape %s, and must be %s with no zero",
                 tc_shape_format(&w->shape).text, layout);
    size_t outputs = w->shape.dim[rank - 1];
    if (!tc_shape_equal(channels, &TC_SHAPE(CHANNEL_ROWS, outputs)))
        tc_abort(TC_ERROR_SHAPE, "channels has shape %s, and must be [%d,%zu]",
                 tc_shape_format(channels).text, CHANNEL_ROWS, outputs);
    return &w->shape;
}

static __attribute__((noreturn)) void refuse_channels(const tc_call *call)
{
    tc_abort(TC_ERROR_SHAPE, "x has shape %s, whose channels do not suit w's %s",
             tc_shape_format(&call->args.in[PORT_X]->shape).text,
             tc_shape_format(&call->args.in[PORT_W]->shape).text);
}

/* Makes it a convolution of `groups` groups, whose channels mix. */
static void mix_channels(tc_window *window, size_t groups)
{
    tc_window_axis *channels = &window->axis[CHANNELS];
    window->groups = groups;
    channels->taps = channels->inputs /= groups;
    channels->outputs /= groups;
    channels->stride = 0;
}

/* The depthwise loops keep offsets in 32 bits. */
static bool suits_depthwise(const tc_window *window)
{
    size_t inputs = window->batch, outputs = window->batch;
    for (unsigned i = 0; i < WINDOW_AXES; i++)
        if (__builtin_mul_overflow(inputs, window->axis[i].inputs, &inputs) ||
            __builtin_mul_overflow(outputs, window->axis[i].outputs, &outputs))
            return false;
    return MAX(inputs, outputs) <= INT32_MAX;
}

static tc_window describe_conv(const tc_call *call)
{
    const repertoire *has = call->op->data;
    const bool is_depthwise = has->has_depthwise_weights;
    const tc_shape *x = &call->args.in[PORT_X]->shape;
    const tc_shape *w =
        is_depthwise ? weights_shape(call, 3, "[KH,KW,O]") : weights_shape(call, 4, "[KH,KW,C,O]");
    const size_t channels = x->dim[3], outputs = w->dim[w->rank - 1];
    tc_window window = tc_int8_pixel_window(x->dim[0], channels, outputs);
    for (unsigned i = 0; i < 2; i++)
        window.axis[HEIGHT + i] =
            tc_int8_read_axis(call, i, w->dim[i], tc_int8_list_item(call, "dilations", i, 2, 1));
    size_t depth = is_depthwise ? 1 : w->dim[2], groups = channels / depth;
    if (groups == 0 || channels % depth || outputs % groups)
        refuse_channels(call);
    const bool one_to_one = outputs == 1 && suits_depthwise(&window);
    const bool better_mixed = (groups == 1 && !one_to_one) || outputs / groups >= LARGE_MULTIPLIER;
    if (depth > 1 || !has->depthwise || (better_mixed && has->singly))
        mix_channels(&window, groups);
    return window;
}

static tc_status infer_conv(const tc_call *call)
{
    const tc_window w = describe_conv(call);
    return tc_set_output(call, 0, TC_I8,
                         &TC_SHAPE(w.batch, w.axis[HEIGHT].outputs, w.axis[WIDTH].outputs,
                                   w.groups * w.axis[CHANNELS].outputs));
}

static tc_status tile(const tc_call *call, tc_tiling *tiling, tc_window window)
{
    const repertoire *has = call->op->data;
    tc_int8_layer *layer = &TC_TILING_DATA(tiling, tc_int8_window)->layer;
    const tc_tensor *w = call->args.in[PORT_W];
    const size_t outputs = w->shape.dim[w->shape.rank - 1];
    const int8_t padding = (int8_t)tc_int8_value(call, "x_zero_point", TC_I8);
    layer->range = tc_int8_clamp(call, tc_int8_value(call, "y_zero_point", TC_I8));
    if (has->with_offset &&
        (layer->w_zero_point = (int8_t)tc_int8_value(call, "w_zero_point", TC_I8)))
        has = has->with_offset;
    layer->pairs_of_taps = !memchr(w->data, INT8_MIN, tc_tensor_count(w));
    const int32_t *multiplier = (const int32_t *)call->args.in[PORT_CHANNELS]->data + outputs;
    const int32_t *shift = multiplier + outputs;
    for (size_t i = 0; i < outputs; i++) {
        if (multiplier[i] < 0 || shift[i] < -31 || shift[i] > 31)
            tc_abort(TC_ERROR_ARGUMENT,
                     "channel %zu has multiplier %ld and shift %ld, which tc_int8_pack never gives",
                     i, (long)multiplier[i], (long)shift[i]);
        layer->large_factors |= shift[i] <= 0;
    }
    if (window.axis[CHANNELS].stride == 0) {
        const tc_int8_method *methods[MOST_METHODS + 1] = {has->by_channels};
        const tc_int8_method **next = has->by_channels ? methods + 1 : methods;
        if (!has->by_channels || 2 * window.axis[CHANNELS].outputs <= tc_group_lanes())
            *next++ = has->singly;
        if (window.groups == 1)
            *next = has->by_pixels;
        return tc_int8_tile_window(call, tiling, window, padding, methods);
    }
    if (!suits_depthwise(&window))
        return tc_fail(TC_ERROR_UNSUPPORTED, "x and y must each be less than 2 GiB");
    return tc_int8_tile_window(call, tiling, window, padding,
                               (const tc_int8_method *[]){has->depthwise, NULL});
}

static tc_status tile_conv(const tc_call *call, tc_tiling *tiling)
{
    return tile(call, tiling, describe_conv(call));
}

static tc_status infer_fully_connected(const tc_call *call)
{
    const tc_shape *w = weights_shape(call, 2, "[C,O]");
    tc_shape shape = call->args.in[PORT_X]->shape;
    if (shape.rank == 0 || shape.dim[shape.rank - 1] != w->dim[0])
        refuse_channels(call);
    shape.dim[shape.rank - 1] = w->dim[1];
    return tc_set_output(call, 0, TC_I8, &shape);
}

static tc_status tile_fully_connected(const tc_call *call, tc_tiling *tiling)
{
    const tc_shape *w = &call->args.in[PORT_W]->shape;
    tc_window window = tc_int8_pixel_window(tc_tensor_count(call->args.in[PORT_X]) / w->dim[0],
                                            w->dim[0], w->dim[1]);
    mix_channels(&window, 1);
    return tile(call, tiling, window);
}

static const tc_port inputs[] = {
    {.name = "x", .types = TC_TYPE(TC_I8)},
    {.name = "w", .types = TC_TYPE(TC_I8), .flags = TC_READ_AT_PLAN},
    {.name = "channels", .types = TC_TYPE(TC_I32), .flags = TC_READ_AT_PLAN},
    {0},
};

#define LAYER_ATTRS ZERO_POINT_ATTR("x"), ZERO_POINT_ATTR("y"), CLAMP_ATTRS

/* The lean operators start after the first. */
static const tc_attr conv_attrs[] = {ZERO_POINT_ATTR("w"), WINDOW_ATTRS,
                                     TC_LIST_ATTR("dilations", TC_ATTR_INT64_LIST, NULL, 0),
                                     LAYER_ATTRS, TC_END_ATTRS};

static const tc_attr fully_connected_attrs[] = {ZERO_POINT_ATTR("w"), LAYER_ATTRS, TC_END_ATTRS};

/* `kind` is conv or fully_connected, and the rest is the repertoire. */
#define LAYER(op_name, kind, lean, ...)                                                            \
    {                                                                                              \
        .name = (op_name),                                                                         \
        .inputs = inputs,                                                                          \
        .outputs = tc_int8_y,                                                                      \
        .attrs = kind##_attrs + (lean),                                                            \
        .infer = infer_##kind,                                                                     \
        .tiling = tile_##kind,                                                                     \
        .data = &(const repertoire){__VA_ARGS__},                                                  \
    }
#define GENERAL(op_name, kind, ...)                                                                \
    LAYER(op_name, kind, false, .with_offset = &offset_methods, MIXING_METHODS, __VA_ARGS__)
#define LEAN(op_name, kind, ...) LAYER(op_name, kind, true, __VA_ARGS__)

TC_OPERATOR(tc_op_q_conv) = GENERAL("QConv", conv, .depthwise = &depthwise);
const tc_op tc_op_q_conv_mixing = LEAN("QConv", conv, MIXING_METHODS);
const tc_op tc_op_q_conv_wide = LEAN("QConv", conv, .by_channels = &by_channels, .singly = &singly);

TC_OPERATOR(tc_op_q_depthwise_conv) = GENERAL("QDepthwiseConv", conv, .depthwise = &depthwise,
                                              .has_depthwise_weights = true);
const tc_op tc_op_q_depthwise_conv_plain =
    LEAN("QDepthwiseConv", conv, .depthwise = &depthwise, .has_depthwise_weights = true);

TC_OPERATOR(tc_op_q_fully_connected) = GENERAL("QFullyConnected", fully_connected,
                                               .depthwise = NULL);
const tc_op tc_op_q_fully_connected_short =
    LEAN("QFullyConnected", fully_connected, .singly = &singly);
