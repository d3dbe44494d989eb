/* The kernels of the matrix operators. A step adds a stretch of the depth to a tile of sums. */
#include <tilecore/vector/arithmetic.h>

#include "kernels/ops/matmul/driver.h"

typedef struct job {
    const tc_product_plan *plan;
    tc_tile sums; /* if they are apart */
    void *lanes;  /* if dot products are cut */
} job;

static inline tc_grid to_read(tc_tile tile, bool transposed)
{
    tc_grid grid = tc_grid_at(tc_tile_data(tile), &tile);
    return transposed ? tc_grid_transposed(grid) : grid;
}

static inline tc_grid to_write(tc_tile tile)
{
    return tc_grid_at(tc_tile_mutable_data(tile), &tile);
}

/* Of the step's terms, to go into `sums`; or, to finish, with the rest of the formula into `y`. */
static inline void describe(tc_product *p, const tc_product_plan *plan, const tc_step *step,
                            const tc_tile *sums, const tc_tile *y)
{
    /* Field by field: clearing it would take as long as a small product. */
    p->rows = step->count[ROWS];
    p->cols = step->count[COLS];
    p->depth = step->count[DEPTH];
    p->a = to_read(step->tile[A], plan->a_by_columns);
    p->b = to_read(step->tile[B], plan->by_dots);
    p->begun.start = p->c.start = NULL;
    if (step->begun & 1 << DEPTH && !plan->cuts_dots)
        p->begun = to_read(*sums, false);
    if (y && step->sweep->operands > C)
        p->c = to_read(step->tile[C], false);
    p->y = to_write(y ? *y : *sums);
    p->alpha = plan->alpha;
    p->beta = plan->beta;
    p->scaled = y && plan->scaled;
    p->wide_y = !y;
    p->by_dots = plan->by_dots;
}

static inline void multiply(const job *j, const tc_step *step, const tc_tile *sums,
                            const tc_tile *y)
{
    tc_product p;
    describe(&p, j->plan, step, sums, y);
    if (j->plan->cuts_dots)
        j->plan->kernels->stretch_of_dots(&p, j->lanes, !(step->begun & 1 << DEPTH),
                                          !(step->unfinished & 1 << DEPTH));
    else
        tc_multiply(j->plan->kernels, &p);
}

static void *lanes_for(const tc_block *block)
{
    const tc_product_plan *plan = block->tiling;
    const size_t results = block->sweep->tile[ROWS] * block->sweep->tile[COLS];
    return tc_tile_mutable_data(
        tc_scratch(tc_type_of_sums(plan->kernels), results, tc_dot_lanes(plan->kernels)));
}

static inline void compute(void *state, const tc_step *step)
{
    const job *j = state;
    const tc_tile *y = &step->tile[Y], *sums = y;
    const bool finishes = !(step->unfinished & 1 << DEPTH);
    tc_tile apart;
    if (j->plan->sums_apart) {
        apart = tc_tile_view(j->sums, 0, 0, y->rows, y->cols);
        sums = &apart;
    }
    multiply(j, step, sums, finishes ? y : NULL);
    if (finishes && j->plan->activation)
        j->plan->activation(*y, *y);
}

void tc_product_kernel(const tc_block *block)
{
    const size_t *tile = block->sweep->tile;
    job j;
    j.plan = block->tiling;
    if (j.plan->sums_apart)
        j.sums = tc_scratch(tc_type_of_sums(j.plan->kernels), tile[ROWS], tile[COLS]);
    if (j.plan->cuts_dots)
        j.lanes = lanes_for(block);
    tc_sweep_run(block->sweep, block, compute, &j);
}

/* The bytes from one product's part of a tile to the next one's. */
static ptrdiff_t stacked_step(const tc_step *step, unsigned operand, size_t products)
{
    const tc_tile *tile = &step->tile[operand];
    const bool moves = step->sweep->operand[operand].stride[FIRST_BATCH_AXIS];
    return moves ? (ptrdiff_t)(tile->rows / products) * tc_grid_at(NULL, tile).row_step : 0;
}

static void compute_stack(void *state, const tc_step *step)
{
    const tc_product_plan *plan = state;
    const size_t products = step->count[FIRST_BATCH_AXIS];
    if (products == 0 || step->tile[Y].rows == 0 || step->tile[Y].cols == 0)
        return;
    tc_product p;
    describe(&p, plan, step, NULL, &step->tile[Y]);
    tc_multiply_stack(plan->kernels, &p,
                      &(tc_stack){products, stacked_step(step, A, products),
                                  stacked_step(step, B, products),
                                  stacked_step(step, Y, products)});
}

void tc_stacked_product_kernel(const tc_block *block)
{
    tc_sweep_run(block->sweep, block, compute_stack, (void *)block->tiling);
}

/* A small result of long sums. Each block sums its part of the depth for all of the result; block 0
 * then adds the parts up, in order, and finishes Y. */

static void sum_part(void *state, const tc_step *step)
{
    const job *j = state;
    tc_tile sums = tc_tile_view(j->sums, step->index[ROWS], step->index[COLS], step->count[ROWS],
                                step->count[COLS]);
    multiply(j, step, &sums, NULL);
}

static tc_global workspace_of(size_t block, tc_tile sums)
{
    return tc_global_matrix(tc_workspace(sums.dtype), block * sums.rows * sums.cols, sums.rows,
                            sums.cols, sums.cols);
}

static tc_global all_of(const tc_sweep *sweep, unsigned operand, tc_global tensor)
{
    const ptrdiff_t *stride = sweep->operand[operand].stride;
    return tc_global_strided(tensor, 0, sweep->length[ROWS], sweep->length[COLS], stride[ROWS],
                             stride[COLS]);
}

static void finish_parts(const tc_block *block, tc_tile total)
{
    const tc_product_plan *plan = block->tiling;
    tc_tile part = tc_scratch(total.dtype, total.rows, total.cols);
    for (size_t other = 1; other < block->count; other++) {
        tc_copy_in(part, workspace_of(other, total));
        tc_copy_wait();
        tc_add(total, total, part);
    }
    tc_global destination = all_of(block->sweep, Y, tc_output(0));
    tc_tile y = tc_scratch(destination.dtype, total.rows, total.cols);
    tc_product p = {.begun = to_read(total, false),
                    .rows = y.rows,
                    .cols = y.cols,
                    .b.col_step = 1 << plan->kernels->element_shift,
                    .alpha = plan->alpha,
                    .beta = plan->beta,
                    .scaled = plan->scaled};
    if (block->sweep->operands > C) {
        tc_copy_in(y, all_of(block->sweep, C, tc_input(PORT_C)));
        tc_copy_wait();
        p.c = to_read(y, false);
    }
    p.y = to_write(y);
    tc_multiply(plan->kernels, &p);
    if (plan->activation)
        plan->activation(y, y);
    tc_copy_out(destination, y);
}

void tc_deep_product_kernel(const tc_block *block)
{
    const tc_product_plan *plan = block->tiling;
    const size_t *length = block->sweep->length;
    job j = {plan, tc_scratch(tc_type_of_sums(plan->kernels), length[ROWS], length[COLS]),
             plan->cuts_dots ? lanes_for(block) : NULL};
    tc_sweep_run(block->sweep, block, sum_part, &j);
    if (block->index > 0)
        tc_copy_out(workspace_of(block->index, j.sums), j.sums);
    tc_barrier();
    if (block->index == 0)
        finish_parts(block, j.sums);
}
