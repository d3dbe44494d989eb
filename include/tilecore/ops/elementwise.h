/* Elementwise operators, with ONNX's names and NumPy's broadcasting. */
#ifndef TILECORE_OPS_ELEMENTWISE_H
#define TILECORE_OPS_ELEMENTWISE_H

#include <tilecore/operator.h>

TC_BEGIN_DECLS

/* x, y -> z. Pow's y may have another type than x and z. */
extern const tc_op tc_op_add, tc_op_sub, tc_op_mul, tc_op_div, tc_op_pow;

/* x, y -> z of bool */
extern const tc_op tc_op_equal, tc_op_less, tc_op_greater;

/* x, a list of any length -> z */
extern const tc_op tc_op_min, tc_op_max, tc_op_sum;

/* x -> z */
extern const tc_op tc_op_neg, tc_op_abs, tc_op_sqrt, tc_op_reciprocal, tc_op_floor, tc_op_ceil,
    tc_op_round, tc_op_exp, tc_op_log, tc_op_sin, tc_op_cos, tc_op_tanh, tc_op_erf, tc_op_sigmoid,
    tc_op_relu, tc_op_silu, tc_op_hard_swish;

/* x -> z, with one attribute */
extern const tc_op tc_op_add_scalar; /* the float "value" */
extern const tc_op tc_op_leaky_relu; /* the float "alpha", by default 0.01 */
extern const tc_op tc_op_gelu;       /* the string "approximate": "none", the default, or "tanh" */

/* x, and the optional scalars min and max -> z */
extern const tc_op tc_op_clip;

/* condition of bool, x, y -> z */
extern const tc_op tc_op_where;

/* x -> z, as by tc_cast. The int attribute "to" is tc_onnx_type of z's type. */
extern const tc_op tc_op_cast;

/* x0, and optional x1 to x3, of any types -> z: up to 20 "functions" in one pass, of which the last
 * gives z. Each takes its next "operands" from one list: 0 to 3 is an input, 4 + i the result of
 * function i, and -1 - i is item i of "constants". docs/operators.md lists the functions. */
extern const tc_op tc_op_chain;

/* ONNX's number for a type, or 0 if `dtype` is none. */
int tc_onnx_type(tc_dtype dtype);

TC_END_DECLS
#endif
