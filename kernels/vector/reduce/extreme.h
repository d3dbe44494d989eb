/* The part of fold_typed.c that finds maxima and minima.
 *
 * It compares keys. A float is its own key. An integer's key is the integer with some bits flipped,
 * which turns minima and unsigned order into signed maxima. */
#ifndef KERNELS_VECTOR_REDUCE_EXTREME_H
#define KERNELS_VECTOR_REDUCE_EXTREME_H

#include <math.h>

#include "kernels/vector/reduce/walk.h"

typedef struct order {
    bool least;  /* for floats */
    elem_t flip; /* for integers */
} order;

#if IS_FLOAT
#define key_of(v, by, vl) (v)
#define scalar_key(x, by) (x)
#define vec_equal         __riscv_vmfeq
#define WORST(by)         ((elem_t)((by).least ? INFINITY : -INFINITY))
#define BEST(by, form, ...)                                                                        \
    ((by).least ? __riscv_vfmin##form(__VA_ARGS__) : __riscv_vfmax##form(__VA_ARGS__))
#define BEST_LANE(by, ...)                                                                         \
    ((by).least ? __riscv_vfredmin(__VA_ARGS__) : __riscv_vfredmax(__VA_ARGS__))
#else
#define key_of(v, by, vl)   __riscv_vxor(v, (by).flip, vl)
#define scalar_key(x, by)   ((elem_t)((x) ^ (by).flip))
#define vec_equal           __riscv_vmseq
#define WORST(by)           JOIN(INT, SEW, _MIN, )
#define BEST(by, form, ...) __riscv_vmax##form(__VA_ARGS__)
#define BEST_LANE(by, ...)  __riscv_vredmax(__VA_ARGS__)
#endif
typedef __typeof__(vec_equal(vec_load(NULL, 0), 0, 0)) mask_t;

INLINE order order_of(tc_dtype dtype, bool least)
{
#if IS_FLOAT
    (void)dtype;
    return (order){least, 0};
#else
    return (order){false, (elem_t)((TC_TYPE(dtype) & TC_SIGNED ? 0 : WORST()) ^ -least)};
#endif
}

INLINE bool is_nan(elem_t x)
{
    return BY_KIND(__builtin_isnan(x), ((void)x, false), );
}

#if IS_FLOAT
INLINE mask_t nans_of(vec_t v, size_t vl)
{
    return __riscv_vmfne(v, v, vl);
}

static bool holds_nan(const elem_t *x, size_t n, size_t step)
{
    for (size_t done = 0, vl; done < n; done += vl) {
        vl = vec_length(n - done);
        if (__riscv_vfirst(nans_of(load_every(x + done * step, step, vl), vl), vl) >= 0)
            return true;
    }
    return false;
}
#endif

/* The best key of a line and `start`. vfmax drops NaN, so a probe adds up products of the elements
 * at half an instruction each; only if that ends as NaN is the line searched for one. */
INLINE elem_t best_along(const elem_t *x, size_t n, size_t step, order by, elem_t start)
{
    size_t group = vec_max_length(), lanes = MIN(n, group), done = lanes;
    vec_t best = key_of(load_every(x, step, lanes), by, lanes);
    __attribute__((unused)) vec_t probe = best;
    for (; n - done >= 2 * group; done += 2 * group) {
        vec_t a = key_of(load_every(x + done * step, step, group), by, group);
        best = BEST(by, , best, a, group);
        IN_THIS_ORDER();
        vec_t b = key_of(load_every(x + (done + group) * step, step, group), by, group);
        best = BEST(by, , best, b, group);
        BY_KIND(probe = __riscv_vfmacc(probe, a, b, group), , );
    }
    for (size_t vl; done < n; done += vl) {
        vl = MIN(n - done, group);
        vec_t a = key_of(load_every(x + done * step, step, vl), by, vl);
        best = BEST(by, _tu, best, best, a, vl);
        BY_KIND(probe = __riscv_vfadd_tu(probe, probe, a, vl), , );
    }
#if IS_FLOAT
    if (is_nan(start) ||
        (__riscv_vfirst(nans_of(probe, lanes), lanes) >= 0 && holds_nan(x, n, step)))
        return NAN;
#endif
    return vec_first(BEST_LANE(by, best, vec_seed(start), lanes));
}

/* Of the lines, and of any extremes that are `held`. With none held, n is not 0. */
INLINE vec_t best_abreast(const elem_t *x, size_t n, size_t step, size_t lane_step, order by,
                          const elem_t *held, size_t vl)
{
    vec_t best = key_of(held ? vec_load(held, vl) : load_every(x, lane_step, vl), by, vl);
    if (!held)
        n--, x += step;
    BY_KIND(mask_t nans = nans_of(best, vl), , );
    for (; n > 0; n--, x += step) {
        vec_t v = key_of(load_every(x, lane_step, vl), by, vl);
        BY_KIND(nans = __riscv_vmor(nans, nans_of(v, vl), vl), , );
        best = BEST(by, , best, v, vl);
    }
    return BY_KIND(__riscv_vfmerge(best, NAN, nans, vl), best, );
}

INLINE void fold_extreme(const tc_totals *totals, const tc_lines *x, order by)
{
    elem_t *values = totals->values;
    const elem_t *line = x->first;
    size_t count = x->count, length = x->length, pitch = x->pitch;
    bool begun = totals->begun;
    if (length && !goes_abreast(x, REDUCTION)) {
        for (size_t i = 0; i < count; i++) {
            elem_t best = begun ? scalar_key(values[i], by) : WORST(by);
            best = x->down ? best_along(line + i, length, pitch, by, best)
                           : best_along(line + i * pitch, length, 1, by, best);
            values[i] = scalar_key(best, by);
        }
        return;
    }
    for (size_t i = 0, vl; i < count; i += vl) {
        vl = vec_length(count - i);
        const elem_t *held = begun ? values + i : NULL;
        vec_t best = !begun && !length ? vec_splat(WORST(by), vl)
                     : x->down ? best_abreast(line + i, length, pitch, 1, by, held, vl)
                               : best_abreast(line + i * pitch, length, 1, pitch, by, held, vl);
        vec_store(values + i, key_of(best, by, vl), vl);
    }
}

#if IS_FLOAT
#define fold_in_order fold_extreme
#else
static __attribute__((noinline)) void fold_in_order(const tc_totals *totals, const tc_lines *x,
                                                    order by)
{
    fold_extreme(totals, x, by);
    for (size_t i = 0; SEW == 8 && x->dtype == TC_BOOL && x->length == 0 && i < x->count; i++)
        ((elem_t *)totals->values)[i] &= 1;
}
#endif

void TYPED(fold_max)(const tc_totals *totals, const tc_lines *x)
{
    fold_in_order(totals, x, order_of(x->dtype, false));
}

void TYPED(fold_min)(const tc_totals *totals, const tc_lines *x)
{
    fold_in_order(totals, x, order_of(x->dtype, true));
}

#endif
