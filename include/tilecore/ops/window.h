/* Operators that slide a window over X[N, C, ...], which has one to three spatial axes. They have
 * ONNX's ports, attributes and defaults, and take any strides: channels-last data is a view whose
 * axis 1 has stride 1. f16 is summed in f32.
 *
 * Any layout gives the right result. These are the fastest, as nothing must be turned round:
 *
 *     Layer                                   X and Y          W in memory, slowest axis first
 *     Conv with few filters, or large images  channels first   [M, C/group, ...], as in ONNX
 *     Conv with many filters                  channels last    [..., C/group, M]
 *     Depthwise Conv                          channels last    [..., 1, M]
 *     Pools                                   channels last
 *
 * To pack weights, run Transpose once with perm = 2, 3, 1, 0. Then pass its result as W, with the
 * shape [M, C/group, kH, kW] and the strides 1, M, kW * C/group * M and C/group * M. The layout may
 * change the order of a sum, and so its rounding. */
#ifndef TILECORE_OPS_WINDOW_H
#define TILECORE_OPS_WINDOW_H

#include <tilecore/operator.h>

TC_BEGIN_DECLS

/* X, W[M, C/group, ...], optional B[M] -> Y.
 * auto_pad, dilations, group, kernel_shape, pads, strides; and Gemm's activation. */
extern const tc_op tc_op_conv;

/* X -> Y, optional Indices. auto_pad, ceil_mode, dilations, kernel_shape, pads, storage_order,
 * strides. NaN is the maximum, and an index is that of the first maximum. A window that holds only
 * padding gives the type's lowest value, and the index -1. */
extern const tc_op tc_op_max_pool;

/* X -> Y. auto_pad, ceil_mode, count_include_pad, dilations, kernel_shape, pads, strides.
 * The average of no elements is NaN. */
extern const tc_op tc_op_average_pool;
extern const tc_op tc_op_global_average_pool;

TC_END_DECLS
#endif
