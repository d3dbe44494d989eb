/* Planning a batch of products: which way round, and which blocks do what. */
#include "kernels/ops/axes.h"
#include "kernels/ops/costs.h"
#include "kernels/ops/matmul/driver.h"

enum { MOST_DEEP_SUMS = 1024 }; /* in a result that blocks share by depth: bounds the workspace */
enum { STEPS_WORTH_STACKING = 16 }; /* To a longer product, its step adds only a few percent. */
/* B is gathered again for each block of A's rows. One has about so many elements, to suit an L2,
 * and is no lower than this depth makes it. */
enum { BLOCK_OF_A = 1 << 16, LONGEST_BLOCKED_DEPTH = 1024 };

/* The axes of each operand's rows and columns. */
static const uint8_t matrix_axes[][2] = {
    [A] = {ROWS, DEPTH}, [B] = {DEPTH, COLS}, [Y] = {ROWS, COLS}, [C] = {ROWS, COLS}};

tc_product_plan *tc_begin_products(tc_sweep *sweep, const tc_call *call, tc_tiling *tiling,
                                   const tc_product_kernels *kernels, tc_product_size size,
                                   double alpha, double beta)
{
    sweep->call = call;
    sweep->axes = FIRST_BATCH_AXIS;
    sweep->length[DEPTH] = size.depth;
    sweep->length[ROWS] = size.rows;
    sweep->length[COLS] = size.cols;
    sweep->operands = beta != 0 ? C + 1 : C;
    sweep->operand[A].port = TC_INPUT(PORT_A);
    sweep->operand[B].port = TC_INPUT(PORT_B);
    sweep->operand[Y].port = TC_OUTPUT(0);
    sweep->operand[C] =
        (tc_operand){.port = TC_INPUT(PORT_C), .flags = TC_READ_FIRST, .only_last = 1 << DEPTH};
    tc_product_plan *plan = TC_TILING_DATA(tiling, tc_product_plan);
    *plan = (tc_product_plan){.kernels = kernels,
                              .alpha = tc_factor_for(kernels, alpha),
                              .beta = tc_factor_for(kernels, beta),
                              .scaled = alpha != 1 && size.depth > 0};
    return plan;
}

void tc_take_matrix(tc_sweep *sweep, unsigned operand, const tc_tensor *tensor, bool transposed)
{
    ptrdiff_t *stride = sweep->operand[operand].stride;
    stride[matrix_axes[operand][transposed]] = tc_broadcast_stride(tensor, 2);
    stride[matrix_axes[operand][!transposed]] = tc_broadcast_stride(tensor, 1);
}

/* Products that share B, and whose rows follow each other, merge into one taller product. */
void tc_add_batch_axis(tc_sweep *sweep, size_t length, ptrdiff_t a, ptrdiff_t b, ptrdiff_t y)
{
    if (b == 0 && sweep->length[ROWS] == 1) { /* A lone row continues into anything. */
        sweep->operand[A].stride[ROWS] = a;
        sweep->operand[Y].stride[ROWS] = y;
    }
    tc_sweep_add_axis(sweep, length, (ptrdiff_t[]){[A] = a, [B] = b, [Y] = y, [C] = 0}, ROWS);
}

/* Makes it the product of B' and A', which is Y'. */
static void transpose(tc_sweep *sweep)
{
    const tc_operand a = sweep->operand[A];
    sweep->operand[A] = sweep->operand[B];
    sweep->operand[B] = a;
    for (tc_operand *operand = sweep->operand; operand <= &sweep->operand[C]; operand++) {
        ptrdiff_t down = operand->stride[ROWS];
        operand->stride[ROWS] = operand->stride[COLS];
        operand->stride[COLS] = down;
    }
    size_t rows = sweep->length[ROWS];
    sweep->length[ROWS] = sweep->length[COLS];
    sweep->length[COLS] = rows;
}

static bool is_adjacent(const tc_sweep *sweep, unsigned operand, unsigned axis)
{
    return sweep->operand[operand].stride[axis] == 1 || sweep->length[axis] <= 1;
}

