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
    } axis[TC_SWEEP_AXES + 2]; /* the columns and the rows of a copy, and then the rest */
    unsigned outermost;
} tc_box;

/* Makes it one element. */
void tc_box_start(tc_box *box);
/* Adds an axis outside those that it has. `count` is not 0. */
void tc_box_extend(tc_box *box, size_t count, ptrdiff_t tile_step, ptrdiff_t other_step);

/* Calls `copy` for each matrix of the box, which starts at `tile` and at `other`, and is used up. */
typedef void tc_matrix_copier(tc_tile tile, tc_global other, bool inward);
void tc_box_copy(tc_box *box, tc_tile tile, tc_global other, bool inward, tc_matrix_copier *copy);

#endif
