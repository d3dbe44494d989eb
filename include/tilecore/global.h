/* A kernel's windows on global memory, and the copies between them and tiles. */
#ifndef TILECORE_GLOBAL_H
#define TILECORE_GLOBAL_H

#include <tilecore/tensor.h>
#include <tilecore/tile.h>

TC_BEGIN_DECLS

/* A strided matrix in a tensor or the workspace. Pass it by value, and read only its shape, strides
 * and type. */
typedef struct tc_global {
    uintptr_t address;
    size_t rows, cols;
    ptrdiff_t row_stride, col_stride; /* in elements */
    const tc_tensor *tensor;          /* null for the workspace */
    tc_dtype dtype;
    uint32_t access; /* the runtime's */
} tc_global;

/* A tensor of the running call as one row that starts at its first element. For a tensor that is
 * not dense, cut windows from that with tc_global_strided and the tensor's strides. */
TC_INLINE tc_global tc_input(unsigned port);
TC_INLINE tc_global tc_output(unsigned port);
TC_INLINE tc_global tc_input_item(unsigned port, size_t index);
TC_INLINE tc_global tc_output_item(unsigned port, size_t index);

/* The launch's workspace as one row of `dtype`. Its contents start undefined. */
tc_global tc_workspace(tc_dtype dtype);

/* For an operator that is `by_address`. The bytes from `address` to the end of the tensor or the
 * workspace that holds it; PTRDIFF_MAX if none does. */
size_t tc_global_room(const void *address);
/* One row of u8 there. Only a checked build tests that it has the room, and may be written. */
TC_INLINE tc_global tc_global_at(const void *address, size_t bytes);

/* Windows that start `offset` elements after the start of another. */
TC_INLINE tc_global tc_global_strided(tc_global from, ptrdiff_t offset, size_t rows, size_t cols,
                                      ptrdiff_t row_stride, ptrdiff_t col_stride)
{
    from.address += (uintptr_t)offset << tc_dtype_shift(from.dtype);
    from.rows = rows;
    from.cols = cols;
    from.row_stride = row_stride;
    from.col_stride = col_stride;
    return from;
}

TC_INLINE tc_global tc_global_matrix(tc_global from, size_t offset, size_t rows, size_t cols,
                                     size_t row_stride)
{
    return tc_global_strided(from, (ptrdiff_t)offset, rows, cols, (ptrdiff_t)row_stride, 1);
}

TC_INLINE tc_global tc_global_slice(tc_global from, size_t offset, size_t count)
{
    return tc_global_matrix(from, offset, 1, count, count);
}

/* The same bytes as another type. The elements of a row must be adjacent. */
tc_global tc_global_reinterpret(tc_global window, tc_dtype dtype);

/* The element `offset` after a window's start, read or written at once. */
double tc_global_get(tc_global window, ptrdiff_t offset);
void tc_global_set(tc_global window, ptrdiff_t offset, double value);
int64_t tc_global_get_int(tc_global window, ptrdiff_t offset);
void tc_global_set_int(tc_global window, ptrdiff_t offset, int64_t value);

/* The same for the price of a load or a store, as TC_TILE_GET and TC_TILE_SET are. */
#define TC_GLOBAL_GET(type, window, offset)                                                        \
    __extension__({                                                                                \
        type tc_value_got;                                                                         \
        tc_move_element(window, offset, &tc_value_got, sizeof(type), false);                       \
        tc_value_got;                                                                              \
    })
#define TC_GLOBAL_SET(type, window, offset, value)                                                 \
    __extension__({                                                                                \
        type tc_value_set = (value);                                                               \
        tc_move_element(window, offset, &tc_value_set, sizeof(type), true);                        \
    })

/* Start a copy between a tile and a window of the same shape and type, exact to the byte.
 * Data has arrived only after tc_dequeue or tc_copy_wait. A tile that is being copied out must not
 * change before tc_copy_wait, or before its queue hands it out again. */
TC_INLINE void tc_copy_in(tc_tile to, tc_global from);
TC_INLINE void tc_copy_out(tc_global to, tc_tile from);

/* For a window that is only read, and does not change meanwhile. As tc_copy_in, but the runtime
 * chooses the route: use the const tile that it returns, at any pitch, and not `room`. */
TC_INLINE tc_tile tc_fetch(tc_tile room, tc_global from);

/* A copy-out that adds each element to the one in global memory, atomically with respect to other
 * such copies. Integers wrap. The order of blocks varies, and with it the rounding of floats. */
void tc_copy_out_add(tc_global to, tc_tile from);
/* The same, but each keeps the greater or the lesser of the two, as tc_max and tc_min do. */
void tc_copy_out_max(tc_global to, tc_tile from);
void tc_copy_out_min(tc_global to, tc_tile from);

/* Copies into the part of a larger tile that starts at (`top`, `left`), and fills the rest. */
void tc_copy_in_padded(tc_tile to, tc_global from, size_t top, size_t left, double fill);

/* Copies row `indices[i]` of `from` into row i of `to`. `indices` is one row of i32 or i64. A
 * negative index counts from the end; one out of range ends the block. */
void tc_copy_in_rows(tc_tile to, tc_global from, tc_tile indices);
/* The other way: row i of `from` goes to row `indices[i]` of `to`. The indices must all differ. */
void tc_copy_out_rows(tc_global to, tc_tile from, tc_tile indices);

/* Waits for every copy that the block has started. The end of a block does so too. */
TC_INLINE void tc_copy_wait(void);

/* For a fast path: under the `direct` engine, makes `*tile` a view of a window of any size that
 * needs no staging. Otherwise returns false, and the kernel must use copies. */
bool tc_try_view(tc_tile *tile, tc_global window);

TC_END_DECLS

#include <tilecore/detail/global.h>

#include <tilecore/detail/buffer.h>
#endif
