/* From a step of a sweep to an operand's window, and from that to a tile. */
#ifndef RUNTIME_DEVICE_SWEEP_TILES_H
#define RUNTIME_DEVICE_SWEEP_TILES_H

#include <tilecore/detail/pipeline.h>

#include "runtime/device/sweep/shape.h"

/* The rows or the columns of a tile, given the counts on every axis. */
size_t tc_side_length(const tc_sweep *sweep, const tc_operand *operand, tc_axes list,
                      const size_t *count);

/* Of a TC_HALO operand: what the halos add to the offset of its first element. */
size_t tc_halo_offset(const tc_sweep *sweep, const tc_operand *operand, const size_t *index);

/* Of an operand's first element, from the start of its tensor. It wraps if it is negative. */
static inline size_t tc_offset_at(const tc_sweep *sweep, const tc_operand *operand,
                                  const size_t *index)
{
    size_t offset = (size_t)operand->offset;
    const ptrdiff_t *stride = operand->stride;
    for (unsigned axes = sweep->plan.moving & operand->route.moves_with; axes;
         axes >>= 1, index++, stride++)
        offset += *index * (size_t)*stride;
    return offset;
}

/* Of a box, only the start and the shape mean anything. */
tc_global tc_window_at(const tc_operand *operand, uintptr_t address, size_t rows, size_t cols);

/* Gives `*tile`, which has its shape and is a view of global memory, the next buffer of `feed`
 * instead. Starts its copy if it is an input. */
void tc_stage_any(const tc_step *step, const tc_operand *operand, tc_feed *feed, tc_tile *tile);
/* Starts the copy of an output's tile to the address that it had as a view. */
void tc_drain_any(const tc_step *step, const tc_operand *operand, const tc_tile *tile,
                  uintptr_t address);

/* Whether the worker can move the operand's tile itself, as one run of bytes. */
static inline bool tc_moves_at_once(const struct tc_route *route, size_t elements)
{
    return route->kind == TC_ROUTE_RUN && tc_engine.immediate && elements > 0;
}

static inline void tc_stage(const tc_step *step, const tc_operand *operand, tc_feed *feed,
                            tc_tile *tile)
{
    const size_t elements = tile->rows * tile->cols;
    if (!tc_moves_at_once(&operand->route, elements)) {
        tc_stage_any(step, operand, feed, tile);
        return;
    }
    const void *from = tile->address;
    tile->address = feed->next;
    if (tc_is_input(operand))
        tc_move_bytes(tile->address, from, elements << operand->route.shift);
}

static inline void tc_drain(const tc_step *step, const tc_operand *operand, const tc_tile *tile,
                            uintptr_t address)
{
    const size_t elements = tile->rows * tile->cols;
    if (tc_moves_at_once(&operand->route, elements))
        tc_move_bytes((void *)address, tile->address, elements << operand->route.shift);
    else if (elements > 0)
        tc_drain_any(step, operand, tile, address);
}

/* Tells the checker of a tile that stays a view. */
static inline void tc_note_view(const tc_operand *operand __attribute__((unused)),
                                tc_tile *tile __attribute__((unused)))
{
    TC_CHECKED(*tile = tc_view_of(
                   tc_window_at(operand, (uintptr_t)tile->address, tile->rows, tile->cols),
                   tile->owner));
}

#endif
