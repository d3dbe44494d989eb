/* The inline calls of tile.h, which includes this. */
#ifndef TILECORE_DETAIL_TILE_H
#define TILECORE_DETAIL_TILE_H

TC_BEGIN_DECLS

/* The bits of tc_tile.owner. */
enum {
    TC_OWNER_LANE =
        0xff, /* names its buffer, whose copies are waited for together; 0 for scratch */
    TC_OWNER_CONST = 1 << 8,
    TC_OWNER_PITCHED = 1 << 9, /* has gaps between its rows under some engine, if not this one */
    TC_OWNER_VIEW = 1 << 10,
    TC_OWNER_USE = 1 << 16, /* the bits from here up count the buffer's tiles, to tell stale ones */
};

TC_REFUSAL void tc_refuse_local(tc_dtype dtype, size_t rows, size_t cols);
TC_REFUSAL void tc_refuse_view(tc_tile tile, size_t row, size_t col, size_t rows, size_t cols);
TC_REFUSAL void tc_refuse_write(tc_tile tile);
TC_REFUSAL void tc_refuse_element_size(tc_dtype dtype, size_t size);

/* Inline code passes or stores a tile only as this copy, made field by field. GCC keeps a struct in
 * memory on every path if any path uses it whole. */
TC_INLINE tc_tile tc_tile_again(tc_tile tile)
{
    tc_tile copy = {tile.address, tile.rows, tile.cols, tile.pitch, tile.dtype, tile.owner};
    return copy;
}

TC_INLINE bool tc_is_type(tc_dtype dtype)
{
    return (unsigned)dtype - 1 < TC_DTYPE_COUNT - 1;
}

/* Whether `bytes` hold a dense tile. */
TC_INLINE bool tc_holds(size_t bytes, tc_dtype dtype, size_t rows, size_t cols)
{
    size_t count = cols;
    return (rows == 1 || !__builtin_mul_overflow(rows, cols, &count)) &&
           count <= bytes >> tc_dtype_shift(dtype);
}

/* Takes bytes that are known to be free. */
TC_INLINE void *tc_take_local(size_t bytes)
{
    size_t offset = tc_this_worker.held.local_bytes;
    tc_this_worker.held.local_bytes =
        (uint32_t)((offset + bytes + TC_LOCAL_ALIGN - 1) & -(size_t)TC_LOCAL_ALIGN);
#ifdef TC_CHECK
    return tc_check_take(offset, bytes);
#else
    return tc_this_worker.local + offset;
#endif
}

TC_INLINE size_t tc_free_local(void)
{
    return tc_this_worker.local_bytes - tc_this_worker.held.local_bytes;
}

/* Memory that will hold one tile after another. */
TC_INLINE void *tc_take_buffer(size_t bytes)
{
    if (TC_UNLIKELY(bytes > tc_free_local()))
        tc_refuse_local(TC_U8, 1, bytes);
    return tc_take_local(bytes);
}

TC_INLINE tc_tile tc_scratch(tc_dtype dtype, size_t rows, size_t cols)
{
    if (TC_UNLIKELY(!tc_is_type(dtype) || !tc_holds(tc_free_local(), dtype, rows, cols)))
        tc_refuse_local(dtype, rows, cols);
    tc_tile tile = {
        tc_take_local(rows * cols << tc_dtype_shift(dtype)), rows, cols, cols, dtype, 0};
    TC_CHECKED(tc_check_new_tile(&tile));
    return tile;
}

TC_INLINE tc_tile tc_tile_view(tc_tile tile, size_t row, size_t col, size_t rows, size_t cols)
{
    if (TC_UNLIKELY(row > tile.rows || rows > tile.rows - row || col > tile.cols ||
                    cols > tile.cols - col))
        tc_refuse_view(tc_tile_again(tile), row, col, rows, cols);
    tile.address = (char *)tile.address + ((row * tile.pitch + col) << tc_dtype_shift(tile.dtype));
    tile.rows = rows;
    tile.cols = cols;
    return tile;
}

TC_INLINE void tc_require_mutable(tc_tile tile)
{
    if (TC_UNLIKELY(tile.owner & TC_OWNER_CONST))
        tc_refuse_write(tc_tile_again(tile));
}

TC_INLINE const void *tc_tile_data(tc_tile tile)
{
    TC_CHECKED(tile.address = tc_check_pointer(&tile, false));
    return tile.address;
}

TC_INLINE void *tc_tile_mutable_data(tc_tile tile)
{
    tc_require_mutable(tile);
    TC_CHECKED(tile.address = tc_check_pointer(&tile, true));
    return tile.address;
}

/* The same for a primitive that reads or writes every element, and is not elementwise. */
TC_INLINE const void *tc_reads(tc_tile tile)
{
    TC_CHECKED(tc_check_read(&tile));
    return tile.address;
}

TC_INLINE void *tc_writes(tc_tile tile)
{
    tc_require_mutable(tile);
    TC_CHECKED(tc_check_write(&tile));
    return tile.address;
}

/* For TC_TILE_GET and TC_TILE_SET. */
TC_INLINE void *tc_tile_element(tc_tile tile, size_t row, size_t col, size_t size, bool writes)
{
#ifdef TC_CHECK
    if (size != tc_dtype_size(tile.dtype))
        tc_refuse_element_size(tile.dtype, size);
    tc_tile element = tc_tile_view(tile, row, col, 1, 1);
    return writes ? tc_writes(element) : (void *)(uintptr_t)tc_reads(element);
#else
    (void)writes;
    return (char *)tile.address + (row * tile.pitch + col) * size;
#endif
}

TC_INLINE double tc_tile_get(tc_tile tile, size_t row, size_t col)
{
    const void *element = tc_reads(tc_tile_view(tile, row, col, 1, 1));
    return tc_element_get(element, tile.dtype, 0);
}

TC_INLINE void tc_tile_set(tc_tile tile, size_t row, size_t col, double value)
{
    tc_element_set(tc_writes(tc_tile_view(tile, row, col, 1, 1)), tile.dtype, 0, value);
}

TC_INLINE int64_t tc_tile_get_int(tc_tile tile, size_t row, size_t col)
{
    return tc_element_get_int(tc_reads(tc_tile_view(tile, row, col, 1, 1)), tile.dtype, 0);
}

TC_INLINE void tc_tile_set_int(tc_tile tile, size_t row, size_t col, int64_t value)
{
    tc_element_set_int(tc_writes(tc_tile_view(tile, row, col, 1, 1)), tile.dtype, 0, value);
}

TC_END_DECLS
#endif
