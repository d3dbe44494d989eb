/* Wrong uses of global memory, by one block or between several. */
#include "gallery.h"

KERNEL(full_last_tile, 4)
{
    tc_tile tile = tc_scratch(TC_I32, 1, 32);
    tc_global in = x_part(block->index * 32, 32);
    tc_copy_in(tile, in); /* reported: global-out-of-bounds | block 3 | input x | 384 to 511 */
}

KERNEL(element_before_the_start, 1)
{
    tc_global_set(tc_output(0), -1, 0); /* reported: global-out-of-bounds | -4 to -1 */
}

KERNEL(past_the_workspace, 1)
{
    tc_global to = tc_global_slice(tc_workspace(TC_I32), 96, 8);
    tc_copy_out(to, loaded(8)); /* reported: global-out-of-bounds | the workspace | 384 to 415 */
}

KERNEL(misaligned_window, 1)
{
    tc_global from = x_part(0, 8);
    from.address += 2;
    tc_copy_in(tc_scratch(TC_I32, 1, 8), from); /* reported: misaligned | input x | 2 to 33 */
}

KERNEL(write_to_input, 1)
{
    tc_copy_out(x_part(2, 8), loaded(8)); /* reported: write-to-input | input x | 8 to 39 */
}

KERNEL(read_back_too_soon, 1)
{
    tc_copy_out(z_part(0, 8), loaded(8));
    tc_global_get(tc_output(0), 2); /* reported: copy-not-waited-for | output z | 8 to 11 */
}

KERNEL(forgotten_tail, 3)
{
    size_t each = COUNT / block->count;
    tc_global to = z_part(block->index * each, each);
    tc_copy_out(to, loaded(each)); /* reported: output-not-written | block 2 | 396 to 399 */
}

KERNEL(overlapping_shares, 2)
{
    tc_global to = z_part(block->index * 49, 51);
    tc_copy_out(to, loaded(51)); /* reported: write-race | output z | 196 to 203 */
}

KERNEL(crossing_strides, 2)
{
    tc_global to = tc_global_strided(tc_output(0), block->index, 1, 9, 0, 7 - 2 * block->index);
    tc_copy_out(to, loaded(9)); /* reported: write-race | 84 to 87 */
}

static void touch(tc_global window, bool write)
{
    write ? tc_global_set(window, 5, 1) : tc_global_get(window, 5); /* reported: read-race */
}

KERNEL(missing_barrier, 2)
{
    touch(tc_workspace(TC_I32), block->index == 0);
}

static void add_or_store(void copy(tc_global, tc_tile))
{
    copy(z_part(0, 8), loaded(8)); /* reported: write-race | adds to */
}

KERNEL(store_among_atomic_adds, 2)
{
    add_or_store(block->index ? tc_copy_out_add : tc_copy_out);
}

KERNEL(barrier_in_a_branch, 2)
{
    if (block->index == 1)
        tc_barrier(); /* reported: barrier-mismatch */
}

static void ignore_strides(const tc_block *block)
{
    (void)block;
    tc_copy_out(z_part(0, 10), loaded(10)); /* reported: global-out-of-bounds | 4 to 7 */
}

HOST(write_between_elements, ignore_strides)
{
    x.shape = z.shape = TC_SHAPE(10);
    z.stride[0] = 2;
    tc_run(&op, &(tc_args){.in = {&x}, .out = {&z}});
}

KERNEL(typed_element_past_the_tensor, 1)
{
    tc_global all = tc_output(0);
    TC_GLOBAL_SET(int32_t, all, COUNT, 0); /* reported: global-out-of-bounds | 400 to 403 */
}
