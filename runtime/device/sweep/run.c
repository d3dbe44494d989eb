/* Running a sweep of many steps: the pipeline, on the windows that its walk comes to. */
#include <string.h>

#include "runtime/device/sweep/tiles.h"
#include "runtime/device/sweep/walk.h"

/* An operand that gets tiles. */
typedef struct supply {
    const tc_operand *operand;
    tc_tile *tile; /* that `compute` sees */
    unsigned moves_with;
    uintptr_t data; /* its tensor's */
    tc_feed feed;
    /* The window that its buffer was last given. */
    uintptr_t address;
    size_t rows, cols;
    tc_tile ahead; /* of an input: the next step's tile, if copies overlap the compute */
} supply;

typedef struct run {
    const tc_sweep *sweep;
    tc_compute *compute;
    void *state;
    supply *inputs, *outputs, *end;
    bool located, advanced; /* at least once */
    /* If copies overlap the compute, the walk is a step ahead, and `now` points to `behind`. */
    const tc_position *now;
    tc_step step;
    tc_walk walk;
    tc_position behind;
} run;

static inline tc_step step_at(const tc_sweep *sweep, const tc_tile *tiles, const tc_position *at)
{
    return (tc_step){sweep, tiles, at->index, at->count, at->begun, at->unfinished};
}

static inline void place(supply *s, const tc_step *step, unsigned short_of_tile, tc_tile *tile)
{
    const tc_sweep *sweep = step->sweep;
    const tc_operand *operand = s->operand;
    const struct tc_route *route = &operand->route;
    size_t offset = tc_offset_at(sweep, operand, step->index), rows = route->rows,
           cols = route->cols;
    if (TC_UNLIKELY(step->unfinished & operand->only_last)) {
        tile->rows = 0;
        return;
    }
    if (operand->flags & TC_HALO)
        offset += tc_halo_offset(sweep, operand, step->index);
    if (short_of_tile & s->moves_with) {
        rows = tc_side_length(sweep, operand, operand->rows, step->count);
        cols = tc_side_length(sweep, operand, operand->cols, step->count);
    }
    const uintptr_t address = s->data + (offset << route->shift);
    tile->rows = rows;
    if (route->kind == TC_ROUTE_VIEW) {
        tile->address = (void *)address;
        tile->cols = cols;
        tile->pitch = rows == 1 ? cols : (size_t)route->row_stride;
        tc_note_view(operand, tile);
        return;
    }
    /* A broadcast row, say, is still there when only the rows that it is repeated over move. */
    if (address == s->address && cols == s->cols && rows <= s->rows && tc_is_input(operand) &&
        route->kind != TC_ROUTE_BOX)
        return;
    s->address = address, s->rows = rows, s->cols = cols;
    tile->address = (void *)address;
    tile->cols = tile->pitch = cols;
    tc_stage(step, operand, &s->feed, tile);
}

/* Places the tiles of the supplies that have moved. */
static void place_all(supply *s, const supply *end, const tc_step *step, const tc_position *at,
                      bool ahead)
{
    const unsigned changed = at->changed, short_of_tile = at->short_of_tile;
    for (; s != end; s++)
        if (changed & s->moves_with)
            place(s, step, short_of_tile, ahead ? &s->ahead : s->tile);
}

TC_INLINE bool locate(void *state)
{
    run *r = state;
    bool first = !r->located, more = first || tc_walk_has_more(&r->walk);
    r->located = true;
    if (more && !first && !tc_engine.serial)
        tc_walk_on(&r->walk, r->sweep);
    return more;
}

TC_INLINE void fetch(void *state, bool ahead)
{
    const run *r = state;
    if (ahead) {
        const tc_step next = step_at(r->sweep, NULL, &r->walk.at);
        place_all(r->inputs, r->outputs, &next, &r->walk.at, true);
    } else {
        place_all(r->inputs, r->outputs, &r->step, r->now, false);
    }
}

TC_INLINE void compute(void *state)
{
    const run *r = state;
    for (const supply *s = r->inputs; tc_this_worker.copies_in_flight && s != r->outputs; s++)
        tc_wait_for(s->tile->owner);
    place_all(r->outputs, r->end, &r->step, r->now, false);
    const tc_holdings before = tc_this_worker.held;
    r->compute(r->state, &r->step);
    tc_give_back(before);
    /* An output leaves unless the next step is along an axis that it does not move with. */
    const unsigned unfinished = r->step.unfinished, next_axis = unfinished & -unfinished;
    for (const supply *s = r->outputs; s != r->end; s++)
        if (s->operand->route.kind != TC_ROUTE_VIEW && !(next_axis & ~s->moves_with))
            tc_drain(&r->step, s->operand, s->tile, s->address);
}

