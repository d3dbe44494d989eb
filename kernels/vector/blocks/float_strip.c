/* Products of f16 and bf16 weights, summed in f32. A token's sums take one group of registers, or
 * two: for a lane's two rows of bf16, or for twice the lanes of f16. */
#include "kernels/vector/in_order.h"
/* The rest must follow that. */
#include <sys/param.h>

#include "kernels/vector/blocks/strip.h"
#include "kernels/vector/dispatch.h"
#include "kernels/vector/intrinsics.h"

#if __riscv_v_elen_fp >= 32

/* So many lines make one turn of a loop, whose branch an in-order core waits for. */
enum { TERMS = 32 };

typedef void float_kernel(const tc_strip *s, size_t token, size_t lane, size_t vl);

#define EACH_TERM(k, terms, ...)                                                                   \
    _Pragma("GCC unroll 32") for (int k = 0; k < (terms); k++)({ __VA_ARGS__; })
#define START(lmul, totals)                                                                        \
    (s->begun ? __riscv_vle32_v_f32##lmul(totals, vl) : __riscv_vfmv_v_f_f32##lmul(0, vl))

/* Two bf16 are the halves of a word, so a shift and a mask make each an f32. */
#define BRAINS(name, lmul, tokens)                                                                 \
    static void name(const tc_strip *s, size_t token, size_t lane, size_t vl)                      \
    {                                                                                              \
        vfloat32##lmul##_t s0, s1, s2, s3, *const sums[] = {&s0, &s1, &s2, &s3};                   \
        const size_t pitch = s->pitch, apart = s->apart, lanes = s->lanes;                         \
        float *totals = s->totals + 2 * token * lanes + lane;                                      \
        const float *x = (const float *)s->inputs + s->first + token * apart, *end = x + s->units; \
        const uint32_t high_half = OPAQUE(0xffff0000);                                             \
        const uint32_t *line = (const uint32_t *)s->weights + lane;                                \
        UNROLL(i, 2 * (tokens), *sums[i] = START(lmul, totals + i * lanes));                       \
        vuint32##lmul##_t words = __riscv_vle32_v_u32##lmul(line, vl);                             \
        for (const float *most = end - s->units % TERMS; x != most;)                               \
            BRAIN_TERMS(lmul, tokens, TERMS);                                                      \
        while (x != end)                                                                           \
            BRAIN_TERMS(lmul, tokens, 1);                                                          \
        UNROLL(i, 2 * (tokens), __riscv_vse32(totals + i * lanes, *sums[i], vl));                  \
    }
#define BRAIN_TERMS(lmul, tokens, terms)                                                           \
    ({                                                                                             \
        const size_t last_pitch = x + (terms) == end ? 0 : pitch;                                  \
        EACH_TERM(k, terms, {                                                                      \
            float inputs[2];                                                                       \
            const __auto_type low = __riscv_vreinterpret_f32##lmul(__riscv_vsll(words, 16, vl));   \
            UNROLL(t, tokens, inputs[t] = x[t * apart + k]);                                       \
            line += k + 1 < (terms) ? pitch : last_pitch;                                          \
            UNROLL(t, tokens, *sums[2 * t] = __riscv_vfmacc(*sums[2 * t], inputs[t], low, vl));    \
            const __auto_type high =                                                               \
                __riscv_vreinterpret_f32##lmul(__riscv_vand(words, high_half, vl));                \
            words = __riscv_vle32_v_u32##lmul(line, vl);                                           \
            UNROLL(t, tokens,                                                                      \
                   *sums[2 * t + 1] = __riscv_vfmacc(*sums[2 * t + 1], inputs[t], high, vl));      \
        });                                                                                        \
        x += (terms);                                                                              \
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
        const _Float16 *x[TC_MOST_TOKENS], *line[2];                                               \
        vl /= (groups);                                                                            \
        UNROLL(t, tokens, x[t] = (const _Float16 *)s->inputs + s->first + (token + t) * apart);    \
        UNROLL(i, (groups) * (tokens),                                                             \
               *sums[i] = __riscv_vfmul(START(lmul, totals + i * step),                            \
                                        s->shrunk[token + i / (groups)], vl));                     \
        UNROLL(g, groups, line[g] = (const _Float16 *)s->weights + lane + g * step,                \
               *loaded[g] = __riscv_vle16_v_f16##half(line[g], vl));                               \
        const _Float16 *const end = x[0] + s->units;                                               \
        for (const _Float16 *most = end - s->units % TERMS; x[0] != most;)                         \
            HALF_TERMS(half, groups, tokens, TERMS);                                               \
        while (x[0] != end)                                                                        \
            HALF_TERMS(half, groups, tokens, 1);                                                   \
        UNROLL(i, (groups) * (tokens),                                                             \
               __riscv_vse32(totals + i * step,                                                    \
                             __riscv_vfmul(*sums[i], 1 / s->shrunk[token + i / (groups)], vl),     \
                             vl));                                                                 \
    }
#define HALF_TERMS(half, groups, tokens, terms)                                                    \
    ({                                                                                             \
        const size_t last_pitch = x[0] + (terms) == end ? 0 : pitch;                               \
        EACH_TERM(k, terms, {                                                                      \
            _Float16 inputs[TC_MOST_TOKENS];                                                       \
            UNROLL(t, tokens, inputs[t] = x[t][k]);                                                \
            UNROLL(g, groups, line[g] += k + 1 < (terms) ? pitch : last_pitch);                    \
            UNROLL(g, groups, {                                                                    \
                const __auto_type weights = *loaded[g];                                            \
                if ((groups) * (tokens) == 1)                                                      \
                    *loaded[g] = __riscv_vle16_v_f16##half(line[g], vl);                           \
                UNROLL(t, tokens,                                                                  \
                       *sums[t + g] = __riscv_vfwmacc(*sums[t + g], inputs[t], weights, vl));      \
                if ((groups) * (tokens) > 1)                                                       \
                    *loaded[g] = __riscv_vle16_v_f16##half(line[g], vl);                           \
            });                                                                                    \
        });                                                                                        \
        UNROLL(t, tokens, x[t] += (terms));                                                        \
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
    *tokens = f->kind == TC_BRAINS ? MIN(*tokens, 2) : tc_next_tokens(*tokens, 3);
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
