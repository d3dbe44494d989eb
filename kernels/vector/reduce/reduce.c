/* The public reductions: folds of a tile's rows or columns. */
#include <sys/param.h>
#include <tilecore/vector/reduce.h>

#include "kernels/vector/dispatch.h"
#include "kernels/vector/reduce/fold.h"
#include "runtime/device/move.h"
#include "runtime/device/worker.h"

enum { BATCH = 64 }; /* lines whose totals wait on the stack when z cannot take them as they are */

typedef enum result { SUMS, VALUES, POSITIONS } result;

static void require_result(const char *caller, result kind, const tc_tile *z, const tc_tile *x,
                           size_t rows, size_t cols)
{
    bool as_asked = kind == POSITIONS ? z->dtype == TC_I64
                                      : kind == SUMS && z->dtype == tc_total_type(x->dtype);
    tc_dtype dtype = as_asked ? z->dtype : kind == POSITIONS ? TC_I32 : x->dtype;
    if (z->rows != rows || z->cols != cols || z->dtype != dtype)
        tc_abort(TC_ERROR_KERNEL, "%s: the result for %s[%zu,%zu] is %s[%zu,%zu], not %s[%zu,%zu]",
                 caller, tc_dtype_name(x->dtype), x->rows, x->cols, tc_dtype_name(dtype), rows,
                 cols, tc_dtype_name(z->dtype), z->rows, z->cols);
    if (kind == POSITIONS && rows && cols && (x->rows == 0 || x->cols == 0))
        tc_abort(TC_ERROR_KERNEL, "%s: a tile of [%zu,%zu] has no maximum", caller, x->rows,
                 x->cols);
}

/* Stores totals in z from `row` on. */
static void deliver(result kind, const tc_tile *z, char *to, size_t row, const tc_totals *totals,
                    size_t count)
{
    size_t size = tc_dtype_size(z->dtype), step = z->pitch * size;
    to += row * step;
    if (kind == POSITIONS) {
        for (size_t i = 0; i < count; i++, to += step) {
            if (z->dtype == TC_I32)
                *(uint32_t *)to = totals->positions[i];
            else
                *(uint64_t *)to = totals->positions[i];
        }
        return;
    }
    IF_F16(tc_quotients tc_quotients_f16; if (kind == SUMS && z->dtype == TC_F16)
               tc_quotients_f16(totals->values, totals->values, count, 1, TC_F16);)
    tc_grid from = {totals->values, (ptrdiff_t)size, (ptrdiff_t)size};
    tc_move(&(tc_transfer){{to, (ptrdiff_t)step, (ptrdiff_t)size}, from, count, 1, size});
}

static bool takes_totals(result kind, const tc_tile *z)
{
    return kind != POSITIONS && (kind != SUMS || z->dtype != TC_F16) &&
           (z->pitch == 1 || z->rows == 1);
}

/* The lines are x's rows, or if `down` its columns. */
static void each_line(const char *caller, tc_fold *const *folds, result kind, const tc_tile *z,
                      const tc_tile *x, bool down)
{
    tc_fold *fold = DISPATCH(caller, folds, x->dtype);
    require_result(caller, kind, z, x, down ? 1 : x->rows, down ? x->cols : 1);
    const char *from = tc_reads(*x);
    char *to = tc_writes(*z);
    const tc_tile column = down ? tc_tile_wrap(to, z->dtype, z->cols, 1, 1) : *z;
    const size_t line_bytes = (down ? 1 : x->pitch) * tc_dtype_size(x->dtype);
    uint64_t values[BATCH];
    uint32_t positions[BATCH];
    bool in_place = takes_totals(kind, &column);
    for (size_t line = 0; line < column.rows; line += BATCH) {
        tc_lines lines = {.first = from + line * line_bytes,
                          .count = MIN(BATCH, column.rows - line),
                          .length = down ? x->rows : x->cols,
                          .pitch = x->pitch,
                          .dtype = x->dtype,
                          .down = down};
        tc_totals totals = {values, positions, 0, false};
        if (in_place)
            totals.values = to + line * tc_dtype_size(z->dtype);
        fold(&totals, &lines);
        if (!in_place)
            deliver(kind, &column, to, line, &totals, lines.count);
    }
}

static void whole(const char *caller, tc_fold *const *folds, result kind, const tc_tile *z,
                  const tc_tile *x)
{
    tc_fold *fold = DISPATCH(caller, folds, x->dtype);
    require_result(caller, kind, z, x, 1, 1);
    tc_lines line = {tc_reads(*x), 1, x->cols, x->pitch, x->dtype, false, 0, NULL};
    char *to = tc_writes(*z);
    size_t rows = x->rows;
    /* Rows are joined only if they would be under every copy engine, to keep a sum's order. */
    if (rows == 0 || (x->pitch == x->cols && !(x->owner & TC_OWNER_PITCHED))) {
        line.length *= rows;
        rows = 1;
    }
    uint64_t value;
    uint32_t position;
    tc_totals totals = {takes_totals(kind, z) ? (void *)to : &value, &position, 0, false};
    for (; rows > 0; rows--) {
        fold(&totals, &line);
        totals.begun = true;
        totals.next += line.length;
        line.first = (const char *)line.first + x->pitch * tc_dtype_size(x->dtype);
    }
    if (!takes_totals(kind, z))
        deliver(kind, z, to, 0, &totals, 1);
}

#define REDUCTION(name, folds, kind)                                                               \
    void tc_row_##name(tc_tile z, tc_tile x)                                                       \
    {                                                                                              \
        each_line(__func__, folds, kind, &z, &x, false);                                           \
    }                                                                                              \
    void tc_col_##name(tc_tile z, tc_tile x)                                                       \
    {                                                                                              \
        each_line(__func__, folds, kind, &z, &x, true);                                            \
    }                                                                                              \
    void tc_reduce_##name(tc_tile z, tc_tile x)                                                    \
    {                                                                                              \
        whole(__func__, folds, kind, &z, &x);                                                      \
    }

REDUCTION(sum, tc_sum_folds, SUMS)
REDUCTION(max, tc_max_folds, VALUES)
REDUCTION(min, tc_min_folds, VALUES)
REDUCTION(argmax, tc_first_max_folds, POSITIONS)
