/* Quantised operators, which match TFLite's reference kernels bit for bit and need only integer
 * vectors, unless they say f32. A byte q stands for scale * (q - zero_point). Images are [N,H,W,C].
 * Scales are float attributes and must be given; zero points default to 0. "y_min" and "y_max"
 * clamp the result, for a fused activation. To pad or join tensors, use Pad and Concat.
 * docs/models.md has the rest. */
#ifndef TILECORE_OPS_INT8_H
#define TILECORE_OPS_INT8_H

#include <tilecore/operator.h>

TC_BEGIN_DECLS

/* x, w, channels -> y, with "x_zero_point", "y_zero_point", "y_min" and "y_max". The convolutions
 * also take ONNX's "strides", "dilations" and "pads". `w` and `channels` come from tc_int8_pack,
 * and are read when planning.
 *     QConv            w is [KH,KW,C/groups,O]
 *     QDepthwiseConv   w is [KH,KW,O], where O is a multiple of C
 *     QFullyConnected  w is [C,O]; x is [...,C]
 * "w_zero_point" is taken from every weight, which is slower. The bias must then have x_zero_point
 * times that added, for each weight of its output. */
extern const tc_op tc_op_q_conv, tc_op_q_depthwise_conv, tc_op_q_fully_connected;
/* The same operators with fewer kernels, for small programs. They lack "w_zero_point", and give the
 * same results, but are as fast only for these layers. The registry does not list them. */
extern const tc_op tc_op_q_conv_mixing;           /* an output reads several channels, or C is 1 */
extern const tc_op tc_op_q_conv_wide;             /* and O/groups is a multiple of VLEN/8 */
extern const tc_op tc_op_q_depthwise_conv_plain;  /* C is over 1, and O/C is under 32 */
extern const tc_op tc_op_q_fully_connected_short; /* x has one row */

/* a, b -> y with NumPy's broadcasting, a scale and zero point for each, "y_min" and "y_max" */
extern const tc_op tc_op_q_add, tc_op_q_sub, tc_op_q_mul;

/* x -> y of the same scale, with "kernel_shape", "strides", "pads", "y_min" and "y_max" */
extern const tc_op tc_op_q_average_pool, tc_op_q_max_pool;

/* x -> y, with a scale and zero point for each, "axes" (adjacent ones) and "keepdims" */
extern const tc_op tc_op_q_mean;

/* x -> y with scale 1/256 and zero point -128. Softmax is along the last axis, and takes "x_scale"
 * and "beta"; logistic takes "x_scale" and "x_zero_point". */
extern const tc_op tc_op_q_softmax, tc_op_q_logistic;

/* x, table -> y, where y = table[x as an unsigned byte]. The table is read when planning. */
extern const tc_op tc_op_q_look_up;

/* x -> y. Quantize takes f32, i8 or u8, and gives i8, or u8 with "y_unsigned". Dequantize takes i8
 * or u8 and gives f32. For a device with no f32, both take u32 as the bits of floats. */
extern const tc_op tc_op_quantize, tc_op_dequantize;

/* x of f32 [M,K] -> y of i8, and rows [M,2]: the scale and zero point that span each row and zero,
 * as in TFLite's dynamic-range layers. With the int "symmetric", zero points are 0. */
extern const tc_op tc_op_quantize_rows;

/* a [M,K], b [K,N] -> y, their product in i32, which wraps. With the optional f32 inputs `rows`,
 * from QuantizeRows, and `channels` [3,N], y is f32, and Gemm's "activation" applies. The rows of
 * `channels` are the scale of each column of b, its sum, and its bias. */
extern const tc_op tc_op_q_gemm;

/* x_sums, h_sums [B,4H], channels [2,3,4H], cell [B,H] -> h, next_cell: a step of TFLite's LSTM,
 * from the products of x and of h with the weights of the input, forget, cell and output gates.
 * tc_int8_pack gives each product's `channels`, for a result with scale 2^-12. The i16 cell has
 * "cell_bits" whole bits, and stays within "clip" unless that is 0. With "coupled", the input gate
 * is one less the forget gate. h has "h_scale" and "h_zero_point". */
extern const tc_op tc_op_q_lstm_cell;

/* Of the layout below, for packed weights that are stored. */
#define TC_INT8_PACK_VERSION 1

/* A layer as TFLite holds it. */
typedef struct tc_int8_weights {
    size_t outputs, depth; /* O, and the weights of each output */
    const int8_t *values;  /* [outputs][depth] */
    bool outputs_last;     /* they are [depth][outputs] instead, as for a depthwise convolution */
    const int32_t *bias;   /* [outputs], or null */
    const double *factors; /* x's scale times the weights' scale over y's */
    size_t factor_count;   /* 1, or `outputs` */
    int32_t x_zero_point;
} tc_int8_weights;

/* Fills `w`, of [depth][outputs], and `channels`, of [3][outputs]. Its rows are the bias less
 * x_zero_point times the sum of the weights; a multiplier; and a shift. The factor is
 * multiplier / 2^(31 + shift). Nothing in them depends on the device. */
tc_status tc_int8_pack(const tc_int8_weights *weights, int8_t *w, int32_t *channels);

TC_END_DECLS
#endif
