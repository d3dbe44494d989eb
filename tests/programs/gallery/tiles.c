/* Wrong uses of tiles and their copies. */
#include "gallery.h"

KERNEL(view_past_the_tile, 1)
{
    tc_tile_view(loaded(8), 0, 4, 1, 5); /* reported: tile-out-of-bounds | scratch (32 bytes */
}

KERNEL(typed_element_past_the_tile, 1)
{
    TC_TILE_SET(int32_t, loaded(8), 0, 8, 1); /* reported: tile-out-of-bounds */
}

KERNEL(typed_element_never_written, 1)
{
    tc_tile tile = tc_scratch(TC_I32, 1, 8);
    (void)TC_TILE_GET(int32_t, tile, 0, 3); /* reported: tile-never-written | 12 to 15 */
}

KERNEL(typed_element_of_another_size, 1)
{
    (void)TC_TILE_GET(int16_t, loaded(8), 0, 0);
}

KERNEL(scratch_used_after_its_release, 1)
{
    tc_mark mark = tc_local_mark();
    tc_tile tile = loaded(8);
    tc_local_release(mark);
    tc_fill(tile, 0); /* reported: use-after-free | given back */
}

KERNEL(scratch_used_after_its_memory_is_taken_again, 1)
{
    tc_mark mark = tc_local_mark();
    tc_tile tile = loaded(8);
    tc_local_release(mark);
    loaded(16);
    tc_fill(tile, 0); /* reported: use-after-free | given back | scratch, i32[1,8] */
}

KERNEL(tile_widened_by_hand, 1)
{
    tc_tile tile = loaded(8);
    tile.cols = 9;
    tc_copy_out(z_part(0, 9), tile); /* reported: tile-out-of-bounds | 0 to 35 */
}

KERNEL(pointer_runs_past_the_tile, 1)
{
    int32_t *row = tc_tile_mutable_data(loaded(6)); /* board: tile-out-of-bounds | 24 to 31 */
    for (volatile int i = 0; i < 8; i++)
        row[i] = 0; /* plugin: tile-out-of-bounds | 24 to 27 */
}

KERNEL(misaligned_tile, 1)
{
    tc_tile tile = tc_tile_view(loaded(8), 0, 0, 1, 4);
    tile.address = (char *)tile.address + 2;
    tc_copy_out(z_part(0, 4), tile); /* reported: misaligned | 2 to 17 */
}

KERNEL(missing_wait, 1)
{
    tc_tile in = tc_scratch(TC_I32, 1, 8), out = tc_scratch(TC_I32, 1, 8);
    tc_copy_in(in, x_part(0, 8));
    tc_tile_copy(out, in); /* reported: copy-not-waited-for | started at | 0 to 31 */
}

KERNEL(half_filled_tile, 1)
{
    tc_tile tile = tc_scratch(TC_I32, 4, 8);
    tc_copy_in(tc_tile_view(tile, 0, 0, 4, 5), tc_global_matrix(tc_input(0), 0, 4, 5, 5));
    tc_copy_wait();
    tc_global to = tc_global_matrix(tc_output(0), 0, 4, 8, 8);
    tc_copy_out(to, tile); /* reported: tile-never-written | 20 to 31 */
}

KERNEL(pointer_loop_stops_short, 1)
{
    tc_tile tile = tc_scratch(TC_I32, 1, 10);
    int32_t *row = tc_tile_mutable_data(tile);
    for (int i = 0; i < 10 / 4 * 4; i++)
        row[i] = i;
    tc_copy_out(z_part(0, 10), tile); /* reported: tile-never-written | 32 to 39 */
}

KERNEL(tile_reused_during_copy_out, 1)
{
    tc_tile tile = loaded(8);
    tc_copy_out(z_part(0, 8), tile);
    tc_tile_set(tile, 0, 3, 1); /* reported: changed-in-flight | 12 to 15 */
}

KERNEL(old_pointer_used_during_copy_out, 1)
{
    tc_tile tile = loaded(8);
    int32_t *row = tc_tile_mutable_data(tile);
    tc_copy_out(z_part(0, 8), tile); /* board: changed-in-flight | a pointer changed */
    row[3] = -1;                     /* plugin: changed-in-flight | started at | 12 to 15 */
}

KERNEL(too_much_scratch, 1)
{
    tc_scratch(TC_U8, 1, tc_local_available());
    tc_scratch(TC_U8, 1, 1); /* reported: out-of-local-memory */
}
