#include "kernels/ops/movement/indices.h"

tc_status tc_require_choices(const tc_call *call, int axis)
{
    const tc_shape *data = &call->args.in[PORT_DATA]->shape;
    if (data->dim[axis] == 0 || data->dim[axis] > INT32_MAX)
        return tc_fail(TC_ERROR_SHAPE, "data has shape %s; axis %d must have 1 to 2^31-1 elements",
                       tc_shape_format(data).text, axis);
    return TC_OK;
}

void tc_refuse_index(int64_t index, int axis, size_t choices)
{
    tc_abort(TC_ERROR_ARGUMENT, "indices holds %lld, but axis %d of data has %zu elements",
             (long long)index, axis, choices);
}

static void check_tile(void *state, const tc_step *step)
{
    const int axis = *(const int *)state;
    const size_t choices = step->sweep->call->args.in[PORT_DATA]->shape.dim[axis];
    const tc_picks picks = tc_picks_in(*step->tile, choices);
    size_t bad = tc_first_bad_pick(&picks);
    if (bad < picks.count)
        tc_refuse_index(tc_pick(&picks, bad), axis, choices);
}

void tc_check_indices(const tc_block *block, int axis)
{
    tc_sweep sweep = {.call = block->call,
                      .operands = 1,
                      .blocks = block->count,
                      .operand = {{.port = TC_INPUT(PORT_INDICES), .cols = TC_AXES(0)}}};
    tc_add_broadcast_axes(&sweep, &block->call->args.in[PORT_INDICES]->shape, ~0U);
    if (tc_sweep_plan(&sweep, NULL) != TC_OK)
        tc_abort(TC_ERROR_LOCAL_MEMORY, "%s", tc_last_error());
    tc_sweep_run(&sweep, block, check_tile, &axis);
    tc_barrier();
}
