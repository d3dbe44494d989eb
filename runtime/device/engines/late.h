/* The body of an engine that poisons a copy's destination, and copies at the last legal moment. */
#include "runtime/device/engine.h"

/* A copy may finish at any time, so older ones do when there is no room for another. */
enum { MOST_PENDING = 64 };

static _Thread_local struct pending {
    tc_transfer transfer;
    unsigned lane;
} pending[MOST_PENDING];
static _Thread_local unsigned count;

/* Makes the first `oldest` copies, and all of one lane, in the order that they were started. */
static void finish(unsigned oldest, unsigned lane)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < count; i++) {
        if (i < oldest || pending[i].lane == lane)
            ENGINE_MOVE(&pending[i].transfer);
        else if (kept++ != i)
            pending[kept - 1] = pending[i];
    }
    count = kept;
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
    if (count == MOST_PENDING)
        finish(MOST_PENDING / 2, lane);
    pending[count++] = (struct pending){*transfer, lane};
    poison(transfer);
}

void tc_engine_wait(unsigned lane)
{
    finish(0, lane);
}

void tc_engine_wait_all(void)
{
    finish(count, 0);
}

void tc_engine_abandon(void)
{
    tc_engine_wait_all();
}
