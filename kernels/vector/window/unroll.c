#include "kernels/vector/window/slide.h"
#include "runtime/device/box.h"
#include "runtime/device/worker.h"

static void move_matrix(tc_tile to, tc_global from, bool inward)
{
    (void)inward;
    tc_move(&(tc_transfer){tc_grid_at(to.address, &to), tc_grid_of_window(&from), to.rows, to.cols,
                           tc_dtype_size(to.dtype)});
}

void tc_unroll(tc_tile to, tc_tile patch, const tc_unrolled_axis *axes, size_t count)
{
    tc_box box;
    tc_box_start(&box);
    for (const tc_unrolled_axis *axis = axes; axis < axes + count; axis++)
        tc_box_extend(&box, axis->count, (ptrdiff_t)axis->to_step, (ptrdiff_t)axis->patch_step);
    const tc_global from = {.address = (uintptr_t)tc_reads(patch), .dtype = patch.dtype};
    tc_writes(to);
    tc_box_copy(&box, to, from, true, move_matrix);
}
