/* MaxPool over adjacent pixels. Compiled for: f16 f32 f64 i8 u8 */
#define COMBINES TC_MAXIMUM
#include "kernels/vector/window/masked.h"

void TYPED(masked_max)(const tc_planes *p)
{
    cover_planes(p);
}
