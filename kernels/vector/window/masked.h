/* Windows over adjacent pixels, which are the lanes. A *strip* is one vector of windows. Where the
 * rows of inputs and outputs are alike, strips run on from one row to the next, so that short rows
 * fill them too. Each tap of a strip has a mask of the lanes in which it is not padding. The masks
 * of as many strips as the scratch holds are made once, and serve every channel.
 *
 * Under a stride, a strip still has a window at every input, and is thinned as it is stored. The
 * idle lanes cost less than a strided load for each tap, which takes four times as long.
 *
 * Sums start at zero and take the bias last, as slide_typed.c's do, so both give the same bits. */
#ifndef KERNELS_VECTOR_WINDOW_MASKED_H
#define KERNELS_VECTOR_WINDOW_MASKED_H

#include "kernels/vector/window/planes.h"

/* No more lanes than four registers of 32-bit positions have. */
#if SEW == 8
#define TOTAL_LMUL m1
#elif SEW == 16 && COMBINES == TC_MAXIMUM
#define TOTAL_LMUL m2
#else
#define TOTAL_LMUL m4
#endif
#include "kernels/vector/window/combine.h"

#if SEW == 64
typedef vuint32m2_t positions_t;
typedef vbool16_t mask_t;
#define lane_numbers __riscv_vid_v_u32m2
#define mask_load    __riscv_vlm_v_b16
#else
typedef vuint32m4_t positions_t;
typedef vbool8_t mask_t;
#define lane_numbers __riscv_vid_v_u32m4
#define mask_load    __riscv_vlm_v_b8
#endif
#define MASKED(intrinsic) JOIN(intrinsic, _tumu, , ) /* the other lanes stay as they were */

enum { CHANNELS_ABREAST = TC_CHANNELS_ABREAST };
/* Cores with vectors this short multiply faster than they load. Others slide no faster. */
enum { SHORT_VLEN = 128 };

/* The next inputs are one element on, and come from sliding those in hand, which spares a load. */
#define SLIDE PTRDIFF_MIN

/* The scratch has a record for each strip: this, its masks, then any counts and their reciprocals.
 */
typedef struct strip {
    int32_t x;  /* where its first window starts in the plane */
    uint32_t y; /* its first output in the tile */
    uint32_t lanes, outputs;
    uint8_t masks[];
} strip;
_Static_assert(sizeof(strip) == TC_PLANES_STRIP_BYTES, "tc_planes_scratch makes room for it");

/* Of positions in a plane. */
typedef struct range {
    ptrdiff_t start, end;
} range;

/* How strips cover the tile. */
typedef struct cover {
    bool joined;       /* all its rows are one */
    size_t row_pixels; /* outputs */
    size_t mask_bytes, counts_at, strip_bytes;
    const uint8_t *kept; /* the mask of the lanes that are outputs */
    strip *first, *end;  /* those whose records are made */
    range all;           /* of their lanes' first taps */
    /* The bytes from each tap's inputs to the next's, or SLIDE. */
    const ptrdiff_t *moves, *end_of_moves;
    size_t reach;     /* from the first tap to the last */
    size_t neighbour; /* what may be read of the planes beside a channel's: all, or nothing */
    bool suspects_nan;
} cover;

/* Where a strip starts. */
typedef struct place {
    size_t y, col; /* its first output in the tile, and in its row */
    size_t x_row;  /* where the row of its first taps starts in the plane */
} place;

INLINE strip *strip_after(const cover *c, const strip *s)
{
    return (strip *)((const char *)s + c->strip_bytes);
}

