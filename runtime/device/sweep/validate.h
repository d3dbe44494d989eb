/* Refusing the descriptions of a sweep that would run to a wrong result. */
#ifndef RUNTIME_DEVICE_SWEEP_VALIDATE_H
#define RUNTIME_DEVICE_SWEEP_VALIDATE_H

#include "runtime/device/sweep/shape.h"

#define TC_UNEVEN_WINDOW                                                                           \
    "operand %u of the sweep has no window, as its rows or columns are unevenly spaced"

static inline void tc_require_limits(const tc_sweep *sweep)
{
    if (sweep->axes > TC_SWEEP_AXES || sweep->operands > TC_SWEEP_OPERANDS ||
        sweep->halos > TC_SWEEP_HALOS || !sweep->call)
        tc_abort(TC_ERROR_ARGUMENT,
                 "a sweep needs its call, and has at most %d axes, %d operands and %d halos",
                 TC_SWEEP_AXES, TC_SWEEP_OPERANDS, TC_SWEEP_HALOS);
}

/* Before planning, which indexes by their axes. */
tc_status tc_validate_halos(const tc_sweep *sweep);
/* Once they have their tiles and routes. */
tc_status tc_validate_operands(const tc_sweep *sweep);

#endif
