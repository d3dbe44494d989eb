/* From ONNX's attributes to the axes of a window, and the arithmetic of those axes. */
#include <string.h>

#include "kernels/ops/sizes.h"
#include "kernels/ops/window/onnx.h"

/* Keeps the sums and products of attributes inside 64 bits. */
#define LARGEST_VALUE INT32_MAX

typedef enum padding { EXPLICIT, VALID, SAME_UPPER, SAME_LOWER, PADDINGS } padding;

static size_t spatial_rank(const tc_call *call)
{
    return (size_t)call->args.in[PORT_X]->shape.rank - 2;
}

tc_status tc_window_whole(tc_window_layer *layer, const tc_call *call)
{
    const tc_tensor *x = call->args.in[PORT_X];
    int rank = x->shape.rank;
    if (rank < 3 || rank > 2 + MOST_SPATIAL_AXES)
        return tc_fail(TC_ERROR_SHAPE, "X has shape %s, and needs N, C and 1 to %d spatial axes",
                       tc_shape_format(&x->shape).text, MOST_SPATIAL_AXES);
    *layer = (tc_window_layer){{.batch = x->shape.dim[0], .groups = 1}, .dtype = x->dtype};
    tc_window *window = &layer->window;
    window->spatial_axes = (unsigned)rank - 2;
    size_t channels = x->shape.dim[1];
    window->axis[CHANNELS] = (tc_window_axis){channels, channels, 1, .stride = 1, .dilation = 1};
    for (int axis = DEPTH; axis < WINDOW_AXES; axis++) {
        int dim = rank - WINDOW_AXES + axis;
        size_t length = dim >= 2 ? x->shape.dim[dim] : 1;
        window->axis[axis] = (tc_window_axis){length, 1, length, .stride = 1, .dilation = 1};
    }
    return TC_OK;
}

/* Leaves `values` alone if the list is empty. */
static tc_status read_list(const tc_call *call, const char *name, size_t length, int least,
                           int64_t *values)
{
    size_t count;
    const int64_t *given = tc_attr_int64s(call, name, &count);
    if (count && count != length)
        return tc_fail(TC_ERROR_ATTRIBUTE, "%s has %zu values, and X of shape %s needs %zu", name,
                       count, tc_shape_format(&call->args.in[PORT_X]->shape).text, length);
    for (size_t i = 0; i < count; i++) {
        if (given[i] < least || given[i] > LARGEST_VALUE)
            return tc_fail(TC_ERROR_ATTRIBUTE, "%s[%zu] is %lld, and must be from %d to %ld", name,
                           i, (long long)given[i], least, (long)LARGEST_VALUE);
        values[i] = given[i];
    }
    return TC_OK;
}

static tc_status read_taps(const tc_call *call, const tc_shape *weights, int64_t *taps)
{
    TC_TRY(read_list(call, "kernel_shape", spatial_rank(call), 1, taps));
    if (!weights)
        return taps[0] ? TC_OK : tc_fail(TC_ERROR_ATTRIBUTE, "kernel_shape is empty");
    for (size_t i = 0; i < spatial_rank(call); i++) {
        size_t length = weights->dim[2 + i];
        if (length == 0 || length > LARGEST_VALUE)
            return tc_fail(TC_ERROR_SHAPE, "W has shape %s, whose kernel is empty or too large",
                           tc_shape_format(weights).text);
        if (taps[i] && taps[i] != (int64_t)length)
            return tc_fail(TC_ERROR_ATTRIBUTE, "kernel_shape[%zu] is %lld, but W has shape %s", i,
                           (long long)taps[i], tc_shape_format(weights).text);
        taps[i] = (int64_t)length;
    }
    return TC_OK;
}

