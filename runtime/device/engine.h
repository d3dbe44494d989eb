/* The copy engine. One file of engines/ is linked into an image, as COPY says. It also defines
 * tc_engine, which says what routes tiles take. */
#ifndef RUNTIME_DEVICE_ENGINE_H
#define RUNTIME_DEVICE_ENGINE_H

#include "runtime/device/move.h"
#include "runtime/host/device.h"

/* Copies are waited for by lane: the TC_OWNER_LANE of their tile. */
void tc_engine_start(const tc_transfer *transfer, unsigned lane, bool inward);
void tc_engine_wait(unsigned lane);
void tc_engine_wait_all(void);

/* After a failed block: drops or finishes the copies in flight, and raises no error. */
void tc_engine_abandon(void);

#endif
