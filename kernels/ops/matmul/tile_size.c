/* The tile of a product that fits the local buffer and costs least in copies and steps.
 *
 * For each width, there are two kinds to try. With the whole depth, a panel of B stays while the
 * rows of A pass by. With less, a tile of sums stays while both pass by. */
#include "kernels/ops/costs.h"
#include "kernels/ops/matmul/driver.h"

enum {
    /* Widths go up by one strip as far as this many, and then double, to keep the search short. */
    STRIPS_TRIED_SINGLY = 8,
    /* A taller tile of sums leaves too little room for the depth. */
    TALLEST_WITH_CUT_DEPTH = 32 * TC_TILE_ROWS,
    /* Of dot products that are cut: each stretch of B is copied again for so many rows. */
    CUT_DOT_ROWS = 2 * TC_DOT_ROWS,
};
/* The search is itself a cost, to BLAS on every call. It ends at a tile that costs no more than
 * this many times the arithmetic alone. */
static const float GOOD_ENOUGH = 1.25F;

typedef struct search {
    tc_sweep *sweep;
    tc_product_plan *plan;
    float tasks;
    bool y_is_crowded;
    tc_product_size best;
    float least; /* 0 until one fits */
} search;

/* Sums that outlast a step wait in Y's tile, unless that is too narrow for them, may be C, or is no
 * place to wait in. */
static void set_tile(const search *s, tc_product_size tile)
{
    tc_sweep *sweep = s->sweep;
    const tc_product_kernels *kernels = s->plan->kernels;
    bool may_be_c =
        sweep->operands > C && (sweep->operand[C].stride[ROWS] || sweep->length[ROWS] == 1);
    sweep->tile[ROWS] = tile.rows;
    sweep->tile[COLS] = tile.cols;
    sweep->tile[DEPTH] = tile.depth;
    s->plan->sums_apart =
        tile.depth < sweep->part[DEPTH] && !(sweep->operand[Y].flags & TC_UNMOVED) &&
        (kernels->sum_shift > kernels->element_shift || may_be_c || s->y_is_crowded);
    sweep->operand[Y].scratch = (uint16_t)(s->plan->sums_apart << kernels->sum_shift);
}

/* As many pieces as `most` would make, as equal as multiples of `unit` can be. */
static size_t evened(size_t total, size_t most, size_t unit)
{
    if (most >= total)
        return total;
    most = most > unit ? round_down(most, unit) : most;
    return MIN(most, round_up(howmany(total, howmany(total, most)), unit));
}

/* Register tiles one row lower than the tallest are as good, and from two of those up any height is
 * a sum of good ones. */
static size_t evened_rows(size_t total, size_t most)
{
    return evened(total, most, most < 2 * (TC_TILE_ROWS - 1) ? TC_TILE_ROWS : 1);
}

static float cost_of_arithmetic(const tc_sweep *sweep, const tc_product_kernels *kernels)
{
    const size_t *part = sweep->part, *tile = sweep->tile;
    size_t down = howmany(part[ROWS], tile[ROWS]), whole_across = (part[COLS] - 1) / tile[COLS];
    size_t stretches = howmany(part[DEPTH], tile[DEPTH]);
    /* A low tile waits for B for about as long as another row would take. */
    tc_product_size strip = {part[ROWS] + (tile[ROWS] < TC_TILE_ROWS ? down : 0), tile[COLS],
                             tile[DEPTH]};
    float cost = (float)whole_across * tc_cost_of_tiles(kernels, strip);
    strip.cols = part[COLS] - whole_across * tile[COLS];
    return (cost + tc_cost_of_tiles(kernels, strip)) * (float)stretches;
}

/* Tries the tile with one axis made as long as fits. */
static void consider(search *s, tc_product_size tile, unsigned axis)
{
    tc_sweep *sweep = s->sweep;
    set_tile(s, tile);
    if (!tc_sweep_fit(sweep, axis))
        return;
    tile.rows = evened_rows(sweep->part[ROWS], sweep->tile[ROWS]);
    tile.depth = evened(sweep->part[DEPTH], sweep->tile[DEPTH], 1);
    set_tile(s, tile);
    tc_sweep_bytes(sweep);
    float cost = cost_of_arithmetic(sweep, s->plan->kernels) * s->tasks + tc_cost_of_moving(sweep);
    if (s->least == 0 || cost < s->least)
        s->least = cost, s->best = tile;
}

static bool is_good_enough(const search *s)
{
    const size_t *part = s->sweep->part;
    const tc_product_size size = {part[ROWS], part[COLS], part[DEPTH]};
    return s->least > 0 &&
           s->least < GOOD_ENOUGH * s->tasks * tc_cost_of_tiles(s->plan->kernels, size);
}

static void consider_whole_depth(search *s, size_t cols)
{
    consider(s, (tc_product_size){1, cols, s->sweep->part[DEPTH]}, ROWS);
}

