/* The body of an engine whose worker does the copying, and so has nothing to wait for. A
 * checked build keeps the engine's routes, but makes its copies late. The includer names its form
 * of tc_move in ENGINE_MOVE. */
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
    ENGINE_MOVE(transfer);
}

void tc_engine_wait(unsigned lane)
{
    (void)lane;
}

void tc_engine_wait_all(void) {}

void tc_engine_abandon(void) {}
#endif