#if COMBINES == TC_AVERAGE
/* Padding that counts is counted everywhere but past the ends, where ceil_mode may lead. */
INLINE void count_taps(const tc_planes *p, const cover *c, strip *s, positions_t cols)
{
    const size_t vl = s->lanes;
    totals_t count = totals_splat(0, vl);
    if (p->counts_padding) {
        const size_t top = (size_t)p->down.first + s->y / c->row_pixels * p->down.stride;
        const total_t rows =
            (total_t)(unsigned)(c->joined ? p->down.taps : taps_counted(&p->down, (ptrdiff_t)top));
        const tc_plane_axis *across = &p->across;
        for (size_t tap = 0; tap < across->taps; tap++) {
            const ptrdiff_t room =
                across->counted_to - across->first - (ptrdiff_t)(tap * across->dilation);
            count = __riscv_vfadd_mu(__riscv_vmsltu(cols, (uint32_t)MAX(room, 0), vl), count, count,
                                     rows, vl);
        }
    } else {
        for (size_t tap = 0; tap < p->down.taps * p->across.taps; tap++)
            count = __riscv_vfadd_mu(mask_load(s->masks + tap * c->mask_bytes, vl), count, count, 1,
                                     vl);
    }
    total_t *counts = (total_t *)(s->masks + c->counts_at);
    totals_store(counts, count, vl);
    totals_store(counts + vec_max_length(), __riscv_vfrdiv(count, 1, vl), vl);
}
#endif

/* Makes the records from `at` on, and returns the first place that has none. Positions wrap, so one
 * comparison finds the padding on both sides. */
static __attribute__((noinline)) place make_strips(const tc_planes *p, cover *c, place at)
{
    const tc_plane_axis down = p->down, across = p->across;
    const size_t pixels = down.outputs * across.outputs;
    const size_t plane = down.inputs * across.inputs, most = vec_max_length();
    const size_t most_outputs = howmany(most, across.stride);
    const size_t mask_bytes = c->mask_bytes, row_bytes = across.taps * mask_bytes;
    const size_t x_tap_row = down.dilation * p->x_row;
    const uint32_t width = (uint32_t)across.inputs;
    const positions_t steps = lane_numbers(most);
    const positions_t cols_apart = c->joined ? __riscv_vremu(steps, width, most) : steps;
    const char *last = (const char *)p->scratch + p->scratch_bytes - c->strip_bytes;
    strip *s = c->first;
    range all = {PTRDIFF_MAX, PTRDIFF_MIN};
    for (; (const char *)s <= last && at.y < pixels; s = strip_after(c, s)) {
        const size_t outputs = MIN(c->row_pixels - at.col, most_outputs);
        const size_t span = (outputs - 1) * across.stride, vl = span + 1;
        const size_t corner = at.x_row + (size_t)across.first + at.col * across.stride;
        *s = (strip){(int32_t)corner, (uint32_t)at.y, (uint32_t)vl, (uint32_t)outputs};
        all = (range){MIN(all.start, s->x), MAX(all.end, s->x + (ptrdiff_t)vl)};
        positions_t cols = __riscv_vadd(
            cols_apart, (uint32_t)(c->joined ? at.col % width : at.col * across.stride), vl);
        if (c->joined)
            cols = __riscv_vminu(cols, __riscv_vsub(cols, width, vl), vl);
        for (size_t tap = 0; tap < across.taps; tap++) {
            const size_t right = tap * across.dilation;
            const mask_t inside = __riscv_vmsltu(
                __riscv_vadd(cols, (uint32_t)((size_t)across.first + right), vl), width, vl);
            uint8_t *mask = s->masks + tap * mask_bytes;
            size_t x = corner + right;
            for (size_t row = 0; row < down.taps; row++, mask += row_bytes, x += x_tap_row) {
                if (x < plane && x + span < plane) {
                    __riscv_vsm(mask, inside, vl);
                } else {
                    const positions_t inputs = __riscv_vadd(steps, (uint32_t)x, vl);
                    const mask_t in_plane = __riscv_vmsltu(inputs, (uint32_t)plane, vl);
                    __riscv_vsm(mask, __riscv_vmand(inside, in_plane, vl), vl);
                }
            }
        }
#if COMBINES == TC_AVERAGE
        count_taps(p, c, s, cols);
#endif
        at = at.col + outputs < c->row_pixels
                 ? (place){at.y + outputs, at.col + outputs, at.x_row}
                 : (place){at.y + outputs, 0, at.x_row + down.stride * p->x_row};
    }
    c->end = s;
    c->all = all;
    return at;
}

