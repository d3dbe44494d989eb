#include "kernels/ops/costs.h"

enum { LONG_ROW = 4096 }; /* Past this many elements, fixed costs no longer count. */

size_t tc_cost_in_vectors(size_t cost, size_t width)
{
    return width >= LONG_ROW ? cost : cost * round_up(width, tc_group_lanes()) / width;
}

size_t tc_cost_of_copy(size_t width, bool strided)
{
    return strided ? COST_COPY_STRIDED + 2 * COST_COPY_RUN / width
                   : COST_COPY_ELEMENT + COST_COPY_RUN / width;
}

size_t tc_cost_of_step(size_t cols, size_t rows)
{
    return COST_STEP / MAX(MIN(MIN(cols, LONG_ROW) * MIN(rows, LONG_ROW), LONG_ROW), 1);
}

float tc_cost_of_tiles(const tc_product_kernels *kernels, tc_product_size size)
{
    size_t registers = howmany(size.cols, tc_sums_per_register(kernels));
    size_t strips = registers / STRIP_REGISTERS, rest = registers % STRIP_REGISTERS;
    float term = (float)strips * COST_TERM(STRIP_REGISTERS) + (rest ? (float)COST_TERM(rest) : 0);
    /* One row waits for each of its sums, so it takes as long as two. */
    return (float)MAX(size.rows, 2) * (float)(size.depth + TERMS_TO_START_A_ROW) * term;
}

size_t tc_blocks_for(float cost)
{
    float blocks = cost / COST_BLOCK;
    return blocks < 1 ? 1 : (size_t)MIN(blocks, (float)tc_device()->workers);
}

float tc_steps_from(const tc_sweep *sweep, unsigned first)
{
    float steps = 1;
    for (unsigned axis = first; axis < sweep->axes; axis++) {
        size_t tile = MAX(sweep->tile[axis], 1), along = howmany(sweep->length[axis], tile);
        steps *= along > 1 ? (float)along : 1;
    }
    return steps;
}

static bool moves_along(const tc_sweep *sweep, const tc_operand *operand, unsigned axis)
{
    bool moves = operand->stride[axis];
    for (unsigned i = 0; operand->flags & TC_HALO && i < sweep->halos; i++)
        moves |= sweep->halo[i].taps == axis;
    return moves && sweep->tile[axis] < sweep->length[axis];
}

float tc_cost_of_moving(const tc_sweep *sweep)
{
    float cost = tc_steps_from(sweep, 0) * COST_STEP;
    for (const tc_operand *operand = sweep->operand; operand < sweep->operand + sweep->operands;
         operand++) {
        const struct tc_route *route = &operand->route;
        if (route->bytes == 0)
            continue;
        unsigned held_over = 0; /* axes */
        while (held_over < sweep->axes && !moves_along(sweep, operand, held_over))
            held_over++;
        float elements = (float)route->rows * (float)route->cols;
        float copy = route->run <= 1
                         ? elements * COST_COPY_STRIDED
                         : (float)route->bytes / (float)tc_register_bytes() * COST_COPY_REGISTER +
                               elements / (float)route->run * COST_COPY_RUN;
        cost += tc_steps_from(sweep, held_over) * copy;
    }
    return cost;
}
