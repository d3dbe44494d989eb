/* MaxPool's usual windows over adjacent pixels: 2x2 and 3x3, with a stride of 2. A maximum takes
 * its taps in any order, so a window's rows are combined first, and each input is loaded once. The
 * result is then split into its even and odd columns, which are the taps across:
 *
 *     columns    0  1  2  3  4  5
 *     output 0   e0 o0 e1                or, after a column of padding,   -- e0 o0
 *     output 1         e1 o1 e2                                                 o0 e1 o1 */
#ifndef KERNELS_VECTOR_WINDOW_HALVE_H
#define KERNELS_VECTOR_WINDOW_HALVE_H

#include "kernels/vector/window/combine.h"

#if HAS_PAIRS
#define HALF_LMUL JOIN(HALF_OF_, LMUL, , )
#define FROM_UNSIGNED                                                                              \
    BY_KIND(JOIN(__riscv_vreinterpret_, DTYPE, HALF_LMUL, ),                                       \
            JOIN(__riscv_vreinterpret_, DTYPE, HALF_LMUL, ), )
#define SLIDE_UP BY_KIND(__riscv_vfslide1up, __riscv_vslide1up, __riscv_vslide1up)
typedef __typeof__(vec_load_as(HALF_LMUL)(NULL, 0)) half_t;

/* Where the third tap across lies, if there is one. */
typedef enum third_tap { NO_THIRD, THIRD_AFTER, THIRD_BEFORE } third_tap;

/* Columns of the plane that one vector holds, and the outputs whose windows those cover. */
typedef struct band {
    size_t col, inputs, first_output, outputs;
} band;

INLINE void store_halved(elem_t *y, vec_t columns, third_tap third, size_t outputs)
{
    const size_t pairs = vec_max_length() / 2;
    const half_t even = FROM_UNSIGNED(__riscv_vncvt_x(AS_PAIRS(columns), pairs));
    const half_t odd = FROM_UNSIGNED(__riscv_vnsrl(AS_PAIRS(columns), SEW, pairs));
    half_t most = even;
    if (third == THIRD_AFTER)
        most = POOL(most, SLIDE_DOWN(even, NOTHING, pairs), pairs);
    else if (third == THIRD_BEFORE)
        most = POOL(most, SLIDE_UP(odd, NOTHING, pairs), pairs);
    vec_store(y, POOL(most, odd, pairs), outputs);
}

/* Goes down a band of one plane. A row of padding is read as the nearest row of inputs, which the
 * window has anyway. Lanes past the band stay NOTHING. `third` is a constant. */
INLINE void halve_band(const tc_planes *p, size_t channel, band b, third_tap third, vec_t *probe)
{
    (void)probe;
    const ptrdiff_t x_row = (ptrdiff_t)p->x_row, last = ((ptrdiff_t)p->down.inputs - 1) * x_row;
    const size_t vl = b.inputs, y_row = p->across.outputs;
    const elem_t *x = (const elem_t *)p->x + channel * p->x_channel + b.col;
    elem_t *y = (elem_t *)p->y + channel * p->y_channel + b.first_output;
    const elem_t *const end = y + p->down.outputs * y_row;
    ptrdiff_t top = p->down.first * x_row;
    vec_t columns = vec_splat(NOTHING, vec_max_length()), shared = columns;
    if (third) {
        shared = vec_load(x + MAX(top, 0), vl);
#if PROBES
        *probe = __riscv_vfmacc_tu(*probe, shared, shared, vl);
#endif
        top += x_row;
    }
    do {
        const elem_t *upper_row = x + MIN(top, last), *lower_row = x + MIN(top + x_row, last);
        top += 2 * x_row;
        const vec_t upper = vec_load(upper_row, vl);
        const vec_t above = third ? POOL(shared, upper, vl) : upper;
        shared = vec_load(lower_row, vl);
        columns = JOIN(POOL, _tu, , )(columns, above, shared, vl);
#if PROBES
        *probe = __riscv_vfmacc_tu(*probe, upper, shared, vl);
#endif
        store_halved(y, columns, third, b.outputs);
    } while ((y += y_row) != end);
}

/* The band whose first output is the tile's `output`th. */
INLINE band band_from(const tc_plane_axis *across, size_t output)
{
    const ptrdiff_t start = across->first + 2 * (ptrdiff_t)output;
    const size_t col = (size_t)MAX(start, 0), most = vec_max_length();
    const size_t left = across->inputs - col;
    /* The last window's third tap would lie in the next band. */
    const bool cut_short = across->taps == 3 && start >= 0 && left > most;
    return (band){col, MIN(left, most), output,
                  MIN(across->outputs - output, most / 2 - cut_short)};
}

INLINE bool halves_axis(const tc_plane_axis *axis, size_t side)
{
    return axis->taps == side && axis->stride == 2 && axis->dilation == 1 &&
           axis->first >= 2 - (ptrdiff_t)side &&
           axis->first + 2 * ((ptrdiff_t)axis->outputs - 1) < (ptrdiff_t)axis->inputs;
}

/* False, with nothing done, for any other window, or one that meets only padding. */
INLINE bool halve_planes(const tc_planes *p)
{
    const size_t side = p->down.taps;
    if ((side != 2 && side != 3) || !halves_axis(&p->down, side) || !halves_axis(&p->across, side))
        return false;
    vec_t probe = vec_splat(0, vec_max_length());
    for (size_t channel = 0; channel < p->channels; channel++) {
        for (size_t output = 0; output < p->across.outputs;) {
            const band b = band_from(&p->across, output);
            if (side == 2)
                halve_band(p, channel, b, NO_THIRD, &probe);
            else if (output == 0 && p->across.first < 0)
                halve_band(p, channel, b, THIRD_BEFORE, &probe);
            else
                halve_band(p, channel, b, THIRD_AFTER, &probe);
            output += b.outputs;
        }
    }
#if PROBES
    mend(p, has_nan(probe, vec_max_length()));
#endif
    return true;
}
#else
#define halve_planes(p) false
#endif

#endif
