/* Windows over adjacent channels, which are the lanes. A kernel goes down one column of outputs
 * at a time. Under the common square windows it loads each row of inputs once, and adds it to all
 * the outputs that reach it, whose totals take turns in a few registers:
 *
 *     row of inputs    0    1    2    3    4    5
 *     total[0]       tap0 tap1 tap2 tap0 tap1 tap2      outputs 0, 3, ...
 *     total[1]            tap0 tap1 tap2 tap0 tap1      outputs 1, 4, ...
 *     total[2]                 tap0 tap1 tap2 tap0      outputs 2, 5, ...
 *
 * If a vector has room for several pixels, it takes that many columns abreast. */
#ifndef KERNELS_VECTOR_WINDOW_ROLL_H
#define KERNELS_VECTOR_WINDOW_ROLL_H

#include "kernels/vector/window/combine.h"

enum {
    LARGEST_SIDE = 5, /* of a window whose totals roll, and whose weights stay in registers */
    ANY_SIDE = 0,
    ROWS_ABREAST = 4, /* under any other window, so that they share each load of weights */
};

/* Keeping the tail ties a result to its operand's registers. GCC would otherwise copy it about. */
#define IN_PLACE(intrinsic) JOIN(intrinsic, _tu, , )

typedef struct column {
    const elem_t *x; /* the first output's first tap */
    elem_t *y;
    const elem_t *weights;
    const total_t *bias;
    size_t vl, x_tap, x_row, y_row;
    size_t first_tap, end_tap, counted; /* across: those that meet inputs, and that count */
    bool meets[LARGEST_SIDE]; /* the same for each tap, which takes one branch and not two */
    size_t divisor;           /* the latest, and then as a float and its reciprocal */
    total_t count, reciprocal;
} column;

typedef vec_t *const weight_rows[LARGEST_SIDE][LARGEST_SIDE];

INLINE totals_t start_totals(const column *c)
{
    return COMBINES == TC_WEIGHTED ? totals_load(c->bias, c->vl) : totals_splat(NOTHING, c->vl);
}

/* Stores the column's next output, whose window starts at row `top`. */
INLINE void finish(const tc_plane_axis *down, column *c, totals_t totals, size_t top)
{
    (void)down, (void)top;
#if COMBINES == TC_AVERAGE
    const size_t divisor = c->counted * taps_counted(down, (ptrdiff_t)top);
    if (divisor != c->divisor) {
        c->divisor = divisor;
        c->count = (total_t)(unsigned)divisor;
        c->reciprocal = 1 / c->count;
    }
    totals = QUOTIENTS(totals, c->count, c->reciprocal, c->vl);
#endif
    vec_store(c->y, NARROW(totals, c->vl), c->vl);
    c->y += c->y_row;
}

INLINE void probe_with(totals_t *probe, vec_t a, vec_t b, size_t vl)
{
    (void)probe, (void)a, (void)b, (void)vl;
#if PROBES
    *probe = __riscv_vfmacc(*probe, a, b, vl);
#endif
}

/* The constants of a rolling loop. At an `edge`, some taps across are padding. */
typedef struct shape {
    int side, stride;
    bool edge;
} shape;

INLINE int totals_in_flight(shape s)
{
    return howmany(s.side, s.stride);
}

/* The row of taps at which a total is, when the loop is at row `phase` of its period. From `side`
 * on, the total is idle. */
INLINE int tap_row(shape s, int phase, int total)
{
    const int period = totals_in_flight(s) * s.stride;
    return (phase - total * s.stride + period) % period;
}

INLINE bool meets_input(shape s, const column *c, int tap)
{
    return !s.edge || c->meets[tap];
}

#if COMBINES == TC_WEIGHTED
INLINE void add_input(shape s, int phase, totals_t *const total[], weight_rows w, int tap, vec_t x,
                      size_t vl)
{
    /* The total that is nearly done goes first, and the one that has just begun last. */
    UNROLL(age, totals_in_flight(s), {
        const int t = (phase / s.stride + 1 + age) % totals_in_flight(s);
        if (tap_row(s, phase, t) < s.side)
            *total[t] = IN_PLACE(MULTIPLY_ADD)(*total[t], *w[tap_row(s, phase, t)][tap], x, vl);
    });
}

