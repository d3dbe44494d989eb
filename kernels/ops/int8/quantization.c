#include "kernels/ops/int8/quantization.h"

#include <string.h>

const tc_port tc_int8_x[] = {{.name = "x", .types = TC_TYPE(TC_I8)}, {0}};
const tc_port tc_int8_y[] = {{.name = "y", .types = TC_TYPE(TC_I8)}, {0}};

/* Scales and factors are taken apart by their bits, which spares a core with no FPU several KiB of
 * soft float. Positive doubles are ordered as their bits are. */
enum { FRACTION_BITS = 52, BIAS = 1023, FLOAT_FRACTION_BITS = 23, FLOAT_BIAS = 127 };

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

float tc_int8_scale(const tc_call *call, const char *name)
{
    double scale = tc_attr_float(call, name);
    if (bits_of(scale) < bits_of(0x1p-100) || bits_of(scale) > bits_of(0x1p100))
        tc_abort(TC_ERROR_ATTRIBUTE, "%s must lie between 2^-100 and 2^100", name);
    return (float)scale;
}

int32_t tc_int8_value(const tc_call *call, const char *name, tc_dtype dtype)
{
    int64_t value = tc_attr_int(call, name);
    int least = dtype == TC_U8 ? 0 : INT8_MIN;
    if (value < least || value > least + UINT8_MAX)
        tc_abort(TC_ERROR_ATTRIBUTE, "%s is %lld, and must be from %d to %d", name,
                 (long long)value, least, least + UINT8_MAX);
    return (int32_t)value;
}

tc_int8_range tc_int8_clamp(const tc_call *call, int32_t zero_point)
{
    tc_int8_range range = {zero_point, tc_int8_value(call, "y_min", TC_I8),
                           tc_int8_value(call, "y_max", TC_I8)};
    if (range.min > range.max)
        tc_abort(TC_ERROR_ATTRIBUTE, "y_min is %d, above y_max, %d", (int)range.min,
                 (int)range.max);
    return range;
}

/* For a factor of fraction / 2^32 * 2^exponent, where the fraction's top bit is set. */
static tc_rescale rounded(uint32_t fraction, int exponent)
{
    uint32_t multiplier = fraction / 2 + fraction % 2;
    if (multiplier > INT32_MAX) {
        multiplier /= 2;
        exponent++;
    }
    return exponent < -31 ? (tc_rescale){0, 31} : (tc_rescale){(int32_t)multiplier, -exponent};
}

tc_rescale tc_rescale_for(double factor)
{
    const uint64_t bits = bits_of(factor) & INT64_MAX; /* Only a zero can be negative. */
    if (!bits)
        return (tc_rescale){0, 0};
    return rounded((uint32_t)(bits >> (FRACTION_BITS - 31)) | 1U << 31,
                   (int)(bits >> FRACTION_BITS) - (BIAS - 1));
}

tc_rescale tc_rescale_for_product(float a, float b, int shift, bool *above_one)
{
    uint64_t product = 1;
    for (int i = 0; i < 2; i++) {
        uint32_t bits;
        memcpy(&bits, i ? &b : &a, sizeof bits);
        product *= bits << (31 - FLOAT_FRACTION_BITS) | 1U << 31;
        shift += (int)(bits >> FLOAT_FRACTION_BITS) - (FLOAT_BIAS - 1);
    }
    if (product <= INT64_MAX) {
        product *= 2;
        shift--;
    }
    *above_one = shift > 1 || (shift == 1 && product << 1);
    const tc_rescale by = rounded((uint32_t)(product >> 32), shift);
    return by.shift < -31 ? (tc_rescale){INT32_MAX, -31} : by;
}

tc_rescale tc_int8_factor(double factor)
{
    if (!(factor <= TC_INT8_FACTOR_LIMIT))
        tc_abort(TC_ERROR_ATTRIBUTE, "y_scale is more than 2^30 times too small for the result");
    return tc_rescale_for(factor);
}
