#include "kernels/vector/window/slide.h"
#include "runtime/device/box.h"
#include "runtime/device/worker.h"

void tc_unroll(tc_tile to, size_t to_start, tc_tile patch, size_t patch_start,
               const tc_unrolled_axis *axes, size_t count)
{
    tc_box box;
    tc_box_start(&box);
    for (const tc_unrolled_axis *axis = axes; axis < axes + count; axis++)
        tc_box_extend(&box, axis->count, (ptrdiff_t)axis->to_step, (ptrdiff_t)axis->patch_step);
    const char *source = (const char *)tc_reads(patch) + patch_start * tc_dtype_size(to.dtype);
    char *target = (char *)tc_writes(to) + to_start * tc_dtype_size(to.dtype);
    tc_global from = {.dtype = patch.dtype};
    tc_box_cut(&box, &to, &from);
    tc_transfer matrix = {tc_grid_at(NULL, &to), tc_grid_of_window(&from), to.rows, to.cols,
                          tc_dtype_size(to.dtype)};
    do {
        matrix.to.start = target + box.tile_offset * matrix.to.col_step;
        matrix.from.start = (char *)source + box.other_offset * matrix.to.col_step;
        tc_move(&matrix);
    } while (tc_box_next(&box));
}
