/* Depthwise convolution, with channels in the lanes. A window's taps each multiply a vector of x by
 * one of weights. With few channels, a vector holds adjacent pixels, and the weights are repeated:
 *
 *     x        [ pixel 0: c0 c1 c2 | pixel 1: c0 c1 c2 ]
 *     weights  [          w0 w1 w2 |          w0 w1 w2 ]
 *
 * A stride would leave gaps between those pixels, so the columns are first split by phase.
 *
 * The places of those vectors are listed first. A pass then goes down the list for one vector of
 * channels, and for one of the outputs that each channel has. */
#include "kernels/vector/int8/per_channel.h"

#include "kernels/vector/int8/columns.h"

enum {
    MOST_LANES = 128, /* bounds the scratch on very long vectors */
    AT_ONCE =
        TC_INT8_DEPTHWISE_VECTORS, /* places that share a load of weights; each takes 7 registers */
    MOST_PLACES = 128,             /* in the list: a multiple of AT_ONCE, and 1 KiB of stack */
    TAPS_READ_AHEAD = 2            /* one's x is loading, and the next one's offset */
};

/* The offsets in x and y of a vector of pixels. */
typedef struct place {
    uint32_t x, y;
} place;

/* What one pass needs, lane by lane. */
typedef struct pass {
    const int8_t *x, *w;
    const int32_t *bias, *multiplier, *shift;
    int8_t *y;
    int32_t *sums;
    size_t w_pitch, taps, vl;
} pass;

static size_t usable_lanes(void)
{
    return MIN(lanes(), MOST_LANES);
}

static bool has_few_channels(const tc_int8_extent *size)
{
    return 2 * size->depth <= usable_lanes();
}

/* The scratch holds each tap's offset in x, any gathered parameters, and any split columns. */
static size_t bytes_before_columns(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    size_t taps = size->taps_down * size->taps_across;
    bool gathers = layer->multiplier > 1 || has_few_channels(size);
    return (taps + TAPS_READ_AHEAD) * sizeof(uint32_t) +
           (gathers ? (3 * sizeof(int32_t) + taps) * usable_lanes() : 0);
}

size_t tc_int8_depthwise_scratch(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    return bytes_before_columns(layer, size) +
           (has_few_channels(size) ? tc_int8_split_bytes(layer, size) : 0);
}

static void list_taps(const tc_int8_patch *p, const tc_int8_columns *in)
{
    const size_t row_step = p->layer->down.dilation * in->row, across = p->size.taps_across;
    const size_t taps = p->size.taps_down * across;
    uint32_t *offset = p->scratch;
    for (size_t j = 0; j < across; j++) {
        size_t at = tc_int8_column_offset(in, j * p->layer->across.dilation);
        for (size_t tap = j; tap < taps; tap += across, at += row_step)
            offset[tap] = (uint32_t)at;
    }
    offset[taps] = offset[taps + 1] = 0;
}

/* Points the pass at copies of its parameters, in the order of the lanes. */
static void gather_parameters(const tc_int8_patch *p, pass *s, size_t pixels, size_t channels)
{
    const size_t vl = s->vl;
    vuint16m2_t index = __riscv_vid_v_u16m2(vl); /* The loop takes it modulo `channels`. */
    for (size_t span = channels << (31 - __builtin_clz((unsigned)pixels)); span >= channels;
         span /= 2)
        index = __riscv_vminu(index, __riscv_vsub(index, (uint16_t)span, vl), vl);
    index = __riscv_vmul(index, (uint16_t)p->layer->multiplier, vl);
    vuint16m2_t word_index = __riscv_vsll(index, 2, vl);
    int32_t *to = (int32_t *)p->scratch + s->taps + TAPS_READ_AHEAD;
    __riscv_vse32(to, __riscv_vluxei16(s->bias, word_index, vl), vl);
    __riscv_vse32(to + vl, __riscv_vluxei16(s->multiplier, word_index, vl), vl);
    __riscv_vse32(to + 2 * vl, __riscv_vluxei16(s->shift, word_index, vl), vl);
    s->bias = to, s->multiplier = to + vl, s->shift = to + 2 * vl;
    int8_t *w = (int8_t *)(to + 3 * vl);
    for (size_t tap = 0; tap < s->taps; tap++)
        __riscv_vse8(w + tap * vl, __riscv_vluxei16(s->w + tap * s->w_pitch, index, vl), vl);
    s->w = w;
    s->w_pitch = vl;
}

