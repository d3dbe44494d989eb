/* The inline call of sweep.h, which includes this. */
#ifndef TILECORE_DETAIL_SWEEP_H
#define TILECORE_DETAIL_SWEEP_H

TC_BEGIN_DECLS

/* Four bits for each, the first on the right, holding one more than its number. A seventh is kept
 * so that planning can refuse it. */
#define tc_pack_axes(a, b, c, d, e, f, g, ...)                                                     \
    ((tc_axes)(((a) + 1) | ((b) + 1) << 4 | ((c) + 1) << 8 | ((d) + 1) << 12 | ((e) + 1) << 16 |   \
               ((f) + 1) << 20 | ((g) + 1) << 24))

/* tc_route.kind */
enum {
    TC_ROUTE_NONE,
    TC_ROUTE_VIEW,
    TC_ROUTE_ONE_ROW, /* every row is the same, so one is copied and the pitch is 0 */
    TC_ROUTE_RUN,     /* one copy of adjacent bytes */
    TC_ROUTE_MATRIX,  /* one copy */
    TC_ROUTE_BOX,     /* several copies, and any padding */
};

/* plan.steps. A sweep of one step has its tiles worked out already. */
enum { TC_MANY_STEPS, TC_ONE_STEP_OF_VIEWS, TC_ONE_STEP_WITH_COPIES };

void tc_run_steps(const tc_sweep *sweep, const tc_block *block, tc_compute *compute, void *state);
void tc_stage_only_step(const tc_step *step, tc_tile *tiles);
void tc_drain_only_step(const tc_step *step);
extern const size_t tc_origin[TC_SWEEP_AXES];

/* A plan keeps a sweep without its unused operands. */
static inline size_t tc_kept_bytes(const tc_sweep *sweep)
{
    const size_t bytes = offsetof(tc_sweep, operand) + sweep->operands * sizeof(tc_operand);
    return (bytes + __alignof__(tc_sweep) - 1) & -__alignof__(tc_sweep);
}

static inline const tc_sweep *tc_sweep_after(const tc_sweep *kept)
{
    return (const tc_sweep *)((const char *)kept + tc_kept_bytes(kept));
}

/* A call's outputs follow its inputs, as ports do. */
TC_INLINE const tc_tensor *tc_operand_tensor(const tc_call *call, const tc_operand *operand)
{
    const char *ports = (const char *)&call->args + offsetof(tc_args, in);
    return *(const tc_tensor *const *)(ports + (operand->port - 1) * sizeof(void *)) +
           operand->item;
}

/* The address of an element. */
TC_INLINE uintptr_t tc_operand_at(const tc_call *call, const tc_operand *operand, size_t offset)
{
    return (uintptr_t)tc_operand_tensor(call, operand)->data + (offset << operand->route.shift);
}

TC_INLINE void tc_sweep_run(const tc_sweep *sweep, const tc_block *block, tc_compute *compute,
                            void *state)
{
#ifdef __OPTIMIZE_SIZE__
    const unsigned steps = TC_MANY_STEPS; /* which spares each kernel the code below */
#else
    const unsigned steps = TC_LIKELY(sweep) ? sweep->plan.steps : (unsigned)TC_MANY_STEPS;
#endif
    if (steps == TC_MANY_STEPS || block->index || sweep->plan.at_risk & tc_this_worker.aliased) {
        tc_run_steps(sweep, block, compute, state);
        return;
    }
    const tc_holdings before = tc_this_worker.held;
    const tc_call *call = block->call;
    tc_tile tiles[TC_SWEEP_OPERANDS];
    const tc_operand *operand = sweep->operand;
    for (tc_tile *tile = tiles, *end = tile + sweep->operands; tile != end; tile++, operand++) {
        const __typeof__(operand->route) *route = &operand->route;
        if (TC_UNLIKELY(route->kind == TC_ROUTE_NONE)) {
            const tc_tile none = {NULL, 0, 0, 0, TC_NO_TYPE, 0};
            *tile = none;
            continue;
        }
        /* As a view, which it remains unless it is then staged. */
        tile->address = (void *)tc_operand_at(call, operand, (size_t)operand->offset);
        tile->rows = route->rows;
        tile->cols = route->cols;
        tile->pitch = (size_t)route->row_stride;
        tile->dtype = (tc_dtype)route->dtype;
        tile->owner = route->owner;
    }
    const tc_step step = {sweep, tiles, tc_origin, sweep->length, 0, 0};
    if (steps == TC_ONE_STEP_WITH_COPIES)
        tc_stage_only_step(&step, tiles);
    compute(state, &step);
    if (steps == TC_ONE_STEP_WITH_COPIES)
        tc_drain_only_step(&step);
    tc_give_back(before);
}

TC_END_DECLS
#endif
