/* The two passes over a stretch of quantised weights, in each of their forms. */
#ifndef KERNELS_VECTOR_BLOCKS_PASSES_H
#define KERNELS_VECTOR_BLOCKS_PASSES_H

#include "kernels/vector/blocks/strip.h"

typedef struct tc_stretch {
    const int8_t *lines;
    size_t pitch, lanes, blocks, head_lines;
    bool has_block_heads;
    /* The high half of a byte's product with this is its top weight; for 8 bits it is 1. The X60
     * multiplies faster than it shifts, and the compiler must not know the value. */
    int8_t top;
    const tc_input_group *inputs;
    const tc_input_note *notes;
    size_t first_block, blocks_apart;
    char *runs;
    size_t run_bytes; /* of each token */
} tc_stretch;

typedef struct tc_scaling {
    const uint8_t *heads;
    size_t pitch, lanes, blocks, block_lines;
    const void *runs;
    size_t run_pitch;
    const tc_input_note *notes;
    float *totals;
} tc_scaling;

/* By bits, tokens less one, and log2 of the registers that a line fills: 4 is for one token only.
 */
extern void (*const tc_first_passes[9][TC_MOST_TOKENS][3])(const tc_stretch *);
extern void (*const tc_second_passes[TC_BLOCK_KINDS][2])(const tc_scaling *);

#endif
