/* The inline calls of global.h, which includes this. */
#ifndef TILECORE_DETAIL_GLOBAL_H
#define TILECORE_DETAIL_GLOBAL_H

TC_BEGIN_DECLS

/* The bits of tc_global.access. */
enum {
    TC_ACCESS_VIEW = 1, /* the engine has views, and no other port shares this memory */
    TC_ACCESS_WRITE = 2,
    TC_ACCESS_FOREIGN = 4, /* it lies in no tensor of the call, nor in the workspace */
};

TC_REFUSAL void tc_refuse_port(const char *kind, unsigned port, size_t index);
TC_REFUSAL void tc_refuse_input(tc_global window);
TC_REFUSAL void tc_refuse_copy(const char *caller, tc_tile tile, tc_global window);

/* As tc_tile_again. */
TC_INLINE tc_global tc_window_again(tc_global w)
{
    tc_global copy = {w.address,    w.rows,   w.cols,  w.row_stride,
                      w.col_stride, w.tensor, w.dtype, w.access};
    return copy;
}

TC_INLINE tc_global tc_whole_tensor(const tc_tensor *tensor, uint32_t access)
{
    size_t count = 1; /* Planning has checked that this cannot overflow. */
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        count *= tensor->shape.dim[axis];
    tc_global whole = {(uintptr_t)tensor->data, 1,     count, (ptrdiff_t)count, 1, tensor,
                       tensor->dtype,           access};
    return whole;
}

TC_INLINE tc_global tc_input_item(unsigned port, size_t index)
{
    const tc_call *call = tc_this_worker.call;
    if (TC_UNLIKELY(!call || port >= TC_MAX_INPUTS || index >= call->args.in_count[port]))
        tc_refuse_port("input", port, index);
    return tc_whole_tensor(&call->args.in[port][index], tc_this_worker.viewable >> port & 1);
}

TC_INLINE tc_global tc_output_item(unsigned port, size_t index)
{
    const tc_call *call = tc_this_worker.call;
    if (TC_UNLIKELY(!call || port >= TC_MAX_OUTPUTS || index >= call->args.out_count[port]))
        tc_refuse_port("output", port, index);
    uint32_t view = tc_this_worker.viewable >> (TC_MAX_INPUTS + port) & 1;
    return tc_whole_tensor(&call->args.out[port][index], view | TC_ACCESS_WRITE);
}

TC_INLINE tc_global tc_input(unsigned port)
{
    return tc_input_item(port, 0);
}

TC_INLINE tc_global tc_output(unsigned port)
{
    return tc_output_item(port, 0);
}

tc_global tc_checked_global_at(const void *address, size_t bytes);

TC_INLINE tc_global tc_global_at(const void *address, size_t bytes)
{
    TC_CHECKED(return tc_checked_global_at(address, bytes));
    tc_global row = {(uintptr_t)address, 1, bytes, (ptrdiff_t)bytes, 1, NULL, TC_U8,
                     TC_ACCESS_WRITE};
    return row;
}

TC_INLINE void tc_require_writable(tc_global window)
{
    if (TC_UNLIKELY(!(window.access & TC_ACCESS_WRITE)))
        tc_refuse_input(tc_window_again(window));
}

TC_INLINE void tc_require_match(const char *caller, tc_tile tile, tc_global window)
{
    if (TC_UNLIKELY(tile.rows != window.rows || tile.cols != window.cols ||
                    tile.dtype != window.dtype))
        tc_refuse_copy(caller, tc_tile_again(tile), tc_window_again(window));
}

/* Views. */

TC_INLINE bool tc_can_view(tc_global window)
{
    return window.access & TC_ACCESS_VIEW &&
           (TC_LIKELY(window.col_stride == 1) || window.cols == 1) &&
           (window.rows == 1 || window.row_stride >= 0);
}

