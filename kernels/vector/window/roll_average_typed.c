/* AveragePool over adjacent channels. Compiled for: f16 f32 f64 */
#define COMBINES   TC_AVERAGE
#define TOTAL_LMUL m2
#include "kernels/vector/window/roll.h"

void TYPED(roll_average)(const tc_planes *p)
{
    roll_pool(p);
}
