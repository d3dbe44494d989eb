/* The buffers of queues, and the copy that fills one. global.h includes this. */
#ifndef TILECORE_DETAIL_BUFFER_H
#define TILECORE_DETAIL_BUFFER_H

TC_BEGIN_DECLS

/* Queue buffers have the lanes from 1 to this. */
enum { TC_QUEUE_LANES = 32 };

/* A buffer goes round these in order. */
typedef enum tc_buffer_state {
    TC_BUFFER_FREE = 1,
    TC_BUFFER_ALLOCATED,
    TC_BUFFER_ENQUEUED,
    TC_BUFFER_DEQUEUED,
} tc_buffer_state;
enum { TC_BUFFER_NOT_HELD = 1 }; /* this bit of a state: the kernel does not have its tile */

enum { TC_NO_WINDOW, TC_PUT_OFF_SOURCE, TC_DESTINATION };

typedef struct tc_buffer {
    tc_tile tile;
    /* The tile's destination; or the source of a copy that was put off, in the hope of a view. The
     * hope is met if no other copy or wait touches the tile before it is enqueued. */
    tc_global window;
    void *memory;
    struct tc_queue *queue;
    struct tc_buffer *neighbour; /* the queue's buffers form a ring */
    struct tc_buffer *next;      /* of those that are enqueued */
    /* These are no bytes, since the compiler must assume that a store of one changes anything. */
    uint16_t state, window_is;
    uint16_t const_bit; /* TC_OWNER_CONST if its queue is a TC_QUEUE_IN */
} tc_buffer;

/* By lane. The first belongs to no queue, and stands for every tile that has none. */
extern TC_PER_WORKER tc_buffer tc_buffers_of[TC_COPIES][1 + TC_QUEUE_LANES];
#define tc_buffers tc_buffers_of[TC_OWN]

TC_INLINE tc_buffer *tc_buffer_of(tc_tile tile)
{
    unsigned lane = tile.owner & TC_OWNER_LANE;
    tc_buffer *buffer = &tc_buffers[TC_LIKELY(lane <= TC_QUEUE_LANES) ? lane : 0];
    TC_KEEP(buffer);
    return buffer;
}

/* Makes the copy that was put off, if there is one. */
void tc_catch_up(tc_buffer *buffer);

TC_INLINE void tc_copy_in(tc_tile to, tc_global from)
{
    tc_require_match("tc_copy_in", to, from);
    tc_require_mutable(to);
    if (TC_WORTH_TESTING(to.owner) && !to.owner) { /* It is in no queue. */
        tc_start_copy(to, from, true);
        return;
    }
    tc_buffer *buffer = tc_buffer_of(to);
    bool fills_const_tile =
        !(TC_DIFFER(buffer->const_bit, TC_OWNER_CONST) |
          TC_DIFFER(buffer->state, TC_BUFFER_ALLOCATED) |
          TC_DIFFER(buffer->tile.address, to.address) | TC_DIFFER(buffer->tile.rows, to.rows) |
          TC_DIFFER(buffer->tile.cols, to.cols) | TC_DIFFER(buffer->tile.dtype, to.dtype));
    if (TC_LIKELY(fills_const_tile)) {
        buffer->tile.owner |= tc_gaps_of(from);
        bool put_off = tc_can_view_as_input(from);
        /* A checked build gives it gaps when it is enqueued, as a view would. */
        TC_CHECKED(if (tc_gaps_of(from) && !(from.access & TC_ACCESS_WRITE)) tc_check_view(&from),
                   put_off = true);
        buffer->window_is = put_off ? TC_PUT_OFF_SOURCE : TC_NO_WINDOW;
        if (put_off) {
            buffer->window = tc_window_again(from);
            return;
        }
    } else if (buffer->window_is == TC_PUT_OFF_SOURCE) {
        tc_catch_up(buffer);
    }
    tc_start_copy(to, from, true);
}

TC_END_DECLS
#endif
