/* For typed sources of floats: rows of a few vectors.
 *
 * Taken alone, such a row spends most of its time on its reduction and on a last vector that is
 * nearly empty. So these loops take four rows together, in vectors of half the usual length: the
 * reductions are shorter and overlap, and fewer lanes idle. */
#ifndef KERNELS_VECTOR_REDUCE_SHORT_ROWS_H
#define KERNELS_VECTOR_REDUCE_SHORT_ROWS_H

#include <math.h>

#include "kernels/vector/reduce/walk.h"

#if WIDENS
#define HALF_LMUL      m1
#define half_wide_load __riscv_vle32_v_f32m2
#else
#define HALF_LMUL      m2
#define half_wide_load vec_load_as(m2)
#endif
#define half_max_length JOIN(__riscv_vsetvlmax_e, SEW, HALF_LMUL, )
typedef __typeof__(half_wide_load(NULL, 0)) half_vec_t;

INLINE bool has_short_rows(const tc_lines *x)
{
    return lines_in_all(x) >= TC_ROWS_TOGETHER && !x->down && !x->cut &&
           tc_is_short_row(x->length, sizeof(wide_t), __riscv_vlenb());
}

/* Rows of elem_t, or of wide_t if `wide`, which must be a constant. */
typedef struct rows_t {
    const void *first;
    size_t pitch;
    bool wide;
} rows_t;

INLINE char *row_at(rows_t rows, size_t row)
{
    return (char *)rows.first + row * rows.pitch * (rows.wide ? sizeof(wide_t) : sizeof(elem_t));
}

#define EACH_ROW_TOGETHER(k, ...) UNROLL(k, TC_ROWS_TOGETHER, __VA_ARGS__)

/* The rows that are taken together, or their elements in an array. */
typedef struct cursor {
    char *first;
    size_t step, offset[TC_ROWS_TOGETHER]; /* in bytes */
} cursor;

/* If too few rows are left, the last stands in for those beyond it. */
INLINE void keep_within(cursor *c, size_t rows_left)
{
    EACH_ROW_TOGETHER(k, c->offset[k] = MIN((size_t)k, rows_left - 1) * c->step);
}

INLINE cursor cursor_on(rows_t rows)
{
    cursor c = {row_at(rows, 0), (size_t)(row_at(rows, 1) - row_at(rows, 0)), {0}};
    keep_within(&c, TC_ROWS_TOGETHER);
    return c;
}

INLINE cursor cursor_on_array(const wide_t *array)
{
    return cursor_on((rows_t){array, 1, true});
}

INLINE void *row_of(const cursor *c, int k)
{
    return c->first + c->offset[k];
}

INLINE void advance(cursor *c)
{
    c->first += TC_ROWS_TOGETHER * c->step;
}

INLINE half_vec_t load_and_widen_half(const elem_t *x, size_t vl)
{
    return widen(vec_load_as(HALF_LMUL)(x, vl), vl);
}

/* These take row k from its element `at`. */
INLINE half_vec_t load_half(const cursor *c, int k, bool wide, size_t at, size_t vl)
{
    const char *x = c->first + at * (wide ? sizeof(wide_t) : sizeof(elem_t)) + c->offset[k];
    return wide ? half_wide_load((const wide_t *)x, vl)
                : load_and_widen_half((const elem_t *)x, vl);
}

INLINE void store_half(const cursor *c, int k, bool wide, size_t at, half_vec_t v, size_t vl)
{
    char *y = c->first + at * (wide ? sizeof(wide_t) : sizeof(elem_t)) + c->offset[k];
    if (wide)
        wide_store((wide_t *)y, v, vl);
    else
        vec_store((elem_t *)y, narrow(v, vl), vl);
}

typedef enum row_total { ROW_SUM, ROW_MAXIMUM, ROW_SQUARES, ROW_CENTRED_SQUARES } row_total;

/* Only ROW_CENTRED_SQUARES reads the centres. A maximum passes over NaN. No size is 0. */
INLINE void total_short_rows(wide_t *totals, row_total kind, rows_t x, size_t count, size_t length,
                             const wide_t *centres)
{
    const bool centred = kind == ROW_CENTRED_SQUARES, squared = centred || kind == ROW_SQUARES;
    const size_t lanes = MIN(length, half_max_length());
    const __auto_type seed = wide_seed(kind == ROW_MAXIMUM ? -INFINITY : -0.0F);
    cursor rows = cursor_on(x), results = cursor_on_array(totals);
    cursor means = cursor_on_array(centred ? centres : totals);
    for (size_t left = count;; left -= TC_ROWS_TOGETHER) {
        if (TC_UNLIKELY(left < TC_ROWS_TOGETHER))
            keep_within(&rows, left), keep_within(&results, left), keep_within(&means, left);
        half_vec_t t0, t1, t2, t3, *const total[] = {&t0, &t1, &t2, &t3};
        half_vec_t v0, v1, v2, v3, *const v[] = {&v0, &v1, &v2, &v3};
        wide_t centre[TC_ROWS_TOGETHER];
        EACH_ROW_TOGETHER(k, centre[k] = centred ? *(wide_t *)row_of(&means, k) : 0);
        EACH_ROW_TOGETHER(k, *total[k] = load_half(&rows, k, x.wide, 0, lanes));
        if (centred)
            EACH_ROW_TOGETHER(k, *total[k] = __riscv_vfsub(*total[k], centre[k], lanes));
        if (squared)
            EACH_ROW_TOGETHER(k, *total[k] = __riscv_vfmul(*total[k], *total[k], lanes));
        for (size_t at = lanes; at < length; at += lanes) {
            const size_t vl = MIN(length - at, lanes);
            EACH_ROW_TOGETHER(k, *v[k] = load_half(&rows, k, x.wide, at, vl));
            if (centred)
                EACH_ROW_TOGETHER(k, *v[k] = __riscv_vfsub(*v[k], centre[k], vl));
            if (squared)
                EACH_ROW_TOGETHER(k, *total[k] = __riscv_vfmacc_tu(*total[k], *v[k], *v[k], vl));
            else if (kind == ROW_SUM)
                EACH_ROW_TOGETHER(k, *total[k] = __riscv_vfadd_tu(*total[k], *total[k], *v[k], vl));
            else
                EACH_ROW_TOGETHER(k, *total[k] = __riscv_vfmax_tu(*total[k], *total[k], *v[k], vl));
        }
        __typeof__(wide_seed(0)) r0, r1, r2, r3, *const reduced[] = {&r0, &r1, &r2, &r3};
        if (kind == ROW_MAXIMUM)
            EACH_ROW_TOGETHER(k, *reduced[k] = __riscv_vfredmax(*total[k], seed, lanes));
        else
            EACH_ROW_TOGETHER(k, *reduced[k] = __riscv_vfredusum(*total[k], seed, lanes));
        EACH_ROW_TOGETHER(k, wide_store((wide_t *)row_of(&results, k), *reduced[k], 1));
        if (left <= TC_ROWS_TOGETHER)
            return;
        advance(&rows), advance(&results), advance(&means);
    }
}

#endif
