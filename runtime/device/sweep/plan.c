/* Planning a sweep: its axes, the parts that share it among blocks, and the tiles that fit. */
#include <string.h>
#include <tilecore/context.h>

#include "runtime/device/sweep/shape.h"

enum {
    LEAST_PER_BLOCK = 1024, /* Fewer elements do not repay waking a worker. */
    /* Parts of a row are multiples of this many elements, so that no two share a cache line. */
    PART_UNIT = 64,
    /* Every operand's rows get this many elements before any gets more, so that a tile which is
     * read one way and written the other is not a sliver. */
    LEAST_ROW = 32,
};

_Static_assert(offsetof(tc_sweep, operand[6]) + 96 <= TC_PLAN_ROOM, "sweep.h promises this room");

void tc_sweep_add_axis(tc_sweep *sweep, size_t length, const ptrdiff_t *strides, unsigned first)
{
    if (length == 1)
        return;
    unsigned axis = first;
    bool inside = false;
    for (; axis < sweep->axes; axis++) {
        bool outside = inside = true;
        for (unsigned i = 0; i < sweep->operands; i++) {
            ptrdiff_t held = sweep->operand[i].stride[axis];
            outside &= tc_continues(strides[i], held, sweep->length[axis]);
            inside &= tc_continues(held, strides[i], length);
        }
        if (inside || outside)
            break;
    }
    if (axis == TC_SWEEP_AXES)
        tc_abort(TC_ERROR_SHAPE, "a sweep has at most %d axes", TC_SWEEP_AXES);
    bool added = axis == sweep->axes;
    sweep->axes += added;
    sweep->length[axis] = added ? length : length * sweep->length[axis];
    sweep->part[axis] = sweep->tile[axis] = 0;
    for (unsigned i = 0; (added || inside) && i < sweep->operands; i++)
        sweep->operand[i].stride[axis] = strides[i];
}

static size_t room(void)
{
    return tc_this_worker.call ? tc_free_local() : tc_device()->local_bytes;
}

static size_t longest_tile(const tc_sweep *sweep, unsigned axis)
{
    size_t part = sweep->part[axis], length = MAX(sweep->length[axis], 1);
    return part ? MIN(part, length) : length;
}

bool tc_sweep_fit(tc_sweep *sweep, unsigned axis)
{
    size_t *tile = &sweep->tile[axis], longest = *tile = longest_tile(sweep, axis);
    size_t bytes = tc_sweep_bytes(sweep);
    if (bytes <= room())
        return true;
    *tile = 1;
    const size_t least = tc_sweep_bytes(sweep);
    if (least > room())
        return false;
    /* The bytes grow nearly in proportion, so interpolating takes only a few tries. */
    for (*tile = longest; bytes > room(); bytes = tc_sweep_bytes(sweep))
        *tile = bytes == SIZE_MAX
                    ? howmany(*tile, 16)
                    : 1 + (size_t)((uint64_t)(*tile - 1) * (room() - least) / (bytes - least));
    return true;
}

/* The axes that make tiles: first the columns of every operand, and then the rest. */
typedef struct tile_axes {
    uint8_t axis[TC_SWEEP_AXES];
    unsigned count, columns, mask;
} tile_axes;

static void list_once(tile_axes *listed, const tc_sweep *sweep, tc_axes axes)
{
    EACH_LISTED (axis, axes, sweep) {
        if (!(listed->mask >> axis & 1))
            listed->axis[listed->count++] = (uint8_t)axis;
        listed->mask |= 1U << axis;
    }
}

static tile_axes list_tile_axes(const tc_sweep *sweep)
{
    tile_axes listed = {0};
    for (unsigned i = 0; i < sweep->operands; i++)
        list_once(&listed, sweep, sweep->operand[i].cols);
    listed.columns = listed.count;
    for (unsigned i = 0; i < sweep->operands; i++)
        list_once(&listed, sweep, sweep->operand[i].rows);
    for (unsigned i = 0; i < sweep->halos; i++)
        list_once(&listed, sweep, TC_AXES(sweep->halo[i].taps));
    return listed;
}

