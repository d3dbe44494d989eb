/* All of tilecore's API for programs and kernels. */
#ifndef TILECORE_TILECORE_H
#define TILECORE_TILECORE_H

#include <tilecore/block.h>
#include <tilecore/elementwise.h>
#include <tilecore/launch.h>
#include <tilecore/platform.h>
#include <tilecore/sequence.h>
#include <tilecore/sweep.h>
#include <tilecore/tile_loop.h>

#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/cast.h>
#include <tilecore/vector/logic.h>
#include <tilecore/vector/math.h>
#include <tilecore/vector/matmul.h>
#include <tilecore/vector/rearrange.h>
#include <tilecore/vector/reduce.h>

#include <tilecore/ops/attention.h>
#include <tilecore/ops/blocks.h>
#include <tilecore/ops/elementwise.h>
#include <tilecore/ops/int8.h>
#include <tilecore/ops/matmul.h>
#include <tilecore/ops/movement.h>
#include <tilecore/ops/reduce.h>
#include <tilecore/ops/window.h>

#include <tilecore/debug.h>

#endif
