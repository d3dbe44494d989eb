/* Chain: what its attributes are read into (chain_plan.c), for its kernel to run (chain.c). */
#ifndef KERNELS_OPS_ELEMENTWISE_CHAIN_H
#define KERNELS_OPS_ELEMENTWISE_CHAIN_H

#include "kernels/ops/elementwise/span_operator.h"

enum { CHAIN_INPUTS = 4, MOST_STEPS = 20, MOST_CONSTANTS = 128 };
/* Where an operand or a result is. The inputs come first. */
enum { PLACE_OUTPUT = CHAIN_INPUTS, PLACE_SCRATCH, PLACE_CONSTANT = 128 };

typedef enum tc_function_kind {
    TC_OF_ONE,
    TC_OF_TWO,
    TC_COMPARES,
    TC_CLIPS,
    TC_SELECTS,
    TC_CASTS,
} tc_function_kind;

typedef struct tc_chain_function {
    const char *name;
    /* By type, if it has that form. Where's are ternary spans, and Cast finds its own. */
    tc_span *const *of_tiles, *const *with_scalar;
    uint8_t kind;
    /* Its tc_move_kind with a second operand that is a tile; a scalar; or the vector itself. */
    uint8_t move, scalar_move, reversed_move;
} tc_chain_function;
extern const tc_chain_function tc_chain_functions[];

typedef struct tc_chain_step {
    uint8_t function;
    uint8_t dtype; /* of x; for Where, of the result */
    uint8_t result_dtype;
    uint8_t to, from[3]; /* places */
    bool in_registers : 1;
    /* In registers: the step before leaves it x; or y. */
    bool takes_x : 1, takes_y : 1;
    bool stored : 1; /* Its result is needed in memory. */
} tc_chain_step;

typedef struct tc_chain_plan {
    tc_elementwise_plan driver;
    const double *constants;
    uint8_t steps;
    tc_chain_step step[MOST_STEPS];
} tc_chain_plan;

/* Fills a plan of zeros, but for its compute function. A mistake in the call ends the caller. */
void tc_read_chain(tc_chain_plan *plan, const tc_call *call);

#endif
