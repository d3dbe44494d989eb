/* Products of f16 and bf16 weights, summed in f32. A token's sums take one group of registers, or
 * two: for a lane's two rows of bf16, or for twice the lanes of f16. */
#include "kernels/vector/in_order.h"
/* The rest must follow that. */
#include <sys/param.h>

#include "kernels/vector/blocks/strip.h"
#include "kernels/vector/dispatch.h"
#include "kernels/vector/intrinsics.h"

#if __riscv_v_elen_fp >= 32

/* The scalar instructions of this many lines go together, as passes.c explains. */
enum { TERMS = 8 };

typedef void float_kernel(const tc_strip *s, size_t token, size_t lane, size_t vl);

/* Two bf16 are the halves of a word, so a shift and a mask make each an f32. */
#define BRAINS(name, lmul, tokens)                                                                 \
    static void name(const tc_strip *s, size_t token, size_t lane, size_t vl)                      \
    {                                                                                              \
        vfloat32##lmul##_t s0, s1, s2, s3, *const sums[] = {&s0, &s1, &s2, &s3};                   \
        const size_t pitch = s->pitch, apart = s->apart, lanes = s->lanes;                         \
        float *totals = s->totals + 2 * token * lanes + lane;                                      \
        const float *x = (const float *)s->inputs + s->first + token * apart, *end = x + s->units; \
        const uint32_t *line = (const uint32_t *)s->weights + lane;                                \
        UNROLL(i, 2 * (tokens), *sums[i] = __riscv_vle32_v_f32##lmul(totals + i * lanes, vl));     \
        vuint32##lmul##_t words = __riscv_vle32_v_u32##lmul(line, vl);                             \
        while (end - x > TERMS)                                                                    \
            BRAIN_TERMS(lmul, tokens, TERMS, pitch);                                               \
        while (x != end)                                                                           \
            BRAIN_TERMS(lmul, tokens, 1, x + 1 == end ? 0 : pitch);                                \
        UNROLL(i, 2 * (tokens), __riscv_vse32(totals + i * lanes, *sums[i], vl));                  \
    }
#define BRAIN_TERMS(lmul, tokens, terms, advance)                                                  \
    ({                                                                                             \
        float inputs[TERMS][2];                                                                    \
        const uint32_t *ahead[TERMS];                                                              \
        UNROLL(k, terms, ahead[k] = line += (advance);                                             \
               UNROLL(t, tokens, inputs[k][t] = x[t * apart + k]));                                \
        x += (terms);                                                                              \
        UNROLL(k, terms, {                                                                         \
            const __auto_type low = __riscv_vreinterpret_f32##lmul(__riscv_vsll(words, 16, vl));   \
            UNROLL(t, tokens, *sums[2 * t] = __riscv_vfmacc(*sums[2 * t], inputs[k][t], low, vl)); \
            const __auto_type high =                                                               \
                __riscv_vreinterpret_f32##lmul(__riscv_vand(words, 0xffff0000, vl));               \
            words = __riscv_vle32_v_u32##lmul(ahead[k], vl);                                       \
            UNROLL(t, tokens,                                                                      \
                   *sums[2 * t + 1] = __riscv_vfmacc(*sums[2 * t + 1], inputs[k][t], high, vl));   \
        });                                                                                        \
    })

BRAINS(brains_m8, m8, 1)
BRAINS(brains_m4, m4, 1)
BRAINS(brains_of_two, m4, 2)

#ifdef __riscv_zvfh
/* With two groups, both are full. Each line is loaded while the one before is multiplied. */
#define HALVES(name, lmul, half, groups, tokens)                                                   \
    static void name(const tc_strip *s, size_t token, size_t lane, size_t vl)                      \
    {                                                                                              \
        vfloat32##lmul##_t s0, s1, s2, *const sums[] = {&s0, &s1, &s2};                            \
        vfloat16##half##_t a0, a1, *const loaded[] = {&a0, &a1};                                   \
        const size_t pitch = s->pitch, apart = s->apart, step = (groups) > 1 ? vl / 2 : s->lanes;  \
        float *totals = s->totals + token * s->lanes + lane;                                       \
        const _Float16 *x = (const _Float16 *)s->inputs + s->first + token * apart;                \
        const _Float16 *line = (const _Float16 *)s->weights + lane;                                \
        vl /= (groups);                                                                            \
        UNROLL(i, (groups) * (tokens),                                                             \
               *sums[i] = __riscv_vfmul(__riscv_vle32_v_f32##lmul(totals + i * step, vl),          \
                                        s->shrunk[token + i / (groups)], vl));                     \
        UNROLL(g, groups, *loaded[g] = __riscv_vle16_v_f16##half(line + g * step, vl));            \
        const _Float16 *const last = x + s->units - 1;                                             \
        for (const _Float16 *end = last - (s->units - 1) % TERMS; x != end;)                       \
            HALF_TERMS(half, groups, tokens, TERMS);                                               \
        while (x != last)                                                                          \
            HALF_TERMS(half, groups, tokens, 1);                                                   \
        UNROLL(i, (groups) * (tokens), {                                                           \
            *sums[i] =                                                                             \
                __riscv_vfwmacc(*sums[i], x[i / (groups) * apart], *loaded[i % (groups)], vl);     \
            __riscv_vse32(totals + i * step,                                                       \
                          __riscv_vfmul(*sums[i], 1 / s->shrunk[token + i / (groups)], vl), vl);   \
        });                                                                                        \
    }
#define HALF_TERMS(half, groups, tokens, terms)                                                    \
    ({                                                                                             \
        _Float16 inputs[TERMS][TC_MOST_TOKENS];                                                    \
        const _Float16 *ahead[TERMS][2];                                                           \
        UNROLL(k, terms, {                                                                         \
            line += pitch;                                                                         \
            UNROLL(g, groups, ahead[k][g] = line + g * step);                                      \
            UNROLL(t, tokens, inputs[k][t] = x[t * apart + k]);                                    \
        });                                                                                        \
        x += (terms);                                                                              \
        UNROLL(k, terms, UNROLL(g, groups, {                                                       \
                   const __auto_type weights = *loaded[g];                                         \
                   if ((groups) * (tokens) == 1)                                                   \
                       *loaded[g] = __riscv_vle16_v_f16##half(ahead[k][g], vl);                    \
                   UNROLL(t, tokens,                                                               \
                          *sums[t + g] =                                                           \
                              __riscv_vfwmacc(*sums[t + g], inputs[k][t], weights, vl));           \
                   if ((groups) * (tokens) > 1)                                                    \
                       *loaded[g] = __riscv_vle16_v_f16##half(ahead[k][g], vl);                    \
               }));                                                                                \
    })

HALVES(halves_in_two, m8, m4, 2, 1)
HALVES(halves_m8, m8, m4, 1, 1)
HALVES(halves_m4, m4, m2, 1, 1)
HALVES(halves_of_two, m8, m4, 1, 2)
HALVES(halves_of_three, m8, m4, 1, 3)
#endif

/* It takes as many of the lanes and tokens as it can, and leaves their counts. */
static float_kernel *kernel_for(const tc_block_format *f, size_t *lanes, size_t *tokens)
{
    const size_t in_four = __riscv_vlenb(); /* sums in four registers */
    *tokens = f->kind == TC_BRAINS ? MIN(*tokens, 2) : tc_next_tokens(f, *tokens);
#ifdef __riscv_zvfh
    if (f->kind == TC_HALVES) {
        *lanes = *tokens == 1 && *lanes >= 4 * in_four ? 4 * in_four : MIN(*lanes, 2 * in_four);
        if (*tokens > 1)
            return *tokens == 2 ? halves_of_two : halves_of_three;
        return *lanes > 2 * in_four ? halves_in_two : *lanes > in_four ? halves_m8 : halves_m4;
    }
#endif
    *lanes = MIN(*lanes, *tokens > 1 ? in_four : 2 * in_four);
    return *tokens > 1 ? brains_of_two : *lanes > in_four ? brains_m8 : brains_m4;
}

void tc_multiply_float_strip(const tc_strip *strip)
{
    for (size_t token = 0, tokens = 0; token < strip->tokens; token += tokens) {
        for (size_t lane = 0, lanes; lane < strip->lanes; lane += lanes) {
            lanes = strip->lanes - lane, tokens = strip->tokens - token;
            float_kernel *kernel = kernel_for(strip->format, &lanes, &tokens);
            kernel(strip, token, lane, lanes);
        }
    }
}

#endif
