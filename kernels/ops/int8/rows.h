/* Sweeps over rows that are read several times. A tile is whole rows, and one step makes all the
 * passes; a row too long for that is read in pieces, once for each. */
#ifndef KERNELS_OPS_INT8_ROWS_H
#define KERNELS_OPS_INT8_ROWS_H

#include <tilecore/sweep.h>

#include "kernels/ops/sizes.h"

enum { X, Y };
enum { ALONG, PASS, ROWS };

/* Starts a sweep of zeros, over the last axis of a dense first input and output. */
static inline void tc_describe_rows(tc_sweep *sweep, const tc_call *call, size_t least_per_block)
{
    const tc_tensor *x = call->args.in[0];
    size_t count = tc_tensor_count(x), cols = x->shape.rank ? x->shape.dim[x->shape.rank - 1] : 1;
    sweep->call = call;
    sweep->axes = ROWS + 1;
    sweep->operands = Y + 1;
    sweep->blocks = MIN(howmany(count, least_per_block), tc_device()->workers);
    sweep->length[ALONG] = cols, sweep->length[PASS] = 1, sweep->length[ROWS] = count / cols;
    sweep->part[ALONG] = sweep->part[PASS] = sweep->tile[ALONG] = TC_WHOLE;
    sweep->operand[X] = sweep->operand[Y] =
        (tc_operand){.port = TC_INPUT(0),
                     .flags = TC_READ_FIRST,
                     .cols = TC_AXES(ALONG),
                     .rows = TC_AXES(ROWS),
                     .stride = {[ALONG] = 1, [ROWS] = (ptrdiff_t)cols}};
    sweep->operand[Y].port = TC_OUTPUT(0);
    sweep->operand[Y].only_last = 1 << PASS;
}

static inline tc_status tc_plan_passes(tc_sweep *sweep, tc_tiling *tiling, size_t passes)
{
    if (tc_sweep_bytes(sweep) > tc_device()->local_bytes) {
        sweep->length[PASS] = passes;
        sweep->tile[ALONG] = 0;
        sweep->tile[ROWS] = 1;
    }
    return tc_sweep_plan(sweep, tiling);
}

static inline bool tc_makes_pass(const tc_step *step, size_t pass)
{
    return step->sweep->length[PASS] == 1 || step->index[PASS] == pass;
}

#endif
