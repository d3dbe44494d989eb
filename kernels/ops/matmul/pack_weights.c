/* PackWeights. Register tiles read b by rows, so a dense [k,n] matrix is already the form that they
 * run fastest on, at every VLEN. Packing it ahead saves each launch the gathering. */
#include "kernels/ops/matmul/operators.h"
#include "kernels/ops/movement/copy.h"

static tc_status infer(const tc_call *call)
{
    const tc_tensor *b = call->args.in[0];
    bool transposed = tc_attr_int(call, "transB");
    TC_TRY(tc_require_rank(call, 0, 2));
    return tc_set_output(call, 0, b->dtype,
                         &TC_SHAPE(b->shape.dim[transposed], b->shape.dim[!transposed]));
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    const ptrdiff_t *stride = call->args.in[0]->stride;
    if (!tc_tensor_is_dense(call->args.out[0]))
        return tc_fail(TC_ERROR_UNSUPPORTED, "packed must be dense, in row-major order");
    bool transposed = tc_attr_int(call, "transB");
    return tc_view_tiling(call, tiling, 0, (ptrdiff_t[]){stride[transposed], stride[!transposed]});
}

TC_OPERATOR(tc_op_pack_weights) = {
    .name = "PackWeights",
    .inputs = TC_PORTS({.name = "B", .types = TC_FLOATS}),
    .outputs = TC_PORTS({.name = "packed"}),
    .attrs = TC_ATTRS(TC_INT_ATTR("transB", 0)),
    .strided = true,
    .infer = infer,
    .tiling = tile,
};
