/* Reductions and row-wise operators, with ONNX's names and semantics. Brackets mark what is
 * optional. */
#ifndef TILECORE_OPS_REDUCE_H
#define TILECORE_OPS_REDUCE_H

#include <tilecore/operator.h>

TC_BEGIN_DECLS

/* data, [axes] -> reduced, with the int attributes "keepdims" and "noop_with_empty_axes" */
extern const tc_op tc_op_reduce_sum, tc_op_reduce_mean, tc_op_reduce_max, tc_op_reduce_min;

/* data -> reduced (i64), with the int attributes "axis", "keepdims" and "select_last_index" */
extern const tc_op tc_op_arg_max;

/* X, K -> Values, Indices (i64), with the int attributes "axis", "largest" and "sorted" */
extern const tc_op tc_op_top_k;

/* x, axis -> y, with the int attributes "exclusive" and "reverse" */
extern const tc_op tc_op_cum_sum;

/* input -> output, with the int attribute "axis" */
extern const tc_op tc_op_softmax, tc_op_log_softmax;

/* X, Scale, [B] -> Y, [Mean], [InvStdDev], with the int "axis" and the float "epsilon" */
extern const tc_op tc_op_layer_normalization;

/* X, scale -> Y, with the int "axis" and the float "epsilon" */
extern const tc_op tc_op_rms_normalization;

TC_END_DECLS
#endif