INLINE void add_row(shape s, int phase, totals_t *const total[], weight_rows w, const column *c,
                    totals_t *probe)
{
    (void)probe;
    /* An in-order core stalls at an addition between short vector instructions. */
    const elem_t *input[LARGEST_SIDE] = {c->x};
    UNROLL(tap, s.side - 1, input[tap + 1] = input[tap] + c->x_tap);
    vec_t next = s.edge ? vec_splat(0, c->vl) : vec_load(input[0], c->vl);
    if (phase % s.stride == 0)
        *total[phase / s.stride] = start_totals(c);
    UNROLL(tap, s.side, {
        if (meets_input(s, c, tap)) {
            const vec_t x = s.edge ? vec_load(input[tap], c->vl) : next;
            if (!s.edge && tap + 1 < s.side)
                next = vec_load(input[tap + 1], c->vl);
            add_input(s, phase, total, w, tap, x, c->vl);
        }
    });
}
#else
/* A pool combines the row first, and that with each total. */
INLINE void add_row(shape s, int phase, totals_t *const total[], weight_rows w, const column *c,
                    totals_t *probe)
{
    (void)w;
    const size_t vl = c->vl;
    totals_t row = totals_splat(NOTHING, vl);
    if (s.edge) {
        for (size_t tap = c->first_tap; tap < c->end_tap; tap++) {
            const vec_t x = vec_load(c->x + tap * c->x_tap, vl);
            row = POOL(row, x, vl);
            probe_with(probe, x, x, vl);
        }
    } else {
        vec_t x0, x1, x2, x3, x4, *const x[LARGEST_SIDE] = {&x0, &x1, &x2, &x3, &x4};
        UNROLL(tap, s.side, *x[tap] = vec_load(c->x + tap * c->x_tap, vl));
        row = WIDEN(x0, vl);
        UNROLL(tap, s.side - 1, {
            row = POOL(row, *x[tap + 1], vl);
            if (tap % 2 == 0 || tap + 2 == s.side)
                probe_with(probe, *x[tap], *x[tap + 1], vl);
        });
    }
    UNROLL(t, totals_in_flight(s), {
        if (tap_row(s, phase, t) < s.side)
            *total[t] = tap_row(s, phase, t) == 0 ? row : MERGE(*total[t], row, vl);
    });
}
#endif

/* A second copy of the loop pays where a row has few multiplications to hide its tests behind. */
INLINE bool has_plain_periods(shape s)
{
    return COMBINES == TC_WEIGHTED && s.side == 3;
}

INLINE void roll_down(shape s, const tc_plane_axis *down, column *c, weight_rows w, totals_t *probe)
{
    totals_t t0, t1, t2, t3, t4, *const total[LARGEST_SIDE] = {&t0, &t1, &t2, &t3, &t4};
    UNROLL(t, totals_in_flight(s), *total[t] = totals_splat(NOTHING, c->vl));
    const size_t inputs = down->inputs;
    size_t row = (size_t)down->first; /* It wraps, so padding above is not below `inputs`. */
    const size_t end = row + (down->outputs - 1) * (size_t)s.stride + (size_t)s.side;
    const size_t period = (size_t)totals_in_flight(s) * (size_t)s.stride,
                 plain_end = MIN(inputs, end - 1);
    for (bool begun = false;; begun = true) {
        /* Most periods meet no padding and no end, and need none of the tests below. */
        while (has_plain_periods(s) && begun && row < inputs && row + period <= plain_end) {
            UNROLL(phase, totals_in_flight(s) * s.stride, {
                add_row(s, phase, total, w, c, probe);
                c->x += c->x_row;
                UNROLL(t, totals_in_flight(s), {
                    if (tap_row(s, phase, t) == s.side - 1)
                        finish(down, c, *total[t], 0);
                });
            });
            row += period;
        }
        UNROLL(phase, totals_in_flight(s) * s.stride, {
            if (__builtin_expect(row < inputs, true))
                add_row(s, phase, total, w, c, probe);
            else if (phase % s.stride == 0)
                *total[phase / s.stride] = start_totals(c);
            row++;
            c->x += c->x_row;
            UNROLL(t, totals_in_flight(s), {
                if (tap_row(s, phase, t) == s.side - 1 && (phase >= s.side - 1 || begun)) {
                    finish(down, c, *total[t], row - (size_t)s.side);
                    if (row == end)
                        return;
                }
            });
        });
    }
}

