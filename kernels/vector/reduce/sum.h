/* The part of fold_typed.c that adds. */
#ifndef KERNELS_VECTOR_REDUCE_SUM_H
#define KERNELS_VECTOR_REDUCE_SUM_H

#include "kernels/vector/reduce/walk.h"
#if IS_FLOAT
#include "kernels/vector/reduce/short_rows.h"
#endif

#define wide_add    BY_KIND(__riscv_vfadd, __riscv_vadd, )
#define wide_reduce BY_KIND(__riscv_vfredusum, __riscv_vredsum, )
#if WIDENS
#define add_to         __riscv_vfwadd_wv
#define add_to_partway __riscv_vfwadd_wv_tu
#else
#define add_to         wide_add
#define add_to_partway BY_KIND(__riscv_vfadd_tu, __riscv_vadd_tu, )
#endif

/* Long lines are summed in eight registers. */
#if WIDENS
#define LONG_LMUL      m4
#define long_sums_load __riscv_vle32_v_f32m8
#define long_widen     widen
#else
#define LONG_LMUL         m8
#define long_sums_load    long_load
#define long_widen(v, vl) (v)
#endif
#define long_max_length JOIN(__riscv_vsetvlmax_e, SEW, LONG_LMUL, )
#define long_load       JOIN(JOIN(__riscv_vle, SEW, , ), _v_, DTYPE, LONG_LMUL)

INLINE bool is_long(size_t length)
{
    return length >= 3 * long_max_length();
}

/* The line fills at least two vectors. Each load runs a step ahead of its addition. */
INLINE wide_t sum_of_long_line(const elem_t *x, size_t n, wide_t start)
{
    size_t group = long_max_length(), rest = n & (group - 1);
    const elem_t *end = x + n - rest;
    __auto_type sum = long_widen(long_load(x, group), group);
    __auto_type v = long_load(x + group, group);
    __auto_type seed = wide_seed(start);
    for (x += 2 * group; x != end; x += group) {
        sum = add_to(sum, v, group);
        v = long_load(x, group);
    }
    sum = add_to(sum, v, group);
    if (rest)
        sum = add_to_partway(sum, sum, long_load(x, rest), rest);
    return vec_first(wide_reduce(sum, seed, group));
}

INLINE wide_t sum_along(const elem_t *x, size_t n, size_t step, bool adjacent, wide_t start)
{
    if (adjacent && is_long(n))
        return sum_of_long_line(x, n, start);
    size_t group = vec_max_length(), lanes = MIN(n, group);
    __auto_type seed = wide_seed(start);
    wide_vec_t sum = widen(load_every(x, step, lanes), lanes);
    for (x += lanes * step, n -= lanes; n >= lanes; x += lanes * step, n -= lanes)
        sum = add_to(sum, load_every(x, step, lanes), lanes);
    if (n)
        sum = add_to_partway(sum, sum, load_every(x, step, n), n);
    return vec_first(wide_reduce(sum, seed, lanes));
}

INLINE wide_vec_t sum_abreast(const elem_t *x, size_t n, size_t step, size_t lane_step, size_t vl)
{
    wide_vec_t sum = widen(load_every(x, lane_step, vl), vl);
    for (; n > 2; n -= 2, x += 2 * step) {
        vec_t a = load_every(x + step, lane_step, vl), b = load_every(x + 2 * step, lane_step, vl);
        sum = add_to(add_to(sum, a, vl), b, vl);
    }
    return n == 2 ? add_to(sum, load_every(x + step, lane_step, vl), vl) : sum;
}

static __attribute__((noinline)) void sum_lines(const tc_totals *totals, const tc_lines *x)
{
    wide_t *sums = totals->values;
    const elem_t *line = x->first;
    size_t count = x->count, length = x->length, pitch = x->pitch;
    bool begun = totals->begun;
    if (length == 0) {
        for (size_t i = 0; !begun && i < count; i++)
            sums[i] = 0;
    } else if (goes_abreast(x, REDUCTION)) {
        for (size_t i = 0, vl; i < count; i += vl) {
            vl = vec_length(count - i);
            wide_vec_t sum = x->down ? sum_abreast(line + i, length, pitch, 1, vl)
                                     : sum_abreast(line + i * pitch, length, 1, pitch, vl);
            wide_store(sums + i, begun ? wide_add(sum, wide_load(sums + i, vl), vl) : sum, vl);
        }
    } else if (x->down) {
        for (size_t i = 0; i < count; i++)
            sums[i] = sum_along(line + i, length, pitch, false, begun ? sums[i] : NOTHING);
    } else {
        for (size_t i = 0; i < count; i++, line += pitch)
            sums[i] = sum_along(line, length, 1, true, begun ? sums[i] : NOTHING);
    }
}

