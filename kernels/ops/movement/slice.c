/* Slice. */
#include <sys/param.h>
#include <tilecore/block.h>
#include <tilecore/ops/movement.h>

#include "kernels/ops/movement/copy.h"

enum { DATA, STARTS, ENDS, AXES, STEPS };

typedef struct view {
    tc_shape shape;
    ptrdiff_t offset, stride[TC_MAX_RANK];
} view;

/* Counts a negative bound from the end, and brings it into [least, most]. */
static int64_t clamped(int64_t bound, int64_t length, int64_t least, int64_t most)
{
    bound += bound < 0 ? length : 0;
    return MIN(MAX(bound, least), most);
}

static void cut(view *v, int axis, int64_t start, int64_t end, int64_t step)
{
    if (step == 0)
        tc_abort(TC_ERROR_ARGUMENT, "steps has 0 for axis %d", axis);
    int64_t length = (int64_t)v->shape.dim[axis], last = step > 0 ? length : length - 1;
    start = clamped(start, length, 0, last);
    end = clamped(end, length, step > 0 ? 0 : -1, last);
    int64_t reach = step > 0 ? end - start : start - end;
    uint64_t pace = step > 0 ? (uint64_t)step : -(uint64_t)step;
    size_t count = reach > 0 ? (size_t)((uint64_t)(reach - 1) / pace) + 1 : 0;
    v->shape.dim[axis] = count;
    v->offset += count ? (ptrdiff_t)start * v->stride[axis] : 0;
    v->stride[axis] *= count > 1 ? (ptrdiff_t)step : 1;
}

static view read_view(const tc_call *call)
{
    const tc_args *args = &call->args;
    const tc_tensor *data = args->in[DATA];
    int axes[TC_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    int64_t starts[TC_MAX_RANK], ends[TC_MAX_RANK], steps[TC_MAX_RANK] = {1, 1, 1, 1, 1, 1, 1, 1};
    size_t count =
        args->in[AXES] ? tc_read_axes(call, AXES, axes) : tc_tensor_count(args->in[STARTS]);
    if (count > (size_t)data->shape.rank)
        tc_abort(TC_ERROR_SHAPE, "starts has %zu items, but data has shape %s", count,
                 tc_shape_format(&data->shape).text);
    tc_read_list(call, STARTS, starts, count);
    tc_read_list(call, ENDS, ends, count);
    if (args->in[STEPS])
        tc_read_list(call, STEPS, steps, count);

    view v = {.shape = data->shape};
    for (int axis = 0; axis < v.shape.rank; axis++)
        v.stride[axis] = data->stride[axis];
    for (size_t i = 0; i < count; i++)
        cut(&v, axes[i], starts[i], ends[i], steps[i]);
    return v;
}

static tc_status slice_infer(const tc_call *call)
{
    view v = read_view(call);
    return tc_set_output(call, 0, call->args.in[DATA]->dtype, &v.shape);
}

static tc_status slice_tiling(const tc_call *call, tc_tiling *tiling)
{
    view v = read_view(call);
    return tc_view_tiling(call, tiling, v.offset, v.stride);
}

TC_OPERATOR(tc_op_slice) = {
    .name = "Slice",
    .inputs = TC_PORTS({.name = "data", .types = TC_ANY_TYPE}, TC_LIST_PORT("starts", 0),
                       TC_LIST_PORT("ends", 0), TC_LIST_PORT("axes", TC_OPTIONAL),
                       TC_LIST_PORT("steps", TC_OPTIONAL)),
    .outputs = TC_PORTS({.name = "output"}),
    .strided = true,
    .infer = slice_infer,
    .tiling = slice_tiling,
};
