#include "runtime/device/box.h"

enum { COLS, ROWS };

void tc_box_start(tc_box *box)
{
    box->axis[COLS] = (struct tc_box_axis){1, 1, 1};
    box->axis[ROWS] = (struct tc_box_axis){1, 0, 0};
    box->outermost = COLS;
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
        box->axis[++box->outermost] = (struct tc_box_axis){count, tile_step, other_step};
}

static void copy_from_axis(const tc_box *box, unsigned at, tc_tile *tile, tc_global *other,
                           bool inward, tc_matrix_copier *copy)
{
    if (at <= ROWS) {
        copy(*tile, *other, inward);
        return;
    }
    const struct tc_box_axis *axis = &box->axis[at];
    const unsigned shift = tc_dtype_shift(tile->dtype);
    const uintptr_t tile_start = (uintptr_t)tile->address, other_start = other->address;
    for (size_t i = 0; i < axis->count; i++) {
        tile->address = (void *)(tile_start + (i * (size_t)axis->tile_step << shift));
        other->address = other_start + (i * (size_t)axis->other_step << shift);
        copy_from_axis(box, at - 1, tile, other, inward, copy);
    }
}

void tc_box_copy(tc_box *box, tc_tile tile, tc_global other, bool inward, tc_matrix_copier *copy)
{
    struct tc_box_axis *rows = &box->axis[ROWS];
    for (struct tc_box_axis *axis = rows + 1; axis <= &box->axis[box->outermost]; axis++) {
        struct tc_box_axis held = *axis;
        if (held.count > rows->count) /* The longest makes the rows, for the fewest copies. */
            *axis = *rows, *rows = held;
    }
    tile.rows = rows->count;
    tile.cols = box->axis[COLS].count;
    tile.pitch = tile.rows > 1 ? (size_t)rows->tile_step : tile.cols;
    other = tc_global_strided(other, 0, tile.rows, tile.cols, rows->other_step,
                              box->axis[COLS].other_step);
    copy_from_axis(box, box->outermost, &tile, &other, inward, copy);
}