/* Where a strip has got to in each of its channels. */
typedef struct cursor {
    const elem_t *input[CHANNELS_ABREAST];
    elem_t scalar[CHANNELS_ABREAST];        /* the weight of the tap in hand */
    const elem_t *weight[CHANNELS_ABREAST]; /* that of the next */
    const uint8_t *mask;
    const ptrdiff_t *listed; /* where `move` came from */
    ptrdiff_t move;          /* to the next tap */
    size_t vl;
} cursor;

INLINE void add_tap(const cursor *at, int i, mask_t mask, totals_t *total, vec_t x)
{
    (void)i;
#if COMBINES == TC_WEIGHTED
    *total = MASKED(MULTIPLY_ADD)(mask, *total, at->scalar[i], x, at->vl);
#else
    *total = MASKED(POOL)(mask, *total, *total, x, at->vl);
#endif
}

/* Probes channel i's inputs together with the next channel's, or leaves them to the one before. */
INLINE void probe_in_pairs(totals_t *probe, vec_t *const x[], int i, size_t vl)
{
    (void)probe, (void)x, (void)i, (void)vl;
#if PROBES
    if (i % 2 == 0)
        *probe = __riscv_vfmacc_tu(*probe, *x[i], *x[MIN(i + 1, CHANNELS_ABREAST - 1)], vl);
#endif
}

INLINE void move_input(cursor *at, int i, ptrdiff_t move)
{
    at->input[i] = (const elem_t *)((const char *)at->input[i] + move);
}

/* Adds the tap in hand, and meanwhile fetches the next. An in-order core hides three additions
 * behind each load, so they are shared out among the channels. */
INLINE void add_and_fetch(cursor *at, const cover *c, totals_t *const total[], vec_t *const x[],
                          totals_t *probe, bool slides)
{
    const ptrdiff_t move = slides ? (ptrdiff_t)sizeof(elem_t) : at->move;
    move_input(at, 0, move);
    const mask_t mask = mask_load(at->mask, at->vl);
    UNROLL(i, CHANNELS_ABREAST, {
        add_tap(at, i, mask, total[i], *x[i]);
        probe_in_pairs(probe, x, i, at->vl);
        if (COMBINES == TC_WEIGHTED)
            at->scalar[i] = *at->weight[i];
        if (i == 1) {
            UNROLL(other, CHANNELS_ABREAST - 1, move_input(at, other + 1, move));
            at->listed++;
        } else if (i == 2) {
            at->move = *at->listed;
            UNROLL(each, CHANNELS_ABREAST, at->weight[each]++);
        }
        *x[i] = slides ? SLIDE_DOWN(*x[i], at->input[i][at->vl - 1], at->vl)
                       : vec_load(at->input[i], at->vl);
    });
    at->mask += c->mask_bytes;
}

/* It loads the lanes that are padding too, so those must lie in the tile. */
INLINE void add_taps_abreast(const cover *c, bool slides, cursor *at, totals_t *const total[],
                             totals_t *probe)
{
    vec_t x0, x1, x2, *const x[CHANNELS_ABREAST] = {&x0, &x1, &x2};
    UNROLL(i, CHANNELS_ABREAST, {
        *x[i] = vec_load(at->input[i], at->vl);
        *total[i] = totals_splat(NOTHING, at->vl);
    });
    while (at->listed != c->end_of_moves) {
        if (slides && at->move == SLIDE)
            add_and_fetch(at, c, total, x, probe, true);
        else
            add_and_fetch(at, c, total, x, probe, false);
    }
    const mask_t mask = mask_load(at->mask, at->vl);
    UNROLL(i, CHANNELS_ABREAST, add_tap(at, i, mask, total[i], *x[i]));
    UNROLL(i, CHANNELS_ABREAST, probe_in_pairs(probe, x, i, at->vl));
}

