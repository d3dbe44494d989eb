/* The part of fold_typed.c for the columns of a stack of dense matrices.
 *
 * A few columns would leave most lanes idle, so a vector takes several rows *abreast*. When a
 * matrix ends, its upper rows in the vector are folded onto the lower until one is left. */
#ifndef KERNELS_VECTOR_REDUCE_STACK_H
#define KERNELS_VECTOR_REDUCE_STACK_H

#include "kernels/vector/reduce/extreme.h"
#include "kernels/vector/reduce/sum.h"

/* Extremes are kept as keys, and those of f16 are widened as its sums are. */
typedef struct folding {
    bool adds;
    order by;
} folding;

INLINE wide_vec_t load_terms(const elem_t *x, folding how, size_t vl)
{
    vec_t v = vec_load(x, vl);
    return widen(how.adds ? v : key_of(v, how.by, vl), vl);
}

/* Lanes from `vl` on keep a's. */
INLINE wide_vec_t folded(wide_vec_t a, wide_vec_t b, folding how, size_t vl)
{
    return how.adds ? BY_KIND(__riscv_vfadd_tu, __riscv_vadd_tu, )(a, a, b, vl)
                    : BEST(how.by, _tu, a, a, b, vl);
}

/* vfmax drops NaN, so the probe adds up every element. */
INLINE wide_vec_t with_terms(wide_vec_t total, wide_vec_t terms, wide_vec_t *probe, folding how,
                             size_t vl)
{
    if (IS_FLOAT && !how.adds)
        *probe = folded(*probe, terms, (folding){.adds = true}, vl);
    return folded(total, terms, how, vl);
}

INLINE void store_totals(void *values, size_t at, wide_vec_t v, bool begun, folding how, size_t vl)
{
    if (how.adds) {
        wide_t *sums = (wide_t *)values + at;
        wide_store(sums, begun ? wide_add(v, wide_load(sums, vl), vl) : v, vl);
        return;
    }
    elem_t *extremes = (elem_t *)values + at;
    vec_t best = narrow(v, vl);
    if (begun) {
        vec_t held = key_of(vec_load(extremes, vl), how.by, vl);
        best = BEST(how.by, _mu, vec_equal(held, held, vl), held, held, best, vl);
    }
    vec_store(extremes, key_of(best, how.by, vl), vl);
}

INLINE bool fold_stack(const tc_totals *totals, const tc_lines *x, size_t matrices, folding how)
{
    const size_t count = x->count, group = vec_max_length(), elements = count * x->length;
    /* Folding rows within a vector costs more than loading them, so there are two runs at least. */
    const tc_cut *cut = IS_FLOAT && how.adds ? x->cut : NULL;
    const size_t abreast = MAX(MIN(group / count, (cut ? cut->length : x->length) / 2), 1);
    const size_t run = abreast * count, rest = x->length % abreast * count;
    const bool begun = totals->begun;
    void *const values = totals->values;
    const elem_t *matrix = x->first;
    wide_vec_t probe = wide_splat(0, group);
    for (size_t done = 0; done < matrices * count; done += count, matrix += elements) {
        for (size_t column = 0; column < count; column += group) {
            const size_t vl = MIN(count - column, group), width = abreast * vl;
            const elem_t *first = matrix + column;
            wide_vec_t total =
                resumes(cut) ? carried(cut, column, width) : load_terms(first, how, width);
            with_terms(total, total, &probe, how, width);
            size_t at = resumes(cut) ? 0 : run;
            for (; at + run < elements - rest; at += 2 * run) {
                wide_vec_t a = load_terms(first + at, how, width);
                wide_vec_t b = load_terms(first + at + run, how, width);
                total = with_terms(with_terms(total, a, &probe, how, width), b, &probe, how, width);
            }
            if (at < elements - rest)
                total = with_terms(total, load_terms(first + at, how, width), &probe, how, width);
            if (rest)
                total = with_terms(total, load_terms(first + elements - rest, how, rest), &probe,
                                   how, rest);
            total = unless_carried(cut, column, total, width);
            for (size_t rows = abreast; rows > 1;) {
                const size_t upper = rows / 2 * count;
                rows -= rows / 2;
                total = folded(total, __riscv_vslidedown(total, rows * count, upper), how, upper);
            }
            store_totals(values, done + column, total, begun, how, vl);
        }
    }
    return BY_KIND(how.adds || __riscv_vfirst(__riscv_vmfne(probe, probe, group), group) < 0,
                   true, );
}

bool TYPED(stack_sum)(const tc_totals *totals, const tc_lines *x, size_t matrices)
{
    return fold_stack(totals, x, matrices, (folding){.adds = true});
}

#if IS_FLOAT
#define stack_in_order(totals, x, matrices, by)                                                    \
    fold_stack(totals, x, matrices, (folding){false, by})
#else
static __attribute__((noinline)) bool stack_in_order(const tc_totals *totals, const tc_lines *x,
                                                     size_t matrices, order by)
{
    return fold_stack(totals, x, matrices, (folding){false, by});
}
#endif

bool TYPED(stack_max)(const tc_totals *totals, const tc_lines *x, size_t matrices)
{
    return stack_in_order(totals, x, matrices, order_of(x->dtype, false));
}

bool TYPED(stack_min)(const tc_totals *totals, const tc_lines *x, size_t matrices)
{
    return stack_in_order(totals, x, matrices, order_of(x->dtype, true));
}

#endif