static bool suits_dots(const tc_sweep *sweep, const tc_product_kernels *kernels)
{
    /* The least that a stretch needs: two buffers of A and of B, the sums, and room to spare. */
    const size_t least_bytes = 8 * tc_dot_lanes(kernels) << kernels->sum_shift;
    return is_adjacent(sweep, A, DEPTH) && least_bytes <= tc_device()->local_bytes &&
           tc_suits_dots(kernels, sweep->length[COLS], sweep->length[DEPTH]);
}

/* Of the arithmetic, and of gathering what does not lie the way that it needs. */
static float cost_of(const tc_sweep *sweep, const tc_product_kernels *kernels, tc_product_size size)
{
    const bool dots = suits_dots(sweep, kernels);
    const float of_b = (float)size.depth * (float)size.cols,
                of_y = (float)size.rows * (float)size.cols;
    const float row_blocks =
        (float)size.rows * (float)MIN(size.depth, LONGEST_BLOCKED_DEPTH) / BLOCK_OF_A;
    float gathered = is_adjacent(sweep, B, dots ? DEPTH : COLS) ? 0 : of_b * MAX(row_blocks, 1);
    gathered += is_adjacent(sweep, Y, COLS) ? 0 : of_y;
    gathered += sweep->operands <= C || is_adjacent(sweep, C, COLS) ? 0 : of_y;
    return gathered * COST_COPY_STRIDED + (gathered > 0 ? COST_STEP : 0) +
           (dots ? of_y * (float)tc_dot_cycles(kernels, size.depth) * CYCLES(1)
                 : tc_cost_of_tiles(kernels, size));
}

static tc_product_size whole(const tc_sweep *sweep)
{
    return (tc_product_size){sweep->length[ROWS], sweep->length[COLS], sweep->length[DEPTH]};
}

/* Whether an operand's tiles hold its transpose. */
static bool is_turned(const tc_product_plan *plan, unsigned operand)
{
    return operand == A ? plan->a_by_columns : operand == B && plan->by_dots;
}

/* Y = A B, or Y' = B' A': whichever fills the vectors better and gathers less. */
static void orient(tc_sweep *sweep, tc_product_plan *plan)
{
    float as_given = cost_of(sweep, plan->kernels, whole(sweep));
    transpose(sweep);
    if (as_given <= cost_of(sweep, plan->kernels, whole(sweep)))
        transpose(sweep);
    plan->by_dots = suits_dots(sweep, plan->kernels);
    plan->a_by_columns = !is_adjacent(sweep, A, DEPTH) && is_adjacent(sweep, A, ROWS);
    for (unsigned i = A; i <= C; i++) {
        bool turned = is_turned(plan, i);
        sweep->operand[i].rows = TC_AXES(matrix_axes[i][turned]);
        sweep->operand[i].cols = TC_AXES(matrix_axes[i][!turned]);
    }
}

/* With that of fetching its operands once, and of starting. */
static float cost_of_part(const tc_sweep *sweep, const tc_product_kernels *kernels,
                          tc_product_size part)
{
    float fetched = (float)(part.rows + part.cols) * (float)part.depth;
    return cost_of(sweep, kernels, part) + COST_BLOCK +
           fetched * COST_COPY_REGISTER / 2 / (float)tc_sums_per_register(kernels);
}

/* Cuts each product into the grid of parts that leaves the busiest block least to do, and returns
 * the cost of that. */
