/* Only an engine with views names this, so no other image holds it. */
#ifndef RUNTIME_DEVICE_SWEEP_CACHES_H
#define RUNTIME_DEVICE_SWEEP_CACHES_H

#include <tilecore/sweep.h>

/* As tc_sweep_suit_caches, for a sweep whose routes are up to date. */
void tc_block_for_caches(tc_sweep *sweep, unsigned free_axes);

#endif
