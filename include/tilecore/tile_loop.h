/* The tile loop: prefetches tile i+1, computes tile i and drains tile i-1. It is the sweep's
 * pipeline, for tiles that follow no regular pattern. */
#ifndef TILECORE_TILE_LOOP_H
#define TILECORE_TILE_LOOP_H

#include <tilecore/queue.h>

TC_BEGIN_DECLS

#define TC_LOOP_OPERANDS 12 /* inputs and outputs together */

typedef struct tc_loop {
    size_t steps;
    unsigned inputs, outputs;
    /* The largest tile of each input and then each output. The loop takes two buffers of each from
     * the local buffer, and gives them back, with any scratch of `compute`, when it returns. */
    size_t bytes[TC_LOOP_OPERANDS];
    /* Sets the windows of a step, one step ahead of its compute. An operand whose window is left
     * alone has no tile in that step, and shows as one with no rows. */
    void (*locate)(void *state, size_t step, tc_global *in, tc_global *out);
    void (*compute)(void *state, size_t step, const tc_tile *in, const tc_tile *out);
    void *state;
} tc_loop;

/* Runs the steps in order. All copies are done when it returns. */
TC_INLINE void tc_tile_loop(const tc_loop *loop);

TC_END_DECLS

#include <tilecore/detail/tile_loop.h>
#endif
