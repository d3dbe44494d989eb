/* Choosing a window operator's method and tiles. A tile starts as a whole image. One side after
 * another is cut, always the one that costs least: first until the tiles fit the local buffer, and
 * then for as long as that leaves the busiest worker less to do. */
#include "kernels/ops/costs.h"
#include "kernels/ops/window/driver.h"

enum {
    /* More channels than this are cut at multiples of it, which fill the shortest vectors. */
    CHANNEL_UNIT = 16,
    /* With this many tasks for each worker, one more or less hardly matters. */
    ENOUGH_TASKS_EACH = 4,
    /* Under a huge window, a tile at the edge costs the fourth power of its side, and one inside
     * costs a step whatever its size. This side balances them for windows in the thousands. */
    LEAST_SPAN = 12,
};
/* A cut is priced as if it added this share of the cost, and saved at least this share of memory.
 * So of the cuts that add nothing the best saver wins, and one that saves nothing comes last. */
static const float LEAST_ADDED = 0.01F, LEAST_SAVED = 1e-4F;

typedef struct estimate {
    size_t bytes;
    float cost, tasks;
} estimate;

typedef struct search {
    tc_sweep *sweep;
    const void *data;
    const tc_window_method *method;
    unsigned channel_axis; /* that of the outputs' which may be cut: FILTER or GROUP */
    estimate now;
} search;

float tc_tile_points(const tc_sweep *sweep, unsigned first, unsigned last)
{
    float points = 1;
    for (unsigned axis = first; axis <= last; axis++)
        points *= (float)MIN(sweep->tile[axis], sweep->length[axis]);
    return points;
}

static estimate estimate_of(const search *s)
{
    tc_sweep *sweep = s->sweep;
    sweep->scratch = MIN(s->method->scratch(s->method, sweep, s->data), SIZE_MAX / 2);
    size_t bytes = tc_sweep_bytes(sweep); /* The cost may depend on the routes. */
    float cost =
        tc_steps_from(sweep, 0) * (COST_WINDOW_STEP + s->method->cost(s->method, sweep, s->data));
    return (estimate){bytes, cost + tc_cost_of_moving(sweep), tc_steps_from(sweep, OUT_W)};
}

/* The tile that cuts an axis into `times` as many pieces, or its own if it cannot be cut. */
static size_t cut_tile(const search *s, unsigned axis, size_t times)
{
    const size_t length = s->sweep->length[axis], tile = s->sweep->tile[axis];
    if (tile <= 1 || (s->method->planar && (axis < OUT_W || axis >= FILTER)) ||
        (s->method->whole_rows && axis == OUT_W))
        return tile;
    size_t cut =
        MIN(howmany(length, MIN(howmany(length, tile), length / times + 1) * times), tile - 1);
    bool rounds = axis >= FILTER && round_up(cut, CHANNEL_UNIT) < tile;
    return rounds ? round_up(cut, CHANNEL_UNIT) : cut;
}

/* Of the spatial taps only the outermost may shrink, so that they stay in row-major order. */
static unsigned outermost_taps(const tc_sweep *sweep)
{
    unsigned axis = TAP_W + sweep->halos - 1;
    while (axis > TAP_W && sweep->tile[axis] == 1)
        axis--;
    return axis;
}

static float busiest(estimate e, size_t workers)
{
    size_t each = howmany((size_t)MIN(e.tasks, (float)INT32_MAX), workers);
    return e.cost / e.tasks * (float)each;
}

typedef struct cut {
    unsigned axis;
    size_t tile; /* 0 if none was found */
    float price;
    estimate after;
} cut;

/* With no workers, the price is the cost added for the memory saved. */
static void consider(const search *s, cut *best, unsigned axis, size_t times, size_t workers)
{
    size_t *tile = &s->sweep->tile[axis];
    const size_t before = *tile, trial = cut_tile(s, axis, times);
    if (trial == before)
        return;
    *tile = trial;
    const estimate after = estimate_of(s);
    *tile = before;
    float saved = MAX(1 - (float)after.bytes / (float)s->now.bytes, LEAST_SAVED);
    float price =
        workers ? busiest(after, workers) : (after.cost / s->now.cost - 1 + LEAST_ADDED) / saved;
    if ((!best->tile || price < best->price) &&
        (!workers || after.bytes <= tc_device()->local_bytes))
        *best = (cut){axis, trial, price, after};
}

