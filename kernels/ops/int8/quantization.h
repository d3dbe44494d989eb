/* The attributes that say what a tensor's bytes stand for. A bad value fails the call. */
#ifndef KERNELS_OPS_INT8_QUANTIZATION_H
#define KERNELS_OPS_INT8_QUANTIZATION_H

#include <tilecore/block.h>
#include <tilecore/ops/int8.h>

#include "kernels/vector/int8/rescale.h"

#define ZERO_POINT_ATTR(tensor) TC_INT_ATTR(tensor "_zero_point", 0)
#define AFFINE_ATTRS(tensor)                                                                       \
    TC_REQUIRED_ATTR(tensor "_scale", TC_ATTR_FLOAT), ZERO_POINT_ATTR(tensor)
#define CLAMP_ATTRS TC_INT_ATTR("y_min", INT8_MIN), TC_INT_ATTR("y_max", INT8_MAX)

extern const tc_port tc_int8_x[], tc_int8_y[];

/* Rounded to a float, as TFLite holds it. */
float tc_int8_scale(const tc_call *call, const char *name);

/* An attribute that must fit `dtype`, which is i8 or u8. */
int32_t tc_int8_value(const tc_call *call, const char *name, tc_dtype dtype);

tc_int8_range tc_int8_clamp(const tc_call *call, int32_t zero_point);

#define TC_INT8_FACTOR_LIMIT 0x1p30

/* The fixed-point form of a factor in [0, TC_INT8_FACTOR_LIMIT]. */
tc_rescale tc_rescale_for(double factor);

/* The same for the exact product of two scales and 2^shift, or for INT32_MAX if that is less. */
tc_rescale tc_rescale_for_product(float a, float b, int shift, bool *above_one);

/* The same, for a factor that comes of a call's scales. */
tc_rescale tc_int8_factor(double factor);

#endif
