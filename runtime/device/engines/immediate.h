/* The body of an engine whose worker does the copying, and so has nothing to wait for. A
 * checked build keeps the engine's routes, but makes its copies late. */
#ifdef TC_CHECK
#include "runtime/device/engines/late.h"
#define IMMEDIATE false
#else
#include "runtime/device/engine.h"
#define IMMEDIATE true

void tc_engine_start(const tc_transfer *transfer, unsigned lane, bool inward)
{
    (void)lane;
    (void)inward;
    tc_move(transfer);
}

void tc_engine_wait(unsigned lane)
{
    (void)lane;
}

void tc_engine_wait_all(void) {}

void tc_engine_abandon(void) {}
#endif
