/* Gather. A tile spans one axis of the indices and one other axis of the data. It is made in one of
 * two ways: by copying a row for each index, or by picking from a table that holds all the choices.
 */
#include <tilecore/ops/movement.h>

#include "kernels/ops/costs.h"
#include "kernels/ops/movement/indices.h"

enum { OUTPUT, DATA, INDICES, OPERANDS }; /* The first has the first claim to long rows. */

/* The sweep has the axes of the indices, which *pick*; then the data's others, which *ride* along;
 * and last, for a table, the axis of the choices. */
typedef struct gathering {
    int axis;
    size_t choices;
    ptrdiff_t stride; /* between choices */
    bool from_table;
} gathering;

static tc_status gather_infer(const tc_call *call)
{
    const tc_shape *data = &call->args.in[PORT_DATA]->shape,
                   *indices = &call->args.in[PORT_INDICES]->shape;
    int axis = tc_axis_attribute(call);
    tc_shape shape = {.rank = data->rank - 1 + indices->rank};
    if (shape.rank > TC_MAX_RANK)
        return tc_fail(TC_ERROR_SHAPE, "the output would have rank %d; the limit is %d", shape.rank,
                       TC_MAX_RANK);
    for (int i = 0; i < shape.rank; i++)
        shape.dim[i] = i < axis                   ? data->dim[i]
                       : i < axis + indices->rank ? indices->dim[i - axis]
                                                  : data->dim[i + 1 - indices->rank];
    return tc_set_output(call, 0, call->args.in[PORT_DATA]->dtype, &shape);
}

static void add_axes(tc_sweep *sweep, int axis, bool picking)
{
    const tc_args *args = &sweep->call->args;
    const tc_tensor *data = args->in[PORT_DATA], *indices = args->in[PORT_INDICES],
                    *output = args->out[0];
    const unsigned first = sweep->axes;
    for (int i = output->shape.rank; i-- > 0;) {
        if (picking != (i >= axis && i < axis + indices->shape.rank))
            continue;
        ptrdiff_t strides[OPERANDS] = {[OUTPUT] = output->stride[i]};
        if (picking)
            strides[INDICES] = indices->stride[i - axis];
        else
            strides[DATA] = data->stride[i < axis ? i : i + 1 - indices->shape.rank];
        tc_sweep_add_axis(sweep, output->shape.dim[i], strides, first);
    }
    tc_pad_axes(sweep, first + 1);
}

static size_t cost_of_rows(const tc_sweep *sweep, unsigned picking, unsigned riding)
{
    size_t riders = sweep->length[riding];
    return tc_cost_of_step(sweep->length[picking], riders) + COST_PICKED_ROW / riders +
           tc_cost_of_copy(riders, sweep->operand[DATA].stride[riding] != 1) +
           tc_cost_of_copy(riders, sweep->operand[OUTPUT].stride[riding] != 1);
}

static size_t cost_of_table(const tc_sweep *sweep, unsigned picking, unsigned riding,
                            const gathering *g)
{
    /* Each of the three operands may need two buffers. */
    size_t fit =
        tc_device()->local_bytes / 6 / tc_dtype_size(sweep->call->args.in[PORT_DATA]->dtype);
    size_t picks = sweep->length[picking];
    if (g->choices > fit)
        return SIZE_MAX;
    return tc_cost_of_step(picks, sweep->length[riding]) + tc_cost_in_vectors(COST_PICKED, picks) +
           tc_cost_of_copy(g->choices, g->stride != 1) * g->choices / picks +
           tc_cost_of_copy(picks, sweep->operand[OUTPUT].stride[picking] != 1);
}

static void lay_out(tc_sweep *sweep, gathering *g, unsigned first_riding)
{
    unsigned picking = 0, riding = first_riding;
    for (unsigned axis = 1; axis < first_riding; axis++)
        picking = sweep->length[axis] > sweep->length[picking] ? axis : picking;
    size_t least = SIZE_MAX;
    for (unsigned axis = first_riding; axis < sweep->axes; axis++) {
        size_t rows = cost_of_rows(sweep, picking, axis);
        size_t table = cost_of_table(sweep, picking, axis, g);
        if (MIN(rows, table) < least)
            least = MIN(rows, table), riding = axis, g->from_table = table < rows;
    }
    tc_operand *data = &sweep->operand[DATA], *output = &sweep->operand[OUTPUT];
    sweep->operand[INDICES].cols = TC_AXES(picking);
    output->cols = TC_AXES(g->from_table ? picking : riding);
    output->rows = TC_AXES(g->from_table ? riding : picking);
    data->flags = g->from_table ? 0 : TC_UNMOVED;
    data->cols = TC_AXES(riding);
    if (!g->from_table)
        return;
    const unsigned choosing = sweep->axes++;
    sweep->length[choosing] = sweep->part[choosing] = sweep->tile[choosing] = g->choices;
    data->stride[choosing] = g->stride;
    data->cols = TC_AXES(choosing);
    data->rows = TC_AXES(riding);
}

static tc_status gather_tiling(const tc_call *call, tc_tiling *tiling)
{
    gathering *g = TC_TILING_DATA(tiling, gathering);
    const tc_tensor *data = call->args.in[PORT_DATA];
    g->axis = tc_axis_attribute(call);
    g->choices = data->shape.dim[g->axis];
    g->stride = data->stride[g->axis];
    TC_TRY(tc_require_choices(call, g->axis));
    tc_sweep sweep = {.call = call,
                      .operands = OPERANDS,
                      .blocks =
                          tc_blocks_for((float)tc_tensor_count(call->args.out[0]) * COST_PICKED),
                      .operand = {{.port = TC_OUTPUT(0)},
                                  {.port = TC_INPUT(PORT_DATA)},
                                  {.port = TC_INPUT(PORT_INDICES)}}};
    add_axes(&sweep, g->axis, true);
    const unsigned first_riding = sweep.axes;
    add_axes(&sweep, g->axis, false);
    lay_out(&sweep, g, first_riding);
    return tc_sweep_plan(&sweep, tiling);
}

static void compute(void *state, const tc_step *step)
{
    const gathering *g = state;
    const tc_tile output = step->tile[OUTPUT], table = step->tile[DATA];
    if (g->from_table) {
        tc_picks picks = tc_picks_in(step->tile[INDICES], g->choices);
        tc_gather_table[tc_bits_type(output.dtype)](tc_tile_mutable_data(output), output.pitch,
                                                    tc_tile_data(table), table.pitch, output.rows,
                                                    &picks);
        return;
    }
    tc_global row = tc_step_window(step, DATA);
    tc_copy_in_rows(output,
                    tc_global_strided(row, 0, g->choices, row.cols, g->stride, row.col_stride),
                    step->tile[INDICES]);
    tc_copy_wait();
}

static void gather_kernel(const tc_block *block)
{
    tc_check_indices(block, ((const gathering *)block->tiling)->axis);
    tc_sweep_run(block->sweep, block, compute, (void *)block->tiling);
}

TC_OPERATOR(tc_op_gather) = {
    .name = "Gather",
    .inputs = TC_PORTS({.name = "data", .types = TC_ANY_TYPE},
                       {.name = "indices", .types = TC_INDEX_TYPES}),
    .outputs = TC_PORTS({.name = "output"}),
    .attrs = TC_ATTRS(TC_INT_ATTR("axis", 0)),
    .strided = true,
    .infer = gather_infer,
    .tiling = gather_tiling,
    .kernel = gather_kernel,
};
