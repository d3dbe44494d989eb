/* The inline call of sweep.h, which includes this. */
#ifndef TILECORE_DETAIL_SWEEP_H
#define TILECORE_DETAIL_SWEEP_H

TC_BEGIN_DECLS

/* Four bits for each, the first on the right, holding one more than its number. */
#define tc_pack_axes(a, b, c, d, e, f, ...)                                                        \
    ((tc_axes)(((a) + 1) | ((b) + 1) << 4 | ((c) + 1) << 8 | ((d) + 1) << 12 | ((e) + 1) << 16 |   \
               ((f) + 1) << 20))

/* tc_route.kind */
enum {
    TC_ROUTE_NONE,
    TC_ROUTE_VIEW,
    TC_ROUTE_ONE_ROW, /* every row is the same, so one is copied and the pitch is 0 */
    TC_ROUTE_MATRIX,  /* one copy */
    TC_ROUTE_BOX,     /* several copies, and any padding */
};

/* plan.steps. A sweep of one step, with no box, has its tiles worked out already. */
enum { TC_MANY_STEPS, TC_ONE_STEP_OF_VIEWS, TC_ONE_STEP_WITH_COPIES };

void tc_run_steps(const tc_sweep *sweep, const tc_block *block, tc_compute *compute, void *state);
void tc_stage_only_step(const tc_sweep *sweep, tc_tile *tiles);
void tc_drain_only_step(const tc_sweep *sweep, const tc_tile *tiles);
extern const size_t tc_origin[TC_SWEEP_AXES];

TC_INLINE const tc_tensor *tc_operand_tensor(const tc_call *call, const tc_operand *operand)
{
    unsigned port = operand->port - 1U;
    return (port < TC_MAX_INPUTS ? call->args.in[port] : call->args.out[port - TC_MAX_INPUTS]) +
           operand->item;
}

/* As a view, which it remains unless it is then staged. */
TC_INLINE tc_tile tc_only_tile(const tc_call *call, const tc_operand *operand)
{
    const struct tc_route *route = &operand->route;
    tc_tile tile = {NULL, 0, 0, 0, TC_NO_TYPE, 0};
    if (route->kind == TC_ROUTE_NONE)
        return tile;
    tile.dtype = (tc_dtype)route->dtype;
    tile.address = (void *)((uintptr_t)tc_operand_tensor(call, operand)->data +
                            ((uintptr_t)operand->offset << tc_dtype_shift(tile.dtype)));
    tile.rows = route->rows;
    tile.cols = route->cols;
    tile.pitch = (size_t)route->row_stride;
    tile.owner = route->owner;
    return tile;
}

TC_INLINE void tc_sweep_run(const tc_sweep *sweep, const tc_block *block, tc_compute *compute,
                            void *state)
{
    const unsigned steps = sweep->plan.steps;
    if (steps == TC_MANY_STEPS || block->index || sweep->plan.at_risk & tc_this_worker.aliased) {
        tc_run_steps(sweep, block, compute, state);
        return;
    }
    const tc_holdings before = tc_this_worker.held;
    const tc_call *call = block->call;
    tc_tile tiles[TC_SWEEP_OPERANDS];
    for (size_t i = 0, operands = sweep->operands; i < operands; i++)
        tiles[i] = tc_only_tile(call, &sweep->operand[i]);
    if (steps == TC_ONE_STEP_WITH_COPIES)
        tc_stage_only_step(sweep, tiles);
    const tc_step step = {sweep, tiles, tc_origin, sweep->length, 0, 0};
    compute(state, &step);
    if (steps == TC_ONE_STEP_WITH_COPIES)
        tc_drain_only_step(sweep, tiles);
    tc_give_back(before);
}

TC_END_DECLS
#endif
