/* The inline calls of queue.h, which includes this. */
#ifndef TILECORE_DETAIL_QUEUE_H
#define TILECORE_DETAIL_QUEUE_H

TC_BEGIN_DECLS

struct tc_queue {
    tc_queue_kind kind;
    size_t bytes;
    tc_buffer *next_to_try;
    tc_buffer *oldest, *newest; /* enqueued */
};
extern TC_PER_WORKER tc_queue tc_queues_of[TC_COPIES][TC_MAX_QUEUES];
#define tc_queues tc_queues_of[TC_OWN]

TC_REFUSAL void tc_refuse_queue(unsigned buffers);
TC_REFUSAL void tc_refuse_alloc(const tc_queue *queue, tc_dtype dtype, size_t rows, size_t cols);
TC_REFUSAL void tc_refuse_destination(const tc_queue *queue);
TC_REFUSAL void tc_refuse_hand_over(const char *caller, const tc_queue *queue, tc_tile tile);
TC_REFUSAL void tc_refuse_dequeue(const tc_queue *queue);
TC_REFUSAL void tc_refuse_store(void);
/* The next that is free, once its copies have left. */
tc_buffer *tc_await_free_buffer(const tc_queue *queue);

TC_INLINE tc_queue *tc_queue_create(tc_queue_kind kind, unsigned buffers, size_t bytes)
{
    unsigned number = tc_this_worker.held.queues, lane = tc_this_worker.held.buffers + 1U;
    if (TC_UNLIKELY(number == TC_MAX_QUEUES || buffers - 1 >= TC_MAX_BUFFERS + 1 - lane))
        tc_refuse_queue(buffers);
    tc_this_worker.held.queues = (uint16_t)(number + 1);
    tc_this_worker.held.buffers = (uint16_t)(lane - 1 + buffers);
    tc_queue *queue = &tc_queues[number];
    tc_buffer *first = &tc_buffers[lane];
    TC_KEEP(queue);
    TC_KEEP(first);
    tc_this_worker.buffers = tc_buffers;
    queue->kind = kind;
    queue->bytes = bytes;
    queue->next_to_try = first;
    queue->oldest = NULL;
#pragma GCC unroll 2
    for (unsigned i = 0; i < buffers; i++) {
        first[i].memory = tc_take_buffer(bytes);
        first[i].tile.owner = lane + i;
        first[i].queue = queue;
        first[i].neighbour = i + 1 < buffers ? &first[i + 1] : first;
        first[i].state = TC_BUFFER_FREE;
        first[i].const_bit = kind == TC_QUEUE_IN ? TC_OWNER_CONST : 0;
    }
    return queue;
}

/* Buffers take turns, so that the one handed out has had the longest to drain. Gives the next one a
 * tile, but leaves it to the caller to record that. */
TC_INLINE tc_buffer *tc_next_buffer(tc_queue *queue, tc_tile *tile, tc_dtype dtype, size_t rows,
                                    size_t cols)
{
    if (TC_UNLIKELY(!tc_holds(queue->bytes, dtype, rows, cols)))
        tc_refuse_alloc(queue, dtype, rows, cols);
    tc_buffer *buffer = queue->next_to_try;
    if (TC_UNLIKELY(buffer->state + tc_this_worker.copies_in_flight > TC_BUFFER_FREE))
        buffer = tc_await_free_buffer(queue);
    queue->next_to_try = buffer->neighbour;
    uint32_t flags = TC_OWNER_CONST | TC_OWNER_PITCHED | TC_OWNER_VIEW;
    uint32_t owner = (buffer->tile.owner & ~flags) + TC_OWNER_USE;
    tc_tile fresh = {buffer->memory, rows, cols, cols, dtype, owner};
    *tile = tc_tile_again(fresh);
    buffer->state = TC_BUFFER_ALLOCATED;
    buffer->window_is = TC_NO_WINDOW;
    TC_CHECKED(buffer->tile = fresh, tc_check_new_tile(&fresh));
    return buffer;
}

TC_INLINE tc_tile tc_queue_alloc(tc_queue *queue, tc_dtype dtype, size_t rows, size_t cols)
{
    if (TC_UNLIKELY(!tc_is_type(dtype)))
        tc_refuse_alloc(queue, dtype, rows, cols);
    tc_tile tile;
    tc_buffer *buffer = tc_next_buffer(queue, &tile, dtype, rows, cols);
    buffer->tile = tc_tile_again(tile);
    return tile;
}

