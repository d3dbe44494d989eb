#include "runtime/device/sweep/walk.h"

static inline void move_to(tc_walk *walk, const tc_sweep *sweep, unsigned axis, size_t index)
{
    tc_position *at = &walk->at;
    size_t left = walk->end[axis] - index, count = MIN(sweep->tile[axis], left);
    at->changed |= (unsigned)(index != at->index[axis] || count != at->count[axis]) << axis;
    at->unfinished = (at->unfinished & ~(1U << axis)) | (unsigned)(count < left) << axis;
    at->short_of_tile = (at->short_of_tile & ~(1U << axis)) | (unsigned)(count < sweep->tile[axis])
                                                                  << axis;
    at->index[axis] = index;
    at->count[axis] = count;
}

/* The taps at which some window of the step meets more than padding; or else just one. */
static tc_range real_taps(const tc_halo *halo, const tc_position *at, size_t taps)
{
    size_t first_start = at->index[halo->axis] * halo->stride;
    size_t last_start = first_start + (at->count[halo->axis] - 1) * halo->stride;
    size_t past_real = halo->before + halo->size;
    size_t first =
        last_start < halo->before ? howmany(halo->before - last_start, halo->dilation) : 0;
    size_t end = first_start < past_real ? howmany(past_real - first_start, halo->dilation) : 0;
    end = MIN(end, taps);
    return first < end ? (tc_range){first, end - first} : (tc_range){0, MIN(taps, 1)};
}

/* Goes to the first tile of the part on each axis below `outer`. Outermost first, as the taps that
 * matter depend on the outputs. */
static void restart_below(tc_walk *walk, const tc_sweep *sweep, unsigned outer)
{
    for (unsigned axis = outer; axis-- > 0;) {
        if (!(sweep->plan.moving >> axis & 1))
            continue;
        size_t start = walk->part_start[axis];
        tc_range range = {start, MIN(sweep->part[axis], sweep->length[axis] - start)};
        for (const tc_halo *halo = sweep->halo; halo < sweep->halo + sweep->halos; halo++) {
            if (halo->taps != axis || !halo->skips_padding)
                continue;
            range = real_taps(halo, &walk->at, sweep->length[axis]);
            walk->at.changed |= 1U << axis; /* The same tile may no longer be the last. */
        }
        walk->end[axis] = range.first + range.count;
        move_to(walk, sweep, axis, range.first);
    }
    walk->at.begun &= ~0U << outer;
}

void tc_walk_begin(tc_walk *walk, const tc_sweep *sweep, tc_range tasks)
{
    const unsigned axes = sweep->axes;
    walk->tasks_left = tasks.count;
    walk->at.begun = walk->at.unfinished = walk->at.short_of_tile = 0;
    walk->at.changed = ~0U;
    for (unsigned axis = 0; axis < axes; axis++) {
        walk->part_start[axis] = walk->at.index[axis] = 0;
        walk->at.count[axis] = sweep->length[axis];
    }
    for (unsigned axis = 0; tasks.first > 0; axis++) {
        if (sweep->part[axis] >= sweep->length[axis])
            continue;
        size_t parts = howmany(sweep->length[axis], sweep->part[axis]);
        walk->part_start[axis] = tasks.first % parts * sweep->part[axis];
        tasks.first /= parts;
    }
    if (sweep->plan.moving)
        restart_below(walk, sweep, axes);
}

void tc_walk_on(tc_walk *walk, const tc_sweep *sweep)
{
    tc_position *at = &walk->at;
    unsigned axis = 0;
    at->changed = 0;
    if (at->unfinished) {
        while (!(at->unfinished >> axis & 1))
            axis++;
        move_to(walk, sweep, axis, at->index[axis] + at->count[axis]);
        at->begun |= 1U << axis;
    } else {
        walk->tasks_left--;
        while ((walk->part_start[axis] += sweep->part[axis]) >= sweep->length[axis])
            walk->part_start[axis++] = 0;
        axis = sweep->axes;
    }
    if (at->begun & ((1U << axis) - 1) || axis == sweep->axes || sweep->halos)
        restart_below(walk, sweep, axis);
}
