/* Scalars for tiles of integers, which may be too narrow for them. */
#include "kernels/vector/elementwise/scalar.h"

#include <math.h>
#include <tilecore/block.h>

static bool is_integer(tc_dtype dtype)
{
    return TC_TYPE(dtype) & TC_INTEGERS;
}

static uint64_t largest(tc_dtype dtype)
{
    bool has_sign = TC_TYPE(dtype) & TC_SIGNED;
    return UINT64_MAX >> (64 - 8 * tc_dtype_size(dtype) + has_sign);
}

static int64_t smallest(tc_dtype dtype)
{
    return TC_TYPE(dtype) & TC_SIGNED ? -(int64_t)largest(dtype) - 1 : 0;
}

tc_side tc_side_of(tc_dtype dtype, double y)
{
    if (!is_integer(dtype))
        return TC_WITHIN;
    if (isnan(y))
        return TC_UNORDERED;
    /* Both bounds are 0 or powers of two, and so exact. */
    const uint64_t half_past = largest(dtype) / 2 + 1;
    if (y >= 2 * (double)half_past)
        return TC_ABOVE;
    return y - (double)smallest(dtype) <= -1 ? TC_BELOW : TC_WITHIN;
}

tc_side tc_side_of_int(tc_dtype dtype, int64_t y)
{
    if (!is_integer(dtype) || dtype == TC_U64)
        return TC_WITHIN;
    return y<smallest(dtype) ? TC_BELOW : y>(int64_t) largest(dtype) ? TC_ABOVE : TC_WITHIN;
}

void tc_scalar_set(void *scalar, const char *caller, tc_misfit misfit, tc_dtype dtype, double y)
{
    if (misfit == TC_MISFIT_SATURATES || tc_side_of(dtype, y) == TC_WITHIN)
        tc_element_set(scalar, dtype, 0, y);
    else if (misfit == TC_MISFIT_WRAPS && fabs(y) < 0x1p64)
        tc_element_set_int(scalar, dtype, 0, (int64_t)(y < 0 ? -(uint64_t)-y : (uint64_t)y));
    else
        tc_abort(TC_ERROR_KERNEL, "%s: %g does not fit %s", caller, y, tc_dtype_name(dtype));
}

void tc_scalar_set_int(void *scalar, const char *caller, tc_misfit misfit, tc_dtype dtype,
                       int64_t y)
{
    const tc_side side = misfit == TC_MISFIT_WRAPS ? TC_WITHIN : tc_side_of_int(dtype, y);
    if (side != TC_WITHIN && misfit == TC_MISFIT_FAILS)
        tc_abort(TC_ERROR_KERNEL, "%s: %lld does not fit %s", caller, (long long)y,
                 tc_dtype_name(dtype));
    if (side != TC_WITHIN)
        y = side == TC_BELOW ? smallest(dtype) : (int64_t)largest(dtype);
    tc_element_set_int(scalar, dtype, 0, y);
}
