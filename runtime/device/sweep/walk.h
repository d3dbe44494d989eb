/* A block's way through the steps of a sweep: an odometer of tiles inside an odometer of parts. */
#ifndef RUNTIME_DEVICE_SWEEP_WALK_H
#define RUNTIME_DEVICE_SWEEP_WALK_H

#include "runtime/device/sweep/shape.h"

/* In `changed`: the start of a block, at which even an operand that never moves needs a tile. */
enum { TC_FIRST_STEP = 1 << 15 };

/* A step. The masks have a bit for each axis. */
typedef struct tc_position {
    size_t index[TC_SWEEP_AXES], count[TC_SWEEP_AXES];
    unsigned begun, unfinished; /* as in tc_step */
    unsigned short_of_tile;     /* its count is less than a whole tile */
    unsigned changed;           /* since the step before */
} tc_position;

typedef struct tc_walk {
    tc_position at;
    size_t tasks_left;
    size_t part_start[TC_SWEEP_AXES], end[TC_SWEEP_AXES];
} tc_walk;

/* Goes to the first step of some tasks, of which there is at least one. */
void tc_walk_begin(tc_walk *walk, const tc_sweep *sweep, tc_range tasks);

static inline bool tc_walk_has_more(const tc_walk *walk)
{
    return walk->at.unfinished || walk->tasks_left > 1;
}

/* Goes to the next step, which there is. */
void tc_walk_on(tc_walk *walk, const tc_sweep *sweep);

#endif
