/* For finding missing waits: the routes of `dma`, with copies that are as late as they may be. */
#define ENGINE_MOVE tc_move
#include "runtime/device/engines/late.h"

const char tc_engine_name[] = "lazy";
const tc_engine_traits tc_engine = {0};