TC_INLINE tc_tile tc_queue_alloc_for(tc_queue *queue, tc_global destination)
{
    tc_require_writable(destination);
    bool overwrites = queue->kind == TC_QUEUE_OUT;
    if (TC_UNLIKELY(!overwrites && queue->kind != TC_QUEUE_ACCUMULATE))
        tc_refuse_destination(queue);
    tc_tile tile;
    tc_buffer *buffer =
        tc_next_buffer(queue, &tile, destination.dtype, destination.rows, destination.cols);
    if (overwrites)
        tile.owner |= tc_gaps_of(destination);
    if (overwrites && tc_can_view(destination))
        tile = tc_view_of(destination, tile.owner);
    else if (tile.owner & TC_OWNER_PITCHED)
        TC_CHECKED(tc_check_spread(&tile));
    buffer->tile = tc_tile_again(tile);
    buffer->window = tc_window_again(destination);
    buffer->window_is = TC_DESTINATION;
    return tile;
}

/* The buffer of a tile that the kernel holds. */
TC_INLINE tc_buffer *tc_held_buffer(const char *caller, const tc_queue *queue, tc_tile tile)
{
    tc_buffer *buffer = tc_buffer_of(tile);
    if (TC_UNLIKELY(TC_DIFFER(buffer->queue, queue) | (buffer->state & TC_BUFFER_NOT_HELD) |
                    (buffer->tile.owner ^ tile.owner) / TC_OWNER_USE))
        tc_refuse_hand_over(caller, queue, tc_tile_again(tile));
    TC_CHECKED(tc_check_hand_over(&tile));
    return buffer;
}

TC_INLINE void tc_append_buffer(tc_queue *queue, tc_buffer *buffer)
{
    buffer->state = TC_BUFFER_ENQUEUED;
    buffer->next = NULL;
    if (queue->oldest)
        queue->newest->next = buffer;
    else
        queue->oldest = buffer;
    queue->newest = buffer;
    TC_CHECKED(tc_check_buffer(buffer));
}

TC_INLINE void tc_enqueue(tc_queue *queue, tc_tile tile)
{
    tc_buffer *buffer = tc_held_buffer("tc_enqueue", queue, tile);
#ifdef TC_CHECK
    if (buffer->window_is == TC_PUT_OFF_SOURCE && !tc_can_view_as_input(buffer->window)) {
        tc_check_spread(&buffer->tile);
        tc_catch_up(buffer);
    }
#endif
    if (buffer->window_is == TC_PUT_OFF_SOURCE) {
        const tc_tile view = tc_view_of(buffer->window, buffer->tile.owner);
        buffer->tile.address = view.address; /* It has the tile's shape and type. */
        buffer->tile.pitch = view.pitch;
        buffer->tile.owner = view.owner;
        buffer->window_is = TC_NO_WINDOW;
    }
    tc_append_buffer(queue, buffer);
}

TC_INLINE tc_tile tc_dequeue(tc_queue *queue)
{
    tc_buffer *buffer = queue->oldest;
    if (TC_UNLIKELY(!buffer))
        tc_refuse_dequeue(queue);
    queue->oldest = buffer->next;
    buffer->state = TC_BUFFER_DEQUEUED;
    tc_wait_for(buffer->tile.owner);
    tc_tile tile = tc_tile_again(buffer->tile);
    tile.owner |= buffer->const_bit;
    TC_CHECKED(buffer->tile.owner = tile.owner, tc_check_buffer(buffer));
    return tile;
}

TC_INLINE void tc_free_buffer(tc_buffer *buffer)
{
    buffer->state = TC_BUFFER_FREE;
    TC_CHECKED(tc_check_buffer(buffer));
}

TC_INLINE void tc_queue_free(tc_queue *queue, tc_tile tile)
{
    tc_free_buffer(tc_held_buffer("tc_queue_free", queue, tile));
}

TC_INLINE void tc_queue_load(tc_queue *queue, tc_global from)
{
    tc_tile tile;
    tc_buffer *buffer = tc_next_buffer(queue, &tile, from.dtype, from.rows, from.cols);
    if (buffer->const_bit && tc_can_view_as_input(from)) {
        tile = tc_view_of(from, tile.owner);
    } else {
        TC_CHECKED(if (buffer->const_bit && tc_gaps_of(from)) tc_check_spread(&tile));
        tc_start_copy(tile, from, true);
    }
    tile.owner |= buffer->const_bit ? tc_gaps_of(from) : 0;
    buffer->tile = tc_tile_again(tile);
    tc_append_buffer(queue, buffer);
}

TC_INLINE void tc_queue_store(tc_queue *queue, tc_tile tile)
{
    tc_buffer *buffer = tc_held_buffer("tc_queue_store", queue, tile);
    if (TC_UNLIKELY(buffer->window_is != TC_DESTINATION))
        tc_refuse_store();
    if (TC_UNLIKELY(queue->kind == TC_QUEUE_ACCUMULATE))
        tc_copy_out_add(buffer->window, buffer->tile);
    else
        tc_send(buffer->window, buffer->tile);
    tc_free_buffer(buffer);
}

TC_END_DECLS
#endif