static size_t parts_of(const tc_sweep *sweep, unsigned axis)
{
    size_t length = sweep->length[axis], part = sweep->part[axis];
    return part && part < length ? howmany(length, part) : 1;
}

static bool is_moved_output(const tc_operand *operand)
{
    return !tc_is_input(operand) && operand->route.kind != TC_ROUTE_NONE;
}

/* Every axis of an output's sums stays in one task. Other axes that make no tile, or whose tile is
 * given, give a task for each step. Rows and then columns are cut until the blocks are even. */
static void choose_parts(tc_sweep *sweep, const tile_axes *listed)
{
    size_t tasks = 1;
    for (unsigned axis = 0; axis < sweep->axes; axis++) {
        size_t *part = &sweep->part[axis];
        for (unsigned i = 0; !*part && i < sweep->operands; i++)
            if (is_moved_output(&sweep->operand[i]) && !sweep->operand[i].stride[axis])
                *part = TC_WHOLE;
        if (!*part)
            *part = sweep->tile[axis] ? sweep->tile[axis] : !(listed->mask >> axis & 1);
        tasks *= parts_of(sweep, axis);
    }
    for (unsigned i = listed->count; i-- > 0;) {
        unsigned axis = listed->axis[i];
        if (sweep->part[axis] || 4 * tasks >= 3 * round_up(tasks, sweep->blocks))
            continue;
        size_t cuts = tasks == 1 || sweep->blocks % tasks ? sweep->blocks : sweep->blocks / tasks;
        size_t part = howmany(sweep->length[axis], cuts);
        sweep->part[axis] = i < listed->columns ? round_up(part, PART_UNIT) : part;
        tasks *= parts_of(sweep, axis);
    }
}

/* As many tiles as the longest would make, but alike, and in whole vectors where they are long. */
static void even_out(tc_sweep *sweep, unsigned axis, bool columns)
{
    size_t most = sweep->tile[axis], part = sweep->part[axis];
    size_t widest_group = tc_device()->vlen; /* eight registers of bytes */
    size_t unit = !columns                   ? 1
                  : most >= 4 * widest_group ? widest_group
                  : most >= LEAST_ROW        ? LEAST_ROW
                                             : 1;
    if (most < part)
        sweep->tile[axis] = round_up(howmany(part, howmany(part, most - most % unit)), unit);
}

static tc_status choose_tiles(tc_sweep *sweep, const tile_axes *listed)
{
    const unsigned chosen = sweep->plan.chosen;
    for (unsigned axis = 0; axis < sweep->axes; axis++)
        if (chosen >> axis & 1)
            sweep->tile[axis] = listed->mask >> axis & 1 ? sweep->part[axis] : 1;
    if (tc_sweep_bytes(sweep) <= room())
        return TC_OK;
    for (unsigned i = 0; i < listed->count; i++) {
        size_t *tile = &sweep->tile[listed->axis[i]];
        if (chosen >> listed->axis[i] & 1)
            *tile = i < listed->columns ? MIN(*tile, LEAST_ROW) : 1;
    }
    for (unsigned i = 0; i < listed->count; i++)
        if (chosen >> listed->axis[i] & 1 && tc_sweep_fit(sweep, listed->axis[i]))
            even_out(sweep, listed->axis[i], i < listed->columns);
    size_t bytes = tc_sweep_bytes(sweep);
    if (bytes > room())
        return tc_fail(TC_ERROR_LOCAL_MEMORY,
                       "the sweep's tiles need %zu bytes of local memory, and %zu are free", bytes,
                       room());
    return TC_OK;
}

/* Refuses a description under which an operand's tiles would leave out elements, or an output would
 * leave before its sums were done. */
