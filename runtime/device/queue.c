/* Queues: the misuses, and all else that is too rare to be inline. tilecore/detail/queue.h has the
 * way round that a buffer goes. */
#include <stdio.h>
#include <string.h>

#include "runtime/device/worker.h"

_Static_assert(TC_QUEUE_LANES == TC_MAX_BUFFERS, "each buffer has a lane");

TC_PER_WORKER tc_buffer tc_buffers_of[TC_COPIES][1 + TC_QUEUE_LANES];
TC_PER_WORKER tc_queue tc_queues_of[TC_COPIES][TC_MAX_QUEUES];

static int number_of(const tc_queue *queue)
{
    return (int)(queue - tc_queues);
}

/* How many of a queue's buffers have a lane below `end`. */
static int buffers_before(const tc_queue *queue, unsigned end)
{
    int count = 0;
    for (unsigned lane = 1; lane < end; lane++)
        count += tc_buffers[lane].queue == queue;
    return count;
}

int tc_describe_buffer(char *text, size_t capacity, unsigned lane)
{
    if (lane == 0)
        return snprintf(text, capacity, "scratch");
    if (lane > TC_QUEUE_LANES)
        return snprintf(text, capacity, "operand %u", lane / 2 - TC_QUEUE_LANES);
    const tc_queue *queue = tc_buffers[lane].queue;
    return snprintf(text, capacity, "queue %d, buffer %d", number_of(queue),
                    buffers_before(queue, lane));
}

void tc_refuse_queue(unsigned buffers)
{
    tc_require_kernel();
    tc_abort(TC_ERROR_KERNEL,
             "queue %u cannot have %u buffers: a block has at most %d queues and %d buffers",
             tc_this_worker.held.queues, buffers, TC_MAX_QUEUES, TC_MAX_BUFFERS);
}

tc_buffer *tc_await_free_buffer(const tc_queue *queue)
{
    tc_buffer *const start = queue->next_to_try, *buffer = start;
    do {
        if (buffer->state == TC_BUFFER_FREE) {
            tc_wait_for(buffer->tile.owner);
            return buffer;
        }
    } while ((buffer = buffer->neighbour) != start);
    TC_MISUSE("no-free-buffer", &start->tile, TC_ERROR_KERNEL,
              "queue %d has none of its %d buffers free; is a tc_queue_free missing?",
              number_of(queue), buffers_before(queue, tc_this_worker.held.buffers + 1U));
}

void tc_refuse_alloc(const tc_queue *queue, tc_dtype dtype, size_t rows, size_t cols)
{
    tc_dense_bytes(dtype, rows, cols);
    TC_MISUSE("out-of-local-memory", NULL, TC_ERROR_LOCAL_MEMORY,
              "%s[%zu,%zu] does not fit the %zu-byte buffers of queue %d", tc_dtype_name(dtype),
              rows, cols, queue->bytes, number_of(queue));
}

void tc_refuse_destination(const tc_queue *queue)
{
    TC_MISUSE("wrong-queue", NULL, TC_ERROR_KERNEL,
              "tc_queue_alloc_for: queue %d is an input queue", number_of(queue));
}

void tc_refuse_hand_over(const char *caller, const tc_queue *queue, tc_tile tile)
{
    const tc_buffer *buffer = tc_buffer_of(tile);
    if (buffer->queue != queue)
        TC_MISUSE("wrong-queue", &tile, TC_ERROR_KERNEL, "%s: the tile is not from queue %d",
                  caller, number_of(queue));
    if (buffer->state == TC_BUFFER_FREE || (buffer->tile.owner ^ tile.owner) >= TC_OWNER_USE)
        TC_MISUSE(strcmp(caller, "tc_queue_free") ? "use-after-free" : "double-free", &tile,
                  TC_ERROR_KERNEL, "%s: the tile of queue %d was already freed", caller,
                  number_of(queue));
    TC_MISUSE("tile-still-enqueued", &tile, TC_ERROR_KERNEL, "%s: the tile is still in queue %d",
              caller, number_of(queue));
}

void tc_refuse_dequeue(const tc_queue *queue)
{
    TC_MISUSE("dequeue-from-empty", NULL, TC_ERROR_KERNEL,
              "tc_dequeue: queue %d is empty; is a tc_enqueue missing?", number_of(queue));
}

void tc_refuse_store(void)
{
    tc_abort(TC_ERROR_KERNEL,
             "tc_queue_store: the tile has no destination; use tc_queue_alloc_for");
}
