/* MaxPool over adjacent channels. Compiled for: f16 f32 f64 i8 u8 */
#define COMBINES   TC_MAXIMUM
#define TOTAL_LMUL m2
#include "kernels/vector/window/roll.h"

void TYPED(roll_max)(const tc_planes *p)
{
    roll_pool(p);
}
