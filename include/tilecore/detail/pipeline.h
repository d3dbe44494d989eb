/* The one loop that overlaps copies with compute, which the sweep and the tile loop both are. */
#ifndef TILECORE_DETAIL_PIPELINE_H
#define TILECORE_DETAIL_PIPELINE_H

#include <tilecore/global.h>

TC_BEGIN_DECLS

/* The buffers of one operand. Each tile takes the next, so two make double buffering. */
typedef struct tc_feed {
    void *next, *spare; /* the same, if there is one */
    uint32_t owner;     /* of the last tile. Bit 0 tells the two lanes apart */
} tc_feed;

TC_INLINE tc_feed tc_feed_open(unsigned operand, size_t bytes, bool two_buffers)
{
    void *first = tc_take_buffer(bytes);
    tc_feed feed = {first, two_buffers ? tc_take_buffer(bytes) : first,
                    2 * (TC_QUEUE_LANES + operand) + 1};
    return feed;
}

/* A dense tile in the next buffer, once whatever was copied out of that has left. */
TC_INLINE tc_tile tc_feed_tile(tc_feed *feed, tc_dtype dtype, size_t rows, size_t cols)
{
    void *memory = feed->next;
    if (TC_UNLIKELY(!tc_engine.immediate)) {
        feed->owner = (feed->owner ^ (memory != feed->spare)) + TC_OWNER_USE;
        feed->next = feed->spare;
        feed->spare = memory;
        tc_wait_for(feed->owner);
    }
    tc_tile tile = {memory, rows, cols, cols, dtype, feed->owner};
    TC_CHECKED(tc_check_new_tile(&tile));
    return tile;
}

/* Runs steps until `locate` finds no more. With a copy engine that works on its own, time goes:
 *
 *     locate 0  fetch 0   locate 1  fetch 1   locate 2  fetch 2
 *                                   compute 0           compute 1   compute 2
 *
 * `advance` makes the step that was located last the current one. `fetch` starts the copies of the
 * located step's inputs if `ahead`, and otherwise of the current step's. `compute` waits for those,
 * computes, and starts the copies of its results. */
TC_INLINE void tc_pipeline(void *run, bool locate(void *run), void fetch(void *run, bool ahead),
                           void compute(void *run), void advance(void *run))
{
    for (bool started = false;; started = true) {
        bool more = locate(run), serial = tc_engine.serial;
        if (!serial && more)
            fetch(run, true);
        if (started) {
            if (serial)
                fetch(run, false);
            compute(run);
        }
        if (!more)
            break;
        advance(run);
    }
    if (tc_this_worker.copies_in_flight)
        tc_copy_wait();
}

TC_END_DECLS
#endif
