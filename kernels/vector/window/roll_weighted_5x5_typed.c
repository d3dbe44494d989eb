/* With single registers, 25 weights, 5 totals and 2 inputs fit. Compiled for: f16 f32 f64 */
#define COMBINES   TC_WEIGHTED
#define TOTAL_LMUL m1
#include "kernels/vector/window/roll.h"

ROLLING(roll_5_by_1, 5, 1)
ROLLING(roll_5_by_2, 5, 2)

void TYPED(roll_weighted_5x5)(const tc_planes *p)
{
    (p->down.stride == 1 ? roll_5_by_1 : roll_5_by_2)(p);
}