/* How far the windows of AT_ONCE places have been read. */
typedef struct cursor {
    const int8_t *window[AT_ONCE], *x[AT_ONCE]; /* their first taps, and the current ones */
    const uint32_t *next;                       /* in the list of taps */
    uintptr_t next_offset, w;                   /* *next, and the address of the current weights */
} cursor;

/* Returns the new tap's weights. Past the last tap, it stays on memory that is safe to read. */
INLINE vint8m1_t next_tap(cursor *at, const pass *s)
{
    at->w = MIN(at->w + s->w_pitch, (uintptr_t)s->w + (s->taps - 1) * s->w_pitch);
    UNROLL(i, AT_ONCE, at->x[i] = at->window[i] + at->next_offset);
    at->next_offset = *++at->next;
    return __riscv_vle8_v_i8m1((const int8_t *)at->w, s->vl);
}

/* Each tap's x loads while the products of the tap before are added. */
INLINE vint8m1_t add_and_load(vint32m4_t *sum, vint16m2_t product, const int8_t *x, size_t vl)
{
    *sum = ADD_WIDENED(*sum, product, vl);
    return __riscv_vle8_v_i8m1(x, vl);
}

INLINE void sum_windows(vint32m4_t *const sum[], const pass *s, const place *places,
                        const uint32_t *taps, bool in_pairs, bool from_zero)
{
    const size_t vl = s->vl;
    const uint32_t *const end = taps + s->taps, *const end_of_pairs = in_pairs ? end : taps;
    vint8m1_t x0, x1, x2, x3, *const x[AT_ONCE] = {&x0, &x1, &x2, &x3};
    vint16m2_t p0, p1, p2, p3, *const product[AT_ONCE] = {&p0, &p1, &p2, &p3};
    size_t start[AT_ONCE]; /* All load before any is used, so that none is waited for. */
    UNROLL(i, AT_ONCE, start[i] = places[i].x);
    cursor at = {.next = taps + 1, .next_offset = taps[1], .w = (uintptr_t)s->w};
    UNROLL(i, AT_ONCE, at.window[i] = s->x + start[i]);
    vint8m1_t weights = __riscv_vle8_v_i8m1(s->w, vl);
    UNROLL(i, AT_ONCE, *x[i] = __riscv_vle8_v_i8m1(at.window[i], vl));
    UNROLL(i, AT_ONCE, *product[i] = __riscv_vwmul(*x[i], weights, vl));
    vint32m4_t bias = from_zero ? __riscv_vmv_v_x_i32m4(0, vl) : __riscv_vle32_v_i32m4(s->bias, vl);
    weights = next_tap(&at, s);
    UNROLL(i, AT_ONCE, {
        *sum[i] = i < AT_ONCE - 1 ? __riscv_vwadd_wv(bias, *product[i], vl)
                                  : ADD_WIDENED(bias, *product[i], vl); /* in bias's registers */
        *x[i] = __riscv_vle8_v_i8m1(at.x[i], vl);
    });
    while (at.next < end_of_pairs) { /* Two products are added in 16 bits, and widened once. */
        vint8m1_t second = next_tap(&at, s);
        UNROLL(i, AT_ONCE, {
            *product[i] = __riscv_vwmul(*x[i], weights, vl);
            *x[i] = __riscv_vle8_v_i8m1(at.x[i], vl);
        });
        UNROLL(i, AT_ONCE, *product[i] = __riscv_vwmacc(*product[i], *x[i], second, vl));
        weights = next_tap(&at, s);
        UNROLL(i, AT_ONCE, *x[i] = add_and_load(sum[i], *product[i], at.x[i], vl));
    }
    while (at.next <= end) {
        UNROLL(i, AT_ONCE, *product[i] = __riscv_vwmul(*x[i], weights, vl));
        weights = next_tap(&at, s);
        UNROLL(i, AT_ONCE, *x[i] = add_and_load(sum[i], *product[i], at.x[i], vl));
    }
}

