/* MaxPool over adjacent pixels. Compiled for: f16 f32 f64 i8 u8 */
#define COMBINES TC_MAXIMUM
#include "kernels/vector/window/masked.h"
/* It takes the registers that masked.h chose. */
#include "kernels/vector/window/halve.h"

void TYPED(masked_max)(const tc_planes *p)
{
    if (!halve_planes(p))
        cover_planes(p);
}
