/* Products of packed weights with some tokens' inputs. The lanes of a vector hold rows of the
 * weights, and an input is a scalar, so nothing is ever added across lanes.
 *
 * Quantised weights go a stretch at a time, in two passes. The first multiplies bytes and leaves a
 * sum for each run (run_sums.h). The second applies the scales (scaling.h). Weights of 8 bits
 * need only one (byte_sums.h). */
#ifndef KERNELS_VECTOR_BLOCKS_STRIP_H
#define KERNELS_VECTOR_BLOCKS_STRIP_H

#include "kernels/vector/blocks/formats.h"

/* Blocks of inputs, each in a column of pairs, as they were quantised. */
enum { TC_GROUP_BLOCKS = 32, TC_MOST_RUNS = 4, TC_MOST_TOKENS = 4 };
typedef struct tc_input_group {
    int8_t steps[TC_BLOCK / 2][TC_GROUP_BLOCKS][2];
} tc_input_group;

/* One for each block. */
typedef struct tc_input_note {
    float scale;
    uint32_t place; /* of its first step, in bytes from the first group */
    /* What each run's sum starts from, as unsigned weights stand for less than they are. */
    int16_t offsets[TC_MOST_RUNS];
    uint16_t half; /* the scale as an f16, if it is a normal one and the unit is a block */
} tc_input_note;

/* Quantises `count` blocks from block `first` on, all of one group. x is aligned to 8 bytes, and
 * `scratch` is as large. Returns whether every note has its `half`. */
bool tc_quantize_blocks(tc_input_group *groups, size_t first, tc_input_note *notes, const float *x,
                        float *scratch, size_t count, const tc_block_format *format);

typedef struct tc_strip {
    const tc_block_format *format;
    const void *weights;
    size_t pitch; /* elements from line to line */
    size_t lanes, units, tokens;
    /* Groups, or else f16 or f32. Token t's start at block, or element, `first + t * apart`. */
    const void *inputs;
    size_t first, apart;
    const tc_input_note *notes;
    bool by_halves;      /* Every note has its `half`. */
    const float *shrunk; /* for f16: the power of two that each token was multiplied by */
    float *totals;       /* [tokens][rows in a lane][lanes] */
    bool begun;          /* The totals are added to; otherwise they are set. */
    void *runs;          /* scratch */
} tc_strip;

/* As many tokens as the registers allow go together, but never so as to leave one alone, which is
 * the slowest. */
static inline size_t tc_next_tokens(size_t left, size_t most)
{
    return left <= most ? left : left == most + 1 ? most - 1 : most;
}

/* Of `runs`, for strips of up to so many lanes, units and tokens. */
size_t tc_run_bytes(const tc_block_format *format, size_t lanes, size_t units, size_t tokens);
void tc_multiply_quantized_strip(const tc_strip *strip);
void tc_multiply_float_strip(const tc_strip *strip);

#endif
