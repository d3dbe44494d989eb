/* One step of TFLite's LSTM with int8 data and a 16-bit cell, for a row of cells. */
#ifndef KERNELS_VECTOR_INT8_LSTM_H
#define KERNELS_VECTOR_INT8_LSTM_H

#include <stddef.h>

#include "kernels/vector/int8/rescale.h"

enum { TC_INPUT_GATE, TC_FORGET_GATE, TC_CELL_GATE, TC_OUTPUT_GATE, TC_GATES };

typedef struct tc_int8_lstm {
    int cell_bits; /* whole bits of the cell's state, 0 to 6 */
    int16_t clip;  /* of that state; 0 for none */
    bool coupled;  /* The input gate is one less the forget gate. */
    tc_rescale h_factor;
    int32_t h_zero_point;
} tc_int8_lstm;

/* A row of sums for each gate. `channels` has rows of biases, then of multipliers, then of shifts.
 */
typedef struct tc_gate_sums {
    const int32_t *sums, *channels;
    size_t sums_pitch, channels_pitch;
} tc_gate_sums;

void tc_int8_lstm_step(int8_t *h, int16_t *next_cell, const int16_t *cell,
                       const tc_gate_sums sides[2], size_t n, const tc_int8_lstm *how);

#endif