static float choose_grid(tc_sweep *sweep, const tc_product_kernels *kernels, size_t products)
{
    const tc_product_size all = whole(sweep);
    const size_t blocks = sweep->blocks;
    float best = 0;
    for (size_t down = 1; down <= MIN(blocks, all.rows); down++) {
        size_t most_across = blocks / down;
        for (size_t across = 1; across <= most_across;
             across = MIN(2 * across, MAX(most_across, across + 1))) {
            size_t cols = round_up(howmany(all.cols, across), tc_sums_per_register(kernels));
            tc_product_size part = {howmany(all.rows, down), MIN(cols, all.cols), all.depth};
            size_t parts = products * howmany(all.rows, part.rows) * howmany(all.cols, cols);
            size_t each = howmany(parts, blocks);
            float cost = (float)each * cost_of_part(sweep, kernels, part);
            if (best > 0 && cost >= best)
                continue;
            best = cost;
            sweep->part[ROWS] = part.rows;
            sweep->part[COLS] = part.cols;
        }
    }
    sweep->part[DEPTH] = MAX(all.depth, 1);
    return best;
}

/* For a small result of long sums: each block takes a part of the depth, and keeps its own sums. */
static bool split_by_depth(tc_sweep *sweep, const tc_product_kernels *kernels, float grid_cost)
{
    tc_product_size part = whole(sweep);
    /* Adding the parts up takes three tiles of the result's size, and the steps need room too. */
    size_t most = MIN(MOST_DEEP_SUMS, tc_device()->local_bytes / 8 >> kernels->sum_shift);
    if (sweep->axes > FIRST_BATCH_AXIS || part.rows * part.cols > most ||
        part.depth < sweep->blocks)
        return false;
    part.depth = howmany(part.depth, sweep->blocks);
    if (cost_of_part(sweep, kernels, part) + COST_MEETING >= grid_cost)
        return false;
    sweep->part[ROWS] = part.rows;
    sweep->part[COLS] = part.cols;
    sweep->part[DEPTH] = part.depth;
    sweep->operand[Y].flags = sweep->operand[C].flags = TC_UNMOVED;
    sweep->scratch = round_up(part.rows * part.cols << kernels->sum_shift, TC_LOCAL_ALIGN);
    return true;
}

/* Whether a step of its own would add much to each product, and several fit local memory. */
static bool suits_stacking(const tc_sweep *sweep, const tc_product_kernels *kernels)
{
    const tc_product_size all = whole(sweep);
    if (sweep->axes == FIRST_BATCH_AXIS || sweep->operands > C || all.depth == 0 ||
        sweep->part[ROWS] < all.rows || sweep->part[COLS] < all.cols ||
        cost_of(sweep, kernels, all) > STEPS_WORTH_STACKING * COST_STEP)
        return false;
    const size_t elements = (all.rows + all.cols) * all.depth + all.rows * all.cols;
    return 4 * elements << kernels->element_shift <= tc_device()->local_bytes;
}

/* Puts the first axis of the batch below the rows of each tile. Planning chooses how much of it. */
static void stack(tc_sweep *sweep, const tc_product_plan *plan)
{
    for (unsigned i = A; i <= Y; i++)
        if (sweep->operand[i].stride[FIRST_BATCH_AXIS])
            sweep->operand[i].rows = TC_AXES(matrix_axes[i][is_turned(plan, i)], FIRST_BATCH_AXIS);
    sweep->tile[DEPTH] = sweep->tile[ROWS] = sweep->tile[COLS] = TC_WHOLE;
}

tc_status tc_plan_products(tc_sweep *sweep, tc_tiling *tiling)
{
    tc_product_plan *plan = tiling->data;
    orient(sweep, plan);
    size_t products = 1;
    for (unsigned axis = FIRST_BATCH_AXIS; axis < sweep->axes; axis++)
        products *= sweep->length[axis];
    sweep->blocks = tc_blocks_for((float)products * cost_of(sweep, plan->kernels, whole(sweep)));
    bool deep = split_by_depth(sweep, plan->kernels, choose_grid(sweep, plan->kernels, products));
    if (suits_stacking(sweep, plan->kernels)) {
        stack(sweep, plan);
        tiling->kernel = tc_stacked_product_kernel;
    } else {
        tc_choose_product_tile(sweep, plan);
        tiling->kernel = deep ? tc_deep_product_kernel : tc_product_kernel;
    }
    tiling->workspace_bytes = deep ? sweep->blocks * sweep->scratch : 0;
    return tc_sweep_plan(sweep, tiling);
}
