/* Tiling for the reductions and the row-wise operators.
 *
 * A *line* is the set of elements that share their kept indices. The sweep's reduced axes come
 * first and its kept axes last, and a tile spans one of each:
 *
 *                  along (reduced)
 *             +-------+-------+----+
 *     across  | piece | piece |    |  a group of `count` lines
 *     (kept)  +-------+-------+----+
 *             |       |       |    |
 *             +-------+-------+----+
 *
 * Pieces set the order of a sum, which does not depend on the groups. They are sized by the L1, and
 * not by the copy engine or the local buffer. A tile takes all of them if they fit, as views do.
 * Otherwise it takes what fits, and the lanes of a piece's sums are *carried* from step to step.
 * Only a local buffer too small for one round of those lanes makes the pieces shorter.
 *
 * Blocks share out the groups; when those are too few, several blocks each take a *part* of a
 * group's lines, and then meet.
 *
 * A middle axis makes a *stack* of dense matrices, whose columns are the lines. A tile may take
 * several: one below the other, as they lie, or copied *side by side* to fill the vectors. */
#ifndef KERNELS_OPS_LINES_H
#define KERNELS_OPS_LINES_H

#include "kernels/ops/axes.h"
#include "kernels/ops/sizes.h"
#include "kernels/vector/reduce/fold.h"

/* What an operator needs. The costs are from costs.h. */
typedef struct tc_line_needs {
    size_t element_bytes, line_bytes; /* of local memory, with two buffers of every operand */
    size_t row_scratch;               /* more for each element, where lines are rows */
    size_t record_bytes;              /* of each line's state, in all meetings */
    size_t sum_size;  /* of the floats that it sums; 0 if no order of its work changes a result */
    size_t row_carry; /* how many of those it carries for a row; for a column, at most two */
    unsigned element_cost;   /* when vectors are full */
    unsigned row_cost;       /* for each line that is a row of its tile */
    unsigned short_row_cost; /* the same, if the row is short; 0 if it is no less */
    unsigned matrix_cost;    /* for each of a stack; 0 if it takes no stacks */
    bool side_by_side;       /* it takes them so */
    bool joins_rows;         /* of a dense matrix, to fill its vectors */
    unsigned worst_cost;     /* for an element, however narrow the tile */
    unsigned copies;         /* of each element, in and out */
} tc_line_needs;

typedef struct tc_line_tiling {
    size_t count, length; /* the most lines in a group, and the most elements of each in a piece */
    uint16_t reduced;     /* a bit for each such axis */
    uint16_t best_count;  /* for a tile with all of a part's lines, whatever the local buffer */
    uint16_t among;       /* as in tc_lines */
    uint16_t carry_bytes; /* of scratch, for a tc_cut's lanes; 0 if no step cuts a piece's sums */
    uint8_t along, across;
    uint8_t stack; /* the axis on which dense matrices follow each other, or 0 */
    uint8_t parts;
    bool down;  /* lines are the tile's columns */
    bool dense; /* they are, and the input has no gaps between their rows */
    bool side_by_side;
} tc_line_tiling;

/* For a sweep whose operand 0 is the input, with at least one axis of each kind. Gives it tiles
 * that fit if staged, its parts, blocks and scratch, and the call its workspace. */
void tc_cut_lines(tc_line_tiling *t, tc_sweep *sweep, unsigned reduced_axes, unsigned first_kept,
                  const tc_line_needs *stated, tc_tiling *tiling);

/* Lays an operand out as the input is, or as one of its lines. */
void tc_lay_out_lines(tc_operand *operand, const tc_line_tiling *t, bool one_line);

/* Whether the input's tiles would be narrow slices whose rows share a few sets of the caches. An
 * operator that comes back to those rows should flag it TC_PACKED. */
bool tc_lines_are_crowded(const tc_sweep *sweep, const tc_line_tiling *t);

/* Widens the tiles to all of a part if that fits. Returns whether they then hold all of its lines'
 * elements. It may regroup the lines, for each of which the kernel takes `line_scratch` bytes. */
bool tc_widen_to_lines(tc_sweep *sweep, tc_line_tiling *t, size_t line_scratch);

/* The lanes of a group of four registers. */
static inline size_t tc_sum_lanes(size_t sum_size)
{
    return 4 * tc_register_bytes() / sum_size;
}

/* Only sums of floats are carried, so a build with none leaves that code out. */
static inline bool tc_lines_carry(const tc_line_tiling *t)
{
    return __riscv_v_elen_fp && TC_UNLIKELY(t->carry_bytes);
}

void tc_find_cut(const tc_line_tiling *t, const tc_step *step, size_t at, tc_lines *x, tc_cut *cut);

/* Sets the length and the cut of `x`, to run from the step's element `at` to the end of its piece
 * or of the step. `cut` has its lanes already. */
static inline void tc_take_piece(const tc_line_tiling *t, const tc_step *step, size_t at,
                                 tc_lines *x, tc_cut *cut)
{
    x->length = MIN(t->length, step->count[t->along] - at);
    if (tc_lines_carry(t))
        tc_find_cut(t, step, at, x, cut);
}

/* The address of element `at` of line `line`, in a tile that starts at `first`. */
static inline char *tc_line_element(const void *first, size_t pitch, size_t size, bool down,
                                    size_t line, size_t at)
{
    return (char *)first + (down ? at * pitch + line : line * pitch + at) * size;
}

/* Every block calls this with a row of bytes. Each that `listens` gets a row from each part of its
 * group, in order. `earlier` counts the block's meetings before this one, whose records were as
 * long. */
tc_tile tc_line_meet(const tc_line_tiling *t, const tc_block *block, tc_tile record, bool listens,
                     size_t earlier);

#endif
