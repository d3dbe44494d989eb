/* For cores with caches: tiles are views of global memory, and are staged only if they must be. */
#include "runtime/device/engines/immediate.h"
#include "runtime/device/sweep/caches.h"

const char tc_engine_name[] = "direct";
const tc_engine_traits tc_engine = {.immediate = IMMEDIATE, .views = true, .serial = true, .suit_caches = tc_block_for_caches};
