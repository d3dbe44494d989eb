/* The one table of costs, by which operators choose their axes, tiles and blocks. They are rough
 * figures from the X60's model; only their proportions matter. */
#ifndef KERNELS_OPS_COSTS_H
#define KERNELS_OPS_COSTS_H

#include <tilecore/sweep.h>

#include "kernels/ops/sizes.h"
#include "kernels/vector/matmul/product.h"

/* Costs count sixteenths of a cycle, so that one element's can be a whole number. */
#define CYCLES(cycles) ((unsigned)((cycles) * 16))

/* The runtime. */
#define COST_STEP    CYCLES(400)  /* of a sweep with a few operands */
#define COST_BLOCK   CYCLES(1024) /* the least work that repays waking a worker */
#define COST_MEETING CYCLES(4096) /* blocks exchanging partial results across a barrier */

/* Copies. */
#define COST_COPY_REGISTER CYCLES(4.4)  /* loading and storing a register of adjacent bytes */
#define COST_COPY_ELEMENT  CYCLES(0.5)  /* the same for one f32, where the type is not known */
#define COST_COPY_STRIDED  CYCLES(1.35) /* an element that is not beside the last one */
#define COST_COPY_RUN      CYCLES(8)    /* starting a run, and its last, part-filled vector */
#define COST_COPY_MATRIX   CYCLES(80)   /* starting a copy of several rows */
#define COST_CACHE_MISS    CYCLES(15)   /* of the L1, where no prefetcher helps */
#define COST_PICKED_ROW    CYCLES(64)   /* a run whose place is read from an index */
#define COST_PICKED        CYCLES(1)    /* an element of an indexed load */

/* Lines: one element, and the reduction across lanes that ends a row. */
#define COST_FOLD                CYCLES(0.25)
#define COST_FOLD_ROW            CYCLES(64)
#define COST_FOLD_STRIDED        CYCLES(1)   /* the most, as a fold can always take lines abreast */
#define COST_FOLD_MATRIX         CYCLES(48)  /* each of a stack, within one call */
#define COST_FOLD_CALL           CYCLES(160) /* the same, with a call for each */
#define COST_SEARCH              CYCLES(1)   /* a fold that keeps positions, or exact sums */
#define COST_NORMALIZE           CYCLES(2)
#define COST_NORMALIZE_ROW       CYCLES(160) /* two reductions and a division */
#define COST_NORMALIZE_SHORT_ROW CYCLES(42)  /* the same, with several rows together */

/* Products: a term of a row of a register tile, by the registers in that row. One or two cannot
 * hide the latency of a multiplication, and three cost as much as four. */
#define COST_TERM(registers)                                                                       \
    ((registers) == 1 ? CYCLES(2) : (registers) == 2 ? CYCLES(2.8) : CYCLES(4.15))
#define STRIP_REGISTERS      4 /* the width of the usual register tile */
#define TERMS_TO_START_A_ROW 7 /* clearing and storing its sums takes as long as these */

/* Windows: a tap of one group of registers, and starting and finishing the group's results. */
#define COST_WINDOW_STEP   CYCLES(1200) /* more than other steps: the halo, and boxes to copy */
#define COST_FLOAT_TAP     CYCLES(16)
#define COST_FLOAT_RESULT  CYCLES(32)
#define COST_ROLLED_TAP    CYCLES(5)  /* of two registers */
#define COST_ROLLED_COLUMN CYCLES(60) /* starting down a column */
#define COST_MASKED_TAP    CYCLES(13)
#define COST_TAP_MASK      CYCLES(16) /* making one, for all the channels of a step */
#define COST_LISTED_TERM   CYCLES(6)  /* listing where a term's inputs lie in the patch */
#define COST_INT8_TAP      CYCLES(5)
#define COST_INT8_RESULT   CYCLES(60)  /* most of it requantising */
#define COST_INT8_POOLED   CYCLES(100) /* with a division */
#define COST_INT8_PLANED   CYCLES(0.8) /* an input, moved to its plane with three others */
/* An int8 pixel by itself: one term; several, gathered; and those with their own load of x. */
#define COST_INT8_SINGLE_TAP    CYCLES(6.2)
#define COST_INT8_GATHERED      CYCLES(9.5)
#define COST_INT8_LONE_GATHERED CYCLES(15)
#define COST_INT8_RUN           CYCLES(40)  /* starting a run of terms, and its odd last ones */
#define COST_INT8_FOLD          CYCLES(100) /* adding up the sums of gathered terms */
#define COST_INT8_SINGLE_RESULT CYCLES(150) /* no other result hides its latencies */

/* `cost`, raised by the lanes that a row of `width` leaves idle. */
size_t tc_cost_in_vectors(size_t cost, size_t width);
/* An element's share of copying runs of `width`, and of a step whose tile has this shape. */
size_t tc_cost_of_copy(size_t width, bool strided);
size_t tc_cost_of_step(size_t cols, size_t rows);

/* The rest is for whole calls, whose costs are floats because they may overflow any integer. */

typedef struct tc_product_size {
    size_t rows, cols, depth;
} tc_product_size;
/* Of register tiles covering a product. */
float tc_cost_of_tiles(const tc_product_kernels *kernels, tc_product_size size);

/* As many blocks as the work repays waking, up to one for each worker. */
size_t tc_blocks_for(float cost);

/* The steps that a sweep makes along its axes from `first` on. */
float tc_steps_from(const tc_sweep *sweep, unsigned first);
/* Of all the steps and copies of a sweep, with the routes that tc_sweep_bytes last gave it. */
float tc_cost_of_moving(const tc_sweep *sweep);

#endif
