#include "kernels/ops/elementwise/span_operator.h"

const tc_port tc_only_z[] = {{.name = "z"}, {0}};

static void unary_compute(const tc_elementwise_tiles *tiles)
{
    const tc_elementwise_plan *plan = tc_plan_of(tiles);
    tc_run_span_with(plan->span, tiles->out, tiles->in, plan->constants);
}

tc_status tc_tile_unary(const tc_call *call, tc_tiling *tiling, tc_span *span)
{
    tc_data_of(tiling)->spec = (tc_elementwise){unary_compute, .read_first = 1};
    tc_data_of(tiling)->span = span;
    return tc_elementwise_tiling(call, tiling);
}

tc_status tc_unary_tiling(const tc_call *call, tc_tiling *tiling)
{
    tc_span *const *table = call->op->data;
    return tc_tile_unary(call, tiling, table[call->args.in[0]->dtype]);
}

void tc_run_binary(const tc_elementwise_plan *plan, const tc_tile *z, const tc_tile *x,
                   const tc_tile *y)
{
    if (!plan->narrow) {
        tc_run_span(plan->span, z, x, y);
        return;
    }
    const tc_tile *wide = plan->narrow == 1 ? y : x, *narrow = plan->narrow == 1 ? x : y;
    if (narrow->rows == 1)
        tc_run_span_with(plan->scalar_span, z, wide, tc_tile_data(*narrow));
    else
        tc_run_span(plan->scalar_span, z, wide, narrow);
}

static void binary_compute(const tc_elementwise_tiles *tiles)
{
    tc_run_binary(tc_plan_of(tiles), tiles->out, &tiles->in[0], &tiles->in[1]);
}

tc_status tc_binary_tiling(const tc_call *call, tc_tiling *tiling)
{
    const tc_binary_spans *spans = call->op->data;
    tc_elementwise_plan *plan = tc_data_of(tiling);
    tc_dtype dtype = call->args.in[0]->dtype;
    plan->spec = (tc_elementwise){binary_compute, .read_first = 3};
    plan->span = spans->vectors[dtype];
    plan->narrow = spans->scalar_x ? 3 : 2;
    plan->at_most_one_narrow = true;
    TC_TRY(tc_elementwise_tiling(call, tiling));
    plan->scalar_span =
        (plan->narrow == 1 && spans->scalar_x ? spans->scalar_x : spans->scalar_y)[dtype];
    return TC_OK;
}
