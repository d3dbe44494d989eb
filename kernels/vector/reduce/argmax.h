/* The part of fold_typed.c that finds where maxima are. */
#ifndef KERNELS_VECTOR_REDUCE_ARGMAX_H
#define KERNELS_VECTOR_REDUCE_ARGMAX_H

#include "kernels/vector/reduce/extreme.h"

/* Positions are u32, in as many lanes as the elements. */
#if SEW == 8
#define POSITIONS u32m8
#elif SEW == 64
#define POSITIONS u32m2
#else
#define POSITIONS u32m4
#endif
#define positions_load  JOIN(__riscv_vle32_v_, POSITIONS, , )
#define positions_splat JOIN(__riscv_vmv_v_x_, POSITIONS, , )
#define positions_iota  JOIN(__riscv_vid_v_, POSITIONS, , )

INLINE mask_t matches(vec_t v, elem_t value, size_t vl)
{
    return BY_KIND(is_nan(value) ? nans_of(v, vl) :, , ) vec_equal(v, value, vl);
}

/* Both searches are for a value that the line holds. */
static size_t first_match(const elem_t *x, size_t n, size_t step, elem_t value)
{
    for (size_t done = 0, vl;; done += vl) {
        vl = vec_length(n - done);
        long lane = __riscv_vfirst(matches(load_every(x + done * step, step, vl), value, vl), vl);
        if (lane >= 0)
            return done + (size_t)lane;
    }
}

static size_t last_match(const elem_t *x, size_t n, size_t step, elem_t value)
{
    for (;;) {
        size_t vl = vec_length(n);
        n -= vl;
        mask_t found = matches(load_every(x + n * step, step, vl), value, vl);
        if (__riscv_vfirst(found, vl) >= 0)
            return n + __riscv_vmv_x(__riscv_vredmaxu(found, positions_iota(vl),
                                                      __riscv_vmv_s_x_u32m1(0, 1), vl));
    }
}

static void argmax_along(const tc_totals *totals, const tc_lines *x, order by, bool last)
{
    elem_t *values = totals->values;
    size_t step = within_line(x);
    for (size_t i = 0; i < x->count; i++) {
        const elem_t *line = (const elem_t *)x->first + i * between_lines(x);
        elem_t best = step == 1 ? best_along(line, x->length, 1, by, WORST(by))
                                : best_along(line, x->length, step, by, WORST(by));
        if (totals->begun) {
            elem_t held = scalar_key(values[i], by);
            if (last ? !(is_nan(best) || best >= held) : is_nan(held) || best <= held)
                continue;
        }
        values[i] = scalar_key(best, by);
        size_t position = (last ? last_match : first_match)(line, x->length, step, values[i]);
        totals->positions[i] = (uint32_t)(totals->next + position);
    }
}

INLINE mask_t displaces(vec_t v, vec_t best, bool last, size_t vl)
{
#if IS_FLOAT
    return last ? __riscv_vmor(__riscv_vmfge(v, best, vl), nans_of(v, vl), vl)
                : __riscv_vmnor(__riscv_vmfle(v, best, vl), nans_of(best, vl), vl);
#else
    return last ? __riscv_vmsge(v, best, vl) : __riscv_vmsgt(v, best, vl);
#endif
}

INLINE void argmax_abreast(const tc_totals *totals, const tc_lines *x,
                           __attribute__((unused)) order by, bool last)
{
    elem_t *values = totals->values;
    size_t step = within_line(x), lane_step = between_lines(x), length = x->length;
    size_t next = totals->next;
    bool begun = totals->begun;
    for (size_t i = 0, vl; i < x->count; i += vl) {
        vl = vec_length(x->count - i);
        const elem_t *lines = (const elem_t *)x->first + i * lane_step;
        vec_t best = begun ? vec_load(values + i, vl) : load_every(lines, lane_step, vl);
        __auto_type where =
            begun ? positions_load(totals->positions + i, vl) : positions_splat(next, vl);
        best = key_of(best, by, vl);
        for (size_t j = !begun; j < length; j++) {
            vec_t v = key_of(load_every(lines + j * step, lane_step, vl), by, vl);
            mask_t better = displaces(v, best, last, vl);
            best = __riscv_vmerge(best, v, better, vl);
            where = __riscv_vmerge(where, (uint32_t)(next + j), better, vl);
        }
        vec_store(values + i, key_of(best, by, vl), vl);
        __riscv_vse32(totals->positions + i, where, vl);
    }
}

static __attribute__((noinline)) void fold_argmax(const tc_totals *totals, const tc_lines *x,
                                                  bool last)
{
    if (goes_abreast(x, REDUCTION))
        argmax_abreast(totals, x, order_of(x->dtype, false), last);
    else
        argmax_along(totals, x, order_of(x->dtype, false), last);
}

void TYPED(fold_first_max)(const tc_totals *totals, const tc_lines *x)
{
    fold_argmax(totals, x, false);
}

void TYPED(fold_last_max)(const tc_totals *totals, const tc_lines *x)
{
    fold_argmax(totals, x, true);
}

#endif
