/* Windows over adjacent pixels, which are the lanes. A *strip* is one vector of outputs. Where the
 * rows of inputs and outputs are alike, strips run on from one row to the next, so that short rows
 * fill them too. Each tap of a strip has a mask of the lanes in which it is not padding. The masks
 * of as many strips as the scratch holds are made once, and serve every channel.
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
#define SLIDE_DOWN BY_KIND(__riscv_vfslide1down, __riscv_vslide1down, __riscv_vslide1down)
#define MASKED(intrinsic) JOIN(intrinsic, _mu, , ) /* the other lanes stay as they were */

/* Their totals and inputs take 24 registers. With their outputs they also fit a 4-way cache, when
 * planes are a power of two apart. */
enum { CHANNELS_ABREAST = 3 };

/* How strips cover the tile. */
typedef struct cover {
    bool joined;      /* all its rows are one */
    size_t row_pixels; /* outputs */
    /* The scratch has a record for each strip: its masks, then any counts and their reciprocals. */
    size_t mask_bytes, counts_at, strip_bytes;
    /* The tap across whose inputs come from sliding those of the tap before, which meets no padding
     * at the sides. That spares a load, which is what a wide core is short of. */
    size_t slid_tap;
} cover;

typedef struct strip {
    size_t y, col; /* its first output in the tile, and in its row */
    size_t x_row;  /* where the row of its first taps starts in the plane */
} strip;

INLINE size_t lanes_of(const cover *c, strip s)
{
    return MIN(c->row_pixels - s.col, vec_max_length());
}

INLINE size_t first_input(const tc_planes *p, strip s)
{
    return s.x_row + (size_t)p->across.first + s.col * p->across.stride;
}

INLINE strip strip_after(const tc_planes *p, const cover *c, strip s)
{
    const size_t vl = lanes_of(c, s);
    return s.col + vl < c->row_pixels ? (strip){s.y + vl, s.col + vl, s.x_row}
                                      : (strip){s.y + vl, 0, s.x_row + p->down.stride * p->x_row};
}

#if COMBINES == TC_AVERAGE
/* Padding that counts is counted everywhere but past the ends, where ceil_mode may lead. */
INLINE void count_taps(const tc_planes *p, const cover *c, uint8_t *record, positions_t cols, strip s)
{
    const size_t vl = lanes_of(c, s);
    totals_t count = totals_splat(0, vl);
    if (p->counts_padding) {
        const size_t top = (size_t)p->down.first + s.y / c->row_pixels * p->down.stride;
        const total_t rows = (total_t)(unsigned)(c->joined ? p->down.taps : taps_counted(&p->down, (ptrdiff_t)top));
        const tc_plane_axis *across = &p->across;
        for (size_t tap = 0; tap < across->taps; tap++) {
            const ptrdiff_t room = across->counted_to - across->first - (ptrdiff_t)(tap * across->dilation);
            count = __riscv_vfadd_mu(__riscv_vmsltu(cols, (uint32_t)MAX(room, 0), vl), count, count, rows, vl);
        }
    } else {
        for (size_t tap = 0; tap < p->down.taps * p->across.taps; tap++)
            count = __riscv_vfadd_mu(mask_load(record + tap * c->mask_bytes, vl), count, count, 1, vl);
    }
    total_t *counts = (total_t *)(record + c->counts_at);
    totals_store(counts, count, vl);
    totals_store(counts + vec_max_length(), __riscv_vfrdiv(count, 1, vl), vl);
}
#endif

/* Makes the masks from strip `s` on, and returns the first strip that has none. Positions wrap, so
 * one comparison finds the padding on both sides. */
