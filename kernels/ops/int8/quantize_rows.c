/* QuantizeRows. */
#include <tilecore/ops/int8.h>

#include "kernels/ops/int8/rows.h"
#include "kernels/vector/dispatch.h"
#include "kernels/vector/int8/dynamic.h"

enum { LEAST_PER_BLOCK = 1024 }; /* elements, which take about two cycles each */
enum { AFFINES = Y + 1 };        /* an operand */
enum { PAIR = ROWS + 1 };        /* an axis, from a scale to its zero point */
enum { FIND_RANGE, QUANTIZE, PASSES };

#if __riscv_v_elen_fp >= 32
typedef struct progress {
    bool symmetric;
    tc_float_range range;
} progress;

static void compute(void *state, const tc_step *step)
{
    progress *p = state;
    const tc_tile in = step->tile[X], out = step->tile[Y], affines = step->tile[AFFINES];
    const float *x = tc_tile_data(in);
    for (size_t row = 0; row < in.rows; row++, x += in.pitch) {
        if (tc_makes_pass(step, FIND_RANGE))
            p->range = tc_widen_range(step->begun & 1 << ALONG ? p->range : (tc_float_range){0}, x,
                                      in.cols);
        if (!tc_makes_pass(step, QUANTIZE))
            continue;
        const tc_row_affine affine = tc_affine_for(p->range, p->symmetric);
        tc_quantize_row((int8_t *)tc_tile_mutable_data(out) + row * out.pitch, x, in.cols,
                        affine.inverse, affine.zero_point);
        TC_TILE_SET(float, affines, row, 0, affine.scale);
        TC_TILE_SET(float, affines, row, 1, affine.zero_point);
    }
}

static void kernel(const tc_block *block)
{
    tc_sweep_run(block->sweep, block, compute,
                 &(progress){.symmetric = *(const bool *)block->tiling});
}
#endif

static tc_status infer(const tc_call *call)
{
    const tc_shape *x = &call->args.in[0]->shape;
    if (x->rank != 2 || x->dim[1] == 0)
        return tc_fail(TC_ERROR_SHAPE, "x has shape %s, and must be a matrix with columns",
                       tc_shape_format(x).text);
    TC_TRY(tc_set_output(call, 0, TC_I8, x));
    return tc_set_output(call, 1, TC_F32, &TC_SHAPE(x->dim[0], 2));
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    *TC_TILING_DATA(tiling, bool) = tc_attr_int(call, "symmetric");
    tc_sweep sweep = {0};
    tc_describe_rows(&sweep, call, LEAST_PER_BLOCK);
    sweep.axes++;
    sweep.length[PAIR] = sweep.part[PAIR] = sweep.tile[PAIR] = 2;
    sweep.operand[sweep.operands++] = (tc_operand){.port = TC_OUTPUT(1),
                                                   .cols = TC_AXES(PAIR),
                                                   .rows = TC_AXES(ROWS),
                                                   .stride = {[PAIR] = 1, [ROWS] = 2}};
    return tc_plan_passes(&sweep, tiling, PASSES);
}

TC_OPERATOR(tc_op_quantize_rows) = {
    .name = "QuantizeRows",
    .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_F32)}),
    .outputs = TC_PORTS({.name = "y", .types = TC_TYPE(TC_I8)}, {.name = "rows"}),
    .attrs = TC_ATTRS(TC_INT_ATTR("symmetric", 0)),
    .infer = infer,
    .tiling = tile,
    IF_F32(.kernel = kernel)};
