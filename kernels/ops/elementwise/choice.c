/* Clip and Where. */
#include <math.h>
#include <string.h>

#include "kernels/ops/elementwise/span_operator.h"

static tc_status clip_infer(const tc_call *call)
{
    for (unsigned port = 1; port <= 2; port++) {
        const tc_tensor *bound = call->args.in[port];
        if (bound && tc_tensor_count(bound) != 1)
            return tc_fail(TC_ERROR_SHAPE, "%s has shape %s, and must be a scalar",
                           call->op->inputs[port].name, tc_shape_format(&bound->shape).text);
    }
    return tc_elementwise_infer(call);
}

static void clip_compute(const tc_elementwise_tiles *tiles)
{
    const tc_elementwise_plan *plan = tc_plan_of(tiles);
    uint64_t bounds[2] = {plan->constants[0], plan->constants[1]};
    size_t size = tc_dtype_size(tiles->out->dtype);
    for (unsigned i = 0; i < 2; i++)
        if (tiles->in[1 + i].rows)
            memcpy((char *)bounds + i * size, tc_tile_data(tiles->in[1 + i]), size);
    tc_run_span_with(plan->span, tiles->out, tiles->in, bounds);
}

static tc_status clip_tiling(const tc_call *call, tc_tiling *tiling)
{
    tc_elementwise_plan *t = tc_data_of(tiling);
    tc_dtype dtype = call->args.in[0]->dtype;
    tc_element_set(t->constants, dtype, 0, -INFINITY);
    tc_element_set(t->constants, dtype, 1, INFINITY);
    t->span = tc_clip_table[dtype];
    t->spec = (tc_elementwise){clip_compute, .read_first = ~0U};
    t->narrow = 1U << 1 | 1U << 2;
    return tc_elementwise_tiling(call, tiling);
}

TC_OPERATOR(tc_op_clip) = {
    .name = "Clip",
    .inputs = TC_PORTS({.name = "x", .types = TC_NUMBERS}, {.name = "min", .flags = TC_OPTIONAL},
                       {.name = "max", .flags = TC_OPTIONAL}),
    .outputs = tc_only_z,
    INFERRED_AND_TILED_BY(clip_infer, clip_tiling),
};

static void where_compute(const tc_elementwise_tiles *t)
{
    tc_run_ternary_span(tc_select_table[t->out->dtype], t->out, &t->in[0], &t->in[1], &t->in[2]);
}

static tc_status where_tiling(const tc_call *call, tc_tiling *tiling)
{
    tc_data_of(tiling)->spec = (tc_elementwise){where_compute, .read_first = ~0U};
    return tc_elementwise_tiling(call, tiling);
}

TC_OPERATOR(tc_op_where) = {
    .name = "Where",
    .inputs = TC_PORTS({.name = "condition", .types = TC_TYPE(TC_BOOL)},
                       {.name = "x", .types = TC_ANY_TYPE}, {.name = "y", .like = "x"}),
    .outputs = TC_PORTS({.name = "z", .like = "x"}),
    TILED_BY(where_tiling, NULL),
};
