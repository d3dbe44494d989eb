/* Matrix products in f16, f32 and f64, on tensors with any strides. f16 is summed in f32, unless
 * the int attribute "f16_sums" is 1. */
#ifndef TILECORE_OPS_MATMUL_H
#define TILECORE_OPS_MATMUL_H

#include <tilecore/operator.h>

TC_BEGIN_DECLS

/* A, B -> Y, as numpy.matmul: leading dimensions broadcast, and either operand may be a vector. */
extern const tc_op tc_op_mat_mul;

/* A, B, optional C -> Y = activation(alpha A B + beta C).
 * Attributes: the floats "alpha" and "beta" (1), the ints "transA" and "transB" (0), and the string
 * "activation": "" (none), "Relu", "Relu6", "Gelu", "Silu", "Sigmoid", "Tanh" or "HardSwish".
 * C is broadcast to Y, may be Y itself, and is not read if beta is 0. */
extern const tc_op tc_op_gemm;

/* A, X, optional C -> Y: the same with vectors X and Y, and without "transB". */
extern const tc_op tc_op_gemv;

/* B -> packed, with the int attribute "transB" (0): the dense [k,n] matrix that the operators
 * above read with no rearranging. Give it to them as B, without "transB". */
extern const tc_op tc_op_pack_weights;

TC_END_DECLS
#endif
