/* Copies of boxes with several axes, as few two-dimensional copies as their strides allow. */
#ifndef RUNTIME_DEVICE_BOX_H
#define RUNTIME_DEVICE_BOX_H

#include <tilecore/sweep.h>

/* Whether an outer axis carries on where an inner one ends, so that the two can be one. This is
 * the test by which every axis is merged. */
static inline bool tc_continues(ptrdiff_t outer_stride, ptrdiff_t inner_stride, size_t inner_length)
{
    return (size_t)outer_stride == (size_t)inner_stride * inner_length;
}

/* The same elements in a dense tile and on the other side of a copy. Steps count elements. */
typedef struct tc_box {
    struct tc_box_axis {
        size_t count;
        ptrdiff_t tile_step, other_step;
        size_t index;
    } axis[TC_SWEEP_AXES + 2]; /* the columns and the rows of a copy, and then the rest */
    unsigned outermost;
    ptrdiff_t tile_offset, other_offset; /* of the matrix in hand */
} tc_box;

/* Makes it one element, at offset 0 on both sides. */
void tc_box_start(tc_box *box);
/* Adds an axis outside those that it has. `count` is not 0. */
void tc_box_extend(tc_box *box, size_t count, ptrdiff_t tile_step, ptrdiff_t other_step);

/* Settles which axis makes the rows, and gives the shape of every matrix on both sides. */
void tc_box_cut(tc_box *box, tc_tile *tile, tc_global *other);

/* Moves the offsets on to the next matrix. False after the last. */
static inline bool tc_box_next(tc_box *box)
{
    for (struct tc_box_axis *axis = &box->axis[2]; axis <= &box->axis[box->outermost]; axis++) {
        box->tile_offset += axis->tile_step;
        box->other_offset += axis->other_step;
        if (++axis->index < axis->count)
            return true;
        box->tile_offset -= (ptrdiff_t)axis->count * axis->tile_step;
        box->other_offset -= (ptrdiff_t)axis->count * axis->other_step;
        axis->index = 0;
    }
    return false;
}

#endif
