/* Compiled for: f32 f64 */
#include <sys/param.h>

#define LMUL m8
#include "kernels/vector/matmul/level1_strided.h"

#define first_lane(value) JOIN(__riscv_vfmv_s_f_, DTYPE, m1, )(value, 1)

/* Updates the next `vl` elements, and moves past them. `has_y` says whether y is present. */
typedef void piece(tc_vectors *at, bool has_y, size_t vl);

INLINE void walk(piece *update, tc_vectors at, bool has_y, size_t most)
{
    for (size_t left = at.count, vl; left > 0; left -= vl) {
        vl = vec_length(MIN(left, most));
        update(&at, has_y, vl);
    }
}

INLINE bool is_adjacent_or_absent(tc_strided vector)
{
    return vector.step == sizeof(elem_t) || !vector.first;
}

/* The usual case gets a copy of the loop with no tests in it, which an in-order core would feel. */
INLINE void update_all(piece *update, const tc_vectors *v, bool has_y)
{
    tc_vectors at = *v;
    if (at.x.step == sizeof(elem_t) && at.z.step == sizeof(elem_t) && is_adjacent_or_absent(at.y) &&
        is_adjacent_or_absent(at.w)) {
        at.y.step = at.w.step = sizeof(elem_t);
        walk(update, at, has_y, SIZE_MAX);
    } else {
        /* A result that does not move is the next element's operand, or gives way to its result. */
        bool results_move = at.z.step && (at.w.step || !at.w.first);
        walk(update, at, has_y, results_move ? SIZE_MAX : 1);
    }
}

INLINE void axpy_piece(tc_vectors *at, bool has_y, size_t vl)
{
    const elem_t factor = (elem_t)at->alpha;
    vec_t x = take(&at->x, vl);
    put(&at->z,
        has_y ? __riscv_vfmacc(take(&at->y, vl), factor, x, vl) : __riscv_vfmul(x, factor, vl), vl);
}

INLINE void assign_piece(tc_vectors *at, bool has_y, size_t vl)
{
    vec_t x = take(&at->x, vl);
    if (has_y)
        put(&at->w, take(&at->y, vl), vl);
    put(&at->z, x, vl);
}

INLINE void rotate_piece(tc_vectors *at, __attribute__((unused)) bool has_y, size_t vl)
{
    const elem_t cosine = (elem_t)at->alpha, sine = (elem_t)at->beta;
    vec_t x = take(&at->x, vl), y = take(&at->y, vl);
    vec_t z = __riscv_vfmacc(__riscv_vfmul(x, cosine, vl), sine, y, vl);
    put(&at->w, __riscv_vfnmsac(__riscv_vfmul(y, cosine, vl), sine, x, vl), vl);
    put(&at->z, z, vl);
}

void TYPED(axpy)(const tc_vectors *v)
{
    update_all(axpy_piece, v, v->y.first != NULL);
}

void TYPED(assign)(const tc_vectors *v)
{
    update_all(assign_piece, v, v->y.first != NULL);
}

void TYPED(rotate)(const tc_vectors *v)
{
    update_all(rotate_piece, v, true);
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

typedef vec_t combiner(vec_t so_far, vec_t next, size_t vl);

INLINE vec_t plus(vec_t so_far, vec_t next, size_t vl)
{
    return __riscv_vfadd_tu(so_far, so_far, next, vl);
}

/* It passes over NaN, as the comparisons of Netlib's loop do. */
INLINE vec_t larger(vec_t so_far, vec_t next, size_t vl)
{
    return __riscv_vfmax_tu(so_far, so_far, next, vl);
}

/* Folds `count` magnitudes into `lanes`, which are no more than those. Each vector is loaded while
 * the one before it is combined. */
INLINE vec_t fold_magnitudes(combiner *combine, tc_strided *x, size_t count, size_t lanes)
{
    vec_t folded = __riscv_vfabs(take(x, lanes), lanes);
    size_t left = count - lanes;
    if (left >= lanes) {
        vec_t next = take(x, lanes);
        for (left -= lanes; left >= lanes; left -= lanes) {
            vec_t magnitudes = __riscv_vfabs(next, lanes);
            next = take(x, lanes);
            folded = combine(folded, magnitudes, lanes);
        }
        folded = combine(folded, __riscv_vfabs(next, lanes), lanes);
    }
    return left ? combine(folded, __riscv_vfabs(take(x, left), left), left) : folded;
}

tc_finding TYPED(asum)(const tc_vectors *v)
{
    tc_strided x = v->x;
    const size_t lanes = vec_length(v->count);
    return total(fold_magnitudes(plus, &x, v->count, lanes), lanes);
}

INLINE elem_t largest_magnitude(tc_strided *x, size_t count, elem_t at_least)
{
    const size_t lanes = vec_length(count);
    vec_t largest = fold_magnitudes(larger, x, count, lanes);
    return __riscv_vfmv_f(__riscv_vfredmax(largest, first_lane(at_least), lanes));
}

/* For a magnitude that the vector holds. */
INLINE size_t first_with_magnitude(tc_strided x, size_t count, elem_t magnitude)
{
    for (size_t done = 0, vl;; done += vl) {
        vl = vec_length(count - done);
        long lane =
            __riscv_vfirst(__riscv_vmfeq(__riscv_vfabs(take(&x, vl), vl), magnitude, vl), vl);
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
