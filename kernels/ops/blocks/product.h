/* BlockGemm: what its planning (product.c), its kernel (kernel.c) and the other users of packed
 * weights share.
 *
 * A task takes some tokens, a share of the depth, and some panels or a strip of one. Its inputs are
 * prepared a piece at a time, and are kept for the next panel if one piece is all of them. A sweep
 * brings the weights; a narrower last panel has a sweep of its own. Results do not depend on the
 * tiles, the strips or the tokens that go together, so those may follow the copy engine. */
#ifndef KERNELS_OPS_BLOCKS_PRODUCT_H
#define KERNELS_OPS_BLOCKS_PRODUCT_H

#include "kernels/ops/costs.h"
#include "kernels/vector/blocks/strip.h"

typedef struct tc_packed_matrix {
    const tc_block_format *format;
    size_t rows, units;
    size_t panels, last_lanes; /* the full ones; and the lanes of a narrower one after them */
} tc_packed_matrix;

/* Fails unless the format is known and the depth is whole units. */
tc_status tc_describe_packed(tc_packed_matrix *matrix, const char *format, size_t rows,
                             size_t depth);
size_t tc_packed_elements(const tc_packed_matrix *matrix);
/* For inference: an input, with the attributes "format" and "rows". */
tc_packed_matrix tc_packed_input(const tc_call *call, unsigned port, size_t depth);

/* Where a row lies: the element that starts its lane, and which of the lane's rows it is. */
typedef struct tc_row_place {
    size_t first, pitch, half;
} tc_row_place;
tc_row_place tc_place_of_row(const tc_packed_matrix *matrix, size_t row);

#define TC_PACKED_PORT                                                                             \
    {.name = "weights", .types = TC_TYPE(TC_U8) | TC_TYPE(TC_U16) | TC_TYPE(TC_U32)}
#define TC_PACKED_ATTRS                                                                            \
    TC_REQUIRED_ATTR("format", TC_ATTR_STRING), TC_REQUIRED_ATTR("rows", TC_ATTR_INT)

enum { IN_X, IN_WEIGHTS };
enum { LANES, LINES, UNITS, PANELS, BLOCK_AXES };

typedef struct tc_block_plan {
    tc_packed_matrix matrix;
    size_t tokens, token_tile;
    size_t shares, share_units, piece_units;
    size_t strip_lanes, unit_tile;
    /* For each tile of tokens and each share, of the first sweep and of any second: the tasks, and
     * the strips across a panel. */
    uint32_t tasks[2], strips[2];
    size_t all_tasks;
    size_t input_bytes, scratch_bytes;
} tc_block_plan;

void tc_block_product_kernel(const tc_block *block);

#endif
