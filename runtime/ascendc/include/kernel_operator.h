/* Ascend C's kernel side, on tilecore's public API. docs/ascend-c.md lists the calls. Names that
 * Ascend C has lie in AscendC or at the top level, and all others in tc_ascend. */
#ifndef ASCENDC_KERNEL_OPERATOR_H
#define ASCENDC_KERNEL_OPERATOR_H

#include "ascendc/activations.h"
#include "ascendc/arithmetic.h"
#include "ascendc/cast.h"
#include "ascendc/compare.h"
#include "ascendc/copy.h"
#include "ascendc/debug.h"
#include "ascendc/launch.h"
#include "ascendc/matrices.h"
#include "ascendc/pipe.h"
#include "ascendc/rearrange.h"
#include "ascendc/reduce.h"
#include "ascendc/scalar.h"
#include "ascendc/sort.h"
#include "ascendc/system.h"
#include "ascendc/unsupported.h"

#endif
