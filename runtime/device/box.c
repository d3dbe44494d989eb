#include "runtime/device/box.h"

enum { COLS, ROWS };

void tc_box_start(tc_box *box)
{
    box->axis[COLS] = (struct tc_box_axis){1, 1, 1, 0};
    box->axis[ROWS] = (struct tc_box_axis){1, 0, 0, 0};
    box->outermost = COLS;
    box->tile_offset = box->other_offset = 0;
}

void tc_box_extend(tc_box *box, size_t count, ptrdiff_t tile_step, ptrdiff_t other_step)
{
    struct tc_box_axis *inner = &box->axis[box->outermost];
    if (count == 1)
        return;
    if (inner->count == 1 && tile_step == 1)
        inner->other_step = other_step;
    if (tc_continues(tile_step, inner->tile_step, inner->count) &&
        tc_continues(other_step, inner->other_step, inner->count))
        inner->count *= count;
    else
        box->axis[++box->outermost] = (struct tc_box_axis){count, tile_step, other_step, 0};
}

void tc_box_cut(tc_box *box, tc_tile *tile, tc_global *other)
{
    struct tc_box_axis *rows = &box->axis[ROWS];
    for (struct tc_box_axis *axis = rows + 1; axis <= &box->axis[box->outermost]; axis++) {
        struct tc_box_axis held = *axis;
        if (held.count > rows->count) /* The longest makes the rows, for the fewest copies. */
            *axis = *rows, *rows = held;
    }
    other->rows = tile->rows = rows->count;
    other->cols = tile->cols = box->axis[COLS].count;
    tile->pitch = tile->rows > 1 ? (size_t)rows->tile_step : tile->cols;
    other->row_stride = rows->other_step;
    other->col_stride = box->axis[COLS].other_step;
}