INLINE totals_t with_tap(totals_t totals, vec_t weights, vec_t x, size_t vl)
{
#if COMBINES == TC_WEIGHTED
    return MULTIPLY_ADD(totals, weights, x, vl);
#else
    (void)weights;
    return POOL(totals, x, vl);
#endif
}

/* Under any window: `rows` outputs, a constant, whose first window starts at row `top`. */
INLINE void add_windows(int rows, const tc_planes *p, column *c, size_t top, totals_t *probe)
{
    const tc_plane_axis *down = &p->down;
    const size_t vl = c->vl, x_output = down->stride * c->x_row;
    totals_t t0, t1, t2, t3, *const total[ROWS_ABREAST] = {&t0, &t1, &t2, &t3};
    vec_t x0, x1, x2, x3, *const x[ROWS_ABREAST] = {&x0, &x1, &x2, &x3};
    UNROLL(r, rows, *total[r] = start_totals(c));
    const size_t first_row = taps_before(down, (ptrdiff_t)top, 0);
    const size_t end_row = taps_before(down, (ptrdiff_t)top, (ptrdiff_t)down->inputs);
    for (size_t row = first_row; row < end_row; row++) {
        const elem_t *input = c->x + row * down->dilation * c->x_row + c->first_tap * c->x_tap;
        const elem_t *weight = c->weights + (row * p->across.taps + c->first_tap) * p->weight_tap;
        for (size_t tap = c->first_tap; tap < c->end_tap; tap++) {
            const vec_t w = COMBINES == TC_WEIGHTED ? vec_load(weight, vl) : vec_splat(0, vl);
            UNROLL(r, rows, *x[r] = vec_load(input + r * x_output, vl));
            UNROLL(r, rows, {
                *total[r] = with_tap(*total[r], w, *x[r], vl);
                if (r % 2 == 0)
                    probe_with(probe, *x[r], *x[MIN(r + 1, rows - 1)], vl);
            });
            input += c->x_tap;
            weight += p->weight_tap;
        }
    }
    UNROLL(r, rows, finish(down, c, *total[r], top + r * down->stride));
    c->x += (size_t)rows * x_output;
}

/* Outputs go abreast where their windows meet no padding above or below. */
INLINE void step_down(const tc_planes *p, column *c, totals_t *probe)
{
    const tc_plane_axis *down = &p->down;
    const size_t reach = (down->taps - 1) * down->dilation;
    size_t top = (size_t)down->first;
    for (size_t left = down->outputs, rows; left > 0; left -= rows, top += rows * down->stride) {
        const size_t inner_rows = top < down->inputs ? down->inputs - top : 0;
        const bool inner = (ROWS_ABREAST - 1) * down->stride + reach < inner_rows;
        rows = inner && left >= ROWS_ABREAST ? ROWS_ABREAST : 1;
        if (rows == 1)
            add_windows(1, p, c, top, probe);
        else
            add_windows(ROWS_ABREAST, p, c, top, probe);
    }
}

#if COMBINES == TC_WEIGHTED
/* `vl` elements, repeated for each of the pixels by way of the scratch. */
INLINE vec_t load_for_pixels(const tc_planes *p, const elem_t *from, size_t vl, size_t pixels)
{
    if (pixels == 1)
        return vec_load(from, vl);
    const vec_t once = vec_load(from, vl);
    for (size_t i = 0; i < pixels; i++)
        vec_store((elem_t *)p->scratch + i * vl, once, vl);
    return vec_load((const elem_t *)p->scratch, pixels * vl);
}
#endif