static strip make_masks(const tc_planes *p, const cover *c, strip s)
{
    const tc_plane_axis down = p->down, across = p->across;
    const size_t pixels = down.outputs * across.outputs;
    const size_t plane = down.inputs * across.inputs, most = vec_max_length();
    const size_t mask_bytes = c->mask_bytes, row_bytes = across.taps * mask_bytes;
    const size_t x_tap_row = down.dilation * p->x_row;
    const uint32_t width = (uint32_t)across.inputs;
    const positions_t steps = __riscv_vmul(lane_numbers(most), (uint32_t)across.stride, most);
    const positions_t cols_apart = c->joined ? __riscv_vremu(steps, width, most) : steps;
    uint8_t *masks = p->scratch;
    for (size_t room = p->scratch_bytes / c->strip_bytes; room && s.y < pixels;
         room--, s = strip_after(p, c, s), masks += c->strip_bytes) {
        const size_t vl = lanes_of(c, s), span = (vl - 1) * across.stride;
        positions_t cols = __riscv_vadd(
            cols_apart, (uint32_t)(c->joined ? s.col % width : s.col * across.stride), vl);
        if (c->joined)
            cols = __riscv_vminu(cols, __riscv_vsub(cols, width, vl), vl);
        for (size_t tap = 0; tap < across.taps; tap++) {
            const size_t right = tap * across.dilation;
            const mask_t inside = __riscv_vmsltu(
                __riscv_vadd(cols, (uint32_t)((size_t)across.first + right), vl), width, vl);
            uint8_t *mask = masks + tap * mask_bytes;
            size_t x = first_input(p, s) + right;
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
        count_taps(p, c, masks, cols, s);
#endif
    }
    return s;
}

INLINE vec_t load_lanes(mask_t mask, const elem_t *first, size_t stride, bool strided, size_t vl)
{
    return strided ? JOIN(__riscv_vlse, SEW, , )(mask, first, (ptrdiff_t)(stride * sizeof *first), vl)
                   : JOIN(__riscv_vle, SEW, , )(mask, first, vl);
}

INLINE void add_tap(int channels, totals_t *const total[], vec_t *const x[], totals_t *probe,
                    mask_t mask, const elem_t *weight, size_t weight_channel, size_t vl)
{
    (void)probe, (void)weight, (void)weight_channel;
#if COMBINES == TC_WEIGHTED
    elem_t scalar[CHANNELS_ABREAST];
    UNROLL(i, channels, scalar[i] = weight[i * weight_channel]);
    UNROLL(i, channels, *total[i] = MASKED(MULTIPLY_ADD)(mask, *total[i], scalar[i], *x[i], vl));
#else
    UNROLL(i, channels, *total[i] = MASKED(POOL)(mask, *total[i], *total[i], *x[i], vl));
#endif
#if PROBES
    *probe = __riscv_vfmacc_mu(mask, *probe, *x[0], *x[channels > 1], vl);
    if (channels > 2)
        *probe = __riscv_vfadd_mu(mask, *probe, *probe, *x[2], vl);
#endif
}

/* One strip of `channels` planes, a constant, from `channel` on. Returns whether it may have met
 * NaN. */
INLINE bool combine_strip(const tc_planes *p, const cover *c, int channels, bool strided,
                          size_t channel, strip s, const uint8_t *record)
{
    const uint8_t *masks = record;
    const size_t vl = lanes_of(c, s), plane_size = p->down.inputs * p->x_row;
    const elem_t *plane = (const elem_t *)p->x + channel * p->x_channel;
    const elem_t *weight = (const elem_t *)p->weights + channel * p->weight_channel;
    totals_t t0, t1, t2, *const total[CHANNELS_ABREAST] = {&t0, &t1, &t2};
    vec_t x0, x1, x2, *const x[CHANNELS_ABREAST] = {&x0, &x1, &x2};
    UNROLL(i, channels, *total[i] = totals_splat(NOTHING, vl));
    totals_t probe = totals_splat(0, vl);
    size_t start = first_input(p, s);
    for (size_t row = p->down.taps; row > 0; row--, start += p->down.dilation * p->x_row) {
        const elem_t *input = plane + start;
        size_t tap = 0;
        do {
            mask_t mask = mask_load(masks, vl);
            UNROLL(i, channels,
                   *x[i] = load_lanes(mask, input + i * p->x_channel, p->across.stride, strided, vl));
            add_tap(channels, total, x, &probe, mask, weight, p->weight_channel, vl);
            masks += c->mask_bytes, weight++, input += p->across.dilation;
            if (++tap == c->slid_tap && !strided) {
                const size_t last = start + tap + vl - 1;
                const elem_t *next = plane + (last < plane_size ? last : 0);
                UNROLL(i, channels, *x[i] = SLIDE_DOWN(*x[i], next[i * p->x_channel], vl));
                mask = mask_load(masks, vl);
                add_tap(channels, total, x, &probe, mask, weight, p->weight_channel, vl);
                masks += c->mask_bytes, weight++, input++, tap++;
            }
        } while (tap < p->across.taps);
    }
#if COMBINES == TC_AVERAGE
    const total_t *counts = (const total_t *)(record + c->counts_at);
    const totals_t count = totals_load(counts, vl);
    const totals_t reciprocal = totals_load(counts + vec_max_length(), vl);
    UNROLL(i, channels, *total[i] = QUOTIENTS(*total[i], count, reciprocal, vl));
#elif COMBINES == TC_WEIGHTED
    const elem_t *bias = p->bias;
    if (bias)
        UNROLL(i, channels, *total[i] = __riscv_vfadd(*total[i], (total_t)bias[channel + i], vl));
#endif
    elem_t *y = (elem_t *)p->y + channel * p->y_channel + s.y;
    UNROLL(i, channels, vec_store(y + i * p->y_channel, NARROW(*total[i], vl), vl));
#if PROBES
    return has_nan(probe, vl);
#else
    return false;
#endif
}

/* The strips from `first` up to `end`, of every channel. */
INLINE bool combine_strips(const tc_planes *given, cover c, bool strided, strip first, strip end)
{
    const tc_planes p = *given; /* a copy, which stores of outputs cannot alias */
    bool suspects_nan = false;
    for (size_t channel = 0, channels; channel < p.channels; channel += channels) {
        channels = p.channels - channel < CHANNELS_ABREAST ? 1 : CHANNELS_ABREAST;
        const uint8_t *masks = p.scratch;
        for (strip s = first; s.y < end.y; s = strip_after(&p, &c, s), masks += c.strip_bytes)
            suspects_nan |= channels == 1
                                ? combine_strip(&p, &c, 1, strided, channel, s, masks)
                                : combine_strip(&p, &c, CHANNELS_ABREAST, strided, channel, s, masks);
    }
    return suspects_nan;
}

INLINE void cover_planes(const tc_planes *p)
{
    const tc_plane_axis *down = &p->down, *across = &p->across;
    const size_t pixels = down->outputs * across->outputs;
    cover c = {.joined = down->stride == 1 && across->stride == 1 && across->outputs == across->inputs,
               .mask_bytes = howmany(vec_max_length(), 8)};
    c.row_pixels = c.joined ? pixels : across->outputs;
    c.strip_bytes = down->taps * across->taps * c.mask_bytes;
#if COMBINES == TC_AVERAGE
    c.counts_at = howmany(c.strip_bytes, sizeof(total_t)) * sizeof(total_t);
    c.strip_bytes = c.counts_at + 2 * vec_max_length() * sizeof(total_t);
#endif
    if (c.joined && across->dilation == 1 && (size_t)-across->first < across->taps - 1)
        c.slid_tap = (size_t)(1 - across->first);
    bool suspects_nan = false;
    for (strip s = {.x_row = (size_t)down->first * p->x_row}, end; s.y < pixels; s = end) {
        end = make_masks(p, &c, s);
        suspects_nan |= across->stride == 1 ? combine_strips(p, c, false, s, end)
                                            : combine_strips(p, c, true, s, end);
    }
    mend(p, suspects_nan);
}

#endif
