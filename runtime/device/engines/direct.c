/* For cores with caches: tiles are views of global memory, and are staged only if they must be. */
#include "runtime/device/engines/immediate.h"

const char tc_engine_name[] = "direct";
const tc_engine_traits tc_engine = {.immediate = IMMEDIATE, .views = true, .serial = true};
