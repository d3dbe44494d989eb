/* The part of rowwise_typed.c for softmax and its logarithm. A NaN spreads through the sum. */
#ifndef KERNELS_VECTOR_ROWWISE_SOFTMAX_H
#define KERNELS_VECTOR_ROWWISE_SOFTMAX_H

#include "kernels/vector/rowwise/common.h"
#include "kernels/vector/rowwise/short_maps.h"
/* These need the vector type that common.h chooses. */
#include "kernels/vector/math/exp.h"
#include "kernels/vector/math/log.h"

/* WEIGHT(d) is UNIT times exp(d), for a difference d that is at most 0. */
#if SEW == 64
#define UNIT          1.0
#define WITH_WEIGHTS  (void)0
#define WEIGHT(d, vl) vreal_exp_anywhere(d, vl)
#else
/* The factor cancels, so it is chosen to save work. It lifts every weight that matters to a normal
 * number, and makes the polynomial's leading term 1: 753.5 is 1 / exp2_terms[4], near enough, and
 * times its own rounded reciprocal it is exactly 1. */
#define MONIC(term) ((term) * (UNIT / (float)(1ULL << LIFT)))
#define LIFT        32
#define UNIT        TC_SOFTMAX_UNIT
#define WITH_WEIGHTS                                                                               \
    vreal_t term0 = vreal_splat(MONIC(1), vec_max_length()),                                       \
            term1 = vreal_splat(MONIC(exp2_terms[0]), vec_max_length()),                           \
            term2 = vreal_splat(MONIC(exp2_terms[1]), vec_max_length()),                           \
            term3 = vreal_splat(MONIC(exp2_terms[2]), vec_max_length())
#define WEIGHT(d, vl) weight(d, term0, term1, term2, term3, vl)

INLINE vreal_t weight(vreal_t d, vreal_t term0, vreal_t term1, vreal_t term2, vreal_t term3,
                      size_t vl)
{
    const float log2_e = 0x1.715476p0F, rounder = EXP_ROUNDER + LIFT;
    d = vreal_at_least(d, -(EXPONENT_BIAS + LIFT) / log2_e, vl); /* There the scale is 0. */
    vreal_t exponent = __riscv_vfadd(__riscv_vfmul(d, log2_e, vl), rounder, vl);
    vreal_t f = __riscv_vfmsac(__riscv_vfsub(exponent, rounder, vl), log2_e, d, vl);
    vreal_t p = __riscv_vfadd(f, MONIC(exp2_terms[3]), vl);
    p = __riscv_vfmadd(__riscv_vfmadd(p, f, term3, vl), f, term2, vl);
    p = __riscv_vfmadd(__riscv_vfmadd(p, f, term1, vl), f, term0, vl);
    return __riscv_vfmul(p, exp_scale(exponent, vl), vl);
}
#endif

INLINE wide_t row_maximum(const elem_t *x, size_t n, wide_t start)
{
    size_t group = vec_max_length(), lanes = MIN(n, group), done = lanes;
    vec_t best = vec_load(x, lanes);
    vec_t v = best; /* Each load runs a step ahead of its comparison. */
    for (; n - done >= group; done += group) {
        best = __riscv_vfmax(best, v, group);
        v = vec_load(x + done, group);
    }
    best = __riscv_vfmax(best, v, lanes);
    if (done < n)
        best = __riscv_vfmax_tu(best, best, vec_load(x + done, n - done), n - done);
    return __riscv_vfmv_f(__riscv_vfredmax(widen(best, lanes), wide_seed(start), lanes));
}

static void find_maxima(const tc_rowwise_job *job, bool begun)
{
    wide_t *maxima = job->centres;
    size_t count = job->x.count, length = job->x.length, pitch = job->x.pitch;
    const elem_t *x = job->x.first;
    if (!job->x.down) {
        for (size_t i = 0; i < count; i++)
            maxima[i] = row_maximum(x + i * pitch, length, begun ? maxima[i] : -INFINITY);
        return;
    }
    EACH_VECTOR (at, vl, count) {
        vec_t best = vec_load(x + at, vl);
        for (size_t row = 1; row < length; row++)
            best = __riscv_vfmax(best, vec_load(x + row * pitch + at, vl), vl);
        wide_vec_t v = widen(best, vl);
        wide_store(maxima + at, begun ? __riscv_vfmax(v, wide_load(maxima + at, vl), vl) : v, vl);
    }
}

