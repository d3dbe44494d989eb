#include "kernels/vector/in_order.h"
/* The rest must follow that. */
#include <sys/param.h>

#include "kernels/vector/blocks/passes.h"
#include "kernels/vector/intrinsics.h"

#if __riscv_v_elen_fp >= 32

enum { LARGEST_GROUP = 8 };

typedef struct cursor {
    const int8_t *line, *ahead[LARGEST_GROUP], *steps[TC_MOST_TOKENS];
    const tc_input_note *notes[TC_MOST_TOKENS];
    char *runs[TC_MOST_TOKENS];
    float *totals[TC_MOST_TOKENS];
    size_t pitch;
    bool by_halves;
    uint8_t most_byte;
    int8_t top, x[TC_MOST_TOKENS][LARGEST_GROUP];
} cursor;

/* What the second pass takes at once: one token, and the rows that fill a group of registers. */
typedef struct scaling {
    const uint8_t *heads;
    size_t pitch, lanes, blocks, unit_bytes;
    const char *runs;
    size_t run_pitch;
    const tc_input_note *notes;
    float *totals;
    bool begun;
    uint8_t most_byte; /* A constant would be made anew amid the vector instructions. */
} scaling;

typedef struct input_scale {
    bool is_half;
    float single;
#ifdef __riscv_zvfh
    _Float16 half;
#endif
} input_scale;

INLINE input_scale scale_of(const tc_input_note *note, bool is_half)
{
    return (input_scale){is_half, note->scale,
#ifdef __riscv_zvfh
                         *(const _Float16 *)&note->half
#endif
    };
}

/* Where a block's sums of 8 bits go, and what scales them. */
typedef struct place {
    const uint8_t *low_line, *high_line;
    float *totals;
    input_scale of_input;
} place;

#define INPUT(token, j) at->steps[token][(j) / 2 * 2 * TC_GROUP_BLOCKS + (j) % 2]

/* Those of a group of lines. An in-order core waits for its vector unit at each run of scalar
 * instructions, so they are taken together. */
INLINE void take_scalars(cursor *at, int tokens, int first, int inputs, int lines)
{
    UNROLL(t, tokens, UNROLL(i, inputs, at->x[t][i] = INPUT(t, first + i)));
    UNROLL(i, lines, at->ahead[i] = at->line, at->line += at->pitch);
}

#define EACH_OF_BLOCK(j, step, ...)                                                                \
    _Pragma("GCC unroll 32") for (int j = 0; j < TC_BLOCK; j += (step))({ __VA_ARGS__; })
#define NAMED(name) JOIN(name, _, BYTES, )
#define RUN_SUMS(bits, tokens)                                                                     \
    static void NAMED(sums_##bits##_##tokens)(const tc_stretch *s)                                 \
    {                                                                                              \
        NAMED(run_sums)(s, bits, tokens);                                                          \
    }
#define BYTE_SUMS(tokens)                                                                          \
    static void NAMED(sums_8_##tokens)(const tc_stretch *s)                                        \
    {                                                                                              \
        NAMED(byte_sums)(s, tokens);                                                               \
    }
#define SCALING(kind, bits)                                                                        \
    static void NAMED(scale_##kind)(const tc_stretch *s)                                           \
    {                                                                                              \
        NAMED(scale_stretch)(s, kind, bits);                                                       \
    }

#define PARTS                  1
#define PART_OF(shorts, index) (shorts)
#define OF_PART                NAMED
#define BYTES                  m1
#define SHORTS                 m2
#define WORDS                  m4
#include "kernels/vector/blocks/width.h"

#define BYTES  m2
#define SHORTS m4
#define WORDS  m8
#include "kernels/vector/blocks/width.h" // NOLINT(readability-duplicate-include)
#undef PARTS
#undef PART_OF
#undef OF_PART

#define PARTS 2 /* It is only for full vectors. */
#define PART_OF(shorts, index)                                                                     \
    ((index) ? __riscv_vget_i16m4(shorts, 1) : __riscv_vget_i16m4(shorts, 0))
#define OF_PART(name) name##_m2
#define BYTES         m4
#define SHORTS        m8
#define WORDS         m8
#include "kernels/vector/blocks/width.h" // NOLINT(readability-duplicate-include)

static void sums_4_4_m1(const tc_stretch *s)
{
    run_sums_m1(s, 4, 4);
}

#define WIDTHS(name) name##_m1, name##_m2
#define UP_TO_TWO(bits)                                                                            \
    {WIDTHS(sums_##bits##_1), sums_##bits##_1_m4},                                                 \
    {                                                                                              \
        WIDTHS(sums_##bits##_2)                                                                    \
    }
#define UP_TO_THREE(bits)                                                                          \
    UP_TO_TWO(bits),                                                                               \
    {                                                                                              \
        WIDTHS(sums_##bits##_3)                                                                    \
    }
tc_pass *const tc_first_passes[][TC_MOST_TOKENS][3] = {[4] = {UP_TO_THREE(4), {sums_4_4_m1}},
                                                       [5] = {UP_TO_THREE(5)},
                                                       [6] = {UP_TO_THREE(6)},
                                                       [8] = {UP_TO_TWO(8)}};
#define OF_KIND(kind) [kind] = {WIDTHS(scale_##kind)}
tc_pass *const tc_second_passes[TC_BLOCK_KINDS][2] = {
    OF_KIND(TC_Q4_0), OF_KIND(TC_Q5_0), OF_KIND(TC_Q4_K), OF_KIND(TC_Q5_K), OF_KIND(TC_Q6_K)};

#endif
