/* A patch's columns, split by their remainder from the stride, or *phase*. Each tap then finds the
 * inputs of adjacent outputs side by side, so one vector can hold several pixels:
 *
 *     x  [ 0 1 2 3 4 5 6 ]   ->   phase 0  [ 0 2 4 6 ]    taps 0 and 2
 *                                 phase 1  [ 1 3 5 ]      tap 1 */
#ifndef KERNELS_VECTOR_INT8_COLUMNS_H
#define KERNELS_VECTOR_INT8_COLUMNS_H

#include "kernels/vector/int8/patch.h"

typedef struct tc_int8_columns {
    const int8_t *x;
    size_t phases; /* 1 if they are not split */
    /* Bytes between phases, rows, the pixels of a phase, and the windows of adjacent outputs. */
    size_t phase, row, pixel, output_step;
} tc_int8_columns;

static inline tc_int8_columns tc_int8_columns_in_place(const tc_int8_patch *p)
{
    return (tc_int8_columns){p->x,     1,          0,
                             p->x_row, p->x_pixel, p->layer->across.stride * p->x_pixel};
}

static inline size_t tc_int8_column_offset(const tc_int8_columns *in, size_t col)
{
    return in->phases == 1 ? col * in->pixel
                           : col % in->phases * in->phase + col / in->phases * in->pixel;
}

/* The scratch that splitting takes: none, if there is no stride or only one column of outputs. */
size_t tc_int8_split_bytes(const tc_int8_layer *layer, const tc_int8_extent *size);

/* Splits into the patch's scratch, after its first `taken` bytes, if there is anything to split. */
tc_int8_columns tc_int8_split_columns(const tc_int8_patch *p, size_t taken);

#endif