/* An input is viewed only if nothing in the launch can change it. */
TC_INLINE bool tc_can_view_as_input(tc_global window)
{
    return window.access == TC_ACCESS_VIEW && tc_can_view(window);
}

/* The owner's bit for a tile that stands for the window. It is the same on every engine. */
TC_INLINE uint32_t tc_gaps_of(tc_global window)
{
    return window.rows > 1 && window.row_stride != (ptrdiff_t)window.cols ? TC_OWNER_PITCHED : 0;
}

TC_INLINE tc_tile tc_view_of(tc_global window, uint32_t owner)
{
    size_t pitch = window.rows == 1 ? window.cols : (size_t)window.row_stride;
    TC_CHECKED(tc_check_view(&window), owner |= TC_OWNER_VIEW);
    tc_tile view = {(void *)window.address, window.rows, window.cols, pitch, window.dtype, owner};
    return view;
}

/* Copies between a tile and a window that are known to match. */

void tc_move_bytes(void *to, const void *from, size_t bytes); /* at least one */
void tc_start_any_copy(tc_tile tile, tc_global window, bool inward);
void tc_wait_for_lane(unsigned lane);

TC_INLINE void tc_start_copy(tc_tile tile, tc_global window, bool inward)
{
    bool one_run = window.rows == 1 || (tile.pitch == tile.cols && !tc_gaps_of(window));
    if (TC_LIKELY(tc_engine.immediate && one_run && window.col_stride == 1 &&
                  window.rows * window.cols > 0))
        tc_move_bytes(inward ? tile.address : (void *)window.address,
                      inward ? (void *)window.address : tile.address,
                      window.rows * window.cols << tc_dtype_shift(window.dtype));
    else
        tc_start_any_copy(tc_tile_again(tile), tc_window_again(window), inward);
}

/* A view of its destination has nothing to copy. */
TC_INLINE void tc_send(tc_global to, tc_tile from)
{
    if ((uintptr_t)from.address != to.address)
        tc_start_copy(from, to, false);
}

TC_INLINE void tc_wait_for(uint32_t owner)
{
    if (TC_UNLIKELY(tc_this_worker.copies_in_flight))
        tc_wait_for_lane(owner & TC_OWNER_LANE);
}

void tc_wait_for_copies(void);

TC_INLINE void tc_copy_wait(void)
{
    /* A queue's buffer may have a copy that was put off. */
    if (tc_this_worker.held.buffers | tc_this_worker.copies_in_flight)
        tc_wait_for_copies();
}

TC_INLINE tc_tile tc_fetch(tc_tile room, tc_global from)
{
    const uint32_t owner = TC_OWNER_CONST | tc_gaps_of(from);
    tc_require_match("tc_fetch", room, from);
    if (tc_can_view(from))
        return tc_view_of(from, owner);
    tc_copy_in(room, from);
    room.owner |= owner;
    return room;
}

TC_INLINE void tc_copy_out(tc_global to, tc_tile from)
{
    tc_require_match("tc_copy_out", from, to);
    tc_require_writable(to);
    tc_send(to, from);
}

/* For TC_GLOBAL_GET and TC_GLOBAL_SET. A checked kernel may not touch global memory itself. */
void tc_move_checked_element(tc_global window, ptrdiff_t offset, void *value, size_t size,
                             bool writes);

TC_INLINE void tc_move_element(tc_global window, ptrdiff_t offset, void *value, size_t size,
                               bool writes)
{
#ifdef TC_CHECK
    tc_move_checked_element(window, offset, value, size, writes);
#else
    void *element = (char *)window.address + offset * (ptrdiff_t)size;
    element = size == 8   ? __builtin_assume_aligned(element, 8)
              : size == 4 ? __builtin_assume_aligned(element, 4)
              : size == 2 ? __builtin_assume_aligned(element, 2)
                          : element;
    __builtin_memcpy(writes ? element : value, writes ? value : element, size);
#endif
}

TC_END_DECLS
#endif
