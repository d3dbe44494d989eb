/* The shape of a sweep's tiles, which both planning and running work out. */
#ifndef RUNTIME_DEVICE_SWEEP_SHAPE_H
#define RUNTIME_DEVICE_SWEEP_SHAPE_H

#include <sys/param.h>

#include "runtime/device/box.h"

/* Visits the axes of a tc_axes in order, but for any that the sweep lacks. */
#define EACH_LISTED(axis, list, sweep)                                                             \
    for (unsigned rest_ = (list), axis; rest_; rest_ >>= 4)                                        \
        if ((axis = (rest_ & 15) - 1) < (sweep)->axes)

#define TC_CACHE_LINE 64U /* bytes, on every core with vectors so far */

static inline size_t round_up(size_t value, size_t multiple)
{
    return howmany(value, multiple) * multiple;
}

static inline bool tc_is_input(const tc_operand *operand)
{
    return operand->port < TC_OUTPUT(0);
}

/* The halo through which an operand sees an axis, or null. */
static inline const tc_halo *tc_halo_on(const tc_sweep *sweep, const tc_operand *operand,
                                        unsigned axis)
{
    for (unsigned i = 0; operand->flags & TC_HALO && i < sweep->halos; i++)
        if (sweep->halo[i].axis == axis)
            return &sweep->halo[i];
    return NULL;
}

/* The positions that windows reach, given the counts on every axis. */
static inline size_t tc_halo_span(const tc_halo *halo, const size_t *count)
{
    size_t outputs = count[halo->axis], taps = count[halo->taps];
    if (outputs == 0 || taps == 0)
        return 0;
    size_t span = (outputs - 1) * halo->stride + (taps - 1) * halo->dilation + 1;
    return halo->whole_strides ? round_up(span, halo->stride) : span;
}

static inline size_t tc_parts_of(const tc_sweep *sweep, unsigned axis)
{
    size_t length = sweep->length[axis], part = sweep->part[axis];
    return part && part < length ? howmany(length, part) : 1;
}

/* The elements after each row of a staged tile. Rows a multiple of four lines apart would meet only
 * a quarter of a cache's sets, or fewer, so those of a packed tile get another line. */
size_t tc_row_gap(const tc_operand *operand);

/* Once it has its route. */
static inline bool tc_is_moved_output(const tc_operand *operand)
{
    return !tc_is_input(operand) && operand->route.kind != TC_ROUTE_NONE;
}

/* Whether an operand's columns, and its rows, are evenly spaced in every step of a planned sweep.
 */
bool tc_has_window(const tc_sweep *sweep, const tc_operand *operand);

/* Chooses again the tiles that planning chose, for a launch whose tensors share other memory. */
tc_status tc_sweep_replan(tc_sweep *sweep, const tc_call *call);

#endif
