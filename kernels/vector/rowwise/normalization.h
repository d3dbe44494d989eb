/* The part of rowwise_typed.c for layer normalization, and for RMS normalization, which is the same
 * without the centre. Squares are taken about the mean, so a large mean cancels nothing. A whole
 * row whose mean is small takes a plain sum for it; every other line goes through moments.h. */
#ifndef KERNELS_VECTOR_ROWWISE_NORMALIZATION_H
#define KERNELS_VECTOR_ROWWISE_NORMALIZATION_H

#include "kernels/vector/rowwise/moments.h"
#include "kernels/vector/rowwise/short_maps.h"

tc_fold TYPED(fold_sum);

#define CENTRED(v, mean, vl) (centred ? __riscv_vfsub(v, mean, vl) : (v))

static void settle_means(const tc_rowwise_job *job)
{
    wide_t *means = job->centres, length = (wide_t)job->whole_length;
    size_t count = job->x.count;
    if (count <= FEW_LINES)
        for (size_t i = 0; i < count; i++)
            means[i] /= length;
    else
        EACH_VECTOR (at, vl, count)
            wide_store(means + at, __riscv_vfdiv(wide_load(means + at, vl), length, vl), vl);
}

INLINE wide_t row_squares(const elem_t *x, size_t n, const tc_cut *cut, wide_t mean, bool centred,
                          wide_t start)
{
    size_t group = vec_max_length(), lanes = cut ? group : MIN(n, group), done = 0;
    wide_vec_t v, sum;
    if (resumes(cut)) {
        sum = carried(cut, 0, lanes);
    } else {
        v = CENTRED(load_wide(x, lanes), mean, lanes);
        sum = __riscv_vfmul(v, v, lanes);
        done = lanes;
    }
    if (n - done >= group) { /* Each load runs a step ahead of its product. */
        v = load_wide(x + done, group);
        for (done += group; n - done >= group; done += group) {
            wide_vec_t held = CENTRED(v, mean, group);
            sum = __riscv_vfmacc(sum, held, held, group);
            v = load_wide(x + done, group);
        }
        v = CENTRED(v, mean, group);
        sum = __riscv_vfmacc(sum, v, v, group);
    }
    if (done < n) {
        v = CENTRED(load_wide(x + done, n - done), mean, n - done);
        sum = __riscv_vfmacc_tu(sum, v, v, n - done);
    }
    return sum_of_lanes(unless_carried(cut, 0, sum, lanes), lanes, start);
}

static __attribute__((noinline)) void sum_short_squares(const tc_rowwise_job *job, bool centred)
{
    const size_t count = job->x.count, length = job->x.length;
    if (centred)
        total_short_rows(job->spreads, ROW_CENTRED_SQUARES, input_rows(job), count, length,
                         job->centres);
    else
        total_short_rows(job->spreads, ROW_SQUARES, input_rows(job), count, length, NULL);
}

/* Only rows can be `centred`. */
INLINE void sum_squares(const tc_rowwise_job *job, bool begun, bool centred)
{
    if (!begun && has_short_rows(&job->x)) {
        sum_short_squares(job, centred);
        return;
    }
    wide_t *means = job->centres, *squares = job->spreads;
    const elem_t *x = job->x.first;
    size_t count = job->x.count, length = job->x.length, pitch = job->x.pitch;
    const tc_cut *cut = job->x.cut;
    if (!job->x.down) {
        for (size_t i = 0; i < count; i++, x += pitch)
            squares[i] = row_squares(x, length, cut, centred ? means[i] : 0, centred,
                                     begun ? squares[i] : 0);
        return;
    }
    EACH_VECTOR (at, vl, count) {
        wide_vec_t sum = carried_or_zero(cut, at, vl);
        for (size_t row = 0; row < length; row++) {
            wide_vec_t v = load_wide(x + row * pitch + at, vl);
            sum = __riscv_vfmacc(sum, v, v, vl);
        }
        store_sums(squares + at, unless_carried(cut, at, sum, vl), begun, vl);
    }
}

