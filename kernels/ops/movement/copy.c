#include "kernels/ops/movement/copy.h"

#include <string.h>
#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/rearrange.h>

#include "kernels/ops/costs.h"

/* Whether the source is adjacent along one axis and the output along the other. */
static bool turns(const tc_sweep *sweep, unsigned cols, unsigned rows)
{
    const ptrdiff_t *from = sweep->operand[FROM].stride, *to = sweep->operand[TO].stride;
    return from[cols] == 1 && to[cols] != 1 && to[rows] == 1;
}

static size_t cost_of(const tc_sweep *sweep, unsigned cols, unsigned rows)
{
    const size_t width = sweep->length[cols], height = sweep->length[rows];
    size_t step = tc_cost_of_step(width, height);
    if (turns(sweep, cols, rows))
        return step + tc_cost_of_copy(MAX(width, height), true);
    return step + tc_cost_of_copy(width, (size_t)sweep->operand[FROM].stride[cols] > 1) +
           tc_cost_of_copy(width, sweep->operand[TO].stride[cols] != 1);
}

static void lay_out(tc_sweep *sweep)
{
    int cols = sweep->axes > 0 ? 0 : -1, rows = -1;
    size_t least = SIZE_MAX;
    for (unsigned c = 0; c < sweep->axes; c++) {
        for (unsigned r = 0; r < sweep->axes; r++) {
            size_t cost = c == r ? SIZE_MAX : cost_of(sweep, c, r);
            if (cost < least)
                least = cost, cols = (int)c, rows = (int)r;
        }
    }
    tc_operand *from = &sweep->operand[FROM], *to = &sweep->operand[TO];
    from->cols = to->cols = TC_AXES(cols);
    from->rows = to->rows = TC_AXES(rows);
    from->flags = TC_UNMOVED;
    if (rows < 0 || !turns(sweep, (unsigned)cols, (unsigned)rows))
        return;
    to->cols = from->rows;
    to->rows = from->cols;
    /* Where copies overlap the compute, both sides are copied by rows, and the tile is turned in
     * between; and so with views, which planning may pack. Elsewhere that would only add a pass. */
    tc_sweep_bytes(sweep);
    if (to->route.buffers != 1) {
        from->flags = 0;
    } else {
        from->cols = to->cols;
        from->rows = to->rows;
    }
}

/* A source that is not turned goes straight into the output's tile, which may be a view. */
static void compute(void *state, const tc_step *step)
{
    const tc_args *args = &((const tc_block *)state)->call->args;
    const tc_operand *from = &step->sweep->operand[FROM];
    if (!(from->flags & TC_UNMOVED)) {
        tc_transpose(step->tile[TO], step->tile[FROM]);
    } else if (from->item < args->in_count[from->port - TC_INPUT(0)]) {
        tc_copy_in(step->tile[TO], tc_step_window(step, FROM));
        tc_copy_wait();
    } else {
        tc_fill(step->tile[TO], 0);
    }
}

static void run(const tc_sweep *sweep, const tc_block *block)
{
    tc_sweep_run(sweep, block, compute, (void *)block);
}

static void view_kernel(const tc_block *block)
{
    run(block->sweep, block);
}

size_t tc_copy_blocks(const tc_call *call)
{
    return tc_blocks_for((float)tc_tensor_count(call->args.out[0]) * COST_COPY_ELEMENT);
}

tc_status tc_view_tiling(const tc_call *call, tc_tiling *tiling, ptrdiff_t from,
                         const ptrdiff_t *strides)
{
    const tc_tensor *output = call->args.out[0];
    tc_sweep sweep = {.call = call,
                      .operands = OPERANDS,
                      .blocks = tc_copy_blocks(call),
                      .operand = {{.port = TC_OUTPUT(0)}, {.port = TC_INPUT(0), .offset = from}}};
    for (int i = output->shape.rank; i-- > 0;)
        tc_sweep_add_axis(&sweep, output->shape.dim[i],
                          (ptrdiff_t[]){output->stride[i], strides[i]}, 0);
    lay_out(&sweep);
    tiling->kernel = view_kernel;
    return tc_sweep_plan(&sweep, tiling);
}

void tc_copier_init(tc_copier *copier, const tc_block *block)
{
    copier->turn = *block;
    memset(&copier->sweep, 0, offsetof(tc_sweep, operand[OPERANDS])); /* The rest is never read. */
    copier->sweep.call = block->call;
    copier->sweep.operands = OPERANDS;
    copier->sweep.operand[TO].port = TC_OUTPUT(0);
}

tc_sweep *tc_copy_begin(tc_copier *copier, unsigned port, size_t item)
{
    tc_sweep *sweep = &copier->sweep;
    sweep->axes = 0;
    sweep->operand[FROM].port = (uint8_t)TC_INPUT(port);
    sweep->operand[FROM].item = (uint32_t)item;
    return sweep;
}

void tc_copy_run(tc_copier *copier)
{
    tc_sweep *sweep = &copier->sweep;
    tc_block *turn = &copier->turn;
    size_t elements = 1;
    for (unsigned axis = 0; axis < sweep->axes; axis++)
        elements *= sweep->length[axis];
    sweep->blocks = MIN(elements / (COST_BLOCK / COST_COPY_ELEMENT) + 1, turn->count);
    lay_out(sweep);
    if (tc_sweep_plan(sweep, NULL) != TC_OK)
        tc_abort(TC_ERROR_LOCAL_MEMORY, "%s", tc_last_error());
    run(sweep, turn);
    turn->index = (turn->index + turn->count - sweep->blocks) % turn->count;
}
