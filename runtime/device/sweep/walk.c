#include "runtime/device/sweep/walk.h"

static inline void move_to(tc_walk *walk, const tc_sweep *sweep, unsigned axis, size_t index)
{
    tc_position *at = &walk->at;
    size_t left = walk->end[axis] - index, count = MIN(sweep->tile[axis], left);
    at->changed |= (unsigned)(index != at->index[axis] || count != at->count[axis]) << axis;
    at->unfinished = (at->unfinished & ~(1U << axis)) | (unsigned)(count < left) << axis;
    at->index[axis] = index;
    at->count[axis] = count;
}

/* The taps at which some window of the step meets more than padding; or else just one. */
static tc_range real_taps(const tc_halo *halo, const tc_position *at, size_t taps)
{
    size_t first_start = at->index[halo->axis] * halo->stride;
    size_t last_start = first_start + (at->count[halo->axis] - 1) * halo->stride;
    size_t past_real = halo->before + halo->size;
    size_t first = last_start < halo->before ? howmany(halo->before - last_start, halo->dilation) : 0;
    size_t end = first_start < past_real ? howmany(past_real - first_start, halo->dilation) : 0;
    end = MIN(end, taps);
    return first < end ? (tc_range){first, end - first} : (tc_range){0, MIN(taps, 1)};
}

/* Goes to the first tile of the part on each axis below `outer`. Outermost first, as the taps that
 * matter depend on the outputs. */
static void restart_below(tc_walk *walk, const tc_sweep *sweep, unsigned outer)
{
    unsigned skipping = 0;
    for (unsigned i = 0; i < sweep->halos; i++)
        skipping |= (unsigned)sweep->halo[i].skips_padding << sweep->halo[i].taps;
    for (unsigned axis = outer; axis-- > 0;) {
        size_t start = walk->part_start[axis];
        tc_range range = {start, MIN(sweep->part[axis], sweep->length[axis] - start)};
        for (unsigned i = 0; skipping >> axis & 1 && i < sweep->halos; i++)
            if (sweep->halo[i].taps == axis)
                range = real_taps(&sweep->halo[i], &walk->at, sweep->length[axis]);
        walk->end[axis] = range.first + range.count;
        move_to(walk, sweep, axis, range.first);
    }
    walk->at.begun &= ~0U << outer;
}

void tc_walk_begin(tc_walk *walk, const tc_sweep *sweep, tc_range tasks)
{
    walk->tasks_left = tasks.count;
    walk->at.begun = walk->at.unfinished = 0;
    walk->at.changed = ~0U;
    for (unsigned axis = 0; axis < sweep->axes; axis++) {
        size_t part = sweep->part[axis], start = 0;
        if (tasks.first && part < sweep->length[axis]) {
            size_t parts = howmany(sweep->length[axis], part);
            start = tasks.first % parts * part;
            tasks.first /= parts;
        }
        walk->part_start[axis] = start;
        walk->at.index[axis] = walk->at.count[axis] = 0;
    }
    restart_below(walk, sweep, sweep->axes);
}

bool tc_walk_on(tc_walk *walk, const tc_sweep *sweep)
{
    tc_position *at = &walk->at;
    unsigned axis = 0;
    at->changed = 0;
    if (at->unfinished) {
        while (!(at->unfinished >> axis & 1))
            axis++;
        move_to(walk, sweep, axis, at->index[axis] + at->count[axis]);
        at->begun |= 1U << axis;
        if (axis > 0)
            restart_below(walk, sweep, axis);
        return true;
    }
    if (--walk->tasks_left == 0) {
        at->changed = ~0U;
        return false;
    }
    while ((walk->part_start[axis] += sweep->part[axis]) >= sweep->length[axis])
        walk->part_start[axis++] = 0;
    restart_below(walk, sweep, sweep->axes);
    return true;
}