TC_INLINE void advance(void *state)
{
    run *r = state;
    if (!tc_engine.serial) {
        r->behind = r->walk.at;
        for (supply *s = r->inputs; s != r->outputs; s++)
            *s->tile = s->ahead;
    } else if (r->advanced) {
        tc_walk_on(&r->walk, r->sweep);
    }
    r->advanced = true;
    r->step.begun = r->now->begun;
    r->step.unfinished = r->now->unfinished;
}

/* Inputs fill the array from its start, and outputs from its end. */
static inline void open_supplies(run *r, supply *supplies, tc_tile *tiles)
{
    const tc_sweep *sweep = r->sweep;
    supply *inputs_end = supplies, *outputs = supplies + sweep->operands;
    for (unsigned i = 0; i < sweep->operands; i++) {
        const tc_operand *operand = &sweep->operand[i];
        const struct tc_route *route = &operand->route;
        tiles[i] = (tc_tile){.dtype = route->kind ? (tc_dtype)route->dtype : TC_NO_TYPE,
                             .owner = route->owner};
        supply *s = tc_is_input(operand) ? inputs_end++ : --outputs;
        s->operand = operand;
        s->tile = &tiles[i];
        s->moves_with = route->kind ? route->moves_with | TC_FIRST_STEP : 0;
        s->data = route->kind ? tc_operand_at(tc_this_worker.call, operand, 0) : 0;
        s->rows = s->cols = s->address = 0;
        if (!tc_engine.serial)
            s->ahead = tiles[i];
        if (route->kind > TC_ROUTE_VIEW)
            s->feed = tc_feed_open(i, route->bytes, route->buffers == 2);
    }
    r->inputs = supplies, r->outputs = outputs, r->end = supplies + sweep->operands;
}

static void run_tasks(const tc_sweep *sweep, tc_range tasks, tc_compute *compute_step, void *state)
{
    const unsigned room = sweep->operands + 1; /* An array cannot be empty. */
    const tc_holdings before = tc_this_worker.held;
    supply supplies[room];
    tc_tile tiles[room];
    run r;
    r.sweep = sweep, r.compute = compute_step, r.state = state;
    r.located = r.advanced = false;
    r.now = tc_engine.serial ? &r.walk.at : &r.behind;
    r.step = (tc_step){sweep, tiles, r.now->index, r.now->count, 0, 0};
    open_supplies(&r, supplies, tiles);
    tc_walk_begin(&r.walk, sweep, tasks);
    tc_pipeline(&r, locate, fetch, compute, advance);
    tc_give_back(before);
}

/* For a launch that works in place where the plan did not, so that a view must now be staged. */
static __attribute__((noinline)) void run_replanned(const tc_sweep *planned, tc_range tasks,
                                                    tc_compute *compute_step, void *state)
{
    tc_sweep sweep;
    memcpy(&sweep, planned, tc_kept_bytes(planned));
    tc_status status = tc_sweep_replan(&sweep, tc_this_worker.call);
    if (status != TC_OK)
        tc_abort(status, "working in place needs smaller tiles than the sweep planned, and %s",
                 status == TC_ERROR_LOCAL_MEMORY
                     ? "none fit local memory"
                     : "with those an output would leave before its sums were done");
    run_tasks(&sweep, tasks, compute_step, state);
}

void tc_run_steps(const tc_sweep *sweep, const tc_block *block, tc_compute *compute_step,
                  void *state)
{
    if (!sweep || sweep->plan.tasks == 0)
        tc_abort(TC_ERROR_KERNEL, "tc_sweep_run: the sweep was never planned, or was refused");
    tc_range tasks = tc_block_share(block, sweep->plan.tasks);
    if (tasks.count == 0)
        return;
    if (sweep->plan.at_risk & tc_this_worker.aliased && sweep->call != block->call)
        run_replanned(sweep, tasks, compute_step, state);
    else
        run_tasks(sweep, tasks, compute_step, state);
}