static tc_status check_operand(const tc_sweep *sweep, unsigned number)
{
    const tc_operand *operand = &sweep->operand[number];
    unsigned listed = 0;
    EACH_LISTED (axis, operand->cols, sweep)
        listed |= 1U << axis;
    EACH_LISTED (axis, operand->rows, sweep)
        listed |= 1U << axis;
    bool has_moved = false;
    for (unsigned axis = 0; axis < sweep->axes; axis++) {
        bool strides = operand->stride[axis], steps = sweep->tile[axis] < sweep->length[axis];
        bool needs_listing = strides && (sweep->tile[axis] > 1 || tc_halo_on(sweep, operand, axis));
        bool sums = is_moved_output(operand) && steps && !strides;
        if (needs_listing && !(listed >> axis & 1))
            return tc_fail(TC_ERROR_ARGUMENT,
                           "operand %u of the sweep needs axis %u among its rows or columns",
                           number, axis);
        if (sums && ((has_moved && !(operand->only_last >> axis & 1)) || parts_of(sweep, axis) > 1))
            return tc_fail(TC_ERROR_ARGUMENT,
                           "operand %u of the sweep is summed over axis %u, which must have one "
                           "part and come before the axes that it moves along",
                           number, axis);
        has_moved |= steps && strides;
    }
    return TC_OK;
}

static uint8_t kind_of_steps(const tc_sweep *sweep)
{
    bool copies = !tc_engine.immediate;
    for (unsigned i = 0; i < sweep->operands; i++)
        copies |= sweep->operand[i].route.kind > TC_ROUTE_VIEW;
    return sweep->plan.moving ? TC_MANY_STEPS
           : copies           ? TC_ONE_STEP_WITH_COPIES
                              : TC_ONE_STEP_OF_VIEWS;
}

tc_status tc_sweep_replan(tc_sweep *sweep, const tc_call *call)
{
    tile_axes listed = list_tile_axes(sweep);
    sweep->call = call;
    return choose_tiles(sweep, &listed);
}

static size_t blocks_worth_waking(const tc_sweep *sweep)
{
    const size_t enough = (size_t)tc_device()->workers * LEAST_PER_BLOCK;
    uint64_t elements = 1;
    for (unsigned axis = 0; axis < sweep->axes; axis++)
        elements = MIN(elements * MIN(sweep->length[axis], enough), enough);
    return MAX(howmany((size_t)elements, LEAST_PER_BLOCK), 1);
}

static tc_status keep(const tc_sweep *sweep, tc_tiling *tiling)
{
    size_t bytes = (size_t)((const char *)&sweep->operand[sweep->operands] - (const char *)sweep);
    tiling->sweep_bytes = round_up(bytes, _Alignof(tc_sweep));
    if (tiling->sweep_bytes > TC_PLAN_ROOM)
        return tc_fail(TC_ERROR_UNSUPPORTED,
                       "a plan cannot keep a sweep of %u operands; plan it in the kernel",
                       sweep->operands);
    memcpy((char *)tiling->data + TC_PLAN_ROOM - tiling->sweep_bytes, sweep, bytes);
    tiling->blocks = sweep->blocks;
    return TC_OK;
}

tc_status tc_sweep_plan(tc_sweep *sweep, tc_tiling *tiling)
{
    if (sweep->blocks != 1 || sweep->operands > TC_SWEEP_OPERANDS || sweep->halos > TC_SWEEP_HALOS)
        tc_sweep_bytes(sweep); /* To refuse too much, and to find the outputs that are there. */
    const tile_axes listed = list_tile_axes(sweep);
    if (sweep->blocks == 0)
        sweep->blocks = blocks_worth_waking(sweep);
    if (sweep->blocks > 1)
        choose_parts(sweep, &listed);
    sweep->plan.tasks = 1;
    sweep->plan.chosen = 0;
    for (unsigned axis = 0; axis < MIN(sweep->axes, TC_SWEEP_AXES); axis++) {
        sweep->part[axis] = longest_tile(sweep, axis);
        sweep->tile[axis] = MIN(sweep->tile[axis], sweep->part[axis]);
        sweep->plan.chosen |= (uint16_t)(!sweep->tile[axis] << axis);
        sweep->plan.tasks *= parts_of(sweep, axis);
    }
    sweep->blocks = MIN(sweep->blocks, sweep->plan.tasks);
    TC_TRY(choose_tiles(sweep, &listed));
    for (unsigned i = 0; i < sweep->operands; i++)
        if (sweep->operand[i].route.kind != TC_ROUTE_NONE)
            TC_TRY(check_operand(sweep, i));
    sweep->plan.steps = kind_of_steps(sweep);
    return tiling ? keep(sweep, tiling) : TC_OK;
}
