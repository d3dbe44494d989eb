/* C's fmod, an element at a time: an exact remainder takes a step for each bit of the quotient. */
#include <math.h>

#include "kernels/vector/dispatch.h"
#include "kernels/vector/elementwise/span.h"

#define REMAINDER(name, type, function)                                                            \
    static void name(void *z, const void *x, const void *y, size_t n)                              \
    {                                                                                              \
        for (size_t i = 0; i < n; i++)                                                             \
            ((type *)z)[i] = function(((const type *)x)[i], ((const type *)y)[i]);                 \
    }

IF_F32(REMAINDER(of_f32, float, fmodf))
IF_F64(REMAINDER(of_f64, double, fmod))

tc_span_table tc_fmod_table = {NULL, IF_F32([TC_F32] = of_f32, ) IF_F64([TC_F64] = of_f64, )};
