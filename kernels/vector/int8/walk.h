/* The way through a convolution's windows, where output channels are in the lanes. */
#ifndef KERNELS_VECTOR_INT8_WALK_H
#define KERNELS_VECTOR_INT8_WALK_H

#include "kernels/vector/int8/per_channel.h"

#include "kernels/vector/int8/patch.h"

/* A window as runs of adjacent bytes, and the way from one output pixel to the next. */
typedef struct walk {
    size_t run, runs_across, runs_down;
    size_t run_step, row_step;         /* between runs, and between rows of them */
    size_t next_run, next_row_of_runs; /* the same, from the last byte before */
    size_t paired_weights;             /* the bytes of weights that a run's pairs of steps cover */
    size_t pixel_step, cols;
    ptrdiff_t next_row; /* from one step past a row's last pixel */
} walk;

typedef struct cursor {
    const int8_t *x;
    size_t cols_left;
} cursor;

static inline walk walk_of(const tc_int8_patch *p)
{
    const tc_int8_axis *down = &p->layer->down, *across = &p->layer->across;
    size_t tap_step = across->dilation * p->x_pixel, pixel_step = across->stride * p->x_pixel;
    bool adjacent = tap_step == p->size.depth;
    size_t run = p->size.depth * (adjacent ? p->size.taps_across : 1);
    size_t runs_across = adjacent ? 1 : p->size.taps_across, row_step = down->dilation * p->x_row;
    return (walk){
        .run = run,
        .runs_across = runs_across,
        .runs_down = p->size.taps_down,
        .run_step = tap_step,
        .row_step = row_step,
        .next_run = tap_step - (run - 1),
        .next_row_of_runs = row_step - (runs_across - 1) * tap_step - (run - 1),
        .paired_weights = (run - 1) / 2 * 2 * p->w_pitch,
        .pixel_step = pixel_step,
        .cols = p->size.cols,
        .next_row = (ptrdiff_t)(down->stride * p->x_row - p->size.cols * pixel_step),
    };
}

INLINE const int8_t *next_pixel(cursor *at, const walk *way)
{
    const int8_t *pixel = at->x;
    at->x += way->pixel_step;
    if (--at->cols_left == 0) {
        at->cols_left = way->cols;
        at->x += way->next_row;
    }
    return pixel;
}

/* Computes the patch's pixels from number `pixel` on, one at a time. */
void tc_int8_single_pixels(const tc_int8_patch *p, const walk *way, cursor at, size_t pixel);

#endif