INLINE wide_t root_of(wide_t x)
{
    /* The C function would test its argument, to set errno. */
#if SEW == 64
    __asm__("fsqrt.d %0, %0" : "+f"(x));
#else
    __asm__("fsqrt.s %0, %0" : "+f"(x));
#endif
    return x;
}

INLINE void invert_deviations(const tc_rowwise_job *job)
{
    wide_t *squares = job->spreads;
    wide_t each = 1 / (wide_t)job->whole_length, epsilon = (wide_t)job->epsilon;
    size_t count = job->x.count;
    if (count <= FEW_LINES) {
        for (size_t i = 0; i < count; i++)
            squares[i] = 1 / root_of(squares[i] * each + epsilon);
        return;
    }
    EACH_VECTOR (at, vl, count) {
        wide_vec_t v =
            __riscv_vfadd(__riscv_vfmul(wide_load(squares + at, vl), each, vl), epsilon, vl);
        wide_store(squares + at, __riscv_vfrdiv(__riscv_vfsqrt(v, vl), 1, vl), vl);
    }
}

typedef enum centring { UNCENTRED, BY_MEAN, BY_MEAN_AND_RESIDUE } centring;

typedef struct row_t {
    const elem_t *x, *scale, *bias;
    elem_t *y;
    wide_t mean, residue, factor;
} row_t;

INLINE wide_vec_t normalized(const row_t *r, size_t at, size_t vl, centring how, bool biased)
{
    const bool centred = how != UNCENTRED;
    wide_vec_t v = CENTRED(load_wide(r->x + at, vl), r->mean, vl);
    if (how == BY_MEAN_AND_RESIDUE)
        v = __riscv_vfsub(v, r->residue, vl);
    v = __riscv_vfmul(v, r->factor, vl);
    IN_THIS_ORDER();
    wide_vec_t scale = load_wide(r->scale + at, vl);
    return biased ? __riscv_vfmadd(v, scale, load_wide(r->bias + at, vl), vl)
                  : __riscv_vfmul(v, scale, vl);
}

INLINE void normalize_rows(const tc_rowwise_job *job, centring how, bool biased)
{
    const wide_t *means = job->centres, *residues = job->residues, *factors = job->spreads;
    size_t group = vec_max_length(), length = job->x.length, paired = length & -(2 * group);
    row_t r = {job->x.first, job->scale.first, job->bias.first, job->y, 0, 0, 0};
    for (size_t i = 0;;) {
        r.mean = how != UNCENTRED ? means[i] : 0;
        r.residue = how == BY_MEAN_AND_RESIDUE ? residues[i] : 0;
        r.factor = factors[i];
        for (size_t at = 0; at < paired; at += 2 * group) {
            wide_vec_t a = normalized(&r, at, group, how, biased);
            IN_THIS_ORDER();
            wide_vec_t b = normalized(&r, at + group, group, how, biased);
            store_narrow(r.y + at, a, group);
            store_narrow(r.y + at + group, b, group);
        }
        EACH_VECTOR (at, vl, length - paired)
            store_narrow(r.y + paired + at, normalized(&r, paired + at, vl, how, biased), vl);
        if (++i == job->x.count)
            return;
        r.x += job->x.pitch;
        r.y += job->y_pitch;
        r.scale += job->scale.shared ? 0 : job->scale.pitch;
        if (biased)
            r.bias += job->bias.shared ? 0 : job->bias.pitch;
    }
}

INLINE wide_vec_t weights_at(tc_weights weights, size_t row, size_t col, size_t vl)
{
    const elem_t *first = (const elem_t *)weights.first + row * weights.pitch;
    return weights.shared ? wide_splat(*first, vl) : load_wide(first + col, vl);
}

