#include "kernels/vector/int8/columns.h"

#include "kernels/vector/intrinsics.h"
#include "runtime/device/move.h"

enum { WIDEST_ELEMENT = 8 }; /* A pixel of this many bytes can move as one element. */

static size_t reach(const tc_int8_axis *axis, size_t outputs, size_t taps)
{
    return (outputs - 1) * axis->stride + (taps - 1) * axis->dilation + 1;
}

/* Those that some tap reads. */
static size_t used_phases(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    return MIN(layer->across.stride, reach(&layer->across, 1, size->taps_across));
}

static size_t row_bytes(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    const tc_int8_axis *across = &layer->across;
    return howmany(reach(across, size->cols, size->taps_across), across->stride) * size->depth;
}

size_t tc_int8_split_bytes(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    if (layer->across.stride == 1 || size->cols == 1)
        return 0;
    const size_t rows = reach(&layer->down, size->rows, size->taps_down);
    uint64_t bytes = (uint64_t)used_phases(layer, size) * rows * row_bytes(layer, size);
    return (size_t)MIN(bytes + WIDEST_ELEMENT, INT32_MAX);
}

/* A transfer whose elements are pixels of any size that fits a register. */
static void move_pixels(const tc_transfer *t)
{
    const size_t vl = t->element_bytes, cols = t->cols;
    const ptrdiff_t step = t->from.col_step;
    if (vl <= WIDEST_ELEMENT && !(vl & (vl - 1)) &&
        ((uintptr_t)t->from.start | (size_t)t->from.row_step) % vl == 0) {
        tc_move(t);
        return;
    }
    for (size_t row = 0; row < t->rows; row++) {
        const int8_t *from = (const int8_t *)tc_grid_from(t->from, row, 0).start;
        int8_t *to = (int8_t *)tc_grid_from(t->to, row, 0).start, *const end = to + cols * vl;
        for (; to + vl < end; to += 2 * vl, from += 2 * step) { /* One loads as the other waits. */
            vint8m1_t first = __riscv_vle8_v_i8m1(from, vl);
            vint8m1_t second = __riscv_vle8_v_i8m1(from + step, vl);
            __riscv_vse8(to, first, vl);
            __riscv_vse8(to + vl, second, vl);
        }
        if (to < end)
            __riscv_vse8(to, __riscv_vle8_v_i8m1(from, vl), vl);
    }
}

tc_int8_columns tc_int8_split_columns(const tc_int8_patch *p, size_t taken)
{
    const tc_int8_layer *layer = p->layer;
    const size_t stride = layer->across.stride, depth = p->size.depth;
    if (stride == 1 || p->size.cols == 1)
        return tc_int8_columns_in_place(p);
    const size_t rows = reach(&layer->down, p->size.rows, p->size.taps_down);
    const size_t cols = reach(&layer->across, p->size.cols, p->size.taps_across);
    const size_t row = row_bytes(layer, &p->size);
    char *to = (char *)p->scratch + taken;
    to += -(uintptr_t)to % WIDEST_ELEMENT;
    for (size_t phase = 0; phase < used_phases(layer, &p->size); phase++)
        move_pixels(&(tc_transfer){
            {to + phase * rows * row, (ptrdiff_t)row, (ptrdiff_t)depth},
            {(char *)p->x + phase * depth, (ptrdiff_t)p->x_row, (ptrdiff_t)(stride * depth)},
            rows,
            howmany(cols - phase, stride),
            depth});
    return (tc_int8_columns){(const int8_t *)to, stride, rows * row, row, depth, depth};
}
