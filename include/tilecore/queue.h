/* Queues of local buffers, which order a kernel's copies and its compute. */
#ifndef TILECORE_QUEUE_H
#define TILECORE_QUEUE_H

#include <tilecore/global.h>

TC_BEGIN_DECLS

#define TC_MAX_QUEUES  16 /* in one block */
#define TC_MAX_BUFFERS 32 /* in all of them */

typedef enum tc_queue_kind {
    TC_QUEUE_IN,          /* dequeued tiles are const */
    TC_QUEUE_IN_WRITABLE, /* the kernel may change them */
    TC_QUEUE_OUT,
    TC_QUEUE_ACCUMULATE, /* an output that is added to its destination, as by tc_copy_out_add */
} tc_queue_kind;

typedef struct tc_queue tc_queue;

/* Takes `buffers` buffers of `bytes` each from the local buffer, until the block ends. */
TC_INLINE tc_queue *tc_queue_create(tc_queue_kind kind, unsigned buffers, size_t bytes);

/* A free buffer as a tile. Its contents start undefined. */
TC_INLINE tc_tile tc_queue_alloc(tc_queue *queue, tc_dtype dtype, size_t rows, size_t cols);

/* An output tile that will be copied out, whole, to `destination`. On a TC_QUEUE_OUT the
 * destination is undefined until then, which lets the `direct` engine compute in it. */
TC_INLINE tc_tile tc_queue_alloc_for(tc_queue *queue, tc_global destination);

TC_INLINE void tc_enqueue(tc_queue *queue, tc_tile tile);

/* The oldest enqueued tile, once its copies have arrived. Use it, not the tile that was enqueued.
 */
TC_INLINE tc_tile tc_dequeue(tc_queue *queue);

/* Gives the buffer back. A copy-out may still be in flight. */
TC_INLINE void tc_queue_free(tc_queue *queue, tc_tile tile);

/* Alloc, copy in and enqueue, in one. */
TC_INLINE void tc_queue_load(tc_queue *queue, tc_global from);

/* Copies a tile from tc_queue_alloc_for out to its destination, and frees it. A
 * TC_QUEUE_ACCUMULATE adds it to the destination instead. */
TC_INLINE void tc_queue_store(tc_queue *queue, tc_tile tile);

TC_END_DECLS

#include <tilecore/detail/queue.h>
#endif
