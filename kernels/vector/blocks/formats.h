/* GGUF's block formats, and the layout that they are packed to. docs/language-models.md draws it.
 *
 * A lane holds one row of the matrix, or two. A panel is up to 128 lanes (64 for bf16), stored as
 * lines that have an element for each. The lines go unit by unit along the row. Each unit has the
 * heads of its rows, which are their scales, with two rows' lines by turns; and then its quants. */
#ifndef KERNELS_VECTOR_BLOCKS_FORMATS_H
#define KERNELS_VECTOR_BLOCKS_FORMATS_H

#include <tilecore/tensor.h>

typedef enum tc_block_kind {
    TC_Q8_0,
    TC_Q4_0,
    TC_Q5_0,
    TC_Q4_K,
    TC_Q5_K,
    TC_Q6_K,
    TC_HALVES,
    TC_BRAINS,
    TC_BLOCK_KINDS
} tc_block_kind;

/* Inputs share a scale in blocks. A K format's unit, and a stretch of any format, is 8 of those. */
enum { TC_BLOCK = 32, TC_STRETCH_BLOCKS = 8, TC_STRETCH = TC_BLOCK * TC_STRETCH_BLOCKS };
/* A head starts with the two bytes of an f16 scale. Then Q6_K has a signed factor for every 16
 * weights. Q4_K and Q5_K have an f16 scale for minima, and for each block a factor and a minimum.
 */
enum { TC_SIGNED_FACTORS = 2, TC_MINIMA_SCALE = 2, TC_FACTORS = 4, TC_MINIMA = 12 };
enum { TC_MOST_HEAD_LINES = TC_MINIMA + TC_STRETCH_BLOCKS };

typedef struct tc_block_format {
    const char *name;
    uint8_t kind, dtype; /* of the packed elements */
    uint8_t bits, rows_in_lane, head_lines, panel_lanes;
    uint16_t unit, stored_bytes; /* weights of a row; and their size in a GGUF file */
} tc_block_format;

extern const tc_block_format tc_block_formats[TC_BLOCK_KINDS];

static inline size_t tc_unit_lines(const tc_block_format *f)
{
    return f->unit == 1 ? 1 : (size_t)f->rows_in_lane * (f->head_lines + f->unit * f->bits / 8U);
}

/* The products of this many weights with inputs have a sum that fits 16 bits. */
#define TC_RUN(bits) (1 << (9 - (bits)))

/* Weights of 5 or 6 bits are unsigned, and go in groups of 8 or 4. Each byte of a group has one of
 * the first weights in its high bits, and its low bits are free. Each of the rest is the low bits
 * of a sum of whole bytes, each times a factor. The packer sets the free bits, under `mask`, to
 * make it so. */
#define TC_GROUP(bits)       ((bits) == 5 ? 8 : 4)
#define TC_GROUP_BYTES(bits) ((bits) == 5 ? 5 : 3)
typedef struct tc_piece_of_weight {
    uint8_t byte, mask, factor, weight;
    bool first, last; /* of that weight */
} tc_piece_of_weight;
#define TC_PIECES(bits) ((bits) == 5 ? 7 : 3)

static inline tc_piece_of_weight tc_piece_at(unsigned bits, unsigned index)
{
    static const tc_piece_of_weight of_five[] = {
        {0, 7, 1, 5, true, false}, {1, 3, 8, 5, false, true}, {1, 4, 2, 7, true, false},
        {2, 7, 1, 6, true, false}, {3, 3, 8, 6, false, true}, {3, 4, 4, 7, false, false},
        {4, 7, 1, 7, false, true}};
    static const tc_piece_of_weight of_six[] = {
        {0, 3, 1, 3, true, false}, {1, 3, 4, 3, false, false}, {2, 3, 16, 3, false, true}};
    return bits == 5 ? of_five[index] : of_six[index];
}

#endif
