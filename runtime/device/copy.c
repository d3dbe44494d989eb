/* Copies between global and local memory, and within the local buffer. */
#include "runtime/device/engine.h"
#include "runtime/device/worker.h"

void tc_refuse_copy(const char *caller, tc_tile tile, tc_global window)
{
    tc_require_alike(caller, &tile,
                     &(tc_tile){.rows = window.rows, .cols = window.cols, .dtype = window.dtype});
    __builtin_unreachable();
}

void tc_start_any_copy(tc_tile tile, tc_global window, bool inward)
{
    if (tile.rows == 0 || tile.cols == 0)
        return;
    TC_REACHES_GLOBAL_MEMORY();
    TC_CHECKED(tc_check_copy(&tile, &window, inward ? TC_USE_READ : TC_USE_WRITE));
    tc_grid local = tc_grid_at(tile.address, &tile), global = tc_grid_of_window(&window);
    tc_this_worker.copies_in_flight = !tc_engine.immediate;
    tc_engine_start(&(tc_transfer){inward ? local : global, inward ? global : local, tile.rows,
                                   tile.cols, (size_t)local.col_step},
                    tc_lane(&tile), inward);
}

void tc_catch_up(tc_buffer *buffer)
{
    if (buffer->window_is != TC_PUT_OFF_SOURCE)
        return;
    buffer->window_is = TC_NO_WINDOW;
    tc_start_any_copy(buffer->tile, buffer->window, true);
}

void tc_wait_for_lane(unsigned lane)
{
    TC_REACHES_GLOBAL_MEMORY();
    TC_CHECKED(tc_check_wait((int)lane));
    tc_engine_wait(lane);
}

void tc_wait_for_copies(void)
{
    for (unsigned lane = 1; lane <= tc_this_worker.held.buffers; lane++)
        if (tc_this_worker.buffers[lane].state == TC_BUFFER_ALLOCATED)
            tc_catch_up(&tc_this_worker.buffers[lane]);
    if (!tc_this_worker.copies_in_flight)
        return;
    TC_REACHES_GLOBAL_MEMORY();
    TC_CHECKED(tc_check_wait(TC_EVERY_LANE));
    tc_this_worker.copies_in_flight = false;
    tc_engine_wait_all();
}

static void move_into(tc_tile to, tc_grid from)
{
    if (to.rows && to.cols)
        tc_move(&(tc_transfer){tc_grid_at(to.address, &to), from, to.rows, to.cols,
                               tc_dtype_size(to.dtype)});
}

void tc_tile_copy(tc_tile to, tc_tile from)
{
    tc_require_alike(__func__, &to, &from);
    tc_require_mutable(to);
    TC_CHECKED(tc_check_map(&to, &from, NULL, NULL));
    move_into(to, tc_grid_at(from.address, &from));
}

void tc_fill_with(tc_tile tile, double value)
{
    uint64_t element = 0;
    tc_element_set(&element, tile.dtype, 0, value);
    TC_CHECKED(tc_check_write(&tile));
    move_into(tile, (tc_grid){(char *)&element, 0, 0});
}

void tc_copy_in_padded(tc_tile to, tc_global from, size_t top, size_t left, double fill)
{
    tc_copy_in(tc_tile_view(to, top, left, from.rows, from.cols), from);
    size_t bottom = top + from.rows, right = left + from.cols;
    tc_fill_with(tc_tile_view(to, 0, 0, top, to.cols), fill);
    tc_fill_with(tc_tile_view(to, top, 0, from.rows, left), fill);
    tc_fill_with(tc_tile_view(to, top, right, from.rows, to.cols - right), fill);
    tc_fill_with(tc_tile_view(to, bottom, 0, to.rows - bottom, to.cols), fill);
}
