/* Conv: a matrix product of the weights and the patch (products.c), unless it is depthwise. */
#include <tilecore/ops/window.h>
#include <tilecore/vector/rearrange.h>

#include "kernels/ops/window/onnx.h"
#include "kernels/vector/dispatch.h"

TYPED_TABLE(tc_slide_kernel, slide_weighted, EACH_FLOAT);
TYPED_TABLE(tc_planes_kernel, roll_weighted, EACH_FLOAT);
TYPED_TABLE(tc_planes_kernel, masked_weighted, EACH_FLOAT);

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
    layer->activation = tc_activation_of(call);
    size_t filters = w->dim[0] / (size_t)groups, channels = w->dim[1];
    layer->kind = filters == 1 && channels == 1 ? TC_WINDOW_DEPTHWISE : TC_WINDOW_MATMUL;
    if (layer->kind == TC_WINDOW_MATMUL) {
        layer->window.groups = (size_t)groups;
        layer->window.axis[CHANNELS] = (tc_window_axis){channels, filters, channels, .dilation = 1};
    }
    return TC_OK;
}

static tc_layer_methods methods(tc_window_layer *layer, const tc_call *call)
{
    return (layer->kind == TC_WINDOW_MATMUL ? tc_product_methods : tc_plane_methods)(layer, call);
}

static void slide(const tc_window_step *step)
{
    const bool biased = step->first && step->call->args.in[PORT_B];
    if (biased) {
        const tc_tile bias = tc_window_bias(step);
        tc_broadcast(step->results,
                     step->layer->channels_last ? bias : tc_tile_reshape(bias, bias.cols, 1));
    }
    tc_window_slide(step, tc_slide_weighted_table, !step->first || biased);
}

TC_OPERATOR(tc_op_conv) = {
    .name = "Conv",
    .inputs = TC_PORTS({.name = "X", .types = TC_FLOATS}, {.name = "W"},
                       {.name = "B", .flags = TC_OPTIONAL}),
    .outputs = TC_PORTS({.name = "Y"}),
    .attrs = TC_ATTRS(TC_NO_INT64S("kernel_shape"), TC_WINDOW_ATTRS, TC_INT_ATTR("group", 1),
                      TC_ACTIVATION_ATTR),
    TC_WINDOW_OPERATOR(describe, methods, slide, tc_roll_weighted_table, tc_masked_weighted_table),
};
