/* Tiles: what a kernel computes on. A misuse of any kernel-side call ends the block, and the
 * stream reports it. */
#ifndef TILECORE_TILE_H
#define TILECORE_TILE_H

#include <tilecore/detail/worker.h>

TC_BEGIN_DECLS

/* A matrix in the worker's local buffer; a vector has one row. Pass it by value. Read its shape
 * and type freely, but reach the elements through the calls below. */
typedef struct tc_tile {
    void *address;
    size_t rows, cols;
    size_t pitch; /* elements from one row to the next: not always `cols`, so always use it */
    tc_dtype dtype;
    uint32_t owner; /* the runtime's */
} tc_tile;

/* Each queue buffer and scratch tile starts at a multiple of this in the local buffer. */
#define TC_LOCAL_ALIGN 16

/* A tile that lasts until the block ends, or gives it back. Its contents start undefined. */
TC_INLINE tc_tile tc_scratch(tc_dtype dtype, size_t rows, size_t cols);

/* Describes memory that the kernel has already: part of another tile, or an array on its stack.
 * Rows that a call only reads may overlap, and with a pitch of 0 they are all one. */
TC_INLINE tc_tile tc_tile_wrap(void *address, tc_dtype dtype, size_t rows, size_t cols,
                               size_t pitch)
{
    tc_tile tile = {address, rows, cols, pitch, dtype, 0};
    return tile;
}

/* Bytes of the local buffer that the block has not yet taken. */
size_t tc_local_available(void);

/* Giving local memory back. A release waits for the block's copies, and then ends every scratch
 * tile and queue that was made since the mark was taken. */
typedef struct tc_mark {
    uint64_t opaque;
} tc_mark;
tc_mark tc_local_mark(void);
void tc_local_release(tc_mark mark);

/* The `rows` x `cols` part of a tile that starts at (`row`, `col`). */
TC_INLINE tc_tile tc_tile_view(tc_tile tile, size_t row, size_t col, size_t rows, size_t cols);

/* The first rows * cols elements of a tile that has no gaps between rows, in another shape. */
tc_tile tc_tile_reshape(tc_tile tile, size_t rows, size_t cols);

/* The same bytes as another type. Each row must hold a whole number of the new elements. */
tc_tile tc_tile_reinterpret(tc_tile tile, tc_dtype dtype);

/* The first element, for your own intrinsics. A const tile refuses the second form. */
TC_INLINE const void *tc_tile_data(tc_tile tile);
TC_INLINE void *tc_tile_mutable_data(tc_tile tile);

/* One element, converted as by tc_element_get and tc_element_set. */
TC_INLINE double tc_tile_get(tc_tile tile, size_t row, size_t col);
TC_INLINE void tc_tile_set(tc_tile tile, size_t row, size_t col, double value);
TC_INLINE int64_t tc_tile_get_int(tc_tile tile, size_t row, size_t col);
TC_INLINE void tc_tile_set_int(tc_tile tile, size_t row, size_t col, int64_t value);

/* One element, for the price of a load or a store: TC_TILE_GET(float, tile, row, col). `type` has
 * the size of the tile's. Only a checked build tests that, the bounds, and whether it is const. */
#define TC_TILE_GET(type, tile, row, col)                                                          \
    (*(const type *)tc_tile_element(tile, row, col, sizeof(type), false))
#define TC_TILE_SET(type, tile, row, col, value)                                                   \
    __extension__({                                                                                \
        type tc_value_set = (value);                                                               \
        (void)(*(type *)tc_tile_element(tile, row, col, sizeof(type), true) = tc_value_set);       \
    })

/* Local to local, done on return. The tiles have one shape and type, and do not overlap. */
void tc_tile_copy(tc_tile to, tc_tile from);

TC_END_DECLS

#include <tilecore/detail/tile.h>
#endif
