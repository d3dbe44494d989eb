/* Convolution with output channels in the lanes. Each step multiplies a row of weights by one input
 * from the window of each of several pixels:
 *
 *     [ sums of pixel 0 ]  +=  window 0 [k]  *  [ row k of the weights ]
 *     [ sums of pixel 1 ]  +=  window 1 [k]  *  [ row k of the weights ]  ... */
#include "kernels/vector/int8/walk.h"

/* Six sums take 24 registers and the weights 3. A group always costs six, so three go singly. */
enum { MOST_PIXELS = TC_INT8_PIXELS_AT_ONCE, FEWEST_PIXELS = 4 };

/* A group of `count` pixels is filled up with copies of its first. `i` is a constant. */
INLINE bool is_real(size_t i, size_t count)
{
    return i < FEWEST_PIXELS || i < count;
}

/* What the last step loaded for the next, and from where. */
typedef struct operands {
    const int8_t *w, *from[MOST_PIXELS];
    int8_t x[MOST_PIXELS];
} operands;

/* Adds one term to each sum, and loads the next: the following row of weights, and the inputs that
 * lie `ahead` of their pointers. Those then `move`. */
INLINE void step(vint32m4_t *const sum[], vint8m1_t *weights, operands *in, size_t w_pitch,
                 ptrdiff_t ahead, ptrdiff_t move, size_t vl)
{
    vint16m2_t wide = __riscv_vsext_vf2(*weights, vl);
    in->w += w_pitch;
    *weights = __riscv_vle8_v_i8m1(in->w, vl);
    UNROLL(i, MOST_PIXELS, {
        *sum[i] = __riscv_vwmacc(*sum[i], in->x[i], wide, vl);
        in->x[i] = in->from[i][ahead];
        in->from[i] += move;
    });
}

/* Adds every term of the windows to the sums. */
INLINE void sum_windows(vint32m4_t *const sum[], const walk *way, const int8_t *const *windows,
                        const int8_t *w, size_t w_pitch, size_t vl)
{
    operands in = {.w = w};
    UNROLL(i, MOST_PIXELS, in.from[i] = OPAQUE(windows[i]));
    vint8m1_t weights = __riscv_vle8_v_i8m1(w, vl);
    UNROLL(i, MOST_PIXELS, in.x[i] = *in.from[i]);
    /* A run's last byte is left to the step that loads the next run's first. */
    const size_t paired_weights = way->paired_weights, odd_step = (way->run - 1) % 2;
    const size_t runs_across = way->runs_across, next_row_of_runs = way->next_row_of_runs;
    for (size_t down = way->runs_down, across = runs_across;;) {
        for (const int8_t *last = in.w + paired_weights; in.w != last;) {
            step(sum, &weights, &in, w_pitch, 1, 0, vl);
            step(sum, &weights, &in, w_pitch, 2, 2, vl); /* One move serves both steps. */
        }
        if (__builtin_expect(odd_step, true))
            step(sum, &weights, &in, w_pitch, 1, 1, vl);
        size_t jump = next_row_of_runs;
        if (--across > 0)
            jump = way->next_run;
        else if (--down > 0)
            across = runs_across;
        else
            break;
        UNROLL(i, MOST_PIXELS, in.from[i] += (ptrdiff_t)jump);
        step(sum, &weights, &in, w_pitch, 0, 0, vl);
    }
    vint16m2_t wide = __riscv_vsext_vf2(weights, vl);
    UNROLL(i, MOST_PIXELS, *sum[i] = __riscv_vwmacc(*sum[i], in.x[i], wide, vl));
}

/* `count` pixels, from number `pixel`, and `vl` outputs, from number `output`. */
INLINE void several_pixels(const tc_int8_patch *p, const walk *way, const int8_t *const *windows,
                           size_t pixel, size_t count, size_t output, size_t vl)
{
    vint32m4_t s0, s1, s2, s3, s4, s5, *const sum[MOST_PIXELS] = {&s0, &s1, &s2, &s3, &s4, &s5};
    vint8m1_t y0, y1, y2, y3, y4, y5, *const y[MOST_PIXELS] = {&y0, &y1, &y2, &y3, &y4, &y5};
    const size_t pitch = p->size.outputs;
    const int32_t *start = p->resumes ? p->sums + pixel * pitch + output : p->bias + output;
    const size_t gap = p->resumes ? pitch : 0;
    UNROLL(i, MOST_PIXELS,
           *sum[i] = __riscv_vle32_v_i32m4(start + (is_real(i, count) ? i * gap : 0), vl));
    sum_windows(sum, way, windows, p->w + output, p->w_pitch, vl);
    if (__builtin_expect(p->suspends, false)) {
        UNROLL(i, MOST_PIXELS, {
            if (is_real(i, count))
                __riscv_vse32(p->sums + output + (pixel + i) * pitch, *sum[i], vl);
        });
        return;
    }
    requantize_channels(y, sum, MOST_PIXELS, p->multiplier + output, p->shift + output,
                        p->layer->large_factors, p->layer->range, vl);
    const size_t y_pixel = p->y_pixel;
    int8_t *to = OPAQUE(p->y + pixel * y_pixel + output); /* GCC would add p->y for each pixel. */
    UNROLL(i, MOST_PIXELS, if (is_real(i, count)) __riscv_vse8(to + i * y_pixel, *y[i], vl));
}

/* Returns the pixels done, which leaves three at most. */
__attribute__((noinline)) static size_t most_pixels(const tc_int8_patch *p, const walk *way,
                                                    cursor *at, size_t pixels)
{
    size_t pixel = 0;
    for (size_t count; pixels - pixel >= FEWEST_PIXELS; pixel += count) {
        count = MIN(pixels - pixel, MOST_PIXELS);
        const int8_t *windows[MOST_PIXELS];
        if (__builtin_expect(at->cols_left > MOST_PIXELS, true)) { /* No row ends among them. */
            UNROLL(i, MOST_PIXELS, windows[i] = at->x + i * way->pixel_step);
            *at = (cursor){at->x + MOST_PIXELS * way->pixel_step, at->cols_left - MOST_PIXELS};
        } else {
            UNROLL(i, MOST_PIXELS,
                   windows[i] = i == 0 || is_real(i, count) ? next_pixel(at, way) : windows[0]);
        }
        for (size_t output = 0; output < p->size.outputs; output += lanes())
            several_pixels(p, way, windows, pixel, count, output,
                           MIN(p->size.outputs - output, lanes()));
    }
    return pixel;
}

void tc_int8_conv_by_channels(const tc_int8_patch *p)
{
    const walk way = walk_of(p);
    cursor at = {p->x, way.cols};
    size_t pixels = p->size.rows * p->size.cols;
    size_t done = pixels >= FEWEST_PIXELS ? most_pixels(p, &way, &at, pixels) : 0;
    if (done < pixels)
        tc_int8_single_pixels(p, &way, at, done);
}
