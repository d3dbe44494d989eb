#include "kernels/ops/axes.h"

static const tc_tensor *tensor_of(const tc_args *args, const tc_operand *operand)
{
    const tc_tensor *first = operand->port < TC_OUTPUT(0) ? args->in[operand->port - TC_INPUT(0)]
                                                          : args->out[operand->port - TC_OUTPUT(0)];
    return first ? first + operand->item : NULL;
}

void tc_add_broadcast_axes(tc_sweep *sweep, const tc_shape *shape, unsigned which)
{
    const unsigned first = sweep->axes;
    for (int axis = shape->rank; axis-- > 0;) {
        ptrdiff_t strides[TC_SWEEP_OPERANDS];
        for (unsigned i = 0; i < sweep->operands; i++) {
            const tc_tensor *tensor = tensor_of(&sweep->call->args, &sweep->operand[i]);
            strides[i] = tensor ? tc_broadcast_stride(tensor, shape->rank - axis) : 0;
        }
        if (which >> axis & 1)
            tc_sweep_add_axis(sweep, shape->dim[axis], strides, first);
    }
}

void tc_pad_axes(tc_sweep *sweep, unsigned axes)
{
    for (; sweep->axes < axes; sweep->axes++)
        sweep->length[sweep->axes] = 1;
}

void tc_resolve_axes(const tc_call *call, tc_status error, const char *name, const int64_t *values,
                     size_t count, int *axes)
{
    const tc_shape *shape = &call->args.in[0]->shape;
    unsigned seen = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i] < -shape->rank || values[i] >= shape->rank)
            tc_abort(error, "%s names axis %lld, but %s has shape %s", name, (long long)values[i],
                     call->op->inputs[0].name, tc_shape_format(shape).text);
        int axis = (int)values[i] + (values[i] < 0 ? shape->rank : 0);
        if (seen >> axis & 1)
            tc_abort(error, "%s names axis %d twice", name, axis);
        seen |= 1U << axis;
        axes[i] = axis;
    }
}

int tc_axis_attribute(const tc_call *call)
{
    int axis;
    int64_t value = tc_attr_int(call, "axis");
    tc_resolve_axes(call, TC_ERROR_ATTRIBUTE, "the attribute axis", &value, 1, &axis);
    return axis;
}

void tc_read_list(const tc_call *call, unsigned port, int64_t *values, size_t count)
{
    const tc_tensor *list = call->args.in[port];
    if (list->shape.rank > 1 || tc_tensor_count(list) != count)
        tc_abort(TC_ERROR_SHAPE, "%s has shape %s, and must have [%zu]",
                 call->op->inputs[port].name, tc_shape_format(&list->shape).text, count);
    for (size_t i = 0; i < count; i++)
        values[i] = tc_element_get_int(list->data, list->dtype, (ptrdiff_t)i * list->stride[0]);
}

size_t tc_read_axes(const tc_call *call, unsigned port, int axes[TC_MAX_RANK])
{
    const char *name = call->op->inputs[port].name;
    const tc_shape *shape = &call->args.in[0]->shape;
    size_t count = tc_tensor_count(call->args.in[port]);
    int64_t values[TC_MAX_RANK];
    if (count > (size_t)shape->rank)
        tc_abort(TC_ERROR_ARGUMENT, "%s names %zu axes, but %s has shape %s", name, count,
                 call->op->inputs[0].name, tc_shape_format(shape).text);
    tc_read_list(call, port, values, count);
    tc_resolve_axes(call, TC_ERROR_ARGUMENT, name, values, count, axes);
    return count;
}
