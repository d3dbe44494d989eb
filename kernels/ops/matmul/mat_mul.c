/* MatMul. */
#include "kernels/ops/axes.h"
#include "kernels/ops/matmul/operators.h"

static size_t depth_of_b(const tc_shape *b)
{
    return b->dim[b->rank > 1 ? b->rank - 2 : 0];
}

static tc_shape batch_of(const tc_shape *shape)
{
    tc_shape batch = *shape;
    batch.rank = shape->rank > 2 ? shape->rank - 2 : 0;
    return batch;
}

static tc_status infer(const tc_call *call)
{
    const tc_shape *a = &call->args.in[PORT_A]->shape, *b = &call->args.in[PORT_B]->shape;
    if (a->rank == 0 || b->rank == 0)
        return tc_fail(TC_ERROR_SHAPE, "%s has no dimensions; use Mul for a scalar",
                       a->rank ? "B" : "A");
    TC_TRY(tc_require_one_depth(call, a->dim[a->rank - 1], depth_of_b(b)));
    tc_shape y = batch_of(a), b_batch = batch_of(b);
    if (!tc_shape_broadcast(&y, &b_batch))
        return tc_fail(TC_ERROR_SHAPE, "A has shape %s, B has %s: their batches do not broadcast",
                       tc_shape_format(a).text, tc_shape_format(b).text);
    if (a->rank > 1)
        y.dim[y.rank++] = a->dim[a->rank - 2];
    if (b->rank > 1)
        y.dim[y.rank++] = b->dim[b->rank - 1];
    return tc_set_output(call, 0, call->args.in[PORT_A]->dtype, &y);
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    const tc_tensor *a = call->args.in[PORT_A], *b = call->args.in[PORT_B], *y = call->args.out[0];
    /* A vector operand leaves y without the axis that it would have given. */
    bool has_rows = a->shape.rank > 1, has_cols = b->shape.rank > 1;
    tc_product_size size = {has_rows ? a->shape.dim[a->shape.rank - 2] : 1,
                            has_cols ? b->shape.dim[b->shape.rank - 1] : 1, depth_of_b(&b->shape)};
    tc_sweep sweep = {0};
    tc_begin_products(&sweep, call, tiling, tc_kernels_of(call), size, 1, 0);
    tc_take_matrix(&sweep, A, a, false);
    tc_take_matrix(&sweep, B, b, !has_cols);
    sweep.operand[Y].stride[ROWS] = has_rows ? tc_broadcast_stride(y, 1 + has_cols) : 0;
    sweep.operand[Y].stride[COLS] = has_cols ? tc_broadcast_stride(y, 1) : 0;
    for (int i = 0, of_y = has_rows + has_cols + 1; of_y <= y->shape.rank; i++, of_y++)
        tc_add_batch_axis(&sweep, y->shape.dim[y->shape.rank - of_y], tc_broadcast_stride(a, 3 + i),
                          tc_broadcast_stride(b, 3 + i), tc_broadcast_stride(y, of_y));
    return tc_plan_products(&sweep, tiling);
}

TC_OPERATOR(tc_op_mat_mul) = {
    .name = "MatMul",
    .inputs = TC_PORTS({.name = "A", .types = TC_FLOATS}, {.name = "B"}),
    .outputs = TC_PORTS({.name = "Y"}),
    .attrs = TC_ATTRS(TC_INT_ATTR("f16_sums", 0)),
    .strided = true,
    .infer = infer,
    .tiling = tile,
};