/* All the columns, for `vl` channels from `channel` on. Returns whether it may have met NaN. */
INLINE bool roll_across(const tc_planes *p, int side, int stride, size_t channel, size_t vl)
{
    const tc_plane_axis *across = &p->across;
    const bool adjacent = across->stride == 1 && p->x_col == vl && p->y_col == vl &&
                          (COMBINES != TC_WEIGHTED || side != ANY_SIDE);
    const size_t abreast = adjacent ? vec_max_length() / vl : 1;
    vec_t w00, w01, w02, w03, w04, w10, w11, w12, w13, w14, w20, w21, w22, w23, w24, w30, w31, w32,
        w33, w34, w40, w41, w42, w43, w44;
    weight_rows w = {{&w00, &w01, &w02, &w03, &w04},
                     {&w10, &w11, &w12, &w13, &w14},
                     {&w20, &w21, &w22, &w23, &w24},
                     {&w30, &w31, &w32, &w33, &w34},
                     {&w40, &w41, &w42, &w43, &w44}};
    column c = {.bias = p->scratch,
                .x_tap = across->dilation * p->x_col,
                .x_row = p->x_row,
                .y_row = across->outputs * p->y_col,
                .divisor = SIZE_MAX};
#if COMBINES == TC_WEIGHTED
    const elem_t *weight = c.weights = (const elem_t *)p->weights + channel;
    const size_t lanes = abreast * vl;
    UNROLL(row, side, UNROLL(tap, side, {
               *w[row][tap] = load_for_pixels(p, weight, vl, abreast);
               weight += p->weight_tap;
           }));
    const elem_t *bias = p->bias;
    totals_store((total_t *)p->scratch,
                 bias ? WIDEN(load_for_pixels(p, bias + channel, vl, abreast), lanes)
                      : totals_splat(0, lanes),
                 lanes);
#endif
    const elem_t *x = (const elem_t *)p->x + (size_t)p->down.first * p->x_row + channel;
    const size_t reach = (across->taps - 1) * across->dilation;
    const size_t inner_end = across->inputs > reach ? across->inputs - reach : 0;
    bool suspects_nan = false;
    for (size_t col = 0, cols; col < across->outputs; col += cols) {
        const size_t left = (size_t)across->first + col * across->stride;
        const bool edge = left >= inner_end;
        cols = edge ? 1 : MIN(abreast, MIN(across->outputs - col, inner_end - left));
        c.x = x + left * p->x_col;
        c.y = (elem_t *)p->y + col * p->y_col + channel;
        c.vl = cols * vl;
        c.first_tap = edge ? taps_before(across, (ptrdiff_t)left, 0) : 0;
        c.end_tap =
            edge ? taps_before(across, (ptrdiff_t)left, (ptrdiff_t)across->inputs) : across->taps;
        UNROLL(tap, side, c.meets[tap] = (size_t)tap >= c.first_tap && (size_t)tap < c.end_tap);
        c.counted = taps_counted(across, (ptrdiff_t)left);
        totals_t probe = totals_splat(0, c.vl);
        if (side == ANY_SIDE)
            step_down(p, &c, &probe);
        else if (edge)
            roll_down((shape){side, stride, true}, &p->down, &c, w, &probe);
        else
            roll_down((shape){side, stride, false}, &p->down, &c, w, &probe);
#if PROBES
        suspects_nan |= has_nan(probe, c.vl);
#endif
    }
    return suspects_nan;
}

/* `side` and `stride` are constants. */
INLINE void roll(const tc_planes *p, int side, int stride)
{
    bool suspects_nan = false;
    for (size_t channel = 0, vl; channel < p->channels; channel += vl) {
        vl = MIN(p->channels - channel, vec_max_length());
        suspects_nan |= roll_across(p, side, stride, channel, vl);
    }
    mend(p, suspects_nan);
}

/* Whether the window is square, with this stride down and no gaps between its rows. */
INLINE bool is_square(const tc_planes *p, size_t side, size_t stride)
{
    return p->down.taps == side && p->across.taps == side && p->down.stride == stride &&
           p->down.dilation == 1;
}

#define ROLLING(name, side, stride)                                                                \
    static __attribute__((noinline)) void name(const tc_planes *p)                                 \
    {                                                                                              \
        roll(p, side, stride);                                                                     \
    }

#if COMBINES != TC_WEIGHTED
ROLLING(roll_2_by_2, 2, 2)
ROLLING(roll_3_by_1, 3, 1)
ROLLING(roll_3_by_2, 3, 2)
ROLLING(roll_any, ANY_SIDE, 1)

INLINE void roll_pool(const tc_planes *p)
{
    (is_square(p, 2, 2)   ? roll_2_by_2
     : is_square(p, 3, 1) ? roll_3_by_1
     : is_square(p, 3, 2) ? roll_3_by_2
                          : roll_any)(p);
}
#endif

#endif
