/* Depthwise Conv over adjacent channels. Compiled for: f16 f32 f64 */
#define COMBINES   TC_WEIGHTED
#define TOTAL_LMUL m2
#include "kernels/vector/window/roll.h"

ROLLING(roll_3_by_1, 3, 1)
ROLLING(roll_3_by_2, 3, 2)
ROLLING(roll_any, ANY_SIDE, 1)
tc_planes_kernel TYPED(roll_weighted_5x5);

void TYPED(roll_weighted)(const tc_planes *p)
{
    (is_square(p, 3, 1)                         ? roll_3_by_1
     : is_square(p, 3, 2)                       ? roll_3_by_2
     : is_square(p, 5, 1) || is_square(p, 5, 2) ? TYPED(roll_weighted_5x5)
                                                : roll_any)(p);
}