INLINE void normalize_columns(const tc_rowwise_job *job, bool centred)
{
    const tc_weights scale = job->scale, bias = job->bias;
    const size_t length = job->x.length, pitch = job->x.pitch, y_pitch = job->y_pitch;
    EACH_VECTOR (at, vl, job->x.count) {
        const elem_t *x = (const elem_t *)job->x.first + at;
        elem_t *y = (elem_t *)job->y + at;
        wide_vec_t factor = wide_load((wide_t *)job->spreads + at, vl);
        wide_vec_t mean = centred ? wide_load((wide_t *)job->centres + at, vl) : factor;
        wide_vec_t residue = centred ? wide_load((wide_t *)job->residues + at, vl) : factor;
        for (size_t row = 0; row < length; row++, x += pitch, y += y_pitch) {
            wide_vec_t v = CENTRED(CENTRED(load_wide(x, vl), mean, vl), residue, vl);
            v = __riscv_vfmul(v, factor, vl);
            const elem_t *s = (const elem_t *)scale.first + row * scale.pitch;
            if (centred && bias.first) {
                wide_vec_t b = weights_at(bias, row, at, vl);
                v = scale.shared ? __riscv_vfmadd(v, (wide_t)*s, b, vl)
                                 : __riscv_vfmadd(v, load_wide(s + at, vl), b, vl);
            } else {
                v = scale.shared ? __riscv_vfmul(v, (wide_t)*s, vl)
                                 : __riscv_vfmul(v, load_wide(s + at, vl), vl);
            }
            store_narrow(y, v, vl);
        }
    }
}

/* The results are those of normalize_rows. */
static __attribute__((noinline)) void normalize_short_rows(const tc_rowwise_job *job, bool centred)
{
    enum { SCALED = TIMES_SPREAD | TIMES_SCALE };
    if (!centred)
        map_short_rows(job, output_rows(job), input_rows(job), SCALED);
    else if (job->bias.first)
        map_short_rows(job, output_rows(job), input_rows(job), LESS_CENTRE | SCALED | PLUS_BIAS);
    else
        map_short_rows(job, output_rows(job), input_rows(job), LESS_CENTRE | SCALED);
}

INLINE bool short_rows_share_weights(const tc_rowwise_job *job)
{
    return has_short_rows(&job->x) && job->scale.shared && (!job->bias.first || job->bias.shared);
}

INLINE void apply_centred(const tc_rowwise_job *job, centring how)
{
    if (job->bias.first)
        normalize_rows(job, how, true);
    else
        normalize_rows(job, how, false);
}

/* Rounding moves a plain mean by some ULPs, and the results by that over the deviation. Up to this
 * many deviations from zero, that is about the size of their other errors. */
enum { SMALL_MEAN = 2 };

INLINE bool is_small_mean(wide_t mean, wide_t inverse_deviation)
{
    wide_t deviations = mean * inverse_deviation;
    return deviations * deviations <= SMALL_MEAN * SMALL_MEAN;
}

INLINE bool all_means_are_small(const tc_rowwise_job *job)
{
    const wide_t *means = job->centres, *factors = job->spreads;
    if (job->x.count == 1)
        return is_small_mean(*means, *factors);
    EACH_VECTOR (at, vl, job->x.count) {
        wide_vec_t v = __riscv_vfmul(wide_load(means + at, vl), wide_load(factors + at, vl), vl);
        v = __riscv_vfmul(v, v, vl);
        if (__riscv_vcpop(__riscv_vmfle(v, SMALL_MEAN * SMALL_MEAN, vl), vl) < vl)
            return false;
    }
    return true;
}

static __attribute__((noinline)) void find_with_residues(const tc_rowwise_job *job, unsigned stages)
{
    if (stages & TC_FIND_CENTRES)
        sum_about_pivots(job, stages & TC_BEGUN);
    if (stages & TC_SETTLE_CENTRES)
        settle_pivots(job);
    if (stages & TC_FIND_SPREADS)
        sum_about_means(job, stages & TC_BEGUN);
    if (stages & TC_SETTLE_SPREADS) {
        settle_residues(job);
        invert_deviations(job);
    }
}