/* Where the totals of a few channels go. */
typedef struct results {
    elem_t *y; /* the first channel's tile */
    size_t y_channel, stride;
    bool biased;
    total_t bias[CHANNELS_ABREAST];
} results;

INLINE results results_of(const tc_planes *p, int channels, size_t channel)
{
    const elem_t *bias = COMBINES == TC_WEIGHTED ? p->bias : NULL;
    results to = {(elem_t *)p->y + channel * p->y_channel, p->y_channel, p->across.stride,
                  .biased = bias};
    if (bias)
        UNROLL(i, channels, to.bias[i] = (total_t)bias[channel + i]);
    return to;
}

/* Finishes the totals of `channels` planes, a constant, and stores those that are outputs. */
INLINE void store_strip(const results *to, const cover *c, int channels, const strip *s,
                        totals_t *const total[], size_t vl)
{
    const size_t first = s->y, outputs = s->outputs;
#if COMBINES == TC_AVERAGE
    const total_t *counts = (const total_t *)(s->masks + c->counts_at);
    const totals_t count = totals_load(counts, vl);
    const totals_t reciprocal = totals_load(counts + vec_max_length(), vl);
    UNROLL(i, channels, *total[i] = QUOTIENTS(*total[i], count, reciprocal, vl));
#elif COMBINES == TC_WEIGHTED
    if (to->biased)
        UNROLL(i, channels, *total[i] = __riscv_vfadd(*total[i], to->bias[i], vl));
#endif
    elem_t *y[CHANNELS_ABREAST] = {to->y + first};
    UNROLL(i, channels - 1, y[i + 1] = y[i] + to->y_channel);
    vec_t r0, r1, r2, *const result[CHANNELS_ABREAST] = {&r0, &r1, &r2};
    UNROLL(i, channels, *result[i] = NARROW(*total[i], vl));
    if (__builtin_expect(outputs == vl, true)) {
        UNROLL(i, channels, vec_store(y[i], *result[i], vl));
#if HAS_PAIRS
    } else if (to->stride == 2) {
        __typeof__(__riscv_vncvt_x(AS_PAIRS(r0), 0)) e0, e1, e2, *const even[] = {&e0, &e1, &e2};
        UNROLL(i, channels, *even[i] = __riscv_vncvt_x(AS_PAIRS(*result[i]), outputs));
        UNROLL(i, channels, vec_store((JOIN(uint, SEW, _t, ) *)y[i], *even[i], outputs));
#endif
    } else {
        const mask_t kept = mask_load(c->kept, vl);
        UNROLL(i, channels, vec_store(y[i], __riscv_vcompress(*result[i], kept, vl), outputs));
    }
}

/* One strip of one channel. It loads nothing that is padding. */
static __attribute__((noinline)) void combine_alone(const tc_planes *p, cover *c, size_t channel,
                                                    const strip *s)
{
    const elem_t *row = (const elem_t *)p->x + channel * p->x_channel + s->x;
    __attribute__((unused)) const elem_t *weight =
        (const elem_t *)p->weights + channel * p->weight_channel;
    const size_t x_tap_row = p->down.dilation * p->x_row;
    cursor at = {.mask = s->masks, .vl = s->lanes};
    totals_t total = totals_splat(NOTHING, at.vl);
#if PROBES
    totals_t probe = totals_splat(0, at.vl);
#endif
    for (size_t rows = p->down.taps; rows > 0; rows--, row += x_tap_row) {
        const elem_t *input = row;
        for (size_t left = p->across.taps; left > 0; left--, input += p->across.dilation) {
            const mask_t mask = mask_load(at.mask, at.vl);
            at.scalar[0] = COMBINES == TC_WEIGHTED ? *weight++ : 0;
            const vec_t x = JOIN(__riscv_vle, SEW, , )(mask, input, at.vl);
            at.mask += c->mask_bytes;
            add_tap(&at, 0, mask, &total, x);
#if PROBES
            probe = MASKED(__riscv_vfmacc)(mask, probe, x, x, at.vl);
#endif
        }
    }
#if PROBES
    c->suspects_nan |= has_nan(probe, at.vl);
#endif
    const results to = results_of(p, 1, channel);
    store_strip(&to, c, 1, s, (totals_t *const[]){&total}, at.vl);
}