static cut best_cut(const search *s, size_t workers)
{
    const unsigned outputs[] = {s->channel_axis, OUT_D, OUT_H, OUT_W};
    size_t to_fill = workers ? howmany(workers, (size_t)s->now.tasks) : 0;
    cut best = {0};
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        consider(s, &best, outputs[i], 2, workers);
        if (to_fill > 2)
            consider(s, &best, outputs[i], to_fill, workers);
        if (workers && workers % 3 == 0 && to_fill != 3) /* Halves never suit 3 or 6 workers. */
            consider(s, &best, outputs[i], 3, workers);
    }
    const tc_tap_cuts cuts = s->sweep->repeatable ? TC_CUTS_ANY : s->method->cuts;
    if (workers || cuts == TC_CUTS_NONE)
        return best;
    if (cuts != TC_CUTS_PIXELS_FIRST || tc_tile_points(s->sweep, TAP_W, TAP_D) == 1)
        consider(s, &best, TAP_C, 2, 0);
    if (cuts != TC_CUTS_CHANNELS)
        consider(s, &best, outermost_taps(s->sweep), 2, 0);
    return best;
}

/* A pool's window may be far wider than its image. Only the taps at which some output of a tile
 * meets the image are visited, so a tile starts with few outputs, and room for just those taps. */
static void leave_out_padding(tc_sweep *sweep, const tc_halo *halo)
{
    const size_t outputs =
        MIN(howmany(MAX(halo->size, LEAST_SPAN), halo->stride), sweep->tile[halo->axis]);
    const size_t taps = howmany((outputs - 1) * halo->stride + MAX(halo->size, 1), halo->dilation);
    if (halo->skips_padding && taps <= sweep->length[halo->taps] / 2) {
        sweep->tile[halo->axis] = outputs;
        sweep->tile[halo->taps] = taps;
    }
}

/* Returns whether it fits, and sets the number of blocks. */
static bool fit(search *s)
{
    tc_sweep *sweep = s->sweep;
    if (s->method->describe)
        s->method->describe(s->method, sweep, s->data);
    for (unsigned i = 0; i < sweep->operands; i++) {
        sweep->operand[i].cols = s->method->layout[i].cols;
        sweep->operand[i].rows = s->method->layout[i].rows;
    }
    for (unsigned i = 0; i < sweep->halos; i++)
        sweep->halo[i].whole_strides = s->method->planar;
    for (unsigned axis = 0; axis < sweep->axes; axis++)
        sweep->tile[axis] = MAX(sweep->length[axis], 1);
    for (unsigned i = 0; i < sweep->halos; i++)
        leave_out_padding(sweep, &sweep->halo[i]);
    sweep->tile[IMAGE] = 1;
    sweep->tile[GROUP] = s->channel_axis == GROUP ? sweep->tile[GROUP] : 1;

    for (s->now = estimate_of(s); s->now.bytes > tc_device()->local_bytes;) {
        cut next = best_cut(s, 0);
        if (!next.tile)
            return false;
        sweep->tile[next.axis] = next.tile;
        s->now = next.after;
    }
    const size_t workers = sweep->blocks = tc_blocks_for(s->now.cost);
    while (workers > 1 && s->now.tasks < (float)(ENOUGH_TASKS_EACH * workers)) {
        cut next = best_cut(s, workers);
        if (!next.tile || next.price >= busiest(s->now, workers))
            break;
        sweep->tile[next.axis] = next.tile;
        s->now = next.after;
    }
    return true;
}

tc_status tc_window_plan(tc_sweep *sweep, tc_tiling *tiling, const tc_window *window,
                         const tc_window_method *const *methods, const tc_window_method **chosen)
{
    search s = {sweep, tiling->data,
                .channel_axis = window->axis[CHANNELS].stride ? GROUP : FILTER};
    float least = 0;
    *chosen = NULL;
    for (; *methods; methods++) {
        s.method = *methods;
        if (fit(&s) && (!*chosen || busiest(s.now, sweep->blocks) < least)) {
            *chosen = s.method;
            least = busiest(s.now, sweep->blocks);
        }
    }
    if (!*chosen)
        return tc_fail(TC_ERROR_LOCAL_MEMORY, "no part of the layer fits local memory");
    if (s.method != *chosen) {
        s.method = *chosen;
        fit(&s);
    }
    sweep->scratch = s.method->scratch(s.method, sweep, s.data);
    for (unsigned axis = 0; axis < OUT_W; axis++)
        sweep->part[axis] = TC_WHOLE;
    return tc_sweep_plan(sweep, tiling);
}
