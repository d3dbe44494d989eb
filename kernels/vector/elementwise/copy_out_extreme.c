/* The copy-outs that keep the greater or the lesser value. */
#include <math.h>

#include "kernels/vector/dispatch.h"
#include "kernels/vector/elementwise/span.h"
#include "runtime/device/accumulate.h"

static void keep(tc_span *span, tc_terms t)
{
    const size_t size = tc_dtype_size(t.dtype), each = t.step == (ptrdiff_t)size ? t.n : 1;
    for (size_t i = 0; i < t.n; i += each, t.to += t.step, t.from += size)
        span(t.to, t.to, t.from, each);
}

static void keep_bf16(bool greater, tc_terms t)
{
    for (const tc_bf16 *term = (const tc_bf16 *)t.from; t.n > 0; t.n--, t.to += t.step, term++) {
        const float offered = tc_bf16_to_float(*term), held = tc_bf16_to_float(*(tc_bf16 *)t.to);
        if (isnan(offered) || (greater ? offered > held : offered < held))
            *(tc_bf16 *)t.to = *term;
    }
}

#define EXTREME_COPY(name, greater)                                                                \
    static void keep_##name(tc_terms terms)                                                        \
    {                                                                                              \
        if (terms.dtype == TC_BF16)                                                                \
            keep_bf16(greater, terms);                                                             \
        else                                                                                       \
            keep(tc_##name##_table[terms.dtype], terms);                                           \
    }                                                                                              \
    void tc_copy_out_##name(tc_global to, tc_tile from)                                            \
    {                                                                                              \
        if (to.dtype != TC_BF16 && !tc_may_dispatch(tc_##name##_table[to.dtype], to.dtype))        \
            tc_abort_no_such_type(__func__, to.dtype);                                             \
        tc_accumulate(__func__, to, from, keep_##name);                                            \
    }

EXTREME_COPY(max, true)
EXTREME_COPY(min, false)