/* Starts again on the rows whose mean is not small. The others get a residue of 0. */
static __attribute__((noinline)) void mend_large_means(const tc_rowwise_job *job)
{
    wide_t *means = job->centres, *factors = job->spreads, *residues = job->residues;
    tc_rowwise_job row = *job;
    row.x.count = 1;
    for (size_t i = 0; i < job->x.count; i++) {
        residues[i] = 0;
        if (is_small_mean(means[i], factors[i]))
            continue;
        row.x.first = (const elem_t *)job->x.first + i * job->x.pitch;
        row.centres = means + i, row.spreads = factors + i, row.residues = residues + i;
        find_with_residues(&row, TC_AT_ONCE);
    }
}

static __attribute__((noinline)) void find_plainly(const tc_rowwise_job *job, unsigned stages)
{
    const bool begun = stages & TC_BEGUN;
    if (stages & TC_FIND_CENTRES)
        TYPED(fold_sum)(&(tc_totals){.values = job->centres, .begun = begun}, &job->x);
    if (stages & TC_SETTLE_CENTRES)
        settle_means(job);
    if (stages & TC_FIND_SPREADS)
        sum_squares(job, begun, true);
    if (stages & TC_SETTLE_SPREADS)
        invert_deviations(job);
}

/* A row that is cut cannot start again if its mean is large, so it goes both ways side by side. */
static __attribute__((noinline)) void find_in_cut_row(const tc_rowwise_job *job, unsigned stages)
{
    tc_cut cut = *job->x.cut;
    wide_t *lanes = cut.lanes, *found = lanes + tc_centred_carry(vec_max_length()) - 2;
    cut.lanes = lanes + 2 * vec_max_length();
    tc_rowwise_job plain = *job;
    plain.x.cut = &cut, plain.centres = found, plain.spreads = found + 1;
    find_plainly(&plain, stages);
    find_with_residues(job, stages);
    if (stages & TC_SETTLE_SPREADS && is_small_mean(found[0], found[1])) {
        *(wide_t *)job->centres = found[0];
        *(wide_t *)job->spreads = found[1];
        *(wide_t *)job->residues = 0;
    }
}

/* Returns whether all the means are small, so that no row has a residue. */
INLINE bool find_in_whole_rows(const tc_rowwise_job *job)
{
    find_plainly(job, TC_AT_ONCE);
    if (all_means_are_small(job))
        return true;
    mend_large_means(job);
    return false;
}

void TYPED(layer_normalization)(const tc_rowwise_job *job, unsigned stages)
{
    bool small_means = false;
    if (stages == TC_AT_ONCE && !job->x.down)
        small_means = find_in_whole_rows(job);
    else if (stages & TC_ONE_PIECE && !job->x.down)
        find_in_cut_row(job, stages);
    else if (stages == TC_JOIN_CENTRES)
        join_pivots(job);
    else
        find_with_residues(job, stages);
    if (!(stages & TC_APPLY))
        return;
    if (job->x.down)
        normalize_columns(job, true);
    else if (small_means && short_rows_share_weights(job))
        normalize_short_rows(job, true);
    else if (small_means)
        apply_centred(job, BY_MEAN);
    else
        apply_centred(job, BY_MEAN_AND_RESIDUE);
}

void TYPED(rms_normalization)(const tc_rowwise_job *job, unsigned stages)
{
    if (stages & TC_FIND_SPREADS)
        sum_squares(job, stages & TC_BEGUN, false);
    if (stages & TC_SETTLE_SPREADS)
        invert_deviations(job);
    if (stages & TC_APPLY && job->x.down)
        normalize_columns(job, false);
    else if (stages & TC_APPLY && short_rows_share_weights(job))
        normalize_short_rows(job, false);
    else if (stages & TC_APPLY)
        normalize_rows(job, UNCENTRED, false);
}

#endif
