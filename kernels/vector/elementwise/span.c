#include "kernels/vector/elementwise/span.h"

#include "kernels/vector/dispatch.h"
#include "runtime/device/worker.h"

static size_t row_bytes(const tc_tile *tile)
{
    return tile->pitch << tc_dtype_shift(tile->dtype);
}

static bool has_gaps(const tc_tile *tile)
{
    return tile->pitch != tile->cols;
}

/* `y_joins` says that y lets the rows be taken as one. */
static __attribute__((noinline)) void each_row(tc_span *span, const tc_tile *z, const tc_tile *x,
                                               const char *y, size_t y_step, bool y_joins)
{
    const char *from = x->address;
    char *to = z->address;
    size_t rows = z->rows, cols = z->cols;
    if (rows == 0 || cols == 0)
        return;
    if (y_joins && !has_gaps(z) && !has_gaps(x)) {
        span(to, from, y, rows * cols);
        return;
    }
    for (size_t z_step = row_bytes(z), x_step = row_bytes(x); rows > 0; rows--) {
        span(to, from, y, cols);
        to += z_step, from += x_step, y += y_step;
    }
}

static inline bool is_one_row(const tc_tile *z)
{
    return z->rows == 1 && z->cols > 0;
}

void tc_run_span(tc_span *span, const tc_tile *z, const tc_tile *x, const tc_tile *y)
{
    tc_require_mutable(*z);
    TC_CHECKED(tc_check_map(z, x, y, NULL));
    if (is_one_row(z))
        span(z->address, x->address, y->address, z->cols);
    else
        each_row(span, z, x, y->address, row_bytes(y), y->pitch == z->cols && !has_gaps(y));
}

void tc_run_span_with(tc_span *span, const tc_tile *z, const tc_tile *x, const void *constants)
{
    tc_require_mutable(*z);
    TC_CHECKED(tc_check_map(z, x, NULL, NULL));
    if (is_one_row(z))
        span(z->address, x->address, constants, z->cols);
    else
        each_row(span, z, x, constants, 0, true);
}

static inline void each_row_of_three(tc_ternary_span *span, const tc_tile *z, const tc_tile *x,
                                     const tc_tile *y, const tc_tile *w, bool w_joins)
{
    tc_require_mutable(*z);
    TC_CHECKED(tc_check_map(z, x, y, w));
    const char *first = x->address, *second = y->address, *third = w->address;
    char *to = z->address;
    if (!has_gaps(z) && !has_gaps(x) && !has_gaps(y) && w_joins) {
        span(to, first, second, third, z->rows * z->cols);
        return;
    }
    for (size_t row = 0; row < z->rows; row++)
        span(to + row * row_bytes(z), first + row * row_bytes(x), second + row * row_bytes(y),
             third + row * row_bytes(w), z->cols);
}

void tc_run_ternary_span(tc_ternary_span *span, const tc_tile *z, const tc_tile *x,
                         const tc_tile *y, const tc_tile *w)
{
    each_row_of_three(span, z, x, y, w, !has_gaps(w));
}

void tc_run_ternary_span_with(tc_ternary_span *span, const tc_tile *z, const tc_tile *x,
                              const tc_tile *y, const void *scalar)
{
    const tc_tile w = tc_tile_wrap((void *)scalar, z->dtype, 1, 1, 0);
    each_row_of_three(span, z, x, y, &w, true);
}

void tc_apply_any(const char *caller, tc_span_table table, tc_tile z, tc_tile x, tc_tile y)
{
    tc_require_alike(caller, &z, &x);
    tc_require_alike(caller, &z, &y);
    tc_run_span(DISPATCH(caller, table, z.dtype), &z, &x, &y);
}

void tc_apply_any_with(const char *caller, tc_span_table table, tc_tile z, tc_tile x,
                       const void *constants)
{
    tc_require_alike(caller, &z, &x);
    tc_run_span_with(DISPATCH(caller, table, z.dtype), &z, &x, constants);
}

void tc_require_shaped_like(const char *caller, const tc_tile *tile, tc_dtype dtype,
                            const tc_tile *model)
{
    if (tile->dtype != dtype || tile->rows != model->rows || tile->cols != model->cols)
        tc_abort(TC_ERROR_KERNEL, "%s: %s[%zu,%zu] should be %s[%zu,%zu]", caller,
                 tc_dtype_name(tile->dtype), tile->rows, tile->cols, tc_dtype_name(dtype),
                 model->rows, model->cols);
}
