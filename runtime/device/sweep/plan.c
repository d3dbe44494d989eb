/* Planning a sweep: its axes, the parts that share it among blocks, and the tiles that fit. */
#include <string.h>
#include <tilecore/context.h>

#include "runtime/device/sweep/validate.h"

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
    if (first > sweep->axes || sweep->axes > TC_SWEEP_AXES || sweep->operands > TC_SWEEP_OPERANDS)
        tc_abort(TC_ERROR_ARGUMENT, "%s: cannot merge from axis %u of %u, with %u operands",
                 __func__, first, sweep->axes, sweep->operands);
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
    if (axis >= TC_SWEEP_AXES)
        tc_abort(TC_ERROR_ARGUMENT, "%s: there is no axis %u", __func__, axis);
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

void tc_sweep_suit_caches(tc_sweep *sweep, unsigned free_axes)
{
    if (!tc_engine.suit_caches)
        return;
    for (unsigned axis = 0; axis < MIN(sweep->axes, TC_SWEEP_AXES); axis++) {
        if (free_axes >> axis & 1) {
            sweep->part[axis] = longest_tile(sweep, axis);
            sweep->tile[axis] = MIN(MAX(sweep->tile[axis], 1), sweep->part[axis]);
        }
    }
    tc_sweep_bytes(sweep);
    tc_engine.suit_caches(sweep, free_axes);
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

/* Every axis of an output's sums stays in one task. Other axes that make no tile, or whose tile is
 * given, give a task for each step. Rows and then columns are cut until the blocks are even. */
static void choose_parts(tc_sweep *sweep, const tile_axes *listed)
{
    size_t tasks = 1;
    for (unsigned axis = 0; axis < sweep->axes; axis++) {
        size_t *part = &sweep->part[axis];
        for (unsigned i = 0; !*part && i < sweep->operands; i++)
            if (tc_is_moved_output(&sweep->operand[i]) && !sweep->operand[i].stride[axis])
                *part = TC_WHOLE;
        if (!*part)
            *part = sweep->tile[axis] ? sweep->tile[axis] : !(listed->mask >> axis & 1);
        tasks *= tc_parts_of(sweep, axis);
    }
    for (unsigned i = listed->count; i-- > 0;) {
        unsigned axis = listed->axis[i];
        if (sweep->part[axis] || 4 * tasks >= 3 * round_up(tasks, sweep->blocks))
            continue;
        size_t cuts = tasks == 1 || sweep->blocks % tasks ? sweep->blocks : sweep->blocks / tasks;
        size_t part = howmany(sweep->length[axis], cuts);
        sweep->part[axis] = i < listed->columns ? round_up(part, PART_UNIT) : part;
        tasks *= tc_parts_of(sweep, axis);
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
    const tile_axes listed = list_tile_axes(sweep);
    sweep->call = call;
    /* The kernel may have taken its scratch already, and sized it by the planned tiles. So that is
     * not counted twice, and those tiles stand in for the parts, which no tile outgrows. */
    const size_t scratch = sweep->scratch;
    size_t part[TC_SWEEP_AXES];
    memcpy(part, sweep->part, sizeof part);
    memcpy(sweep->part, sweep->tile, sizeof part);
    sweep->scratch -= MIN(scratch, tc_this_worker.held.local_bytes);
    TC_TRY(choose_tiles(sweep, &listed));
    sweep->scratch = scratch;
    memcpy(sweep->part, part, sizeof part);
    return tc_validate_operands(sweep);
}

static size_t blocks_worth_waking(const tc_sweep *sweep)
{
    const size_t enough = (size_t)tc_device()->workers * LEAST_PER_BLOCK;
    uint64_t elements = 1;
    for (unsigned axis = 0; axis < sweep->axes; axis++)
        elements = MIN(elements * MIN(sweep->length[axis], enough), enough);
    return MAX(howmany((size_t)elements, LEAST_PER_BLOCK), 1);
}

bool tc_sweep_keep(const tc_sweep *sweep, tc_tiling *tiling)
{
    const size_t bytes = tc_kept_bytes(sweep);
    if (tiling->data_bytes + tiling->sweep_bytes + bytes > TC_PLAN_ROOM)
        return false;
    char *end = (char *)tiling->data + TC_PLAN_ROOM, *earlier = end - tiling->sweep_bytes;
    memmove(earlier - bytes, earlier, tiling->sweep_bytes);
    memcpy(end - bytes, sweep, bytes);
    tiling->sweep_bytes += bytes;
    return true;
}

static tc_status keep_alone(const tc_sweep *sweep, tc_tiling *tiling)
{
    const size_t bytes = tiling->sweep_bytes = tc_kept_bytes(sweep);
    if (tiling->sweep_bytes > TC_PLAN_ROOM)
        return tc_fail(TC_ERROR_UNSUPPORTED,
                       "a plan cannot keep a sweep of %u operands; plan it in the kernel",
                       sweep->operands);
    memcpy((char *)tiling->data + TC_PLAN_ROOM - bytes, sweep, bytes);
    tiling->blocks = sweep->blocks;
    return TC_OK;
}

tc_status tc_sweep_plan(tc_sweep *sweep, tc_tiling *tiling)
{
    sweep->plan.tasks = sweep->plan.steps = 0; /* So that a refused sweep cannot run. */
    tc_require_limits(sweep);
    if (sweep->halos)
        TC_TRY(tc_validate_halos(sweep));
    for (unsigned i = 0; i < sweep->halos; i++)
        sweep->part[sweep->halo[i].taps] = TC_WHOLE;
    if (sweep->blocks != 1)
        tc_sweep_bytes(sweep); /* To find the outputs that are there. */
    const tile_axes listed = list_tile_axes(sweep);
    if (sweep->blocks == 0)
        sweep->blocks = blocks_worth_waking(sweep);
    if (sweep->blocks > 1)
        choose_parts(sweep, &listed);
    sweep->plan.chosen = 0;
    for (unsigned axis = 0; axis < sweep->axes; axis++) {
        sweep->part[axis] = longest_tile(sweep, axis);
        sweep->tile[axis] = MIN(sweep->tile[axis], sweep->part[axis]);
        sweep->plan.chosen |= (uint16_t)(!sweep->tile[axis] << axis);
    }
    TC_TRY(choose_tiles(sweep, &listed));
    if (tc_engine.suit_caches && sweep->plan.chosen & listed.mask)
        tc_engine.suit_caches(sweep, sweep->plan.chosen);
    size_t tasks = 1;
    for (unsigned axis = 0; axis < sweep->axes; axis++)
        tasks *= tc_parts_of(sweep, axis);
    sweep->blocks = MIN(sweep->blocks, tasks);
    TC_TRY(tc_validate_operands(sweep));
    sweep->plan.tasks = tasks;
    sweep->plan.steps = kind_of_steps(sweep);
    return tiling ? keep_alone(sweep, tiling) : TC_OK;
}
