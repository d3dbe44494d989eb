/* For scratchpads without DMA: the worker stages every tile with vector loads and stores. */
#define ENGINE_MOVE tc_move
#include "runtime/device/engines/immediate.h"

const char tc_engine_name[] = "vector";
const tc_engine_traits tc_engine = {.immediate = IMMEDIATE, .serial = true};
