#include "kernels/ops/attention/heads.h"

tc_heads tc_heads_of(const tc_tensor *tensor, size_t heads)
{
    const size_t *dim = tensor->shape.dim;
    const ptrdiff_t *stride = tensor->stride;
    if (tensor->shape.rank == 4)
        return (tc_heads){dim[0],    dim[1],    dim[2],    dim[3],
                          stride[0], stride[1], stride[2], stride[3]};
    const size_t size = dim[2] / heads;
    return (tc_heads){dim[0],    heads,    dim[1], size, stride[0], (ptrdiff_t)size * stride[2],
                      stride[1], stride[2]};
}

tc_heads tc_checked_heads(const tc_call *call, unsigned port, const char *attribute)
{
    const tc_shape *shape = &call->args.in[port]->shape;
    const int64_t heads = tc_attr_int(call, attribute);
    const bool suits = shape->rank == 4
                           ? shape->dim[1] > 0 && (!heads || (uint64_t)heads == shape->dim[1])
                           : shape->rank == 3 && heads > 0 && shape->dim[2] % (uint64_t)heads == 0;
    if (!suits)
        tc_abort(TC_ERROR_SHAPE, "%s has shape %s, which does not suit %s of %lld",
                 call->op->inputs[port].name, tc_shape_format(shape).text, attribute,
                 (long long)heads);
    return tc_heads_of(call->args.in[port], (size_t)heads);
}

void tc_require_input_shape(const tc_call *call, unsigned port, const tc_shape *needed)
{
    const tc_tensor *given = call->args.in[port];
    if (!given || !tc_shape_equal(&given->shape, needed))
        tc_abort(TC_ERROR_SHAPE, "%s must have shape %s, not %s", call->op->inputs[port].name,
                 tc_shape_format(needed).text,
                 given ? tc_shape_format(&given->shape).text : "be left out");
}
