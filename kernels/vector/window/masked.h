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
#define vec_load_strided  JOIN(JOIN(__riscv_vlse, SEW, , ), _v_, DTYPE, LMUL)
#define SLIDE_DOWN        BY_KIND(__riscv_vfslide1down, __riscv_vslide1down, __riscv_vslide1down)
#define MASKED(intrinsic) JOIN(intrinsic, _mu, , ) /* the other lanes stay as they were */

/* Their totals and inputs take 24 registers. With their outputs they also fit a 4-way cache, when
 * planes are a power of two apart. */
enum { CHANNELS_ABREAST = 3 };
/* Cores with vectors this short multiply faster than they load. Others slide no faster. */
enum { SHORT_VLEN = 128 };

/* The next inputs are one element on, and come from sliding those in hand, which spares a load. */
#define SLIDE PTRDIFF_MIN
typedef enum fetching { LOADS, LOADS_AND_SLIDES, STRIDED_LOADS } fetching;

/* How strips cover the tile. */
typedef struct cover {
    bool joined;       /* all its rows are one */
    size_t row_pixels; /* outputs */
    /* The scratch has a record for each strip: its masks, then any counts and their reciprocals. */
    size_t mask_bytes, counts_at, strip_bytes;
    /* The bytes from each tap's inputs to the next's, or SLIDE. */
    const ptrdiff_t *moves, *end_of_moves;
    size_t reach; /* from the first tap to the last */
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
INLINE void count_taps(const tc_planes *p, const cover *c, uint8_t *record, positions_t cols,
                       strip s)
{
    const size_t vl = lanes_of(c, s);
    totals_t count = totals_splat(0, vl);
    if (p->counts_padding) {
        const size_t top = (size_t)p->down.first + s.y / c->row_pixels * p->down.stride;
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
            count =
                __riscv_vfadd_mu(mask_load(record + tap * c->mask_bytes, vl), count, count, 1, vl);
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

/* Where a strip has got to in each of its channels. */
typedef struct cursor {
    const elem_t *input[CHANNELS_ABREAST], *weight[CHANNELS_ABREAST];
    elem_t scalar[CHANNELS_ABREAST]; /* the weight of the tap in hand */
    const uint8_t *mask;
    ptrdiff_t lane_bytes; /* 0 if the lanes are adjacent */
    size_t vl;
} cursor;

INLINE vec_t load_lanes(const cursor *at, int i)
{
    return at->lane_bytes ? vec_load_strided(at->input[i], at->lane_bytes, at->vl)
                          : vec_load(at->input[i], at->vl);
}

INLINE void add_tap(const cursor *at, int i, mask_t mask, totals_t *total, vec_t x, totals_t *probe)
{
    (void)i, (void)probe;
#if COMBINES == TC_WEIGHTED
    *total = MASKED(MULTIPLY_ADD)(mask, *total, at->scalar[i], x, at->vl);
#else
    *total = MASKED(POOL)(mask, *total, *total, x, at->vl);
#endif
#if PROBES
    *probe = __riscv_vfmacc_mu(mask, *probe, x, x, at->vl);
#endif
}

/* Adds the tap in hand, and meanwhile fetches the next, which is `move` bytes on. */
INLINE void add_and_fetch(cursor *at, const cover *c, totals_t *const total[], vec_t *const x[],
                          totals_t *probe, ptrdiff_t move, bool slides)
{
    const uint8_t *bits = at->mask;
    at->mask += c->mask_bytes;
    UNROLL(i, CHANNELS_ABREAST, at->input[i] = (const elem_t *)((const char *)at->input[i] + move));
    UNROLL(i, CHANNELS_ABREAST, at->weight[i]++);
    const mask_t mask = mask_load(bits, at->vl);
    UNROLL(i, CHANNELS_ABREAST, {
        add_tap(at, i, mask, total[i], *x[i], probe);
        if (COMBINES == TC_WEIGHTED)
            at->scalar[i] = *at->weight[i];
        *x[i] = slides ? SLIDE_DOWN(*x[i], at->input[i][at->vl - 1], at->vl) : load_lanes(at, i);
    });
}

/* It loads the lanes that are padding too, so those must lie in the tile. */
INLINE void add_taps_abreast(const cover *c, bool slides, cursor *at, totals_t *const total[],
                             totals_t *probe)
{
    vec_t x0, x1, x2, *const x[CHANNELS_ABREAST] = {&x0, &x1, &x2};
    UNROLL(i, CHANNELS_ABREAST, at->scalar[i] = COMBINES == TC_WEIGHTED ? *at->weight[i] : 0);
    UNROLL(i, CHANNELS_ABREAST, *x[i] = load_lanes(at, i));
    ptrdiff_t next_move = *c->moves;
    for (const ptrdiff_t *listed = c->moves; listed != c->end_of_moves;) {
        const ptrdiff_t move = next_move;
        next_move = *++listed;
        if (slides && move == SLIDE)
            add_and_fetch(at, c, total, x, probe, sizeof(elem_t), true);
        else
            add_and_fetch(at, c, total, x, probe, move, false);
    }
    const mask_t mask = mask_load(at->mask, at->vl);
    UNROLL(i, CHANNELS_ABREAST, add_tap(at, i, mask, total[i], *x[i], probe));
}

/* For one channel. It loads nothing that is padding. */
INLINE void add_taps_alone(const tc_planes *p, const cover *c, cursor *at, totals_t *total,
                           totals_t *probe)
{
    const elem_t *row = at->input[0];
    for (size_t rows = p->down.taps; rows > 0; rows--, row += p->down.dilation * p->x_row) {
        const elem_t *input = row;
        for (size_t left = p->across.taps; left > 0; left--, input += p->across.dilation) {
            const mask_t mask = mask_load(at->mask, at->vl);
            at->scalar[0] = COMBINES == TC_WEIGHTED ? *at->weight[0]++ : 0;
            add_tap(at, 0, mask, total,
                    at->lane_bytes
                        ? JOIN(__riscv_vlse, SEW, , )(mask, input, at->lane_bytes, at->vl)
                        : JOIN(__riscv_vle, SEW, , )(mask, input, at->vl),
                    probe);
            at->mask += c->mask_bytes;
        }
    }
}

/* One strip of `channels` planes from `channel` on. That and `how` are constants. Returns
 * whether it may have met NaN. */
INLINE bool combine_strip(const tc_planes *p, const cover *c, int channels, fetching how,
                          size_t channel, strip s, const uint8_t *record)
{
    const size_t vl = lanes_of(c, s);
    const bool strided = how == STRIDED_LOADS;
    cursor at = {.mask = record,
                 .lane_bytes = strided ? (ptrdiff_t)(p->across.stride * sizeof(elem_t)) : 0,
                 .vl = vl};
    if (strided && at.lane_bytes == 0)
        __builtin_unreachable();
    at.input[0] = (const elem_t *)p->x + channel * p->x_channel + first_input(p, s);
    at.weight[0] = (const elem_t *)p->weights + channel * p->weight_channel;
    UNROLL(i, channels - 1, at.input[i + 1] = at.input[i] + p->x_channel);
    UNROLL(i, channels - 1, at.weight[i + 1] = at.weight[i] + p->weight_channel);
    totals_t t0, t1, t2, *const total[CHANNELS_ABREAST] = {&t0, &t1, &t2};
    UNROLL(i, channels, *total[i] = totals_splat(NOTHING, vl));
    totals_t probe = totals_splat(0, vl);
    if (channels == 1)
        add_taps_alone(p, c, &at, &t0, &probe);
    else
        add_taps_abreast(c, how == LOADS_AND_SLIDES, &at, total, &probe);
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

static __attribute__((noinline)) bool combine_alone(const tc_planes *p, const cover *c,
                                                    size_t channel, const strip *s,
                                                    const uint8_t *record)
{
    return p->across.stride == 1 ? combine_strip(p, c, 1, LOADS, channel, *s, record)
                                 : combine_strip(p, c, 1, STRIDED_LOADS, channel, *s, record);
}

/* Strips whose masks are made, for a few channels. Those that lie between `before` elements ahead
 * of each plane and `readable` elements on from there can go abreast. */
typedef struct batch {
    strip first, end;
    size_t channel, before, readable;
    bool left_some, suspects_nan;
} batch;

INLINE bool goes_abreast(const tc_planes *p, const cover *c, const batch *b, strip s, size_t stride)
{
    const size_t start = b->before + first_input(p, s);
    return start < b->readable && start + c->reach + (lanes_of(c, s) - 1) * stride < b->readable;
}

/* Works on copies, which stores of outputs cannot alias. */
INLINE void combine_abreast(const tc_planes *given, const cover *covering, batch *shared,
                            fetching how)
{
    tc_planes p = *given;
    const cover c = *covering;
    const batch b = *shared;
    const uint8_t *record = p.scratch;
    p.across.stride = how == STRIDED_LOADS ? p.across.stride : 1;
    for (strip s = b.first; s.y < b.end.y; s = strip_after(&p, &c, s), record += c.strip_bytes) {
        if (__builtin_expect(!goes_abreast(&p, &c, &b, s, p.across.stride), false))
            shared->left_some = true;
        else if (combine_strip(&p, &c, CHANNELS_ABREAST, how, b.channel, s, record))
            shared->suspects_nan = true;
    }
}

#define ABREAST(name, how)                                                                         \
    static __attribute__((noinline)) void name(const tc_planes *p, const cover *c, batch *b)       \
    {                                                                                              \
        combine_abreast(p, c, b, how);                                                             \
    }
ABREAST(by_loads, LOADS)
ABREAST(by_slides, LOADS_AND_SLIDES)
ABREAST(by_strided_loads, STRIDED_LOADS)

static void combine_the_rest(const tc_planes *p, const cover *c, batch *b, size_t channels)
{
    const uint8_t *record = p->scratch;
    for (strip s = b->first; s.y < b->end.y; s = strip_after(p, c, s), record += c->strip_bytes)
        for (size_t i = 0; i < channels && !goes_abreast(p, c, b, s, p->across.stride); i++)
            b->suspects_nan |= combine_alone(p, c, b->channel + i, &s, record);
}

/* Two last channels go abreast with one that is done already, which is quicker than going alone. */
INLINE void combine_channels(const tc_planes *p, const cover *c, batch *b, bool slides)
{
    const size_t all = p->channels, plane = p->down.inputs * p->x_row;
    const size_t neighbour = p->x_channel == plane ? plane : 0; /* what may be read of each */
    for (size_t channel = 0; channel < all; channel += CHANNELS_ABREAST) {
        channel -= channel > 0 && all - channel == CHANNELS_ABREAST - 1;
        const size_t channels = MIN(all - channel, CHANNELS_ABREAST);
        b->channel = channel;
        b->before = channel * neighbour;
        b->left_some = channels < CHANNELS_ABREAST;
        b->readable = b->left_some ? 0 : plane + (all - channels) * neighbour;
        if (!b->left_some)
            (p->across.stride > 1 ? by_strided_loads : slides ? by_slides : by_loads)(p, c, b);
        if (b->left_some)
            combine_the_rest(p, c, b, channels);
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

INLINE void cover_planes(const tc_planes *p)
{
    const tc_plane_axis *down = &p->down, *across = &p->across;
    const size_t pixels = down->outputs * across->outputs;
    cover c = {.joined =
                   down->stride == 1 && across->stride == 1 && across->outputs == across->inputs,
               .mask_bytes = howmany(vec_max_length(), 8)};
    c.row_pixels = c.joined ? pixels : across->outputs;
    c.strip_bytes = down->taps * across->taps * c.mask_bytes;
#if COMBINES == TC_AVERAGE
    c.counts_at = howmany(c.strip_bytes, sizeof(total_t)) * sizeof(total_t);
    c.strip_bytes = c.counts_at + 2 * vec_max_length() * sizeof(total_t);
#endif
    const bool slides =
        across->stride == 1 && across->dilation == 1 && tc_device()->vlen <= SHORT_VLEN;
    ptrdiff_t moves[down->taps * across->taps];
    list_moves(p, slides, moves);
    c.moves = moves;
    c.end_of_moves = moves + down->taps * across->taps - 1;
    c.reach = (down->taps - 1) * down->dilation * p->x_row + (across->taps - 1) * across->dilation;
    batch b = {.end = {.x_row = (size_t)down->first * p->x_row}};
    while (b.end.y < pixels) {
        b.first = b.end;
        b.end = make_masks(p, &c, b.first);
        combine_channels(p, &c, &b, slides);
    }
    mend(p, b.suspects_nan);
}

#endif
