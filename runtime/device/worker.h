/* What the parts of this layer share. The worker's state is in tilecore/detail/worker.h. */
#ifndef RUNTIME_DEVICE_WORKER_H
#define RUNTIME_DEVICE_WORKER_H

#include <tilecore/queue.h>

#include "runtime/device/move.h"
#include "runtime/host/scheduler.h"

static inline void tc_require_kernel(void)
{
    if (!tc_this_worker.call)
        tc_abort(TC_ERROR_KERNEL, "tiles, windows and barriers exist only inside a kernel");
}

/* The bytes of a dense tile, or SIZE_MAX if that overflows. Ends the block if there is no such
 * type. */
size_t tc_dense_bytes(tc_dtype dtype, size_t rows, size_t cols);

/* Ends the block unless the two have one shape and type. */
void tc_require_alike(const char *caller, const tc_tile *a, const tc_tile *b);

/* Sets every element, as by tc_element_set. */
void tc_fill_with(tc_tile tile, double value);

static inline unsigned tc_lane(const tc_tile *tile)
{
    return tile->owner & TC_OWNER_LANE;
}

/* Names the buffer of a lane, as snprintf would: "queue 0, buffer 1" or "scratch". */
int tc_describe_buffer(char *text, size_t capacity, unsigned lane);

static inline tc_grid tc_grid_of_window(const tc_global *window)
{
    ptrdiff_t size = (ptrdiff_t)1 << tc_dtype_shift(window->dtype);
    return (tc_grid){(char *)window->address, window->row_stride * size, window->col_stride * size};
}

#endif
