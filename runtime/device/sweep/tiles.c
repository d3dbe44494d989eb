#include "runtime/device/sweep/tiles.h"

#include "runtime/device/sweep/validate.h"
#include "runtime/device/worker.h"

size_t tc_side_length(const tc_sweep *sweep, const tc_operand *operand, tc_axes list,
                      const size_t *count)
{
    size_t length = 1;
    EACH_LISTED (axis, list, sweep) {
        const tc_halo *halo = tc_halo_on(sweep, operand, axis);
        length *= halo ? tc_halo_span(halo, count) : count[axis];
    }
    return length;
}

/* The position at which a step's windows start. It is negative in the padding. */
static inline ptrdiff_t halo_start(const tc_halo *halo, const size_t *index)
{
    return (ptrdiff_t)(index[halo->axis] * halo->stride + index[halo->taps] * halo->dilation -
                       halo->before);
}

size_t tc_halo_offset(const tc_sweep *sweep, const tc_operand *operand, const size_t *index)
{
    size_t offset = 0;
    for (const tc_halo *halo = sweep->halo; halo < sweep->halo + sweep->halos; halo++)
        offset += ((size_t)halo_start(halo, index) - index[halo->axis]) *
                  (size_t)operand->stride[halo->axis];
    return offset;
}

inline tc_global tc_window_at(const tc_operand *operand, uintptr_t address, size_t rows,
                              size_t cols)
{
    uint32_t view = tc_this_worker.viewable >> (operand->port - 1) & TC_ACCESS_VIEW;
    return (tc_global){address,
                       rows,
                       cols,
                       operand->route.row_stride,
                       operand->route.col_stride,
                       tc_operand_tensor(tc_this_worker.call, operand),
                       (tc_dtype)operand->route.dtype,
                       view | (tc_is_input(operand) ? 0 : TC_ACCESS_WRITE)};
}

tc_global tc_step_window(const tc_step *step, unsigned number)
{
    const tc_sweep *sweep = step->sweep;
    if (number >= sweep->operands || !sweep->operand[number].route.dtype)
        tc_abort(TC_ERROR_KERNEL, "%s: the sweep has no tensor for operand %u", __func__, number);
    const tc_operand *operand = &sweep->operand[number];
    if (operand->route.kind == TC_ROUTE_BOX && !tc_has_window(sweep, operand))
        tc_abort(TC_ERROR_KERNEL, TC_UNEVEN_WINDOW, number);
    size_t offset = tc_offset_at(sweep, operand, step->index);
    offset += operand->flags & TC_HALO ? tc_halo_offset(sweep, operand, step->index) : 0;
    size_t rows =
        operand->route.rows ? tc_side_length(sweep, operand, operand->rows, step->count) : 0;
    return tc_window_at(operand, tc_operand_at(tc_this_worker.call, operand, offset), rows,
                        tc_side_length(sweep, operand, operand->cols, step->count));
}

/* Copies the part of a tile that is not padding, and fills the rest. */
static void copy_box(const tc_step *step, const tc_operand *operand, tc_tile tile,
                     uintptr_t address)
{
    const tc_sweep *sweep = step->sweep;
    tc_box box;
    tc_box_start(&box);
    size_t tile_step = 1, real_elements = 1, tile_offset = 0, offset = 0;
    for (unsigned side = 0; side < 2; side++) {
        EACH_LISTED (axis, side ? operand->rows : operand->cols, sweep) {
            const tc_halo *halo = tc_halo_on(sweep, operand, axis);
            size_t length = step->count[axis], real = length;
            if (halo) {
                length = tc_halo_span(halo, step->count);
                ptrdiff_t start = halo_start(halo, step->index), skipped = MAX(-start, 0);
                ptrdiff_t end = MIN((ptrdiff_t)length, (ptrdiff_t)halo->size - start);
                real = (size_t)MAX(end - skipped, 0);
                tile_offset += (size_t)skipped * tile_step;
                offset += (size_t)skipped * (size_t)operand->stride[axis];
            }
            if (real > 1)
                tc_box_extend(&box, real, (ptrdiff_t)tile_step, operand->stride[axis]);
            tile_step *= length;
            real_elements *= real;
        }
    }
    if (real_elements < tile_step)
        tc_fill_with(tile, sweep->fill);
    if (real_elements == 0)
        return;
    const unsigned shift = operand->route.shift;
    char *const first = tile.address;
    tc_global window = tc_window_at(operand, address, 0, 0);
    tc_box_cut(&box, &tile, &window);
    do {
        tile.address = first + ((tile_offset + (size_t)box.tile_offset) << shift);
        window.address = address + ((offset + (size_t)box.other_offset) << shift);
        tc_start_any_copy(tile, window, tc_is_input(operand));
    } while (tc_box_next(&box));
}

void tc_stage_any(const tc_step *step, const tc_operand *operand, tc_feed *feed, tc_tile *tile)
{
    const uintptr_t address = (uintptr_t)tile->address;
    const uint8_t kind = operand->route.kind;
    const size_t rows = kind == TC_ROUTE_ONE_ROW ? 1 : tile->rows;
    const size_t gap = tc_row_gap(operand);
    tc_tile staged = tc_feed_tile(feed, tile->dtype, rows, tile->cols + gap);
    staged.cols = tile->cols;
    TC_CHECKED(if (operand->route.owner & TC_OWNER_PITCHED && !gap) tc_check_spread(&staged));
    tile->address = staged.address;
    tile->pitch = kind == TC_ROUTE_ONE_ROW ? 0 : staged.pitch;
    tile->owner = staged.owner | operand->route.owner;
    if (tc_is_input(operand) && kind == TC_ROUTE_BOX)
        copy_box(step, operand, staged, address);
    else if (tc_is_input(operand))
        tc_start_any_copy(staged, tc_window_at(operand, address, rows, staged.cols), true);
}

void tc_drain_any(const tc_step *step, const tc_operand *operand, const tc_tile *tile,
                  uintptr_t address)
{
    if (operand->route.kind == TC_ROUTE_BOX)
        copy_box(step, operand, *tile, address);
    else
        tc_start_any_copy(*tile, tc_window_at(operand, address, tile->rows, tile->cols), false);
}

/* A sweep of one step. */

const size_t tc_origin[TC_SWEEP_AXES];

void tc_stage_only_step(const tc_step *step, tc_tile *tile)
{
    const tc_sweep *sweep = step->sweep;
    const tc_operand *operand = sweep->operand;
    for (unsigned i = 0, operands = sweep->operands; i < operands; i++, operand++, tile++) {
        if (operand->route.kind == TC_ROUTE_VIEW)
            tc_note_view(operand, tile);
        if (operand->route.kind <= TC_ROUTE_VIEW)
            continue;
        if (operand->flags & TC_HALO)
            tile->address = (char *)tile->address +
                            (tc_halo_offset(sweep, operand, tc_origin) << operand->route.shift);
        tc_feed feed = tc_feed_open(i, operand->route.bytes, false);
        tc_stage(step, operand, &feed, tile);
    }
    if (tc_this_worker.copies_in_flight)
        tc_copy_wait();
}

void tc_drain_only_step(const tc_step *step)
{
    const tc_operand *operand = step->sweep->operand, *end = operand + step->sweep->operands;
    for (const tc_tile *tile = step->tile; operand != end; operand++, tile++)
        if (!tc_is_input(operand) && operand->route.kind > TC_ROUTE_VIEW)
            tc_drain(step, operand, tile,
                     tc_operand_at(tc_this_worker.call, operand, (size_t)operand->offset));
    if (tc_this_worker.copies_in_flight)
        tc_copy_wait();
}