/* The last channels go abreast with some that are done already, which is as quick as going alone.
 * After them comes p->channels. */
INLINE size_t channel_after(const tc_planes *p, size_t channel)
{
    const size_t last = p->channels - CHANNELS_ABREAST;
    return channel == last ? p->channels : MIN(channel + CHANNELS_ABREAST, last);
}

/* Some strips of some channels, at least one of each. */
typedef struct batch {
    const strip *first, *end;
    size_t channel, end_channel;
} batch;

/* Works on copies, which stores of outputs cannot alias. */
INLINE void combine_abreast(const tc_planes *p, cover *shared, const batch *b, bool slides)
{
    const cover c = *shared;
    totals_t probe = totals_splat(0, vec_max_length());
    size_t channel = b->channel;
    do {
        const size_t x_channel = p->x_channel, weight_channel = p->weight_channel;
        const strip *s = b->first, *end = b->end;
        const results to = results_of(p, CHANNELS_ABREAST, channel);
        const elem_t *x = (const elem_t *)p->x + channel * x_channel;
        cursor start = {.weight = {(const elem_t *)p->weights + channel * weight_channel},
                        .listed = c.moves,
                        .move = *c.moves};
        UNROLL(i, CHANNELS_ABREAST - 1, start.weight[i + 1] = start.weight[i] + weight_channel);
        if (COMBINES == TC_WEIGHTED)
            UNROLL(i, CHANNELS_ABREAST, start.scalar[i] = *start.weight[i]++);
        do {
            const ptrdiff_t corner = s->x;
            cursor at = start;
            at.vl = s->lanes;
            at.mask = s->masks;
            at.input[0] = x + corner;
            UNROLL(i, CHANNELS_ABREAST - 1, at.input[i + 1] = at.input[i] + x_channel);
            totals_t t0, t1, t2, *const total[CHANNELS_ABREAST] = {&t0, &t1, &t2};
            add_taps_abreast(&c, slides, &at, total, &probe);
            store_strip(&to, &c, CHANNELS_ABREAST, s, total, at.vl);
        } while ((s = strip_after(&c, s)) != end);
    } while ((channel = channel_after(p, channel)) < b->end_channel);
#if PROBES
    shared->suspects_nan |= has_nan(probe, vec_max_length());
#endif
}

typedef void batch_kernel(const tc_planes *p, cover *c, const batch *b);

static __attribute__((noinline)) void by_loads(const tc_planes *p, cover *c, const batch *b)
{
    combine_abreast(p, c, b, false);
}

static __attribute__((noinline)) void by_slides(const tc_planes *p, cover *c, const batch *b)
{
    combine_abreast(p, c, b, true);
}

/* Whether the channels abreast from `channel` on may load every tap of windows that start here. */
INLINE bool lies_in_tile(const tc_planes *p, const cover *c, size_t channel, range starts)
{
    const size_t after = (p->channels - CHANNELS_ABREAST - channel) * c->neighbour;
    return starts.start >= -(ptrdiff_t)(channel * c->neighbour) &&
           starts.end <= (ptrdiff_t)(p->down.inputs * p->x_row + after - c->reach);
}

