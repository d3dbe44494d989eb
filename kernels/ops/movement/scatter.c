/* ScatterRows. The blocks copy the data, and then share its columns: each puts the updates in place
 * in their order, so that those with one index are combined alike every time. */
#include <string.h>
#include <tilecore/ops/movement.h>
#include <tilecore/vector/arithmetic.h>

#include "kernels/ops/movement/copy.h"
#include "kernels/ops/movement/indices.h"

enum { PORT_UPDATES = PORT_INDICES + 1 };
enum { ROWS, COLS };

typedef void combination(tc_tile z, tc_tile x, tc_tile y);

static combination *reduction_of(const tc_call *call)
{
    static const struct {
        const char *name;
        combination *combine;
    } known[] = {
        {"none", NULL}, {"add", tc_add}, {"mul", tc_mul}, {"max", tc_max}, {"min", tc_min}};
    const char *name = tc_attr_string(call, "reduction");
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (!strcmp(name, known[i].name))
            return known[i].combine;
    tc_abort(TC_ERROR_ATTRIBUTE, "reduction is '%s', not none, add, mul, max or min", name);
}

static tc_status infer(const tc_call *call)
{
    const tc_tensor *data = call->args.in[PORT_DATA];
    const tc_shape *indices = &call->args.in[PORT_INDICES]->shape;
    const tc_shape *updates = &call->args.in[PORT_UPDATES]->shape;
    if (data->shape.rank != 2 || indices->rank != 1 ||
        !tc_shape_equal(updates, &TC_SHAPE(indices->dim[0], data->shape.dim[1])))
        return tc_fail(TC_ERROR_SHAPE,
                       "data, indices and updates are %s, %s and %s, not [R,C], [N] and [N,C]",
                       tc_shape_format(&data->shape).text, tc_shape_format(indices).text,
                       tc_shape_format(updates).text);
    if (reduction_of(call) && !(TC_TYPE(data->dtype) & TC_NUMBERS))
        return tc_fail(TC_ERROR_TYPE, "a reduction does not take %s", tc_dtype_name(data->dtype));
    return tc_set_output(call, 0, data->dtype, &data->shape);
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    const tc_tensor *updates = call->args.in[PORT_UPDATES];
    TC_TRY(tc_require_choices(call, 0));
    *TC_TILING_DATA(tiling, combination *) = reduction_of(call);
    tc_sweep sweep = {.call = call,
                      .axes = 2,
                      .operands = 1,
                      .length = {updates->shape.dim[0], updates->shape.dim[1]},
                      .part = {TC_WHOLE},
                      .scratch = TC_LOCAL_ALIGN,
                      .operand = {{.port = TC_INPUT(PORT_UPDATES),
                                   .cols = TC_AXES(COLS),
                                   .rows = TC_AXES(ROWS),
                                   .scratch = (uint16_t)tc_dtype_size(updates->dtype),
                                   .stride = {updates->stride[0], updates->stride[1]}}}};
    return tc_sweep_plan(&sweep, tiling);
}

static ptrdiff_t row_at(const tc_call *call, size_t place, size_t rows)
{
    const int64_t index = tc_global_get_int(
        tc_input(PORT_INDICES), (ptrdiff_t)place * call->args.in[PORT_INDICES]->stride[0]);
    const int64_t row = index < 0 ? index + (int64_t)rows : index;
    if ((uint64_t)row >= rows)
        tc_refuse_index(index, 0, rows);
    return (ptrdiff_t)row;
}

static void compute(void *state, const tc_step *step)
{
    combination *combine = *(combination *const *)state;
    const tc_tensor *output = step->sweep->call->args.out[0];
    const tc_tile updates = step->tile[0];
    if (step->count[ROWS] == 0)
        return;
    const tc_tile combined = tc_scratch(updates.dtype, 1, updates.cols);
    for (size_t i = 0; i < updates.rows; i++) {
        const ptrdiff_t row =
            row_at(step->sweep->call, step->index[ROWS] + i, output->shape.dim[0]);
        const tc_global place = tc_global_strided(
            tc_output(0),
            row * output->stride[0] + (ptrdiff_t)step->index[COLS] * output->stride[1], 1,
            updates.cols, 0, output->stride[1]);
        tc_tile update = tc_tile_view(updates, i, 0, 1, updates.cols);
        if (combine) {
            tc_copy_in(combined, place);
            tc_copy_wait();
            combine(combined, combined, update);
            update = combined;
        }
        tc_copy_out(place, update);
        tc_copy_wait();
    }
}

static __attribute__((noinline)) void copy_data(const tc_block *block)
{
    const tc_tensor *data = block->call->args.in[PORT_DATA], *output = block->call->args.out[0];
    tc_copier copier;
    tc_copier_init(&copier, block);
    tc_sweep *sweep = tc_copy_begin(&copier, PORT_DATA, 0);
    for (int i = 2; i-- > 0;)
        tc_sweep_add_axis(sweep, data->shape.dim[i],
                          (ptrdiff_t[]){output->stride[i], data->stride[i]}, 0);
    tc_copy_run(&copier);
}

static void kernel(const tc_block *block)
{
    const size_t rows = block->call->args.out[0]->shape.dim[0];
    for (size_t i = 0; i < block->sweep->length[ROWS]; i++) /* before anything is written */
        row_at(block->call, i, rows);
    if (block->call->args.in[PORT_DATA]->data != block->call->args.out[0]->data) {
        copy_data(block);
        tc_barrier();
    }
    tc_sweep_run(block->sweep, block, compute, (void *)block->tiling);
}

TC_OPERATOR(tc_op_scatter_rows) = {
    .name = "ScatterRows",
    .inputs = TC_PORTS({.name = "data", .types = TC_ANY_TYPE},
                       {.name = "indices", .types = TC_INDEX_TYPES}, {.name = "updates"}),
    .outputs = TC_PORTS({.name = "output"}),
    .attrs = TC_ATTRS(TC_STRING_ATTR("reduction", "none")),
    .strided = true,
    .in_place = 1U << PORT_DATA,
    .infer = infer,
    .tiling = tile,
    .kernel = kernel,
};
