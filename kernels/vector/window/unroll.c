/* Copies of a patch that lay out each tap's inputs as a product reads them, and lists of steps. */
#include <riscv_vector.h>
#include <sys/param.h>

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

/* Elements are 2, 4 or 8 bytes. The last are cleared as two halves, which any core can store. */
static void clear_column(char *start, size_t size, size_t rows, ptrdiff_t row_bytes)
{
    for (size_t vl; rows > 0; rows -= vl, start += (ptrdiff_t)vl * row_bytes) {
        vl = __riscv_vsetvl_e32m2(rows);
        if (size == 2)
            __riscv_vsse16((uint16_t *)start, row_bytes, __riscv_vmv_v_x_u16m1(0, vl), vl);
        for (size_t word = 0; word < size / 4; word++)
            __riscv_vsse32((uint32_t *)start + word, row_bytes, __riscv_vmv_v_x_u32m2(0, vl), vl);
    }
}

/* A channel moves as one run, or all of them do. What that brings into a row from its neighbour is
 * then cleared. */
void tc_shift_rows(const tc_tile *to, size_t rows_each, const tc_tile *patch,
                   const tc_shifts *shifts)
{
    const size_t size = tc_dtype_size(to->dtype), width = to->cols, pitch = rows_each * width;
    const size_t rows = patch->rows * rows_each;
    const bool one_run = pitch == patch->cols && pitch == patch->pitch;
    const size_t run = one_run ? patch->rows * pitch : patch->cols;
    char *target = tc_writes(*to), *const source = (char *)tc_reads(*patch);
    tc_transfer runs = {{NULL, (ptrdiff_t)(pitch * size), (ptrdiff_t)size},
                        tc_grid_at(NULL, patch),
                        one_run ? 1 : patch->rows,
                        .element_bytes = size};
    ptrdiff_t shift = shifts->first;
    for (size_t left = shifts->count; left > 0; left--, shift += (ptrdiff_t)shifts->step) {
        const size_t gap = MIN((size_t)(shift < 0 ? -shift : shift), width);
        runs.to.start = target + (shift < 0 ? gap * size : 0);
        runs.from.start = source + (shift < 0 ? 0 : gap * size);
        runs.cols = run - gap;
        if (gap < width)
            tc_move(&runs);
        for (size_t col = shift < 0 ? 0 : width - gap, end = col + gap; col < end; col++)
            clear_column(target + col * size, size, rows, (ptrdiff_t)(width * size));
        target += rows * width * size;
    }
}

void tc_repeat_steps(int32_t *steps, size_t count, size_t times)
{
    for (size_t done = 0, vl; times > 1 && done < count; done += vl) {
        vl = __riscv_vsetvl_e32m1(count - done);
        const vint32m1_t some = __riscv_vle32_v_i32m1(steps + done, vl);
        for (int32_t *to = steps + count + done; to < steps + times * count; to += count)
            __riscv_vse32(to, some, vl);
    }
}
