/* The data-movement driver. An operator describes its output as strided copies, each a sweep. */
#ifndef KERNELS_OPS_MOVEMENT_COPY_H
#define KERNELS_OPS_MOVEMENT_COPY_H

#include "kernels/ops/axes.h"

/* The operands. A source with no tensor gives zeros. */
enum { TO, FROM, OPERANDS };

/* The tiling of an output that is a strided view of the first input, starting `from` there. */
tc_status tc_view_tiling(const tc_call *call, tc_tiling *tiling, ptrdiff_t from,
                         const ptrdiff_t *strides);

/* For an output made of several copies, which every block plans and takes its share of. */
size_t tc_copy_blocks(const tc_call *call);

typedef struct tc_copier {
    tc_block turn; /* the block, renumbered so that small copies go to each in turn */
    tc_sweep sweep;
} tc_copier;

void tc_copier_init(tc_copier *copier, const tc_block *block);

/* Starts a copy from an item of an input, with no axes. The caller adds them, none empty, and sets
 * the operands' offsets. */
tc_sweep *tc_copy_begin(tc_copier *copier, unsigned port, size_t item);
void tc_copy_run(tc_copier *copier);

#endif
