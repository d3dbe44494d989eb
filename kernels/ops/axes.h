/* Making a sweep's axes from those of tensors, and reading the arguments that name axes. */
#ifndef KERNELS_OPS_AXES_H
#define KERNELS_OPS_AXES_H

#include <tilecore/sweep.h>

/* A tensor's stride along an axis that is counted from 1 at the end; 0 where it is broadcast. */
static inline ptrdiff_t tc_broadcast_stride(const tc_tensor *tensor, int from_end)
{
    int axis = tensor->shape.rank - from_end;
    return axis >= 0 && tensor->shape.dim[axis] > 1 ? tensor->stride[axis] : 0;
}

/* Adds the axes of `shape` that have a bit in `which`, with every operand broadcast to that shape.
 * They merge only among themselves. */
void tc_add_broadcast_axes(tc_sweep *sweep, const tc_shape *shape, unsigned which);

/* Adds axes of length 1 until there are `axes`. */
void tc_pad_axes(tc_sweep *sweep, unsigned axes);

/* The rest is for inference and tiling, and ends them with an error that names the argument. */

#define TC_INDEX_TYPES (TC_TYPE(TC_I32) | TC_TYPE(TC_I64))
#define TC_LIST_PORT(port_name, port_flags)                                                        \
    {.name = (port_name), .types = TC_INDEX_TYPES, .flags = TC_READ_AT_PLAN | (port_flags)}

/* The attribute "axis" of the first input, counted from 0. */
int tc_axis_attribute(const tc_call *call);

/* The values of a TC_LIST_PORT, which must be `count` many. */
void tc_read_list(const tc_call *call, unsigned port, int64_t *values, size_t count);

/* Reads a TC_LIST_PORT of distinct axes of the first input, and returns how many there are. */
size_t tc_read_axes(const tc_call *call, unsigned port, int axes[TC_MAX_RANK]);

/* Counts each of `values` from 0, and requires them to be distinct axes of the first input. */
void tc_resolve_axes(const tc_call *call, tc_status error, const char *name, const int64_t *values,
                     size_t count, int *axes);

#endif