/* `usual` is a constant that rules out the rare cases, whose tests alone would add a tenth. */
INLINE void run_pass(const tc_int8_patch *p, const pass s, const place *places, const place *end,
                     bool usual)
{
    const uint32_t *const taps = p->scratch;
    const bool in_pairs = p->layer->pairs_of_taps;
    const tc_int8_range range = p->layer->range;
    vint32m4_t s0, s1, s2, s3, *const sum[AT_ONCE] = {&s0, &s1, &s2, &s3};
    vint8m1_t y0, y1, y2, y3, *const y[AT_ONCE] = {&y0, &y1, &y2, &y3};
    do {
        sum_windows(sum, &s, places, taps, in_pairs, !usual && p->resumes);
        size_t at[AT_ONCE];
        UNROLL(i, AT_ONCE, at[i] = places[i].y);
        if (!usual && (p->resumes || p->suspends)) {
            int32_t *kept[AT_ONCE];
            UNROLL(i, AT_ONCE, kept[i] = s.sums + at[i] / p->y_pixel * p->size.outputs);
            if (p->resumes)
                UNROLL(i, AT_ONCE,
                       *sum[i] = __riscv_vadd(*sum[i], __riscv_vle32_v_i32m4(kept[i], s.vl), s.vl));
            if (p->suspends) {
                UNROLL(i, AT_ONCE, __riscv_vse32(kept[i], *sum[i], s.vl));
                continue;
            }
        }
        int8_t *to[AT_ONCE];
        UNROLL(i, AT_ONCE, to[i] = s.y + at[i]);
        requantize_channels(y, sum, AT_ONCE, s.multiplier, s.shift,
                            !usual && p->layer->large_factors, range, s.vl);
        if (usual || p->layer->multiplier == 1)
            UNROLL(i, AT_ONCE, __riscv_vse8(to[i], *y[i], s.vl));
        else
            UNROLL(i, AT_ONCE, __riscv_vsse8(to[i], (ptrdiff_t)p->layer->multiplier, *y[i], s.vl));
    } while ((places += AT_ONCE) < end);
}

__attribute__((noinline)) static void run_passes(const tc_int8_patch *p, const int8_t *x,
                                                 size_t pixels, place *places, place *end)
{
    for (place *spare = end; (spare - places) % AT_ONCE; spare++)
        *spare = end[-1]; /* The last group is filled up with copies. */
    const size_t depth = p->size.depth, multiplier = p->layer->multiplier;
    const bool usual = multiplier == 1 && !p->resumes && !p->suspends && !p->layer->large_factors;
    for (size_t channel = 0; channel < depth; channel += usable_lanes()) {
        size_t channels = MIN(depth - channel, usable_lanes());
        for (size_t copy = 0; copy < multiplier; copy++) {
            size_t output = channel * multiplier + copy;
            pass s = {
                .x = x + channel,
                .w = p->w + output,
                .bias = p->bias + output,
                .multiplier = p->multiplier + output,
                .shift = p->shift + output,
                .y = p->y + output,
                .sums = p->sums + copy * depth + channel,
                .w_pitch = p->w_pitch,
                .taps = p->size.taps_down * p->size.taps_across,
                .vl = pixels * channels,
            };
            if (pixels > 1 || multiplier > 1)
                gather_parameters(p, &s, pixels, channels);
            if (usual)
                run_pass(p, s, places, end, true);
            else
                run_pass(p, s, places, end, false);
        }
    }
}

static size_t pixels_in_a_vector(const tc_int8_patch *p)
{
    if (!has_few_channels(&p->size) || p->y_pixel != p->size.outputs || p->resumes || p->suspends)
        return 1;
    /* The scratch was sized for a whole tile, and this may be the few channels left over. */
    if (tc_int8_depthwise_scratch(p->layer, &p->size) > p->scratch_bytes)
        return 1;
    return MIN(p->size.cols, usable_lanes() / p->size.depth);
}

static place moved(place at, place by)
{
    return (place){at.x + by.x, at.y + by.y};
}

void tc_int8_depthwise(const tc_int8_patch *p)
{
    const size_t pixels = pixels_in_a_vector(p), last_col = p->size.cols - pixels;
    const tc_int8_columns in =
        pixels > 1 ? tc_int8_split_columns(p, bytes_before_columns(p->layer, &p->size))
                   : tc_int8_columns_in_place(p);
    list_taps(p, &in);
    const size_t x_pixel = in.output_step, y_pixel = p->y_pixel;
    const place across = {(uint32_t)(pixels * x_pixel), (uint32_t)(pixels * y_pixel)};
    const place down = {(uint32_t)(p->layer->down.stride * in.row),
                        (uint32_t)(p->size.cols * y_pixel)};
    /* A row's last vector steps back to end with the row. */
    place first = {0, 0}, last = {(uint32_t)(last_col * x_pixel), (uint32_t)(last_col * y_pixel)};
    place places[MOST_PLACES], *next = places;
    for (size_t rows = p->size.rows; rows > 0; rows--) {
        for (place at = first;; at = moved(at, across)) {
            if (__builtin_expect(next == places + MOST_PLACES, 0)) {
                run_passes(p, in.x, pixels, places, next);
                next = places;
            }
            if (at.y >= last.y)
                break;
            *next++ = at;
        }
        *next++ = last;
        first = moved(first, down);
        last = moved(last, down);
    }
    run_passes(p, in.x, pixels, places, next);
}
