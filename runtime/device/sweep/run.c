/* Running a sweep: the pipeline, on the windows that its walk comes to. */
#include <string.h>
#include <tilecore/detail/pipeline.h>

#include "runtime/device/sweep/walk.h"
#include "runtime/device/worker.h"

const size_t tc_origin[TC_SWEEP_AXES];

static inline size_t side_length(const tc_sweep *sweep, const tc_operand *operand, tc_axes list,
                                 const size_t *count)
{
    size_t length = 1;
    EACH_LISTED (axis, list) {
        const tc_halo *halo = tc_halo_on(sweep, operand, axis);
        length *= halo ? tc_halo_span(halo, count) : axis < sweep->axes ? count[axis] : 1;
    }
    return length;
}

/* The position at which a step's windows start. It is negative in the padding. */
static inline ptrdiff_t halo_start(const tc_halo *halo, const size_t *index)
{
    return (ptrdiff_t)(index[halo->axis] * halo->stride + index[halo->taps] * halo->dilation -
                       halo->before);
}

TC_INLINE tc_global window_at(const tc_operand *operand, size_t offset, size_t rows, size_t cols)
{
    const tc_tensor *tensor = tc_operand_tensor(tc_this_worker.call, operand);
    const tc_dtype dtype = (tc_dtype)operand->route.dtype;
    uint32_t view = tc_this_worker.viewable >> (operand->port - 1) & TC_ACCESS_VIEW;
    return (tc_global){(uintptr_t)tensor->data + (offset << tc_dtype_shift(dtype)),
                       rows,
                       cols,
                       operand->route.row_stride,
                       operand->route.col_stride,
                       tensor,
                       dtype,
                       view | (tc_is_input(operand) ? 0 : TC_ACCESS_WRITE)};
}

/* Of a box, only the start and the shape mean anything. */
TC_INLINE tc_global window_of(const tc_sweep *sweep, const tc_operand *operand, const size_t *index,
                              const size_t *count)
{
    size_t offset = (size_t)operand->offset;
    for (unsigned axis = 0; axis < sweep->axes; axis++)
        offset += index[axis] * (size_t)operand->stride[axis];
    for (unsigned i = 0; operand->flags & TC_HALO && i < sweep->halos; i++) {
        const tc_halo *halo = &sweep->halo[i];
        offset += ((size_t)halo_start(halo, index) - index[halo->axis]) *
                  (size_t)operand->stride[halo->axis];
    }
    return window_at(operand, offset, side_length(sweep, operand, operand->rows, count),
                     side_length(sweep, operand, operand->cols, count));
}

tc_global tc_step_window(const tc_step *step, unsigned operand)
{
    const tc_sweep *sweep = step->sweep;
    if (operand >= sweep->operands || !sweep->operand[operand].route.dtype)
        tc_abort(TC_ERROR_KERNEL, "%s: the sweep has no tensor for operand %u", __func__, operand);
    return window_of(sweep, &sweep->operand[operand], step->index, step->count);
}

/* Copies the part of a tile that is not padding, and fills the rest. */
static void copy_box(const tc_sweep *sweep, const tc_operand *operand, const tc_position *at,
                     tc_tile tile, tc_global window)
{
    tc_box box;
    tc_box_start(&box);
    size_t tile_step = 1, real_elements = 1, tile_offset = 0;
    ptrdiff_t offset = 0;
    for (unsigned side = 0; side < 2; side++) {
        EACH_LISTED (axis, side ? operand->rows : operand->cols) {
            const tc_halo *halo = tc_halo_on(sweep, operand, axis);
            size_t length = axis < sweep->axes ? at->count[axis] : 1, real = length;
            if (halo) {
                length = tc_halo_span(halo, at->count);
                ptrdiff_t start = halo_start(halo, at->index), skipped = MAX(-start, 0);
                real = (size_t)MAX(MIN((ptrdiff_t)length, (ptrdiff_t)halo->size - start) - skipped, 0);
                tile_offset += (size_t)skipped * tile_step;
                offset += real ? skipped * operand->stride[axis] : 0;
            }
            if (real > 1)
                tc_box_extend(&box, real, (ptrdiff_t)tile_step, operand->stride[axis]);
            tile_step *= length;
            real_elements *= real;
        }
    }
    if (real_elements < tile_step)
        tc_fill_with(tile, sweep->fill);
    if (real_elements == 0)
        return;
    tile.address = (char *)tile.address + (tile_offset << tc_dtype_shift(tile.dtype));
    tc_box_copy(&box, tile, tc_global_strided(window, offset, 0, 0, 0, 0), tc_is_input(operand),
                tc_start_any_copy);
}

