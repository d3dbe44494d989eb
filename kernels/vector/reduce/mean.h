/* The part of fold_typed.c for the means of integers, whose sums must not wrap.
 *
 * A signed element has its sign bit flipped, which adds a bias and makes it unsigned. A lane then
 * keeps two sums, of the elements and of their upper halves. The first wraps, but the second does
 * not, and so tells what the first has lost. */
#ifndef KERNELS_VECTOR_REDUCE_MEAN_H
#define KERNELS_VECTOR_REDUCE_MEAN_H

#include "kernels/vector/reduce/walk.h"

#if !IS_FLOAT

#if SEW == 64
#define WORD_BITS 64
#else
#define WORD_BITS 32
#endif
typedef JOIN(uint, WORD_BITS, _t, ) word_t;
typedef JOIN(uint, SEW, _t, ) unsigned_t;

#if SEW == 8
#define as_words(v, vl) __riscv_vzext_vf4(v, vl)
#elif SEW == 16
#define as_words(v, vl) __riscv_vzext_vf2(v, vl)
#else
#define as_words(v, vl) (v)
#endif
#define as_unsigned JOIN(__riscv_vreinterpret_u, SEW, LMUL, )
#define load_words(x, step, bias, vl)                                                              \
    as_words(__riscv_vxor(as_unsigned(load_every(x, step, vl)), bias, vl), vl)
typedef __typeof__(load_words(NULL, 0, 0, 0)) words_t;

enum {
    HALF_BITS = WORD_BITS / 2,
    MOST_TERMS = 1 << 16, /* so many halves of 32 bits have a sum that fits 32 */
    MOST_ABREAST = 64,    /* lines, whose sums wait on the stack */
};

INLINE unsigned_t bias_of(tc_dtype dtype)
{
    return TC_TYPE(dtype) & TC_SIGNED ? (unsigned_t)1 << (SEW - 1) : 0;
}

static void add_lane(tc_exact_sum *total, word_t wrapped, word_t uppers)
{
    word_t lowers = wrapped - (uppers << HALF_BITS);
    uint64_t wide = uppers;
    tc_exact_add(total, (tc_exact_sum){wide << HALF_BITS, wide >> (64 - HALF_BITS)});
    tc_exact_add(total, (tc_exact_sum){lowers, 0});
}

INLINE word_t sum_of_words(words_t v, size_t vl)
{
    return __riscv_vmv_x(__riscv_vredsum(v, JOIN(__riscv_vmv_s_x_u, WORD_BITS, m1, )(0, 1), vl));
}

static void add_along(tc_exact_sum *total, const elem_t *x, size_t n, size_t step, unsigned_t bias)
{
    const size_t lanes = MIN(n, vec_max_length());
    words_t sum = load_words(x, step, bias, lanes), uppers = __riscv_vsrl(sum, HALF_BITS, lanes);
    for (size_t at = lanes; at < n; at += lanes) {
        size_t vl = MIN(n - at, lanes);
        words_t v = load_words(x + at * step, step, bias, vl);
        sum = __riscv_vadd_tu(sum, sum, v, vl);
        uppers = __riscv_vadd_tu(uppers, uppers, __riscv_vsrl(v, HALF_BITS, vl), vl);
    }
    add_lane(total, sum_of_words(sum, lanes), sum_of_words(uppers, lanes));
}

static void add_abreast(tc_exact_sum *totals, const elem_t *x, size_t n, size_t step,
                        size_t lane_step, unsigned_t bias, size_t vl)
{
    words_t sum = load_words(x, lane_step, bias, vl), uppers = __riscv_vsrl(sum, HALF_BITS, vl);
    for (size_t at = 1; at < n; at++) {
        words_t v = load_words(x + at * step, lane_step, bias, vl);
        sum = __riscv_vadd(sum, v, vl);
        uppers = __riscv_vadd(uppers, __riscv_vsrl(v, HALF_BITS, vl), vl);
    }
    word_t lanes[2][MOST_ABREAST];
    JOIN(__riscv_vse, WORD_BITS, , )(lanes[0], sum, vl);
    JOIN(__riscv_vse, WORD_BITS, , )(lanes[1], uppers, vl);
    for (size_t i = 0; i < vl; i++)
        add_lane(&totals[i], lanes[0][i], lanes[1][i]);
}

void TYPED(fold_exact_sum)(const tc_totals *totals, const tc_lines *x)
{
    tc_exact_sum *sums = totals->values;
    const size_t step = within_line(x), apart = between_lines(x);
    const size_t together = goes_abreast(x, REDUCTION) ? MIN(vec_max_length(), MOST_ABREAST) : 1;
    const unsigned_t bias = bias_of(x->dtype);
    for (size_t i = 0; !totals->begun && i < x->count; i++)
        sums[i] = (tc_exact_sum){0};
    for (size_t at = 0; at < x->length; at += MOST_TERMS) {
        size_t n = MIN(x->length - at, MOST_TERMS);
        for (size_t i = 0; i < x->count; i += together) {
            const elem_t *first = (const elem_t *)x->first + i * apart + at * step;
            if (together == 1)
                add_along(sums + i, first, n, step, bias);
            else
                add_abreast(sums + i, first, n, step, apart, bias, MIN(x->count - i, together));
        }
    }
}

void TYPED(quotients)(void *z, const void *sums, size_t count, size_t divisor, tc_dtype dtype)
{
    const unsigned_t bias = bias_of(dtype);
    for (size_t i = 0; i < count; i++) {
        bool inexact;
        uint64_t mean = tc_exact_divide(((const tc_exact_sum *)sums)[i], divisor, &inexact);
        /* That was rounded down, and a negative mean goes towards zero. */
        ((unsigned_t *)z)[i] = (unsigned_t)(mean + (inexact && mean < bias) - bias);
    }
}

#endif
#endif
