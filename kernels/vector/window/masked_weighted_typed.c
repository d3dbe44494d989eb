/* Depthwise Conv over adjacent pixels. Compiled for: f16 f32 f64 */
#define COMBINES TC_WEIGHTED
#include "kernels/vector/window/masked.h"

void TYPED(masked_weighted)(const tc_planes *p)
{
    cover_planes(p);
}
