/* Conv: a matrix product of the weights and the unrolled patch, unless it is depthwise. */
#include <tilecore/ops/window.h>
#include <tilecore/vector/cast.h>
#include <tilecore/vector/matmul.h>
#include <tilecore/vector/rearrange.h>

#include "kernels/ops/costs.h"
#include "kernels/ops/window/onnx.h"
#include "kernels/vector/dispatch.h"

TYPED_TABLE(tc_slide_kernel, slide_weighted, EACH_FLOAT);

static tc_status check_operands(const tc_call *call, int64_t groups)
{
    const tc_shape *x = &call->args.in[PORT_X]->shape, *w = &call->args.in[PORT_W]->shape;
    const tc_tensor *bias = call->args.in[PORT_B];
    if (groups < 1 || groups > PTRDIFF_MAX)
        return tc_fail(TC_ERROR_ATTRIBUTE, "group is %lld, which is no count", (long long)groups);
    if (w->rank != x->rank || x->dim[1] % (size_t)groups || x->dim[1] / (size_t)groups != w->dim[1])
        return tc_fail(TC_ERROR_SHAPE,
                       "W has shape %s, which does not suit X of %s with group %lld",
                       tc_shape_format(w).text, tc_shape_format(x).text, (long long)groups);
    if (w->dim[0] % (size_t)groups)
        return tc_fail(TC_ERROR_SHAPE, "W has %zu filters, which is no multiple of group %lld",
                       w->dim[0], (long long)groups);
    if (bias && (bias->shape.rank != 1 || bias->shape.dim[0] != w->dim[0]))
        return tc_fail(TC_ERROR_SHAPE, "B has shape %s, and W has %zu filters",
                       tc_shape_format(&bias->shape).text, w->dim[0]);
    return TC_OK;
}

static tc_status describe(tc_window_layer *layer, const tc_call *call)
{
    const tc_shape *w = &call->args.in[PORT_W]->shape;
    int64_t groups = tc_attr_int(call, "group");
    TC_TRY(tc_window_whole(layer, call));
    TC_TRY(check_operands(call, groups));
    TC_TRY(tc_window_from_attributes(layer, call, w, false));
    size_t filters = w->dim[0] / (size_t)groups, channels = w->dim[1];
    layer->kind = filters == 1 && channels == 1 ? TC_WINDOW_DEPTHWISE : TC_WINDOW_MATMUL;
    if (layer->kind == TC_WINDOW_MATMUL) {
        layer->window.groups = (size_t)groups;
        layer->window.axis[CHANNELS] = (tc_window_axis){channels, filters, channels, .dilation = 1};
    }
    return TC_OK;
}

/* A patch needs no unrolling if it has one tap, and nothing between its pixels. */
static float unrolled_elements(const tc_sweep *sweep)
{
    bool compact = tc_tile_points(sweep, TAP_W, TAP_D) == 1;
    for (unsigned i = 0; i < sweep->halos; i++)
        compact &= sweep->halo[i].stride == 1;
    return compact ? 0 : tc_tile_points(sweep, TAP_C, OUT_D);
}

static float cost_of_product(const tc_window_method *method, const tc_sweep *sweep,
                             const void *data)
{
    (void)method;
    const tc_window_layer *layer = data;
    const float most = (float)tc_device()->local_bytes;
    tc_product_size size = {sweep->tile[FILTER],
                            (size_t)MIN(tc_tile_points(sweep, OUT_W, OUT_D), most),
                            (size_t)MIN(tc_tile_points(sweep, TAP_C, TAP_D), most)};
    size_t rows = MAX(MAX(sweep->tile[TAP_C], sweep->tile[TAP_W]), sweep->tile[OUT_H]);
    size_t unrolling = tc_cost_of_copy(sweep->tile[OUT_W], sweep->halo[0].stride > 1) +
                       COST_COPY_MATRIX / rows / sweep->tile[OUT_W];
    return unrolled_elements(sweep) * (float)unrolling +
           tc_cost_of_tiles(tc_product_kernels_for(layer->dtype, false), size);
}

