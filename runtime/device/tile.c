/* The local buffer, and views of tiles: what is not inline. */
#include <string.h>

#include "runtime/device/worker.h"

size_t tc_local_available(void)
{
    tc_require_kernel();
    return tc_free_local();
}

tc_mark tc_local_mark(void)
{
    tc_mark mark;
    tc_require_kernel();
    memcpy(&mark, &tc_this_worker.held, sizeof mark);
    return mark;
}

void tc_local_release(tc_mark mark)
{
    tc_holdings before, now = tc_this_worker.held;
    memcpy(&before, &mark, sizeof before);
    if (before.local_bytes > now.local_bytes || before.buffers > now.buffers)
        tc_abort(TC_ERROR_KERNEL, "%s: an earlier mark was released since this was taken",
                 __func__);
    if (tc_this_worker.copies_in_flight)
        tc_copy_wait();
    tc_give_back(before);
}

size_t tc_dense_bytes(tc_dtype dtype, size_t rows, size_t cols)
{
    if (!tc_is_type(dtype))
        tc_abort(TC_ERROR_TYPE, "%d is no element type", (int)dtype);
    return tc_holds(SIZE_MAX, dtype, rows, cols) ? rows * cols << tc_dtype_shift(dtype) : SIZE_MAX;
}

void tc_refuse_local(tc_dtype dtype, size_t rows, size_t cols)
{
    size_t bytes = tc_dense_bytes(dtype, rows, cols), available = tc_local_available();
    TC_MISUSE("out-of-local-memory", NULL, TC_ERROR_LOCAL_MEMORY,
              "out of local memory: needs %zu bytes, and %zu of %zu are free", bytes, available,
              tc_this_device.local_bytes);
}

void tc_refuse_view(tc_tile tile, size_t row, size_t col, size_t rows, size_t cols)
{
    TC_MISUSE("tile-out-of-bounds", &tile, TC_ERROR_KERNEL,
              "[%zu,%zu] at row %zu, column %zu lies outside a tile of [%zu,%zu]", rows, cols, row,
              col, tile.rows, tile.cols);
}

void tc_refuse_write(tc_tile tile __attribute__((unused)))
{
    TC_MISUSE("write-to-const-tile", &tile, TC_ERROR_KERNEL,
              "writes to a const tile; make its queue TC_QUEUE_IN_WRITABLE");
}

void tc_refuse_element_size(tc_dtype dtype, size_t size)
{
    tc_abort(TC_ERROR_TYPE, "takes an element of %s as a type of %zu bytes", tc_dtype_name(dtype),
             size);
}

void tc_require_alike(const char *caller, const tc_tile *a, const tc_tile *b)
{
    if (a->rows != b->rows || a->cols != b->cols || a->dtype != b->dtype)
        tc_abort(TC_ERROR_KERNEL, "%s: %s[%zu,%zu] does not match %s[%zu,%zu]", caller,
                 tc_dtype_name(a->dtype), a->rows, a->cols, tc_dtype_name(b->dtype), b->rows,
                 b->cols);
}

tc_tile tc_tile_reshape(tc_tile tile, size_t rows, size_t cols)
{
    /* Refused on every engine if it would be on one, so that kernels stay portable. */
    if (tile.rows > 1 && (tile.pitch != tile.cols || tile.owner & TC_OWNER_PITCHED))
        tc_abort(TC_ERROR_KERNEL, "%s: the tile, or the window it mirrors, has gaps between rows",
                 __func__);
    if (!tc_holds(tile.rows * tile.cols, TC_U8, rows, cols))
        TC_MISUSE("tile-out-of-bounds", &tile, TC_ERROR_KERNEL,
                  "%s: [%zu,%zu] is larger than the tile's [%zu,%zu]", __func__, rows, cols,
                  tile.rows, tile.cols);
    return (tc_tile){tile.address, rows,       cols,
                     cols,         tile.dtype, tile.owner & ~(uint32_t)TC_OWNER_PITCHED};
}

tc_tile tc_tile_reinterpret(tc_tile tile, tc_dtype dtype)
{
    size_t before = tc_dtype_size(tile.dtype), after = tc_dense_bytes(dtype, 1, 1);
    size_t row_bytes = tile.cols * before,
           pitch_bytes = tile.rows > 1 ? tile.pitch * before : row_bytes;
    if (((uintptr_t)tile.address | row_bytes | pitch_bytes) & (after - 1))
        TC_MISUSE("misaligned", &tile, TC_ERROR_KERNEL,
                  "%s: rows of %zu bytes, %zu apart from %p, are not aligned for %s", __func__,
                  row_bytes, pitch_bytes, tile.address, tc_dtype_name(dtype));
    unsigned shift = tc_dtype_shift(dtype);
    return (tc_tile){tile.address,         tile.rows, row_bytes >> shift,
                     pitch_bytes >> shift, dtype,     tile.owner};
}
