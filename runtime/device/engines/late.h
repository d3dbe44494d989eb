/* The body of an engine that poisons a copy's destination, and copies at the last legal moment. */
#include "runtime/device/engine.h"
#include "runtime/host/thread.h"

/* A copy may finish at any time, so older ones do when there is no room for another. */
enum { MOST_PENDING = 64 };

typedef struct late_copy {
    tc_transfer transfer;
    unsigned lane;
} late_copy;

static TC_PER_WORKER struct backlog {
    late_copy pending[MOST_PENDING];
    unsigned count;
} backlogs[TC_COPIES];
#define own backlogs[TC_OWN]

/* Makes the first `oldest` copies, and all of one lane, in the order that they were started. */
static void finish(unsigned oldest, unsigned lane)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < own.count; i++) {
        if (i < oldest || own.pending[i].lane == lane)
            ENGINE_MOVE(&own.pending[i].transfer);
        else if (kept++ != i)
            own.pending[kept - 1] = own.pending[i];
    }
    own.count = kept;
}

/* With what reads as NaN in every float type. */
static void poison(const tc_transfer *t)
{
    static const uint64_t pattern = UINT64_C(0x7ffd7ffd7ffd7ffd);
    tc_move(&(tc_transfer){t->to, {(char *)&pattern, 0, 0}, t->rows, t->cols, t->element_bytes});
}

void tc_engine_start(const tc_transfer *transfer, unsigned lane, bool inward)
{
    (void)inward;
    if (own.count == MOST_PENDING)
        finish(MOST_PENDING / 2, lane);
    own.pending[own.count++] = (late_copy){*transfer, lane};
    poison(transfer);
}

void tc_engine_wait(unsigned lane)
{
    finish(0, lane);
}

void tc_engine_wait_all(void)
{
    finish(own.count, 0);
}

void tc_engine_abandon(void)
{
    tc_engine_wait_all();
}