/* A tile for a window that is no view. Starts its copy if it is an input, and a matrix. */
TC_INLINE tc_tile stage(const tc_operand *operand, tc_feed *feed, tc_global window)
{
    const size_t rows = window.rows;
    const bool one_row = operand->route.kind == TC_ROUTE_ONE_ROW;
    window.rows = one_row ? 1 : rows;
    tc_tile tile = tc_feed_tile(feed, window.dtype, window.rows, window.cols);
    if (tc_is_input(operand) && operand->route.kind != TC_ROUTE_BOX)
        tc_start_copy(tile, window, true);
    tile.rows = rows;
    tile.pitch = one_row ? 0 : tile.cols;
    return tile;
}

void tc_stage_only_step(const tc_sweep *sweep, tc_tile *tiles)
{
    for (unsigned i = 0; i < sweep->operands; i++) {
        const tc_operand *operand = &sweep->operand[i];
        const struct tc_route *route = &operand->route;
        if (route->kind == TC_ROUTE_NONE)
            continue;
        tc_global window = window_at(operand, (size_t)operand->offset, route->rows, route->cols);
        if (route->kind == TC_ROUTE_VIEW) {
            TC_CHECKED(tiles[i] = tc_view_of(window, route->owner));
            continue;
        }
        tc_feed feed = tc_feed_open(i, route->bytes, false);
        tiles[i] = stage(operand, &feed, window);
        tiles[i].owner |= route->owner;
    }
    if (tc_this_worker.copies_in_flight)
        tc_copy_wait();
}

void tc_drain_only_step(const tc_sweep *sweep, const tc_tile *tiles)
{
    for (unsigned i = 0; i < sweep->operands; i++) {
        const tc_operand *operand = &sweep->operand[i];
        if (!tc_is_input(operand) && operand->route.kind > TC_ROUTE_VIEW)
            tc_start_copy(tiles[i],
                          window_at(operand, (size_t)operand->offset, tiles[i].rows, tiles[i].cols),
                          false);
    }
    if (tc_this_worker.copies_in_flight)
        tc_copy_wait();
}

/* An operand's buffers, and the window that it was last given a tile for. */
typedef struct supply {
    tc_feed feed;
    tc_global window;
    tc_tile tile;
} supply;

typedef struct run {
    const tc_sweep *sweep;
    tc_compute *compute;
    void *state;
    tc_walk walk; /* a step ahead of `now` */
    tc_position now;
    bool started;
    supply *supplies;
    tc_tile *tiles, *next_tiles;
} run;

static void place(const run *r, unsigned i, const tc_position *at, tc_tile *tile)
{
    const tc_operand *operand = &r->sweep->operand[i];
    const struct tc_route *route = &operand->route;
    if (route->kind == TC_ROUTE_NONE || at->unfinished & operand->only_last) {
        *tile = (tc_tile){0};
        return;
    }
    const tc_global window = window_of(r->sweep, operand, at->index, at->count);
    if (route->kind == TC_ROUTE_VIEW) {
        *tile = tc_view_of(window, route->owner);
        return;
    }
    supply *s = &r->supplies[i];
    /* A broadcast row, say, is still there when only the rows that it is repeated over move. */
    bool held = tc_is_input(operand) && route->kind != TC_ROUTE_BOX &&
                window.address == s->window.address && window.cols == s->window.cols &&
                window.rows <= s->window.rows;
    if (!held) {
        s->window = window;
        s->tile = stage(operand, &s->feed, window);
        if (route->kind == TC_ROUTE_BOX && tc_is_input(operand))
            copy_box(r->sweep, operand, at, s->tile, window);
        s->tile.owner |= route->owner;
    }
    *tile = s->tile;
    tile->rows = window.rows;
}

static bool has_moved(const tc_operand *operand, const tc_position *at)
{
    return at->changed & (operand->route.moves_with | TC_FIRST_STEP);
}

static bool locate(void *state)
{
    run *r = state;
    bool first = !r->started;
    r->started = true;
    return first || tc_walk_on(&r->walk, r->sweep);
}

