/* The tile loop, where it is not unrolled into its kernel. */
#define TC_EACH_OPERAND for
#include <tilecore/tile_loop.h>

#include "runtime/device/worker.h"

void tc_refuse_loop_window(tc_global window, size_t bytes)
{
    tc_dense_bytes(window.dtype, window.rows, window.cols);
    TC_MISUSE("out-of-local-memory", NULL, TC_ERROR_LOCAL_MEMORY,
              "%s[%zu,%zu] does not fit the loop's %zu-byte buffers", tc_dtype_name(window.dtype),
              window.rows, window.cols, bytes);
}

void tc_any_tile_loop(tc_loop loop)
{
    if (loop.inputs > TC_LOOP_OPERANDS || loop.outputs > TC_LOOP_OPERANDS - loop.inputs)
        tc_abort(TC_ERROR_KERNEL,
                 "tc_tile_loop: %u inputs and %u outputs; the limit is %d together", loop.inputs,
                 loop.outputs, TC_LOOP_OPERANDS);
    const unsigned room = loop.inputs + loop.outputs + 1; /* An array cannot be empty. */
    tc_feed feeds[room];
    tc_global windows[room], next_windows[room];
    tc_tile tiles[room], next_tiles[room];
    tc_run_loop((tc_loop_run){&loop, 0, feeds, windows, next_windows, tiles, next_tiles});
}
