/* The mean and the squares of layer normalization, however large the mean is beside the deviation.
 *
 * The first pass sums each element's distance from a *pivot*, the line's first element, so its
 * error scales with the spread and not with the mean. The second sums the distances from that mean
 * as well as their squares. Their average is the *residue*, which the mean is still short of.
 *
 *     after                centres    spreads            residues
 *     sum_about_pivots     pivot      sum of distances   how many there were
 *     settle_pivots        mean
 *     sum_about_means                 sum of squares     sum of distances
 *     settle_residues      mean       sum of squares     residue
 */
#ifndef KERNELS_VECTOR_ROWWISE_MOMENTS_H
#define KERNELS_VECTOR_ROWWISE_MOMENTS_H

#include "kernels/vector/reduce/walk.h"
#include "kernels/vector/rowwise/common.h"

/* Adds to *sum, and to *squares if `squared`. */
INLINE void add_row_distances(const elem_t *x, size_t n, const tc_cut *cut, wide_t centre,
                              bool squared, wide_t *sum, wide_t *squares)
{
    const size_t lanes = cut ? vec_max_length() : MIN(n, vec_max_length());
    wide_vec_t first, second;
    if (resumes(cut)) {
        first = carried(cut, 0, lanes);
        second = squared ? carried(cut, lanes, lanes) : first;
    } else {
        first = __riscv_vfsub(load_wide(x, lanes), centre, lanes);
        second = __riscv_vfmul(first, first, lanes);
        x += lanes, n -= lanes;
    }
    for (; n >= lanes; x += lanes, n -= lanes) {
        wide_vec_t v = __riscv_vfsub(load_wide(x, lanes), centre, lanes);
        first = __riscv_vfadd(first, v, lanes);
        second = __riscv_vfmacc(second, v, v, lanes);
    }
    if (n) {
        wide_vec_t v = __riscv_vfsub(load_wide(x, n), centre, n);
        first = __riscv_vfadd_tu(first, first, v, n);
        second = __riscv_vfmacc_tu(second, v, v, n);
    }
    *sum += sum_of_lanes(unless_carried(cut, 0, first, lanes), lanes, 0);
    if (squared)
        *squares += sum_of_lanes(unless_carried(cut, lanes, second, lanes), lanes, 0);
}

INLINE void sum_distances(const tc_rowwise_job *job, bool begun, bool squared)
{
    const wide_t *centres = job->centres;
    wide_t *sums = squared ? job->residues : job->spreads, *squares = job->spreads;
    const elem_t *x = job->x.first;
    const size_t count = job->x.count, length = job->x.length, pitch = job->x.pitch;
    const tc_cut *cut = job->x.cut;
    if (!job->x.down) {
        for (size_t i = 0; i < count; i++) {
            if (!begun)
                sums[i] = squares[i] = 0;
            add_row_distances(x + i * pitch, length, cut, centres[i], squared, sums + i,
                              squares + i);
        }
        return;
    }
    EACH_VECTOR (at, vl, count) {
        wide_vec_t centre = wide_load(centres + at, vl), first = carried_or_zero(cut, at, vl);
        wide_vec_t second = squared ? carried_or_zero(cut, count + at, vl) : first;
        for (size_t row = 0; row < length; row++) {
            wide_vec_t v = __riscv_vfsub(load_wide(x + row * pitch + at, vl), centre, vl);
            first = __riscv_vfadd(first, v, vl);
            second = __riscv_vfmacc(second, v, v, vl);
        }
        store_sums(sums + at, unless_carried(cut, at, first, vl), begun, vl);
        if (squared)
            store_sums(squares + at, unless_carried(cut, count + at, second, vl), begun, vl);
    }
}

/* 0 in place of an infinity or NaN. So an infinite element gives an infinite mean. */
INLINE wide_vec_t finite_or_zero(wide_vec_t v, size_t vl)
{
    return __riscv_vfmerge(v, 0, __riscv_vmfne(__riscv_vfsub(v, v, vl), 0, vl), vl);
}

INLINE void sum_about_pivots(const tc_rowwise_job *job, bool begun)
{
    const size_t apart = between_lines(&job->x);
    EACH_VECTOR (at, vl, job->x.count) {
        store_sums((wide_t *)job->residues + at, wide_splat((wide_t)job->x.length, vl), begun, vl);
        if (begun)
            continue;
        vec_t pivots = load_every((const elem_t *)job->x.first + at * apart, apart, vl);
        wide_store((wide_t *)job->centres + at, finite_or_zero(widen(pivots, vl), vl), vl);
    }
    sum_distances(job, begun, false);
}

/* Moves the sums of all parts to the first one's pivots. x has the statistics' type. */
static void join_pivots(const tc_rowwise_job *job)
{
    wide_t *pivots = job->centres, *sums = job->spreads;
    const ptrdiff_t to_sums = sums - pivots, to_counts = (wide_t *)job->residues - pivots;
    EACH_VECTOR (at, vl, job->x.count) {
        const wide_t *part = (const wide_t *)job->x.first + at;
        wide_vec_t pivot = wide_load(part, vl), sum = wide_splat(0, vl);
        for (size_t i = 0; i < job->x.length; i++, part += job->x.pitch) {
            wide_vec_t shift = __riscv_vfsub(wide_load(part, vl), pivot, vl);
            sum = __riscv_vfadd(sum, wide_load(part + to_sums, vl), vl);
            sum = __riscv_vfmacc(sum, shift, wide_load(part + to_counts, vl), vl);
        }
        wide_store(pivots + at, pivot, vl);
        wide_store(sums + at, sum, vl);
    }
}

INLINE void settle_pivots(const tc_rowwise_job *job)
{
    wide_t *centres = job->centres, *sums = job->spreads, each = 1 / (wide_t)job->whole_length;
    EACH_VECTOR (at, vl, job->x.count) {
        wide_vec_t pivot = wide_load(centres + at, vl);
        wide_store(centres + at, __riscv_vfmacc(pivot, each, wide_load(sums + at, vl), vl), vl);
    }
}

INLINE void sum_about_means(const tc_rowwise_job *job, bool begun)
{
    sum_distances(job, begun, true);
}

/* Gives each mean as much of its residue as it can hold, and takes the squares about the two. */
INLINE void settle_residues(const tc_rowwise_job *job)
{
    wide_t *means = job->centres, *squares = job->spreads, *residues = job->residues;
    const wide_t each = 1 / (wide_t)job->whole_length;
    EACH_VECTOR (at, vl, job->x.count) {
        wide_vec_t sum = finite_or_zero(wide_load(residues + at, vl), vl);
        wide_vec_t residue = __riscv_vfmul(sum, each, vl), rough = wide_load(means + at, vl);
        wide_vec_t mean = __riscv_vfadd(rough, residue, vl);
        wide_vec_t spread = __riscv_vfnmsac(wide_load(squares + at, vl), sum, residue, vl);
        wide_store(squares + at, __riscv_vfabs(spread, vl), vl); /* Rounding may cross zero. */
        wide_store(means + at, mean, vl);
        wide_store(residues + at, __riscv_vfsub(residue, __riscv_vfsub(mean, rough, vl), vl), vl);
    }
}

#endif