static void consider_cut_depth(search *s, size_t cols)
{
    const size_t all_rows = s->sweep->part[ROWS];
    for (size_t rows = TC_TILE_ROWS; rows <= TALLEST_WITH_CUT_DEPTH; rows *= 2) {
        consider(s, (tc_product_size){evened_rows(all_rows, rows), cols, 1}, DEPTH);
        if (rows >= all_rows)
            break;
    }
}

/* Whole strips; then a half and a quarter of one, and even less if nothing has fitted. */
static void each_width(search *s, void consider_width(search *s, size_t cols))
{
    const size_t all = s->sweep->part[COLS];
    const size_t strip = STRIP_REGISTERS * tc_sums_per_register(s->plan->kernels);
    for (size_t cols = strip; cols < all + strip && cols < tc_device()->local_bytes;
         cols += cols < STRIPS_TRIED_SINGLY * strip ? strip : cols)
        consider_width(s, MIN(cols, all));
    for (size_t cols = strip / 2; cols > 0 && !is_good_enough(s); cols /= 2)
        if (cols >= strip / STRIP_REGISTERS || s->least == 0)
            consider_width(s, MIN(cols, all));
}

/* Whole dot products if a few fit, and otherwise stretches of them. */
static void choose_dot_tile(const search *s, tc_product_size part)
{
    tc_sweep *sweep = s->sweep;
    if (tc_sweep_fit(sweep, ROWS) && sweep->tile[ROWS] >= MIN(part.rows, TC_DOT_ROWS)) {
        sweep->tile[ROWS] = evened(part.rows, sweep->tile[ROWS], TC_DOT_ROWS);
        return;
    }
    const size_t lanes = tc_dot_lanes(s->plan->kernels);
    s->plan->cuts_dots = part.depth > lanes;
    sweep->operand[Y].scratch =
        (uint16_t)(s->plan->cuts_dots * lanes << s->plan->kernels->sum_shift);
    sweep->tile[ROWS] = MIN(part.rows, CUT_DOT_ROWS);
    sweep->tile[DEPTH] = MIN(part.depth, lanes);
    while (tc_sweep_bytes(sweep) > tc_device()->local_bytes &&
           sweep->tile[ROWS] * sweep->tile[COLS] > 1) {
        size_t *longer = &sweep->tile[sweep->tile[ROWS] > sweep->tile[COLS] ? ROWS : COLS];
        *longer = howmany(*longer, 2);
    }
    if (s->plan->cuts_dots && tc_sweep_fit(sweep, DEPTH))
        sweep->tile[DEPTH] = evened(part.depth, MAX(sweep->tile[DEPTH], lanes), lanes);
}

static tc_product_size tile_of(const tc_sweep *sweep)
{
    return (tc_product_size){sweep->tile[ROWS], sweep->tile[COLS], sweep->tile[DEPTH]};
}

/* Shorter tiles may need room for their sums, which lower ones then make. */
static void suit_caches(search *s)
{
    tc_sweep *sweep = s->sweep;
    const tc_product_size before = tile_of(sweep);
    tc_sweep_suit_caches(sweep, 1 << DEPTH | 1 << ROWS | 1 << COLS);
    /* The last step can write its sums straight to Y, which saves copying them. */
    s->y_is_crowded = sweep->operand[Y].flags & TC_PACKED;
    sweep->operand[Y].flags &= ~TC_PACKED;
    tc_product_size tile = tile_of(sweep);
    for (set_tile(s, tile); tc_sweep_bytes(sweep) > tc_device()->local_bytes; set_tile(s, tile)) {
        if (tile.rows <= TC_TILE_ROWS) {
            sweep->operand[A].flags &= ~TC_PACKED;
            sweep->operand[B].flags &= ~TC_PACKED;
            s->y_is_crowded = false;
            set_tile(s, before);
            return;
        }
        tile.rows = evened_rows(sweep->part[ROWS], tile.rows * 3 / 4);
    }
}

/* A call for each short row of Y would cost the activation more than a copy of the tile does. */
static void join_rows_for_activation(tc_sweep *sweep, const tc_product_plan *plan)
{
    const uint8_t flags = sweep->operand[Y].flags;
    if (!plan->activation || sweep->tile[COLS] > tc_group_lanes())
        return;
    sweep->operand[Y].flags |= TC_DENSE;
    if (tc_sweep_bytes(sweep) > tc_device()->local_bytes)
        sweep->operand[Y].flags = flags;
}

void tc_choose_product_tile(tc_sweep *sweep, tc_product_plan *plan)
{
    const tc_product_size part = {sweep->part[ROWS], sweep->part[COLS], sweep->part[DEPTH]};
    search s = {.sweep = sweep, .plan = plan};
    set_tile(&s, part);
    s.tasks = tc_steps_from(sweep, 0);
    if (plan->by_dots) {
        choose_dot_tile(&s, part);
        return;
    }
    if (tc_sweep_bytes(sweep) > tc_device()->local_bytes) {
        each_width(&s, consider_whole_depth);
        if (!is_good_enough(&s))
            each_width(&s, consider_cut_depth);
        set_tile(&s, s.best);
    }
    suit_caches(&s);
    join_rows_for_activation(sweep, plan);
}
