/* Spans: elementwise functions on adjacent elements, from which the elementwise primitives are
 * made. On tiles with no gaps, a primitive is its checks and one call of a span. */
#ifndef TILECORE_DETAIL_SPAN_H
#define TILECORE_DETAIL_SPAN_H

#include <tilecore/tile.h>

TC_BEGIN_DECLS

/* z[i] = f(x[i], y[i]). In a scalar form y points to the constants, and a function of x alone
 * ignores it. n is not zero; z may be x or y. */
typedef void tc_span(void *z, const void *x, const void *y, size_t n);
/* By element type; null for one that the function does not take. */
typedef tc_span *const tc_span_table[TC_DTYPE_COUNT];

/* These take any tiles, and explain those that do not suit. */
void tc_apply_any(const char *caller, tc_span_table table, tc_tile z, tc_tile x, tc_tile y);
void tc_apply_any_with(const char *caller, tc_span_table table, tc_tile z, tc_tile x,
                       const void *constants);

/* Whether the tiles are alike, and each is one run of elements. */
TC_INLINE bool tc_runs_alike(tc_tile z, tc_tile x)
{
    return x.rows == z.rows && x.cols == z.cols && x.dtype == z.dtype &&
           (z.rows == 1 || (z.pitch == z.cols && x.pitch == z.cols));
}

/* An image that was built with f16 may boot on a core without it. */
TC_INLINE bool tc_can_span(tc_span *span, tc_tile z)
{
    return span && z.rows * z.cols > 0 && !(z.owner & TC_OWNER_CONST) &&
           (z.dtype != TC_F16 || tc_this_device.types & TC_TYPE(TC_F16));
}

TC_INLINE void tc_apply(const char *caller, tc_span_table table, tc_tile z, tc_tile x, tc_tile y)
{
    tc_span *span = table[z.dtype];
    if (TC_LIKELY(tc_runs_alike(z, x) && tc_runs_alike(z, y) && tc_can_span(span, z))) {
        TC_CHECKED(tc_check_map(&z, &x, &y, NULL));
        span(z.address, x.address, y.address, z.rows * z.cols);
    } else {
        tc_apply_any(caller, table, tc_tile_again(z), tc_tile_again(x), tc_tile_again(y));
    }
}

TC_INLINE void tc_apply_with(const char *caller, tc_span_table table, tc_tile z, tc_tile x,
                             const void *constants)
{
    tc_span *span = table[z.dtype];
    if (TC_LIKELY(tc_runs_alike(z, x) && tc_can_span(span, z))) {
        TC_CHECKED(tc_check_map(&z, &x, NULL, NULL));
        span(z.address, x.address, constants, z.rows * z.cols);
    } else {
        tc_apply_any_with(caller, table, tc_tile_again(z), tc_tile_again(x), constants);
    }
}

/* What becomes of a scalar that is outside the range of an integer type. */
typedef enum tc_misfit { TC_MISFIT_WRAPS, TC_MISFIT_SATURATES, TC_MISFIT_FAILS } tc_misfit;
void tc_scalar_set(void *scalar, const char *caller, tc_misfit misfit, tc_dtype dtype, double y);

typedef union tc_scalar_room {
    uint64_t any;
    float f32;
} tc_scalar_room;

/* The same for any type, with no call for f32. */
TC_INLINE void tc_scalar_convert(tc_scalar_room *scalar, const char *caller, tc_misfit misfit,
                                 tc_dtype dtype, double y)
{
    if (dtype == TC_F32)
        scalar->f32 = (float)y;
    else if (misfit != TC_MISFIT_SATURATES && TC_TYPE(dtype) & TC_INTEGERS)
        tc_scalar_set(scalar, caller, misfit, dtype, y);
    else
        tc_element_set(scalar, dtype, 0, y);
}

TC_INLINE void tc_apply_scalar(const char *caller, tc_span_table table, tc_misfit misfit, tc_tile z,
                               tc_tile x, double y)
{
    tc_scalar_room scalar;
    tc_scalar_convert(&scalar, caller, misfit, z.dtype, y);
    tc_apply_with(caller, table, z, x, &scalar);
}

/* Each defines a primitive, from the table of the same name. */
#define TC_DEFINE_UNARY(name)                                                                      \
    extern tc_span_table name##_table;                                                             \
    TC_INLINE void name(tc_tile z, tc_tile x)                                                      \
    {                                                                                              \
        tc_apply_with(#name, name##_table, z, x, z.address);                                       \
    }
#define TC_DEFINE_BINARY(name)                                                                     \
    extern tc_span_table name##_table;                                                             \
    TC_INLINE void name(tc_tile z, tc_tile x, tc_tile y)                                           \
    {                                                                                              \
        tc_apply(#name, name##_table, z, x, y);                                                    \
    }
#define TC_DEFINE_SCALAR(name, misfit)                                                             \
    extern tc_span_table name##_table;                                                             \
    TC_INLINE void name(tc_tile z, tc_tile x, double y)                                            \
    {                                                                                              \
        tc_apply_scalar(#name, name##_table, misfit, z, x, y);                                     \
    }

TC_END_DECLS
#endif
