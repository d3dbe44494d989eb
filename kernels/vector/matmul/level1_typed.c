/* Compiled for: f32 f64 */
#include <sys/param.h>

#define LMUL m8
#include "kernels/vector/matmul/level1_strided.h"

#define first_lane(value) JOIN(__riscv_vfmv_s_f_, DTYPE, m1, )(value, 1)

/* A result that does not move is the next element's operand, or is replaced by the next result. */
INLINE size_t most_at_once(const tc_vectors *v)
{
    return v->z.step && (v->w.step || !v->w.first) ? vec_max_length() : 1;
}

void TYPED(axpy)(const tc_vectors *v)
{
    tc_strided x = v->x, y = v->y, z = v->z;
    const size_t most = most_at_once(v);
    const elem_t factor = (elem_t)v->alpha;
    const bool adds = y.first != NULL;
    for (size_t left = v->count, vl; left > 0; left -= vl) {
        vl = vec_length(MIN(left, most));
        vec_t terms = take(&x, vl);
        vec_t result = adds ? __riscv_vfmacc(take(&y, vl), factor, terms, vl)
                            : __riscv_vfmul(terms, factor, vl);
        put(&z, result, vl);
    }
}

void TYPED(assign)(const tc_vectors *v)
{
    tc_strided x = v->x, y = v->y, z = v->z, w = v->w;
    const size_t most = most_at_once(v);
    const bool both = y.first != NULL;
    for (size_t left = v->count, vl; left > 0; left -= vl) {
        vl = vec_length(MIN(left, most));
        vec_t held = take(&x, vl);
        if (both)
            put(&w, take(&y, vl), vl);
        put(&z, held, vl);
    }
}

void TYPED(rotate)(const tc_vectors *v)
{
    tc_strided x = v->x, y = v->y, z = v->z, w = v->w;
    const size_t most = most_at_once(v);
    const elem_t cosine = (elem_t)v->alpha, sine = (elem_t)v->beta;
    for (size_t left = v->count, vl; left > 0; left -= vl) {
        vl = vec_length(MIN(left, most));
        vec_t a = take(&x, vl), b = take(&y, vl);
        vec_t first = __riscv_vfmacc(__riscv_vfmul(a, cosine, vl), sine, b, vl);
        put(&w, __riscv_vfnmsac(__riscv_vfmul(b, cosine, vl), sine, a, vl), vl);
        put(&z, first, vl);
    }
}

INLINE tc_finding total(vec_t sums, size_t lanes)
{
    return (tc_finding){.value = __riscv_vfmv_f(__riscv_vfredusum(sums, first_lane(0), lanes))};
}

tc_finding TYPED(dot)(const tc_vectors *v)
{
    tc_strided x = v->x, y = v->y;
    const size_t lanes = vec_max_length();
    const elem_t scale = (elem_t)v->alpha;
    const bool squares = !y.first || (x.first == y.first && x.step == y.step), scales = scale != 1;
    vec_t sums = vec_splat(0, lanes);
    for (size_t left = v->count, vl; left > 0; left -= vl) {
        vl = vec_length(left);
        vec_t a = take(&x, vl);
        if (scales)
            a = __riscv_vfmul(a, scale, vl);
        sums = squares ? __riscv_vfmacc_tu(sums, a, a, vl)
                       : __riscv_vfmacc_tu(sums, a, take(&y, vl), vl);
    }
    return total(sums, lanes);
}

tc_finding TYPED(asum)(const tc_vectors *v)
{
    tc_strided x = v->x;
    const size_t lanes = vec_max_length();
    vec_t sums = vec_splat(0, lanes);
    for (size_t left = v->count, vl; left > 0; left -= vl) {
        vl = vec_length(left);
        sums = __riscv_vfadd_tu(sums, sums, __riscv_vfabs(take(&x, vl), vl), vl);
    }
    return total(sums, lanes);
}

/* vfmax passes over NaN, as the comparisons of Netlib's loop do. */
INLINE elem_t largest_magnitude(tc_strided *x, size_t count, elem_t at_least)
{
    const size_t lanes = vec_length(count);
    vec_t largest = __riscv_vfabs(take(x, lanes), lanes);
    for (size_t left = count - lanes, vl; left > 0; left -= vl) {
        vl = vec_length(MIN(left, lanes));
        largest = __riscv_vfmax_tu(largest, largest, __riscv_vfabs(take(x, vl), vl), vl);
    }
    return __riscv_vfmv_f(__riscv_vfredmax(largest, first_lane(at_least), lanes));
}

/* For a magnitude that the vector holds. */
INLINE size_t first_with_magnitude(tc_strided x, size_t count, elem_t magnitude)
{
    for (size_t done = 0, vl;; done += vl) {
        vl = vec_length(count - done);
        long lane = __riscv_vfirst(__riscv_vmfeq(__riscv_vfabs(take(&x, vl), vl), magnitude, vl), vl);
        if (lane >= 0)
            return done + (size_t)lane;
    }
}

/* Each stretch costs one slow reduction, and the winning one is read again. */
enum { VECTORS_PER_STRETCH = 16 };

tc_finding TYPED(amax)(const tc_vectors *v)
{
    const size_t stretch = VECTORS_PER_STRETCH * vec_max_length();
    tc_strided x = v->x;
    elem_t best = -1;
    size_t start = 0;
    for (size_t done = 0; done < v->count; done += stretch) {
        elem_t largest = largest_magnitude(&x, MIN(stretch, v->count - done), best);
        if (largest > best) {
            best = largest;
            start = done;
        }
    }
    if (best < 0)
        return (tc_finding){.value = best};
    x.first = v->x.first + (ptrdiff_t)start * x.step;
    return (tc_finding){best, start + first_with_magnitude(x, v->count - start, best)};
}
