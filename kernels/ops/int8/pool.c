/* QMaxPool, QAveragePool and QMean, which is a pooling with one window. */
#include "kernels/ops/costs.h"
#include "kernels/ops/int8/window.h"

enum { MOST_TAPS = 1 << 23 }; /* whose sum fits 32 bits */

/* Its vectors are of twice the usual length, and take in the pixels of a row if they can. */
static float cost(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    const size_t lanes = 2 * tc_group_lanes();
    size_t in_a_row =
        layer->across.stride == 1 || TC_INT8_PIXELS_TO_SPLIT_FOR * size->depth <= lanes
            ? howmany(size->cols * size->depth, lanes)
            : size->cols * howmany(size->depth, lanes);
    return ((float)(size->taps_down * size->taps_across) * 2 * COST_INT8_TAP + COST_INT8_POOLED) *
           (float)(size->rows * in_a_row);
}

static const tc_int8_method largest = {tc_int8_max_pool, tc_int8_pool_scratch, cost, false};
static const tc_int8_method average = {tc_int8_average_pool, tc_int8_pool_scratch, cost, false};
static const tc_int8_method mean = {tc_int8_mean, tc_int8_pool_scratch, cost, false};

static tc_status tile(const tc_call *call, tc_tiling *tiling, tc_window window)
{
    if ((uint64_t)window.axis[HEIGHT].taps * window.axis[WIDTH].taps > MOST_TAPS)
        return tc_fail(TC_ERROR_UNSUPPORTED, "takes at most %d elements for each result",
                       MOST_TAPS);
    return tc_int8_tile_window(call, tiling, window, call->op->data == &largest ? INT8_MIN : 0,
                               (const tc_int8_method *[]){call->op->data, NULL});
}

static tc_window_axis pool_axis(const tc_call *call, unsigned axis)
{
    size_t taps = tc_int8_list_item(call, "kernel_shape", axis, 2, 1);
    for (unsigned side = axis; side < 4; side += 2)
        if (tc_int8_list_item(call, "pads", side, 4, 0) >= taps)
            tc_abort(TC_ERROR_ATTRIBUTE, "pads[%u] must be less than the window's %zu", side, taps);
    return tc_int8_read_axis(call, axis, taps, 1);
}

static tc_status infer_pool(const tc_call *call)
{
    const tc_shape *x = &call->args.in[PORT_X]->shape;
    return tc_set_output(
        call, 0, TC_I8,
        &TC_SHAPE(x->dim[0], pool_axis(call, 0).outputs, pool_axis(call, 1).outputs, x->dim[3]));
}

static tc_status tile_pool(const tc_call *call, tc_tiling *tiling)
{
    const tc_shape *x = &call->args.in[PORT_X]->shape;
    tc_window window = tc_int8_pixel_window(x->dim[0], x->dim[3], x->dim[3]);
    window.axis[HEIGHT] = pool_axis(call, 0);
    window.axis[WIDTH] = pool_axis(call, 1);
    TC_TILING_DATA(tiling, tc_int8_window)->layer.range = tc_int8_clamp(call, 0);
    return tile(call, tiling, window);
}

static const tc_attr pool_attrs[] = {TC_REQUIRED_ATTR("kernel_shape", TC_ATTR_INT64_LIST),
                                     WINDOW_ATTRS, CLAMP_ATTRS, TC_END_ATTRS};

#define POOL(op_name, method)                                                                      \
    {                                                                                              \
        .name = (op_name),                                                                         \
        .inputs = tc_int8_x,                                                                       \
        .outputs = tc_int8_y,                                                                      \
        .attrs = pool_attrs,                                                                       \
        .infer = infer_pool,                                                                       \
        .tiling = tile_pool,                                                                       \
        .data = &(method),                                                                         \
    }

TC_OPERATOR(tc_op_q_max_pool) = POOL("QMaxPool", largest);
TC_OPERATOR(tc_op_q_average_pool) = POOL("QAveragePool", average);

/* A bit for each axis; all of them if the list is empty. */
static unsigned reduced_axes(const tc_call *call)
{
    int rank = call->args.in[PORT_X]->shape.rank;
    size_t count;
    const int64_t *axes = tc_attr_int64s(call, "axes", &count);
    unsigned set = count ? 0 : (1U << rank) - 1;
    for (size_t i = 0; i < count; i++) {
        if (axes[i] < -rank || axes[i] >= rank)
            tc_abort(TC_ERROR_ATTRIBUTE, "axes[%zu] is %lld, and x has rank %d", i,
                     (long long)axes[i], rank);
        set |= 1U << (axes[i] < 0 ? axes[i] + rank : axes[i]);
    }
    return set;
}

static tc_status infer_mean(const tc_call *call)
{
    const tc_shape *x = &call->args.in[PORT_X]->shape;
    unsigned reduced = reduced_axes(call);
    tc_shape y = {0};
    for (int axis = 0; axis < x->rank; axis++)
        if (!(reduced >> axis & 1))
            y.dim[y.rank++] = x->dim[axis];
        else if (tc_attr_int(call, "keepdims"))
            y.dim[y.rank++] = 1;
    return tc_set_output(call, 0, TC_I8, &y);
}

/* TFLite folds the division into the multiplier, and rounds it down. */
static tc_rescale divided(tc_rescale by, size_t count)
{
    int bits = MIN(63 - __builtin_clzll(count), 31 - by.shift);
    return (tc_rescale){(int32_t)(((uint64_t)by.multiplier << bits) / count), by.shift + bits};
}

static tc_status tile_mean(const tc_call *call, tc_tiling *tiling)
{
    const tc_shape *x = &call->args.in[PORT_X]->shape;
    unsigned reduced = reduced_axes(call);
    size_t outer = 1, count = 1, inner = 1;
    for (int axis = 0; axis < x->rank; axis++) {
        bool is_reduced = reduced >> axis & 1;
        if (is_reduced && (x->dim[axis] == 0 || (x->dim[axis] > 1 && inner > 1)))
            return tc_fail(TC_ERROR_UNSUPPORTED,
                           "axes must be adjacent and not empty; x has shape %s",
                           tc_shape_format(x).text);
        *(is_reduced ? &count : count > 1 ? &inner : &outer) *= x->dim[axis];
    }
    tc_int8_window *t = TC_TILING_DATA(tiling, tc_int8_window);
    tc_window window = tc_int8_pixel_window(1, inner, inner);
    window.axis[WIDTH] = (tc_window_axis){outer * count, outer, count, count, 1, 0, 0};
    t->layer.x_zero_point = tc_int8_value(call, "x_zero_point", TC_I8);
    t->layer.range =
        (tc_int8_range){tc_int8_value(call, "y_zero_point", TC_I8), INT8_MIN, INT8_MAX};
    double factor = (double)tc_int8_scale(call, "x_scale") / tc_int8_scale(call, "y_scale");
    t->layer.mean = divided(tc_int8_factor(factor), count);
    return tile(call, tiling, window);
}

TC_OPERATOR(tc_op_q_mean) = {
    .name = "QMean",
    .inputs = tc_int8_x,
    .outputs = tc_int8_y,
    .attrs = TC_ATTRS(AFFINE_ATTRS("x"), AFFINE_ATTRS("y"),
                      TC_LIST_ATTR("axes", TC_ATTR_INT64_LIST, NULL, 0),
                      TC_INT_ATTR("keepdims", 1)),
    .infer = infer_mean,
    .tiling = tile_mean,
    .data = &mean,
};
