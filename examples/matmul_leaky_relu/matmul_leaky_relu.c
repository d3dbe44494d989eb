/* MatMul with an epilogue, on the sweep: a tile of c stays while the depth goes by, and gets its
 * activation before it leaves. */
#include "matmul_leaky_relu.h"

enum { A, B, BIAS, C };     /* the sweep's operands; the first three are also the input ports */
enum { DEPTH, ROWS, COLS }; /* its axes, fastest first */

static tc_status infer(const tc_call *call)
{
    const tc_shape *a = &call->args.in[A]->shape, *b = &call->args.in[B]->shape;
    const tc_shape *bias = &call->args.in[BIAS]->shape;
    if (a->rank != 2 || b->rank != 2 || a->dim[1] != b->dim[0] ||
        !tc_shape_equal(bias, &TC_SHAPE(b->dim[1])))
        return tc_fail(TC_ERROR_SHAPE, "takes [m,k], [k,n] and [n], not %s, %s and %s",
                       tc_shape_format(a).text, tc_shape_format(b).text,
                       tc_shape_format(bias).text);
    return tc_set_output(call, 0, TC_F32, &TC_SHAPE(a->dim[0], b->dim[1]));
}

static tc_status plan_tiles(const tc_call *call, tc_tiling *tiling)
{
    const size_t *a = call->args.in[A]->shape.dim, *b = call->args.in[B]->shape.dim;
    const ptrdiff_t m = a[0], k = a[1], n = b[1];
    *TC_TILING_DATA(tiling, double) = tc_attr_float(call, "alpha");
    tc_sweep sweep = {
        .call = call,
        .axes = 3,
        .length = {[DEPTH] = k, [ROWS] = m, [COLS] = n},
        .operands = 4,
        .operand[A] = {.port = TC_INPUT(A),
                       .rows = TC_AXES(ROWS),
                       .cols = TC_AXES(DEPTH),
                       .stride = {[ROWS] = k, [DEPTH] = 1}},
        .operand[B] = {.port = TC_INPUT(B),
                       .rows = TC_AXES(DEPTH),
                       .cols = TC_AXES(COLS),
                       .stride = {[DEPTH] = n, [COLS] = 1}},
        .operand[BIAS] = {.port = TC_INPUT(BIAS), .cols = TC_AXES(COLS), .stride = {[COLS] = 1}},
        .operand[C] = {.port = TC_OUTPUT(0),
                       .rows = TC_AXES(ROWS),
                       .cols = TC_AXES(COLS),
                       .stride = {[ROWS] = n, [COLS] = 1}},
    };
    return tc_sweep_plan(&sweep, tiling);
}

static void compute(void *alpha, const tc_step *step)
{
    const tc_tile c = step->tile[C];
    if (!(step->begun & 1 << DEPTH))
        tc_broadcast(c, step->tile[BIAS]); /* The sums start from the bias. */
    tc_matmul(c, step->tile[A], step->tile[B], TC_MATMUL_ACCUMULATE);
    if (!(step->unfinished & 1 << DEPTH))
        tc_leaky_relu(c, c, *(double *)alpha);
}

static void kernel(const tc_block *block)
{
    double alpha = *(const double *)block->tiling;
    tc_sweep_run(block->sweep, block, compute, &alpha);
}

TC_OPERATOR(matmul_leaky_relu) = {
    .name = "MatMulLeakyRelu",
    .inputs = TC_PORTS({.name = "a", .types = TC_TYPE(TC_F16) | TC_TYPE(TC_F32)}, {.name = "b"},
                       {.name = "bias", .types = TC_TYPE(TC_F32)}),
    .outputs = TC_PORTS({.name = "c", .types = TC_TYPE(TC_F32)}),
    .attrs = TC_ATTRS(TC_FLOAT_ATTR("alpha", 0.01)),
    .infer = infer,
    .tiling = plan_tiles,
    .kernel = kernel,
};
