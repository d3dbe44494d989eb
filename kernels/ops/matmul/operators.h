/* What the definitions of the matrix operators share. */
#ifndef KERNELS_OPS_MATMUL_OPERATORS_H
#define KERNELS_OPS_MATMUL_OPERATORS_H

#include <tilecore/ops/matmul.h>

#include "kernels/ops/matmul/driver.h"

static inline const tc_product_kernels *tc_kernels_of(const tc_call *call)
{
    return tc_product_kernels_for(call->args.in[PORT_A]->dtype, tc_attr_int(call, "f16_sums"));
}

static inline tc_status tc_require_rank(const tc_call *call, unsigned port, int rank)
{
    const tc_shape *shape = &call->args.in[port]->shape;
    if (shape->rank == rank)
        return TC_OK;
    return tc_fail(TC_ERROR_SHAPE, "%s has shape %s, and must be a %s", call->op->inputs[port].name,
                   tc_shape_format(shape).text, rank == 1 ? "vector" : "matrix");
}

static inline tc_status tc_require_one_depth(const tc_call *call, size_t of_a, size_t of_b)
{
    if (of_a == of_b)
        return TC_OK;
    return tc_fail(
        TC_ERROR_SHAPE, "A has shape %s, %s has %s: the dimensions to sum over are %zu and %zu",
        tc_shape_format(&call->args.in[PORT_A]->shape).text, call->op->inputs[PORT_B].name,
        tc_shape_format(&call->args.in[PORT_B]->shape).text, of_a, of_b);
}

#endif