static size_t scratch_of_product(const tc_window_method *method, const tc_sweep *sweep,
                                 const void *data)
{
    const float too_many = 1 << 24; /* to fit any local buffer, yet too few to overflow */
    size_t unrolled = (size_t)MIN(unrolled_elements(sweep), too_many);
    return tc_window_scratch(method, sweep, data) + TC_LOCAL_ALIGN +
           unrolled * tc_dtype_size(((const tc_window_layer *)data)->dtype);
}

#define CHANNELS_SLOWEST TC_AXES(TAP_W, TAP_H, TAP_D, TAP_C)
#define CHANNELS_FASTEST TC_AXES(TAP_C, TAP_W, TAP_H, TAP_D)
#define PRODUCT(taps)                                                                              \
    {{[X] = {TC_AXES(OUT_W, OUT_H, OUT_D), TC_AXES(TAP_C)},                                        \
      [Y] = {TC_AXES(OUT_W, OUT_H, OUT_D), TC_AXES(FILTER)},                                       \
      [W] = {taps, TC_AXES(FILTER)},                                                               \
      [B] = {TC_AXES(FILTER), 0}},                                                                 \
     cost_of_product,                                                                              \
     scratch_of_product,                                                                           \
     false}
static const tc_window_method products[] = {PRODUCT(CHANNELS_SLOWEST), PRODUCT(CHANNELS_FASTEST)};

static void start_with_bias(const tc_window_step *step)
{
    const tc_tile given = step->of_sweep->tile[B];
    tc_tile bias = given;
    if (bias.dtype != step->results.dtype) {
        bias = tc_scratch(step->results.dtype, 1, bias.cols);
        tc_cast(bias, given);
    }
    tc_broadcast(step->results,
                 step->layer->channels_last ? bias : tc_tile_reshape(bias, bias.cols, 1));
}

/* The patch with a row for each tap, in the weights' order, and a column for each pixel. */
static tc_tile unrolled_patch(const tc_window_step *step, size_t taps)
{
    const tc_window_span *span = step->span;
    const size_t pixels = step->results.cols;
    if (taps == span[CHANNELS].taps.count && step->patch.cols == pixels)
        return step->patch;
    const bool channels_fastest = step->of_sweep->sweep->operand[W].cols == CHANNELS_FASTEST;
    tc_unrolled_axis axes[MOST_SPATIAL_AXES + WINDOW_AXES], *axis = axes;
    for (unsigned i = WIDTH; i >= DEPTH; i--)
        *axis++ =
            (tc_unrolled_axis){span[i].outputs.count, span[i].result_step, span[i].output_step};
    for (size_t place = WINDOW_AXES, to_step = pixels; place-- > 0;) {
        const tc_window_span *along = &span[(place + channels_fastest) % WINDOW_AXES];
        *axis++ = (tc_unrolled_axis){along->taps.count, to_step, along->tap_step};
        to_step *= along->taps.count;
    }
    tc_tile unrolled = tc_scratch(step->patch.dtype, taps, pixels);
    tc_unroll(unrolled, step->patch, axes, (size_t)(axis - axes));
    return unrolled;
}

static void convolve(const tc_window_step *step)
{
    const bool biased = step->first && step->call->args.in[PORT_B], begun = !step->first || biased;
    const tc_tile weights = step->of_sweep->tile[W];
    if (biased)
        start_with_bias(step);
    if (step->layer->kind == TC_WINDOW_DEPTHWISE)
        tc_window_slide(step, tc_slide_weighted_table, begun);
    else
        tc_matmul(step->results, weights,
                  weights.cols ? unrolled_patch(step, weights.cols)
                               : tc_scratch(weights.dtype, 0, step->results.cols),
                  begun ? TC_MATMUL_ACCUMULATE : 0);
}

TC_OPERATOR(tc_op_conv) = {
    .name = "Conv",
    .inputs = TC_PORTS({.name = "X", .types = TC_FLOATS}, {.name = "W"},
                       {.name = "B", .flags = TC_OPTIONAL}),
    .outputs = TC_PORTS({.name = "Y"}),
    .attrs = TC_ATTRS(TC_NO_INT64S("kernel_shape"), TC_WINDOW_ATTRS, TC_INT_ATTR("group", 1)),
    TC_WINDOW_OPERATOR(describe, convolve, products),
};
