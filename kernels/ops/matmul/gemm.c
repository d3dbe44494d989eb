/* Gemm, and Gemv, which is Gemm with one column. */
#include "kernels/ops/activation.h"
#include "kernels/ops/matmul/operators.h"

static bool takes_vectors(const tc_call *call)
{
    return call->op->data != NULL;
}

static bool transposes_b(const tc_call *call)
{
    return takes_vectors(call) || tc_attr_int(call, "transB");
}

static tc_product_size size_of(const tc_call *call)
{
    const size_t *a = call->args.in[PORT_A]->shape.dim, *b = call->args.in[PORT_B]->shape.dim;
    bool trans_a = tc_attr_int(call, "transA");
    return (tc_product_size){a[trans_a], takes_vectors(call) ? 1 : b[!transposes_b(call)],
                             a[!trans_a]};
}

static tc_status infer(const tc_call *call)
{
    const tc_tensor *b = call->args.in[PORT_B], *c = call->args.in[PORT_C];
    bool vectors = takes_vectors(call);
    (void)tc_activation_of(call);
    TC_TRY(tc_require_rank(call, PORT_A, 2));
    TC_TRY(tc_require_rank(call, PORT_B, vectors ? 1 : 2));
    tc_product_size size = size_of(call);
    TC_TRY(tc_require_one_depth(call, size.depth, b->shape.dim[!vectors && transposes_b(call)]));
    tc_shape y = vectors ? TC_SHAPE(size.rows) : TC_SHAPE(size.rows, size.cols), widened = y;
    if (c && !(tc_shape_broadcast(&widened, &c->shape) && tc_shape_equal(&widened, &y)))
        return tc_fail(TC_ERROR_SHAPE, "C has shape %s, which does not broadcast to %s",
                       tc_shape_format(&c->shape).text, tc_shape_format(&y).text);
    return tc_set_output(call, 0, b->dtype, &y);
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    const tc_tensor *const *in = call->args.in;
    tc_sweep sweep = {0};
    tc_product_plan *plan = tc_begin_products(&sweep, call, tiling, tc_kernels_of(call),
                                              size_of(call), tc_attr_float(call, "alpha"),
                                              in[PORT_C] ? tc_attr_float(call, "beta") : 0);
    tc_take_matrix(&sweep, A, in[PORT_A], tc_attr_int(call, "transA"));
    tc_take_matrix(&sweep, B, in[PORT_B], transposes_b(call));
    tc_take_matrix(&sweep, Y, call->args.out[0], takes_vectors(call));
    if (in[PORT_C])
        tc_take_matrix(&sweep, C, in[PORT_C], takes_vectors(call));
    plan->activation = tc_activation_of(call);
    return tc_plan_products(&sweep, tiling);
}

#define SHARED_ATTRS                                                                               \
    TC_FLOAT_ATTR("alpha", 1), TC_FLOAT_ATTR("beta", 1), TC_INT_ATTR("transA", 0),                 \
        TC_ACTIVATION_ATTR, TC_INT_ATTR("f16_sums", 0)

#define PRODUCT_WITH(second_input)                                                                 \
    .inputs = TC_PORTS({.name = "A", .types = TC_FLOATS}, {.name = (second_input)},                \
                       {.name = "C", .flags = TC_OPTIONAL}),                                       \
    .outputs = TC_PORTS({.name = "Y"}), .strided = true, .in_place = 1 << PORT_C, .infer = infer,  \
    .tiling = tile

TC_OPERATOR(tc_op_gemm) = {
    .name = "Gemm",
    .attrs = TC_ATTRS(SHARED_ATTRS, TC_INT_ATTR("transB", 0)),
    PRODUCT_WITH("B"),
};

TC_OPERATOR(tc_op_gemv) = {
    .name = "Gemv",
    .attrs = TC_ATTRS(SHARED_ATTRS),
    .data = "vectors",
    PRODUCT_WITH("X"),
};