/* For the channels abreast from `channel` on, some of whose strips must go alone. */
INLINE void combine_at_edge(const tc_planes *p, cover *c, size_t channel, batch_kernel *abreast)
{
    const size_t channels = MIN(p->channels, CHANNELS_ABREAST);
    for (batch b = {c->first, c->first, channel, channel + 1};; b.end = strip_after(c, b.end)) {
        const strip *s = b.end;
        if (s != c->end && channels == CHANNELS_ABREAST &&
            lies_in_tile(p, c, channel, (range){s->x, s->x + (ptrdiff_t)s->lanes}))
            continue;
        if (b.first != s)
            abreast(p, c, &b);
        if (s == c->end)
            return;
        for (size_t i = 0; i < channels; i++)
            combine_alone(p, c, channel + i, s);
        b.first = strip_after(c, s);
    }
}

INLINE void combine_channels(const tc_planes *p, cover *c, batch_kernel *abreast)
{
    const bool few = p->channels < CHANNELS_ABREAST;
    for (batch b = {c->first, c->end, 0, 0}; b.channel < p->channels; b.channel = b.end_channel) {
        while (!few && b.end_channel < p->channels && lies_in_tile(p, c, b.end_channel, c->all))
            b.end_channel = channel_after(p, b.end_channel);
        if (b.end_channel > b.channel) {
            abreast(p, c, &b);
        } else {
            combine_at_edge(p, c, b.channel, abreast);
            b.end_channel = few ? p->channels : channel_after(p, b.channel);
        }
    }
}

/* Every row of taps has a move to the next, though the last row's is never made. */
INLINE void list_moves(const tc_planes *p, bool slides, ptrdiff_t *move)
{
    const size_t gaps = p->across.taps - 1, dilation = p->across.dilation;
    for (size_t row = 0; row < p->down.taps; row++) {
        for (size_t gap = 1; gap <= gaps; gap++)
            *move++ = slides && gap == gaps ? SLIDE : (ptrdiff_t)(dilation * sizeof(elem_t));
        *move++ = (ptrdiff_t)((p->down.dilation * p->x_row - gaps * dilation) * sizeof(elem_t));
    }
}

/* The scratch starts with the mask of the lanes that are kept. */
INLINE void lay_out_scratch(const tc_planes *p, cover *c)
{
    const size_t most = vec_max_length(), align = sizeof(double);
    c->mask_bytes = howmany(most, 8);
    c->counts_at = howmany(p->down.taps * p->across.taps * c->mask_bytes, align) * align;
    c->strip_bytes = sizeof(strip) + c->counts_at;
    if (COMBINES == TC_AVERAGE)
        c->strip_bytes += 2 * most * sizeof(total_t);
    c->kept = p->scratch;
    c->first = (strip *)((char *)p->scratch + howmany(c->mask_bytes, align) * align);
    if (p->across.stride > 1) {
        const positions_t phases =
            __riscv_vremu(lane_numbers(most), (uint32_t)p->across.stride, most);
        __riscv_vsm((uint8_t *)p->scratch, __riscv_vmseq(phases, 0, most), most);
    }
}

INLINE void cover_planes(const tc_planes *p)
{
    const tc_plane_axis *down = &p->down, *across = &p->across;
    const size_t pixels = down->outputs * across->outputs, plane = down->inputs * p->x_row;
    cover c;
    c.joined = down->stride == 1 && across->stride == 1 && across->outputs == across->inputs;
    c.row_pixels = c.joined ? pixels : across->outputs;
    c.reach = (down->taps - 1) * down->dilation * p->x_row + (across->taps - 1) * across->dilation;
    c.neighbour = p->x_channel == plane ? plane : 0;
    c.suspects_nan = false;
    lay_out_scratch(p, &c);
    const bool slides = across->dilation == 1 && tc_device()->vlen <= SHORT_VLEN;
    ptrdiff_t moves[down->taps * across->taps];
    list_moves(p, slides, moves);
    c.moves = moves;
    c.end_of_moves = moves + down->taps * across->taps - 1;
    for (place at = {.x_row = (size_t)down->first * p->x_row}; at.y < pixels;) {
        at = make_strips(p, &c, at);
        combine_channels(p, &c, slides ? by_slides : by_loads);
    }
    mend(p, c.suspects_nan);
}

#endif
