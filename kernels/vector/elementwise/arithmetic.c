#include <tilecore/vector/arithmetic.h>

#include "kernels/vector/dispatch.h"
#include "kernels/vector/elementwise/scalar.h"
#include "kernels/vector/elementwise/span.h"
#include "runtime/device/worker.h"

#define EACH_WRAPPING(X, type, name)  EACH_FLOAT(X, type, name) EACH_SIGNLESS(X, type, name)
#define EACH_WITH_SIGN(X, type, name) EACH_FLOAT(X, type, name) EACH_SIGNED(X, type, name)

/* The tables of the inline primitives. */
#define BOTH_TABLES(name, EACH)                                                                    \
    TYPED_TABLE(tc_span, name, EACH);                                                              \
    TYPED_TABLE(tc_span, name##_scalar, EACH)

BOTH_TABLES(add, EACH_WRAPPING);
BOTH_TABLES(sub, EACH_WRAPPING);
BOTH_TABLES(mul, EACH_WRAPPING);
BOTH_TABLES(div, EACH_NUMBER);
BOTH_TABLES(min, EACH_NUMBER);
BOTH_TABLES(max, EACH_NUMBER);
BOTH_TABLES(pow, EACH_NUMBER);
TYPED_TABLE(tc_span, abs, EACH_NUMBER);
TYPED_TABLE(tc_span, neg, EACH_WRAPPING);
TYPED_TABLE(tc_span, relu, EACH_WITH_SIGN);
TYPED_TABLE(tc_span, leaky_relu, EACH_FLOAT);
TYPED_TABLE(tc_span, floor, EACH_FLOAT);
TYPED_TABLE(tc_span, ceil, EACH_FLOAT);
TYPED_TABLE(tc_span, round, EACH_FLOAT);

static void apply_int(const char *caller, tc_span_table table, tc_misfit misfit, const tc_tile *z,
                      const tc_tile *x, int64_t y)
{
    uint64_t scalar = 0;
    tc_scalar_set_int(&scalar, caller, misfit, z->dtype, y);
    tc_apply_any_with(caller, table, *z, *x, &scalar);
}

#define INT_PRIMITIVE(name, misfit)                                                                \
    void tc_##name##_scalar_int(tc_tile z, tc_tile x, int64_t y)                                   \
    {                                                                                              \
        apply_int(__func__, tc_##name##_scalar_table, misfit, &z, &x, y);                          \
    }

INT_PRIMITIVE(add, TC_MISFIT_WRAPS)
INT_PRIMITIVE(sub, TC_MISFIT_WRAPS)
INT_PRIMITIVE(mul, TC_MISFIT_WRAPS)
INT_PRIMITIVE(div, TC_MISFIT_FAILS)
INT_PRIMITIVE(min, TC_MISFIT_SATURATES)
INT_PRIMITIVE(max, TC_MISFIT_SATURATES)
INT_PRIMITIVE(pow, TC_MISFIT_FAILS)

static void apply_per_row(const char *caller, tc_span_table table, const tc_tile *z,
                          const tc_tile *x, const tc_tile *y)
{
    tc_require_alike(caller, z, x);
    tc_require_shaped_like(caller, y, z->dtype, &(tc_tile){.rows = z->rows, .cols = 1});
    tc_run_span(DISPATCH(caller, table, z->dtype), z, x, y);
}

#define PER_ROW_PRIMITIVE(name)                                                                    \
    void tc_##name##_per_row(tc_tile z, tc_tile x, tc_tile y)                                      \
    {                                                                                              \
        apply_per_row(__func__, z.cols == 1 ? tc_##name##_table : tc_##name##_scalar_table, &z,    \
                      &x, &y);                                                                     \
    }

/* Tiles of one column are taken as one row, which needs the form for two tiles. */
PER_ROW_PRIMITIVE(add)
PER_ROW_PRIMITIVE(sub)
PER_ROW_PRIMITIVE(mul)
PER_ROW_PRIMITIVE(div)

static void apply_per_col(const char *caller, tc_span_table table, const tc_tile *z,
                          const tc_tile *x, tc_tile y)
{
    tc_require_alike(caller, z, x);
    tc_require_shaped_like(caller, &y, z->dtype, &(tc_tile){.rows = 1, .cols = z->cols});
    y.pitch = 0;
    tc_run_span(DISPATCH(caller, table, z->dtype), z, x, &y);
}

#define PER_COL_PRIMITIVE(name)                                                                    \
    void tc_##name##_per_col(tc_tile z, tc_tile x, tc_tile y)                                      \
    {                                                                                              \
        apply_per_col(__func__, tc_##name##_table, &z, &x, y);                                     \
    }

PER_COL_PRIMITIVE(add)
PER_COL_PRIMITIVE(sub)
PER_COL_PRIMITIVE(mul)
PER_COL_PRIMITIVE(div)

TYPED_TABLE(tc_ternary_span, fma, EACH_WRAPPING);

void tc_fma(tc_tile z, tc_tile x, tc_tile y, tc_tile w)
{
    tc_require_alike(__func__, &z, &x);
    tc_require_alike(__func__, &z, &y);
    tc_require_alike(__func__, &z, &w);
    tc_run_ternary_span(DISPATCH(__func__, tc_fma_table, z.dtype), &z, &x, &y, &w);
}

TYPED_TABLE(tc_ternary_span, scaled_add, EACH_WRAPPING);

void tc_axpy(tc_tile z, double a, tc_tile x, tc_tile y)
{
    tc_require_alike(__func__, &z, &x);
    tc_require_alike(__func__, &z, &y);
    tc_ternary_span *span = DISPATCH(__func__, tc_scaled_add_table, z.dtype);
    tc_scalar_room factor;
    tc_scalar_convert(&factor, __func__, TC_MISFIT_WRAPS, z.dtype, a);
    tc_run_ternary_span_with(span, &z, &x, &y, &factor);
}

TYPED_TABLE(tc_span, clip, EACH_NUMBER);

void tc_clip(tc_tile z, tc_tile x, double least, double most)
{
    uint64_t bounds[2];
    tc_element_set(bounds, z.dtype, 0, least);
    tc_element_set(bounds, z.dtype, 1, most);
    tc_apply_any_with(__func__, tc_clip_table, z, x, bounds);
}

TYPED_TABLE(tc_span, fill, EACH_BY_SIZE);

void tc_fill(tc_tile z, double value)
{
    tc_writes(z); /* z then stands in for the operand that a fill lacks. */
    tc_apply_scalar(__func__, tc_fill_table, TC_MISFIT_SATURATES, z, z, value);
}

void tc_fill_int(tc_tile z, int64_t value)
{
    tc_writes(z);
    apply_int(__func__, tc_fill_table, TC_MISFIT_WRAPS, &z, &z, value);
}
