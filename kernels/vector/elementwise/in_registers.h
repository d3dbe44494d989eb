/* Several cheap functions of f32 in one loop. A vector stays in registers from one to the next, and
 * each rounds as its own span would. */
#ifndef KERNELS_VECTOR_ELEMENTWISE_IN_REGISTERS_H
#define KERNELS_VECTOR_ELEMENTWISE_IN_REGISTERS_H

#include <stddef.h>

/* What becomes of the vector. Those in _SCALAR take one element of their operand for a whole row.
 */
typedef enum tc_move_kind {
    TC_NO_MOVE,
    TC_LOAD,
    TC_STORE,
    TC_ADD,
    TC_SUB,
    TC_SUB_FROM,
    TC_MUL,
    TC_DIV,
    TC_DIV_INTO,
    TC_ADD_SCALAR,
    TC_SUB_SCALAR,
    TC_MUL_SCALAR,
    TC_DIV_SCALAR,
    TC_MAX_SCALAR,   /* which is not NaN */
    TC_MIN_SCALAR,   /* likewise */
    TC_CLIP_SCALARS, /* both of those, with two adjacent elements */
    TC_LEAKY_RELU_SCALAR,
    TC_RELU,
    TC_NEG,
    TC_ABS,
} tc_move_kind;

typedef struct tc_register_move {
    tc_move_kind kind;
    float *row;   /* of its operand */
    size_t pitch; /* elements to the next */
} tc_register_move;

/* The moves are a load, at least one more, and a store at `last`. They are left spoilt. No
 * count is zero. */
void tc_run_in_registers(tc_register_move *moves, tc_register_move *last, size_t rows, size_t cols);

#endif
