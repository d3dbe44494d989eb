/* The rare cases that the kernels of planes.h leave out. Compiled for: f16 f32 f64 */
#define LMUL m4

#include <math.h>

#include "kernels/vector/typed.h"
#include "kernels/vector/window/planes.h"

static void set_nan(const tc_planes *p, size_t channel, size_t row, size_t col)
{
    ((elem_t *)p->y)[channel * p->y_channel + (row * p->across.outputs + col) * p->y_col] = NAN;
}

static size_t position(const tc_plane_axis *axis, size_t output, size_t tap)
{
    return (size_t)axis->first + output * axis->stride + tap * axis->dilation;
}

/* One past the last input that the tile reaches. */
static ptrdiff_t end_of(const tc_plane_axis *axis)
{
    return MIN((ptrdiff_t)position(axis, axis->outputs - 1, axis->taps - 1) + 1,
               (ptrdiff_t)axis->inputs);
}

/* The output whose tap reads an input, or SIZE_MAX. */
static size_t reader(const tc_plane_axis *axis, ptrdiff_t input, size_t tap)
{
    const size_t ahead = (size_t)input - position(axis, 0, tap), output = ahead / axis->stride;
    return ahead % axis->stride == 0 && output < axis->outputs ? output : SIZE_MAX;
}

static void spread_nan(const tc_planes *p, size_t channel, ptrdiff_t row, ptrdiff_t col)
{
    for (size_t down = 0; down < p->down.taps; down++) {
        const size_t y_row = reader(&p->down, row, down);
        for (size_t across = 0; y_row != SIZE_MAX && across < p->across.taps; across++) {
            const size_t y_col = reader(&p->across, col, across);
            if (y_col != SIZE_MAX)
                set_nan(p, channel, y_row, y_col);
        }
    }
}

/* NaN is the maximum of every window that holds one. */
void TYPED(mend_maxima)(const tc_planes *p)
{
    const ptrdiff_t end_row = end_of(&p->down), end_col = end_of(&p->across);
    for (ptrdiff_t row = MAX(p->down.first, 0); row < end_row; row++) {
        for (size_t channel = 0; channel < p->channels; channel++) {
            const elem_t *x =
                (const elem_t *)p->x + channel * p->x_channel + (size_t)row * p->x_row;
            for (ptrdiff_t col = MAX(p->across.first, 0); col < end_col; col++)
                if (__builtin_isnan(x[(size_t)col * p->x_col]))
                    spread_nan(p, channel, row, col);
        }
    }
}

static bool weights_are_surely_finite(const tc_planes *p)
{
    const size_t taps = p->down.taps * p->across.taps, most = vec_max_length();
    const bool by_taps = p->weight_tap == 1;
    size_t rows = by_taps ? p->channels : taps, cols = by_taps ? taps : p->channels;
    const size_t pitch = by_taps ? p->weight_channel : p->weight_tap;
    if (pitch == cols)
        cols *= rows, rows = 1;
    vec_t zeros = vec_splat(0, most);
    for (const elem_t *row = p->weights; rows > 0; rows--, row += pitch) {
        size_t done = 0;
        for (; done + 3 * most <= cols; done += 3 * most) { /* The loads hide each other's wait. */
            const vec_t a = vec_load(row + done, most), b = vec_load(row + done + most, most);
            const vec_t c = vec_load(row + done + 2 * most, most);
            /* A false alarm, if these overflow, costs only time. */
            zeros = __riscv_vfmacc(zeros, 0, __riscv_vfmacc(a, b, c, most), most);
        }
        for (size_t vl; done < cols; done += vl) {
            vl = vec_length(cols - done);
            zeros = __riscv_vfmacc_tu(zeros, 0, vec_load(row + done, vl), vl);
        }
    }
    return __riscv_vfirst(__riscv_vmfne(zeros, zeros, most), most) < 0;
}

/* Padding is zeros, which give NaN with a weight that is not finite. */
void TYPED(mend_padding)(const tc_planes *p)
{
    if (weights_are_surely_finite(p))
        return;
    const tc_plane_axis *down = &p->down, *across = &p->across;
    for (size_t channel = 0; channel < p->channels; channel++) {
        const elem_t *weight = (const elem_t *)p->weights + channel * p->weight_channel;
        for (size_t tap = 0; tap < down->taps * across->taps; tap++, weight += p->weight_tap)
            for (size_t row = 0; !__builtin_isfinite(*weight) && row < down->outputs; row++)
                for (size_t col = 0; col < across->outputs; col++)
                    if (position(down, row, tap / across->taps) >= down->inputs ||
                        position(across, col, tap % across->taps) >= across->inputs)
                        set_nan(p, channel, row, col);
    }
}
