/* The attributes that place a window. */
#include "kernels/ops/int8/window.h"

enum { LARGEST_ITEM = 1 << 15 }; /* Products of two still fit 32 bits. */

size_t tc_int8_list_item(const tc_call *call, const char *name, size_t index, size_t length,
                         size_t least)
{
    size_t count;
    const int64_t *items = tc_attr_int64s(call, name, &count);
    if (count == 0)
        return least;
    if (count != length)
        tc_abort(TC_ERROR_ATTRIBUTE, "%s has %zu items, and needs %zu", name, count, length);
    if (items[index] < (int64_t)least || items[index] > LARGEST_ITEM)
        tc_abort(TC_ERROR_ATTRIBUTE, "%s[%zu] is %lld, and must be from %zu to %d", name, index,
                 (long long)items[index], least, LARGEST_ITEM);
    return (size_t)items[index];
}

tc_window_axis tc_int8_read_axis(const tc_call *call, unsigned axis, size_t taps, size_t dilation)
{
    const tc_shape *x = &call->args.in[PORT_X]->shape;
    if (x->rank != 4 || x->dim[1] == 0 || x->dim[2] == 0)
        tc_abort(TC_ERROR_SHAPE, "x has shape %s, and must be [N,H,W,C] with some pixels",
                 tc_shape_format(x).text);
    size_t in = x->dim[1 + axis], stride = tc_int8_list_item(call, "strides", axis, 2, 1);
    size_t before = tc_int8_list_item(call, "pads", axis, 4, 0);
    size_t padded = before + in + tc_int8_list_item(call, "pads", 2 + axis, 4, 0);
    if (taps == 0 || taps - 1 > (padded - 1) / dilation)
        tc_abort(TC_ERROR_SHAPE, "%zu taps, %zu apart, do not fit x's padded %s of %zu", taps,
                 dilation, axis ? "width" : "height", padded);
    size_t out = (padded - 1 - (taps - 1) * dilation) / stride + 1;
    return (tc_window_axis){in, out, taps, stride, dilation, before, padded - before - in};
}