#if IS_FLOAT
/* In the lanes that sum_along would give the whole piece. */
static __attribute__((noinline)) void sum_cut_row(const tc_totals *totals, const tc_lines *x)
{
    const tc_cut *cut = x->cut;
    const size_t lanes = is_long(cut->length) ? long_max_length() : vec_max_length();
    const elem_t *row = x->first;
    size_t done = cut->resumes ? 0 : lanes;
    __auto_type sum =
        cut->resumes ? long_sums_load(cut->lanes, lanes) : long_widen(long_load(row, lanes), lanes);
    for (size_t vl; (vl = MIN(x->length - done, lanes)) > 0; done += vl)
        sum = add_to_partway(sum, sum, long_load(row + done, vl), vl);
    wide_store((wide_t *)cut->lanes, sum, lanes);
    wide_t *total = totals->values;
    if (!totals->begun)
        *total = NOTHING;
    if (cut->pauses)
        return;
    __auto_type seed = wide_seed(*total);
    *total = vec_first(is_long(cut->length) ? wide_reduce(sum, seed, lanes)
                                            : wide_reduce(carried(cut, 0, lanes), seed, lanes));
}

/* In the order of sum_abreast. */
static __attribute__((noinline)) void sum_cut_columns(const tc_totals *totals, const tc_lines *x)
{
    wide_t *sums = totals->values;
    for (size_t i = 0, vl; i < x->count; i += vl) {
        vl = vec_length(x->count - i);
        const elem_t *row = (const elem_t *)x->first + i;
        wide_vec_t sum = x->cut->resumes ? carried(x->cut, i, vl) : wide_splat(NOTHING, vl);
        for (size_t left = x->length; left > 0; left--, row += x->pitch)
            sum = add_to(sum, vec_load(row, vl), vl);
        sum = unless_carried(x->cut, i, sum, vl);
        wide_store(sums + i, totals->begun ? wide_add(sum, wide_load(sums + i, vl), vl) : sum, vl);
    }
}

static __attribute__((noinline)) void sum_short_rows(const tc_totals *totals, const tc_lines *x)
{
    enum { SHARED_REDUCTION = 80 }; /* REDUCTION, for rows that are taken together */
    if (totals->begun || x->length == 0 || goes_abreast(x, SHARED_REDUCTION))
        sum_lines(totals, x);
    else
        total_short_rows(totals->values, ROW_SUM, (rows_t){x->first, x->pitch, false}, x->count,
                         x->length, NULL);
}
#endif

void TYPED(fold_sum)(const tc_totals *totals, const tc_lines *x)
{
    wide_t *sum = totals->values;
    if (lines_in_all(x) == 1 && x->count == 1 && x->length && !x->down && !x->cut)
        *sum = sum_along(x->first, x->length, 1, true, totals->begun ? *sum : NOTHING);
#if IS_FLOAT
    else if (x->cut)
        (x->down ? sum_cut_columns : sum_cut_row)(totals, x);
    else if (has_short_rows(x))
        sum_short_rows(totals, x);
#endif
    else
        sum_lines(totals, x);
}

#if IS_FLOAT
void TYPED(quotients)(void *z, const void *sums, size_t count, size_t divisor, tc_dtype dtype)
{
    (void)dtype;
    for (size_t i = 0, vl; i < count; i += vl) {
        vl = vec_length(count - i);
        wide_vec_t v = wide_load((const wide_t *)sums + i, vl);
        if (divisor != 1)
            v = __riscv_vfdiv(v, (wide_t)divisor, vl);
        vec_store((elem_t *)z + i, narrow(v, vl), vl);
    }
}
#endif

#endif