/* With `keep`, these also leave the weights in y. */
INLINE void weigh_rows(const tc_rowwise_job *job, bool begun, bool keep)
{
    wide_t *maxima = job->centres, *sums = job->spreads;
    size_t count = job->x.count, length = job->x.length, pitch = job->x.pitch;
    size_t group = vec_max_length(), whole = length & -group, rest = length - whole;
    const elem_t *x = job->x.first;
    const tc_cut *cut = job->x.cut;
    WITH_WEIGHTS;
    for (size_t i = 0; i < count; i++, x += pitch) {
        elem_t *y = keep ? (elem_t *)job->y + i * job->y_pitch : NULL;
        wide_t maximum = maxima[i];
        wide_vec_t sum = carried_or_zero(cut, 0, group);
        for (size_t at = 0; at < whole; at += group) {
            wide_vec_t w = WEIGHT(__riscv_vfsub(load_wide(x + at, group), maximum, group), group);
            sum = __riscv_vfadd(sum, w, group);
            if (keep)
                store_narrow(y + at, w, group);
        }
        if (rest) {
            wide_vec_t w = WEIGHT(__riscv_vfsub(load_wide(x + whole, rest), maximum, rest), rest);
            sum = __riscv_vfadd_tu(sum, sum, w, rest);
            if (keep)
                store_narrow(y + whole, w, rest);
        }
        sums[i] = sum_of_lanes(unless_carried(cut, 0, sum, group), group, begun ? sums[i] : 0);
    }
}

INLINE void weigh_columns(const tc_rowwise_job *job, bool begun, bool keep)
{
    size_t count = job->x.count, length = job->x.length;
    size_t pitch = job->x.pitch, y_pitch = job->y_pitch;
    WITH_WEIGHTS;
    EACH_VECTOR (at, vl, count) {
        const elem_t *x = (const elem_t *)job->x.first + at;
        elem_t *y = keep ? (elem_t *)job->y + at : NULL;
        wide_t *maxima = (wide_t *)job->centres + at, *sums = (wide_t *)job->spreads + at;
        wide_vec_t sum = carried_or_zero(job->x.cut, at, vl);
        for (size_t row = 0; row < length; row++) {
            IN_THIS_ORDER(); /* No registers are left to hold the maxima. */
            wide_vec_t v = load_wide(x + row * pitch, vl);
            v = WEIGHT(__riscv_vfsub(v, wide_load(maxima, vl), vl), vl);
            sum = __riscv_vfadd(sum, v, vl);
            if (keep)
                store_narrow(y + row * y_pitch, v, vl);
        }
        store_sums(sums, unless_carried(job->x.cut, at, sum, vl), begun, vl);
    }
}

INLINE void weigh(const tc_rowwise_job *job, bool begun, bool keep)
{
    if (job->x.down)
        weigh_columns(job, begun, keep);
    else
        weigh_rows(job, begun, keep);
}

static __attribute__((noinline)) void sum_weights(const tc_rowwise_job *job, bool begun)
{
    weigh(job, begun, false);
}

/* The operands may be scalars or vectors. */
#define PROBABILITY(v, maximum, factor, vl)                                                        \
    __riscv_vfmul(WEIGHT(__riscv_vfsub(v, maximum, vl), vl), factor, vl)
#define LOGARITHM(v, maximum, term, vl) __riscv_vfsub(__riscv_vfsub(v, maximum, vl), term, vl)

INLINE void map_lines(const tc_rowwise_job *job, bool logarithm)
{
    const wide_t *maxima = job->centres, *settled = job->spreads;
    bool down = job->x.down;
    size_t rows = down ? job->x.length : job->x.count, cols = down ? job->x.count : job->x.length;
    const elem_t *x = job->x.first;
    elem_t *y = job->y;
    WITH_WEIGHTS;
    for (size_t row = 0; row < rows; row++, x += job->x.pitch, y += job->y_pitch) {
        wide_t maximum = down ? 0 : maxima[row], other = down ? 0 : settled[row];
        EACH_VECTOR (at, vl, cols) {
            wide_vec_t v = load_wide(x + at, vl);
            if (down && logarithm)
                v = LOGARITHM(v, wide_load(maxima + at, vl), wide_load(settled + at, vl), vl);
            else if (down)
                v = PROBABILITY(v, wide_load(maxima + at, vl), wide_load(settled + at, vl), vl);
            else
                v = logarithm ? LOGARITHM(v, maximum, other, vl)
                              : PROBABILITY(v, maximum, other, vl);
            store_narrow(y + at, v, vl);
        }
    }
}

INLINE void invert_sums(const tc_rowwise_job *job)
{
    wide_t *sums = job->spreads;
    size_t count = job->x.count;
    if (count <= FEW_LINES)
        for (size_t i = 0; i < count; i++)
            sums[i] = 1 / sums[i];
    else
        for (size_t at = 0; at < count;
             at += half_max_length()) { /* A division costs by its group. */
            const size_t vl = MIN(count - at, half_max_length());
            wide_store(sums + at, __riscv_vfrdiv(half_wide_load(sums + at, vl), 1, vl), vl);
        }
}

