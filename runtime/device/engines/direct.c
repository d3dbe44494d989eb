/* For cores with caches: tiles are views of global memory, and are staged only if they must be. */
#include <sys/param.h>

#include "runtime/device/engine.h"
#include "runtime/device/sweep/caches.h"

/* A prefetcher follows about eight streams, and the scattered stores take several. */
enum { ROWS_PREFETCHED = 4, LEAST_PREFETCHED_BYTES = 256 };

/* A source that is transposed goes a few of its rows at a time, so that each is read to its end. */
static inline void move_by_streams(const tc_transfer *t)
{
    if (t->from.col_step < TC_FAR_BYTES || t->from.row_step != (ptrdiff_t)t->element_bytes ||
        t->rows * t->element_bytes < LEAST_PREFETCHED_BYTES || t->to.row_step >= TC_FAR_BYTES) {
        tc_move(t);
        return;
    }
    tc_mover *move = tc_element_mover(t->element_bytes);
    for (size_t col = 0; col < t->cols; col += ROWS_PREFETCHED)
        move((tc_transfer){tc_grid_transposed(tc_grid_from(t->to, 0, col)),
                           tc_grid_transposed(tc_grid_from(t->from, 0, col)),
                           MIN(ROWS_PREFETCHED, t->cols - col), t->rows, t->element_bytes});
}

#define ENGINE_MOVE move_by_streams
#include "runtime/device/engines/immediate.h"

const char tc_engine_name[] = "direct";
const tc_engine_traits tc_engine = {
    .immediate = IMMEDIATE, .views = true, .serial = true, .suit_caches = tc_block_for_caches};