static void fetch(void *state, bool ahead)
{
    const run *r = state;
    const tc_position *at = ahead ? &r->walk.at : &r->now;
    for (unsigned i = 0; i < r->sweep->operands; i++)
        if (tc_is_input(&r->sweep->operand[i]) && has_moved(&r->sweep->operand[i], at))
            place(r, i, at, ahead ? &r->next_tiles[i] : &r->tiles[i]);
}

static void compute(void *state)
{
    const run *r = state;
    const tc_sweep *sweep = r->sweep;
    const tc_position *now = &r->now;
    for (unsigned i = 0; i < sweep->operands; i++) {
        if (tc_is_input(&sweep->operand[i]))
            tc_wait_for(r->tiles[i].owner);
        else if (has_moved(&sweep->operand[i], now))
            place(r, i, now, &r->tiles[i]);
    }
    const tc_holdings before = tc_this_worker.held;
    r->compute(r->state,
               &(tc_step){sweep, r->tiles, now->index, now->count, now->begun, now->unfinished});
    tc_give_back(before);
    for (unsigned i = 0; i < sweep->operands; i++) {
        const tc_operand *operand = &sweep->operand[i];
        if (tc_is_input(operand) || operand->route.kind <= TC_ROUTE_VIEW || !r->tiles[i].rows ||
            !has_moved(operand, &r->walk.at))
            continue;
        if (operand->route.kind == TC_ROUTE_BOX)
            copy_box(sweep, operand, now, r->tiles[i], r->supplies[i].window);
        else
            tc_start_copy(r->tiles[i], r->supplies[i].window, false);
    }
}

static void advance(void *state)
{
    run *r = state;
    const tc_position *next = &r->walk.at;
    for (unsigned axis = 0; axis < r->sweep->axes; axis++) {
        r->now.index[axis] = next->index[axis];
        r->now.count[axis] = next->count[axis];
    }
    r->now.begun = next->begun;
    r->now.unfinished = next->unfinished;
    r->now.changed = next->changed;
    for (unsigned i = 0; !tc_engine.serial && i < r->sweep->operands; i++)
        if (tc_is_input(&r->sweep->operand[i]))
            r->tiles[i] = r->next_tiles[i];
}

static void run_tasks(const tc_sweep *sweep, tc_range tasks, tc_compute *compute_step, void *state)
{
    const unsigned room = sweep->operands + 1; /* An array cannot be empty. */
    supply supplies[room];
    tc_tile tiles[room], next_tiles[room];
    run r;
    r.sweep = sweep, r.compute = compute_step, r.state = state, r.started = false;
    r.supplies = supplies, r.tiles = tiles, r.next_tiles = next_tiles;
    const tc_holdings before = tc_this_worker.held;
    for (unsigned i = 0; i < sweep->operands; i++) {
        const struct tc_route *route = &sweep->operand[i].route;
        if (route->kind <= TC_ROUTE_VIEW)
            continue;
        supplies[i].feed = tc_feed_open(i, route->bytes, route->buffers == 2);
        supplies[i].window.address = UINTPTR_MAX;
    }
    tc_walk_begin(&r.walk, sweep, tasks);
    tc_pipeline(&r, locate, fetch, compute, advance);
    tc_give_back(before);
}

/* For a launch that works in place where the plan did not, so that a view must now be staged. */
static __attribute__((noinline)) void run_replanned(const tc_sweep *planned, tc_range tasks,
                                                    tc_compute *compute_step, void *state)
{
    tc_sweep sweep;
    memcpy(&sweep, planned, offsetof(tc_sweep, operand) + planned->operands * sizeof(tc_operand));
    tc_status status = tc_sweep_replan(&sweep, tc_this_worker.call);
    if (status != TC_OK)
        tc_abort(status, "the sweep's tiles do not fit local memory when it works in place");
    run_tasks(&sweep, tasks, compute_step, state);
}

void tc_run_steps(const tc_sweep *sweep, const tc_block *block, tc_compute *compute_step,
                  void *state)
{
    if (sweep->plan.tasks == 0)
        tc_abort(TC_ERROR_KERNEL, "tc_sweep_run: the sweep was never planned");
    tc_range tasks = tc_block_share(block, sweep->plan.tasks);
    if (tasks.count == 0)
        return;
    if (sweep->plan.at_risk & tc_this_worker.aliased && sweep->call != block->call)
        run_replanned(sweep, tasks, compute_step, state);
    else
        run_tasks(sweep, tasks, compute_step, state);
}