static tc_status read_padding(const tc_call *call, padding *kind, int64_t *pads)
{
    static const char *const names[PADDINGS] = {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"};
    const char *name = tc_attr_string(call, "auto_pad");
    for (*kind = EXPLICIT; strcmp(name, names[*kind]) != 0;)
        if (++*kind == PADDINGS)
            return tc_fail(TC_ERROR_ATTRIBUTE,
                           "auto_pad is '%s', not NOTSET, VALID, SAME_UPPER or SAME_LOWER", name);
    TC_TRY(read_list(call, "pads", 2 * spatial_rank(call), 0, pads));
    for (size_t i = 0; *kind != EXPLICIT && i < 2 * spatial_rank(call); i++)
        if (pads[i])
            return tc_fail(TC_ERROR_ATTRIBUTE, "pads cannot be given with auto_pad %s", name);
    return TC_OK;
}

static tc_status count_outputs(tc_window_axis *axis, size_t number, padding kind, bool ceil_mode)
{
    uint64_t reach = (uint64_t)(axis->taps - 1) * axis->dilation + 1, stride = axis->stride;
    if (axis->inputs > PTRDIFF_MAX ||
        axis->inputs + reach + stride + axis->pad_before + axis->pad_after > PTRDIFF_MAX)
        return tc_fail(TC_ERROR_SHAPE, "the window's reach along axis %zu overflows", number);
    if (kind == SAME_UPPER || kind == SAME_LOWER) {
        axis->outputs = howmany(axis->inputs, axis->stride);
        size_t covered = axis->outputs ? (axis->outputs - 1) * axis->stride + (size_t)reach : 0;
        size_t total = covered > axis->inputs ? covered - axis->inputs : 0;
        axis->pad_before = (total + (kind == SAME_LOWER)) / 2;
        axis->pad_after = total - axis->pad_before;
        return TC_OK;
    }
    size_t padded = axis->pad_before + axis->inputs + axis->pad_after;
    size_t overhang = ceil_mode && kind == EXPLICIT ? axis->stride - 1 : 0;
    if (padded + overhang < reach)
        return tc_fail(TC_ERROR_SHAPE,
                       "the window reaches over %llu along axis %zu, where X has %zu when padded",
                       (unsigned long long)reach, number, padded);
    axis->outputs = (padded + overhang - (size_t)reach) / axis->stride + 1;
    /* ONNX drops a last window that would start in the padding. */
    if (ceil_mode && (axis->outputs - 1) * axis->stride >= axis->pad_before + axis->inputs)
        axis->outputs--;
    return TC_OK;
}

tc_status tc_window_from_attributes(tc_window_layer *layer, const tc_call *call,
                                    const tc_shape *weights, bool ceil_mode)
{
    int64_t taps[MOST_SPATIAL_AXES] = {0}, pads[2 * MOST_SPATIAL_AXES] = {0};
    int64_t strides[] = {1, 1, 1}, dilations[] = {1, 1, 1};
    padding kind;
    TC_TRY(tc_window_whole(layer, call));
    size_t rank = spatial_rank(call);
    TC_TRY(read_taps(call, weights, taps));
    TC_TRY(read_list(call, "strides", rank, 1, strides));
    TC_TRY(read_list(call, "dilations", rank, 1, dilations));
    TC_TRY(read_padding(call, &kind, pads));
    for (size_t i = 0; i < rank; i++) {
        tc_window_axis *axis = &layer->window.axis[WINDOW_AXES - rank + i];
        axis->taps = (size_t)taps[i];
        axis->stride = (size_t)strides[i];
        axis->dilation = (size_t)dilations[i];
        axis->pad_before = (size_t)pads[i];
        axis->pad_after = (size_t)pads[rank + i];
        TC_TRY(count_outputs(axis, 2 + i, kind, ceil_mode));
    }
    return TC_OK;
}

tc_status tc_window_flag(const tc_call *call, const char *name, bool *flag)
{
    int64_t value = tc_attr_int(call, name);
    *flag = value != 0;
    if (value != *flag)
        return tc_fail(TC_ERROR_ATTRIBUTE, "%s is %lld, not 0 or 1", name, (long long)value);
    return TC_OK;
}

tc_status tc_window_infer(const tc_call *call)
{
    tc_window_layer layer;
    TC_TRY(((const tc_window_rule *)call->op->data)->describe(&layer, call));
    const tc_window window = layer.window;
    tc_shape shape = call->args.in[PORT_X]->shape;
    shape.dim[1] = window.groups * window.axis[CHANNELS].outputs;
    for (int dim = 2; dim < shape.rank; dim++)
        shape.dim[dim] = window.axis[WINDOW_AXES - shape.rank + dim].outputs;
    if (layer.indices)
        TC_TRY(tc_set_output(call, PORT_INDICES, TC_I64, &shape));
    return tc_set_output(call, PORT_Y, layer.dtype, &shape);
}

tc_range tc_window_clip(ptrdiff_t first, size_t step, size_t count, size_t length)
{
    size_t start = first < 0 ? howmany((size_t)-first, step) : 0, end = count;
    if (first >= (ptrdiff_t)length)
        end = 0;
    else if (count && first + (ptrdiff_t)((count - 1) * step) >= (ptrdiff_t)length)
        end = howmany(length - (size_t)first, step);
    return start < end ? (tc_range){start, end - start} : (tc_range){0, 0};
}
