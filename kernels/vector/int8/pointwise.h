/* The int8 functions of single elements, and of rows. Counts are not zero, and a result may be
 * written over an operand of its type. */
#ifndef KERNELS_VECTOR_INT8_POINTWISE_H
#define KERNELS_VECTOR_INT8_POINTWISE_H

#include <stddef.h>

#include "kernels/vector/int8/rescale.h"

/* Addends are widened by this many bits, and brought to twice the coarser of their scales. */
enum { TC_INT8_ADD_HEADROOM = 20 };

typedef struct tc_int8_binary {
    int32_t a_zero_point, b_zero_point;
    /* For a sum, `a` is the operand with the coarser scale, so that its factor is one half. */
    bool negate_a, negate_b;
    tc_rescale b_factor;
    tc_rescale y_factor;
    tc_int8_range range;
} tc_int8_binary;

void tc_int8_add(int8_t *y, const int8_t *a, const int8_t *b, size_t n, const tc_int8_binary *how);
void tc_int8_mul(int8_t *y, const int8_t *a, const int8_t *b, size_t n, const tc_int8_binary *how);

void tc_int8_look_up(uint8_t *y, const uint8_t *x, size_t n, const uint8_t table[256]);

/* Floats are handled as their bits. */
typedef struct tc_int8_affine {
    uint32_t scale; /* between 2^-100 and 2^100 */
    int32_t zero_point;
    bool is_unsigned;
} tc_int8_affine;

void tc_int8_quantize(uint8_t *y, const uint32_t *x, size_t n, const tc_int8_affine *how);
void tc_int8_dequantize(uint32_t *y, const uint8_t *x, size_t n, const tc_int8_affine *how);

/* Softmax, in three passes over a row. */
typedef struct tc_int8_softmax {
    tc_rescale factor;        /* from a difference of inputs to an exponent with 26 fraction bits */
    int32_t least_difference; /* below it, the exponential counts as zero */
} tc_int8_softmax;

int8_t tc_int8_largest(const int8_t *x, size_t n, int8_t so_far);
/* With 19 fraction bits. */
uint64_t tc_int8_sum_exponentials(const int8_t *x, size_t n, int8_t largest,
                                  const tc_int8_softmax *how);
void tc_int8_share_exponentials(int8_t *y, const int8_t *x, size_t n, int8_t largest, uint64_t sum,
                                const tc_int8_softmax *how);

#endif