INLINE void scale_row(elem_t *y, size_t n, elem_t factor)
{
    for (size_t group = vec_max_length(); n >= 2 * group; n -= 2 * group, y += 2 * group) {
        vec_t a = vec_load(y, group), b = vec_load(y + group, group);
        vec_store(y, __riscv_vfmul(a, factor, group), group);
        vec_store(y + group, __riscv_vfmul(b, factor, group), group);
    }
    EACH_VECTOR (at, vl, n)
        vec_store(y + at, __riscv_vfmul(vec_load(y + at, vl), factor, vl), vl);
}

INLINE void scale_kept_weights(const tc_rowwise_job *job)
{
    size_t count = job->x.count, length = job->x.length, pitch = job->y_pitch;
    const elem_t *factors = job->spreads;
    elem_t *y = job->y;
    if (!job->x.down) {
        for (size_t i = 0; i < count; i++)
            scale_row(y + i * pitch, length, factors[i]);
        return;
    }
    EACH_VECTOR (at, vl, count) {
        vec_t factor = vec_load(factors + at, vl);
        elem_t *row = y + at;
        for (size_t left = length; left > 0; left--, row += pitch)
            vec_store(row, __riscv_vfmul(vec_load(row, vl), factor, vl), vl);
    }
}

INLINE void take_logarithms_of_sums(const tc_rowwise_job *job)
{
    wide_t *sums = job->spreads;
    EACH_VECTOR (at, vl, job->x.count)
        wide_store(sums + at, vreal_log(__riscv_vfdiv(wide_load(sums + at, vl), UNIT, vl), vl), vl);
}

/* Finds the maxima and the sums, and leaves the weights in dense rows. There the exponentials run
 * on from one row into the next, so they fill their vectors whatever the length. */
static __attribute__((noinline)) void weigh_short_rows(const tc_rowwise_job *job, wide_t *weights)
{
    const size_t count = job->x.count, length = job->x.length;
    const rows_t dense = {weights, length, true};
    total_short_rows(job->centres, ROW_MAXIMUM, input_rows(job), count, length, NULL);
    map_short_rows(job, dense, input_rows(job), LESS_CENTRE);
    WITH_WEIGHTS;
    size_t left = count * length, vl = vec_length(left);
    wide_vec_t next = wide_load(weights, vl); /* Each load runs a step ahead of its store. */
    for (; left >= 2 * vl; left -= vl, weights += vl) {
        wide_vec_t w = WEIGHT(next, vl);
        next = wide_load(weights + vl, vl);
        wide_store(weights, w, vl);
    }
    for (; left > 0; left -= vl, weights += vl) {
        vl = vec_length(left);
        wide_store(weights, WEIGHT(wide_load(weights, vl), vl), vl);
    }
    total_short_rows(job->spreads, ROW_SUM, dense, count, length, NULL);
}

/* All the stages, for as many rows at a time as there is room to keep. */
static __attribute__((noinline)) void softmax_of_short_rows(const tc_rowwise_job *job,
                                                            bool logarithm)
{
    wide_t *weights = job->kept;
    const size_t most = job->kept_rows;
    tc_rowwise_job some = *job;
    for (size_t row = 0; row < job->x.count; row += most) {
        some.x.count = MIN(most, job->x.count - row);
        some.x.first = row_at(input_rows(job), row);
        some.y = row_at(output_rows(job), row);
        weigh_short_rows(&some, weights);
        if (logarithm) {
            take_logarithms_of_sums(&some);
            map_short_rows(&some, output_rows(&some), input_rows(&some), LESS_CENTRE | LESS_SPREAD);
        } else {
            invert_sums(&some);
            map_short_rows(&some, output_rows(&some), (rows_t){weights, some.x.length, true},
                           TIMES_SPREAD);
        }
    }
}

void TYPED(softmax)(const tc_rowwise_job *job, unsigned stages)
{
    if (job->kept) {
        softmax_of_short_rows(job, false);
        return;
    }
    bool begun = stages & TC_BEGUN;
    bool keep = !WIDENS && stages & TC_Y_LASTS; /* f16 would round the weights. */
    if (stages & TC_FIND_CENTRES)
        find_maxima(job, begun);
    if (stages & TC_FIND_SPREADS && keep)
        weigh(job, begun, true);
    else if (stages & TC_FIND_SPREADS)
        sum_weights(job, begun);
    if (stages & TC_SETTLE_SPREADS)
        invert_sums(job);
    if (stages & TC_APPLY && keep)
        scale_kept_weights(job);
    else if (stages & TC_APPLY)
        map_lines(job, false);
}

void TYPED(log_softmax)(const tc_rowwise_job *job, unsigned stages)
{
    if (job->kept) {
        softmax_of_short_rows(job, true);
        return;
    }
    if (stages & TC_FIND_CENTRES)
        find_maxima(job, stages & TC_BEGUN);
    if (stages & TC_FIND_SPREADS)
        sum_weights(job, stages & TC_BEGUN);
    if (stages & TC_SETTLE_SPREADS)
        take_logarithms_of_sums(job);
    if (stages & TC_APPLY)
        map_lines(job, true);
}

#endif
