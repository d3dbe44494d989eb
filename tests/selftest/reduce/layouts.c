#include "layouts.h"

tc_tensor laid_out_tensor(tc_dtype dtype, tc_shape shape)
{
    enum { REVERSED, GAPS, TURNED, KINDS = 6 };
    size_t kind = shape.rank ? test_between(0, KINDS - 1) : KINDS;
    int axis = shape.rank ? (int)test_between(0, (size_t)shape.rank - 1) : 0;
    tc_shape room = shape;
    room.dim[axis] += kind == GAPS;
    tc_tensor tensor = test_tensor(dtype, room);
    tensor.shape = shape;
    if (kind == REVERSED && tc_tensor_count(&tensor)) {
        tensor.data = (char *)tensor.data +
                      (shape.dim[axis] - 1) * (size_t)tensor.stride[axis] * tc_dtype_size(dtype);
        tensor.stride[axis] *= -1;
    }
    for (int i = 0; kind == TURNED && i < shape.rank; i++)
        tensor.stride[i] = i ? tensor.stride[i] * (ptrdiff_t)shape.dim[0] : 1;
    return tensor;
}

bool next_index(size_t *index, const tc_shape *shape)
{
    for (int axis = shape->rank; axis-- > 0; index[axis] = 0)
        if (++index[axis] < shape->dim[axis])
            return true;
    return false;
}

static ptrdiff_t offset_at(const tc_tensor *tensor, const size_t *index)
{
    ptrdiff_t offset = 0;
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        offset += tensor->shape.dim[axis] > 1 ? (ptrdiff_t)index[axis] * tensor->stride[axis] : 0;
    return offset;
}

double value_at(const tc_tensor *tensor, const size_t *index)
{
    return tc_element_get(tensor->data, tensor->dtype, offset_at(tensor, index));
}

tc_tensor laid_out_values(tc_dtype dtype, tc_shape shape, int least, int most, int divisor)
{
    tc_tensor tensor = laid_out_tensor(dtype, shape);
    size_t index[TC_MAX_RANK] = {0};
    for (bool more = tc_tensor_count(&tensor); more; more = next_index(index, &shape))
        tc_element_set(tensor.data, dtype, offset_at(&tensor, index),
                       (double)(least + (int)test_between(0, (size_t)(most - least))) / divisor);
    return tensor;
}

tc_tensor crowded_slice(tc_dtype dtype, size_t rows, size_t cols)
{
    const size_t pitch = 4096 / tc_dtype_size(dtype);
    tc_tensor tensor = test_tensor(dtype, TC_SHAPE(rows, pitch));
    tensor.shape.dim[1] = cols;
    for (size_t i = 0; i < rows * cols; i++)
        tc_element_set(tensor.data, dtype, (ptrdiff_t)(i / cols * pitch + i % cols),
                       (double)test_between(0, 8) - 8);
    return tensor;
}

tc_status run_laid_out(const tc_op *op, const tc_args *args)
{
    TC_TRY(tc_infer(op, args));
    for (int port = 0; port < TC_MAX_OUTPUTS; port++)
        if (args->out[port])
            *args->out[port] = laid_out_tensor(args->out[port]->dtype, args->out[port]->shape);
    return tc_run(op, args);
}

const tc_tensor *list_of(const double *values, size_t count)
{
    static tc_tensor lists[8]; /* more than one call takes */
    static size_t made;
    tc_tensor *list = &lists[made++ % COUNT_OF(lists)];
    *list = test_tensor_of(TC_I32, TC_SHAPE(count), values);
    return list;
}

tc_dtype type_in_turn(tc_types types, size_t turn)
{
    types &= tc_device()->types;
    for (turn %= (size_t)__builtin_popcount(types); turn > 0; turn--)
        types &= types - 1;
    return (tc_dtype)__builtin_ctz(types);
}
