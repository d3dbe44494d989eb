/* The two passes over a stretch of quantised weights, in each of their forms. */
#ifndef KERNELS_VECTOR_BLOCKS_PASSES_H
#define KERNELS_VECTOR_BLOCKS_PASSES_H

#include "kernels/vector/blocks/strip.h"

/* What the first pass leaves for a lane's block: four runs, or two runs or two rows. */
#define TC_RUN_BYTES(bits) ((size_t)((bits) == 8 ? 0 : (bits) == 6 ? 8 : 4))

/* Some lanes, blocks and tokens of a strip. */
typedef struct tc_stretch {
    const tc_strip *strip;
    const int8_t *lines;
    size_t lanes, blocks, tokens;
    size_t first_block; /* of the first token's inputs */
    size_t unit_bytes, head_bytes;
    float *totals;
    bool begun, has_block_heads;
    /* The high half of a byte's product with this is its top weight; for 8 bits it is 1. The X60
     * multiplies faster than it shifts, and the compiler must not know the value. */
    int8_t top;
} tc_stretch;

typedef void tc_pass(const tc_stretch *stretch);

/* By bits, tokens less one, and log2 of the registers that a line fills: 4 is for one token only.
 * Those for two tokens of 8 bits take any even number. */
extern tc_pass *const tc_first_passes[9][TC_MOST_TOKENS][3];
/* By kind, and whether the rows fill more than a register of bytes. */
extern tc_pass *const tc_second_passes[TC_BLOCK_KINDS][2];

#endif
