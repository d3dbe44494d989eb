#include <tilecore/context.h>
#include <tilecore/vector/arithmetic.h>

#include "kernels/vector/cast/conversion.h"
#include "kernels/vector/dispatch.h"
#include "runtime/device/worker.h"

tc_conversion tc_default_conversion(tc_dtype to, tc_dtype from)
{
    return (tc_conversion){from, to, tc_is_float(to) ? TC_ROUND_NEAREST_EVEN : TC_ROUND_TO_ZERO,
                           false};
}

tc_span *tc_conversion_span(tc_conversion c)
{
    IF_F16(if (c.from == TC_F32 && c.to == TC_F16 && !c.saturate) return tc_f32_to_f16;)
    IF_F16(if (c.from == TC_F16 && c.to == TC_F32 && !c.saturate) return tc_f16_to_f32;)
    IF_I64(if (tc_dtype_size(c.from) == 8 || tc_dtype_size(c.to) == 8) return tc_convert_i64;)
    (void)c;
    return tc_convert_i32;
}

static void require_type(const char *caller, tc_dtype dtype)
{
    if (!tc_device_has(dtype))
        tc_abort_no_such_type(caller, dtype);
}

static void convert(const char *caller, const tc_tile *z, const tc_tile *x, tc_conversion how)
{
    require_type(caller, x->dtype);
    require_type(caller, z->dtype);
    tc_require_shaped_like(caller, z, z->dtype, x);
    tc_run_span_with(tc_conversion_span(how), z, x, &how);
}

void tc_cast(tc_tile z, tc_tile x)
{
    convert(__func__, &z, &x, tc_default_conversion(z.dtype, x.dtype));
}

void tc_cast_with(tc_tile z, tc_tile x, tc_rounding rounding, bool saturate)
{
    if ((unsigned)rounding > TC_ROUND_NEAREST_AWAY)
        tc_abort(TC_ERROR_ARGUMENT, "%s: %d is no rounding mode", __func__, (int)rounding);
    convert(__func__, &z, &x, (tc_conversion){x.dtype, z.dtype, rounding, saturate});
}

void tc_iota(tc_tile z, double start, double step)
{
    require_type(__func__, z.dtype);
    if (z.dtype == TC_BOOL)
        tc_abort_no_such_type(__func__, z.dtype);
    size_t size = tc_dtype_size(z.dtype);
    tc_count_span *span = IF_I64(size == 8 ? tc_iota_i64 :) tc_iota_i32;
    char *to = tc_writes(z);
    for (size_t row = 0; row < z.rows; row++)
        span(to + row * z.pitch * size, z.dtype, start, step, row * z.cols, z.cols);
}
