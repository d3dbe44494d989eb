/* Operators that move elements of any type, with ONNX's names and semantics. Brackets mark what is
 * optional. Lists of integers are i32 or i64. */
#ifndef TILECORE_OPS_MOVEMENT_H
#define TILECORE_OPS_MOVEMENT_H

#include <tilecore/operator.h>

TC_BEGIN_DECLS

/* data -> transposed, with the int64 list attribute "perm" */
extern const tc_op tc_op_transpose;

/* inputs... -> concat_result, with the required int attribute "axis" */
extern const tc_op tc_op_concat;

/* data, indices -> output, with the int attribute "axis" */
extern const tc_op tc_op_gather;

/* data [R,C], indices [N], updates [N,C] -> output: data, with each row of updates put at its
 * index, in order. The string "reduction" is ScatterND's: none, add, mul, max or min. ONNX has no
 * such one. If output is data itself, only those rows are touched. */
extern const tc_op tc_op_scatter_rows;

/* data, pads, [constant_value], [axes] -> output, with the string attribute "mode" */
extern const tc_op tc_op_pad;

/* data, starts, ends, [axes], [steps] -> output */
extern const tc_op tc_op_slice;

TC_END_DECLS
#endif
