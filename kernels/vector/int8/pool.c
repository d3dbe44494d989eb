/* Pooling, with channels in the lanes. Padding holds a value that changes no result.
 *
 * Few channels leave lanes over. Those take the next pixels of the row, once its columns are split
 * by phase; or, under a large window, the next taps, whose results are folded at the end. */
#include "kernels/vector/int8/lanes.h"

#include "kernels/vector/int8/columns.h"

typedef enum pooling { LARGEST, AVERAGE, MEAN } pooling;

enum {
    TAPS_IN_16_BITS = 256,
    /* A reciprocal that fits 16 bits has this many, and as many more as the count takes. It gives
     * exact means while its error, 128 * count / 2^bits, is under half their gap of 1 / count. */
    RECIPROCAL_BITS = 14,
    /* That holds up to here. Such a window is small: its taps are listed, and never folded. */
    SMALL_WINDOW = 63,
};

/* Some results of one row: `spans` runs of `span` adjacent bytes. Their windows have `count` taps
 * that are not padding. */
typedef struct stretch {
    const int8_t *x;
    int8_t *y;
    int32_t *sums;
    size_t spans, span, x_step;
    int32_t count;
    int16_t reciprocal;
    uint8_t reciprocal_bits;
} stretch;

static size_t byte_lanes(void)
{
    return 2 * lanes();
}

static bool is_small(const tc_int8_extent *size)
{
    return size->taps_down * size->taps_across <= SMALL_WINDOW;
}

size_t tc_int8_pool_scratch(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    bool splits = TC_INT8_PIXELS_TO_SPLIT_FOR * size->depth <= byte_lanes() && is_small(size);
    return splits ? tc_int8_split_bytes(layer, size) : 0;
}

INLINE void store(tc_int8_range range, int8_t *y, vint8m2_t bytes, size_t vl)
{
    if (tc_narrower_than_int8(range))
        bytes = __riscv_vmin(__riscv_vmax(bytes, (int8_t)range.min, vl), (int8_t)range.max, vl);
    __riscv_vse8(y, bytes, vl);
}

INLINE void store_means(const tc_int8_layer *layer, int8_t *y, vint32m8_t sums, int32_t count,
                        size_t length)
{
    vint32m4_t sum = __riscv_vget_i32m4(sums, 0);
    for (size_t vl; length > 0; length -= vl, y += vl, sum = __riscv_vget_i32m4(sums, 1)) {
        vl = MIN(length, lanes());
        sum = __riscv_vsub(sum, layer->x_zero_point * count, vl);
        __riscv_vse8(y, requantize(sum, layer->mean, layer->range, vl), vl);
    }
}

/* The offsets of a small window's taps. The loops read one more. */
typedef struct tap_list {
    size_t count, offset[SMALL_WINDOW + 1];
} tap_list;

static void list_taps(tap_list *taps, const tc_int8_patch *p, const tc_int8_columns *in)
{
    size_t *offset = taps->offset;
    for (size_t col = 0; col < p->size.taps_across; col++)
        for (size_t row = 0, top = tc_int8_column_offset(in, col); row < p->size.taps_down; row++)
            *offset++ = top + row * in->row;
    *offset = 0;
    taps->count = (size_t)(offset - taps->offset);
}

INLINE vint8m2_t listed_max(const size_t *offset, const size_t *last, const int8_t *x, size_t vl)
{
    size_t next = offset[1];
    vint8m2_t most = __riscv_vle8_v_i8m2(x, vl);
    while (offset != last) {
        offset++;
        vint8m2_t bytes = __riscv_vle8_v_i8m2(x + next, vl);
        next = offset[1];
        most = __riscv_vmax(most, bytes, vl);
    }
    return most;
}

INLINE vint16m4_t listed_sum(const size_t *offset, const size_t *last, const int8_t *x, size_t vl)
{
    const int8_t one = (int8_t)OPAQUE(1); /* as in ADD_WIDENED */
    size_t next = offset[1];
    vint16m4_t sum = __riscv_vwcvt_x(__riscv_vle8_v_i8m2(x, vl), vl);
    while (offset != last) {
        offset++;
        vint8m2_t bytes = __riscv_vle8_v_i8m2(x + next, vl);
        next = offset[1];
        sum = __riscv_vwmacc(sum, one, bytes, vl);
    }
    return sum;
}

__attribute__((noinline)) static void small_windows(const tc_int8_patch *p, pooling kind,
                                                    const stretch *part, const tap_list *taps)
{
    const tc_int8_range range = p->layer->range;
    const size_t *const first = taps->offset, *const last = first + taps->count - 1;
    const size_t y_step = p->y_pixel, most_lanes = byte_lanes();
    const stretch s = *part;
    for (size_t at = 0; at < s.span; at += most_lanes) {
        const size_t vl = MIN(s.span - at, most_lanes);
        const int8_t *x = s.x + at;
        int8_t *y = s.y + at;
        for (size_t spans = s.spans; spans > 0; spans--, x += s.x_step, y += y_step) {
            if (kind == LARGEST) {
                store(range, y, listed_max(first, last, x, vl), vl);
                continue;
            }
            vint16m4_t sum = listed_sum(first, last, x, vl);
            if (kind == MEAN) {
                store_means(p->layer, y, __riscv_vsext_vf2(sum, vl), s.count, vl);
                continue;
            }
            /* The reciprocal is a little too large, which takes ties away from zero. */
            vint32m8_t scaled = __riscv_vwmul(sum, s.reciprocal, vl);
            sum = __riscv_vnclip(scaled, s.reciprocal_bits, TIES_UP, vl);
            store(range, y, __riscv_vncvt_x(sum, vl), vl);
        }
    }
}

/* Keeps the lanes of `total` past `vl`. */
INLINE vint32m8_t combine(pooling kind, vint32m8_t total, vint32m8_t other, size_t vl)
{
    return kind == LARGEST ? __riscv_vmax_tu(total, total, other, vl)
                           : __riscv_vadd_tu(total, total, other, vl);
}

/* Of `loads` vectors, `step` apart, and few enough for a sum to fit. */
INLINE vint16m4_t pool_loads(pooling kind, const int8_t *x, size_t step, size_t loads, size_t vl)
{
    const int8_t *const last = x + (loads - 1) * step;
    vint8m2_t most = __riscv_vle8_v_i8m2(x, vl);
    while (kind == LARGEST && x != last)
        most = __riscv_vmax(most, __riscv_vle8_v_i8m2(x += step, vl), vl);
    vint16m4_t sum = __riscv_vwcvt_x(most, vl);
    while (x != last)
        sum = ADD_WIDENED(sum, __riscv_vle8_v_i8m2(x += step, vl), vl);
    return sum;
}

/* Of any window, for `length` results. Each load takes `at_once` taps, or those that are left. */
INLINE vint32m8_t pool_window(const tc_int8_patch *p, pooling kind, const int8_t *x, size_t at_once,
                              size_t length)
{
    const size_t pixel = p->x_pixel;
    size_t rows = p->size.taps_down, run = p->size.taps_across;
    if (run * pixel == p->x_row) {
        run *= rows;
        rows = 1;
    }
    at_once = MIN(at_once, run);
    const size_t whole_loads = run / at_once, spare_taps = run % at_once;
    vint32m8_t total = __riscv_vmv_v_x_i32m8(kind == LARGEST ? INT8_MIN : 0, at_once * length);
    for (; rows > 0; rows--, x += p->x_row) {
        for (size_t load = 0, loads; load < whole_loads + (spare_taps > 0); load += loads) {
            const size_t vl = (load < whole_loads ? at_once : spare_taps) * length;
            loads = load < whole_loads ? MIN(whole_loads - load, TAPS_IN_16_BITS) : 1;
            vint16m4_t part =
                pool_loads(kind, x + load * at_once * pixel, at_once * pixel, loads, vl);
            total = combine(kind, total, __riscv_vsext_vf2(part, vl), vl);
        }
    }
    while (at_once > 1) {
        const size_t vl = at_once / 2 * length;
        at_once -= at_once / 2;
        total = combine(kind, total, __riscv_vslidedown(total, at_once * length, vl), vl);
    }
    return total;
}

/* Ties go away from zero. */
INLINE vint32m8_t divide(vint32m8_t sum, int32_t count, size_t vl)
{
    vint32m8_t sign = __riscv_vor(__riscv_vsra(sum, 31, vl), 1, vl);
    return __riscv_vdiv(__riscv_vmacc(sum, count / 2, sign, vl), count, vl);
}

__attribute__((noinline)) static void any_windows(const tc_int8_patch *p, pooling kind,
                                                  const stretch *s, size_t taps_at_once)
{
    for (size_t i = 0; i < s->spans; i++) {
        for (size_t at = 0; at < s->span; at += byte_lanes()) {
            const size_t vl = MIN(s->span - at, byte_lanes());
            int32_t *kept = s->sums + i * s->span + at;
            int8_t *y = s->y + i * p->y_pixel + at;
            vint32m8_t total = pool_window(p, kind, s->x + i * s->x_step + at, taps_at_once, vl);
            if (p->resumes)
                total = combine(kind, total, __riscv_vle32_v_i32m8(kept, vl), vl);
            if (p->suspends) {
                __riscv_vse32(kept, total, vl);
            } else if (kind == MEAN) {
                store_means(p->layer, y, total, s->count, vl);
            } else {
                total = kind == AVERAGE ? divide(total, s->count, vl) : total;
                store(p->layer->range, y, __riscv_vncvt_x(__riscv_vncvt_x(total, vl), vl), vl);
            }
        }
    }
}

/* How many of the taps of output `index` are not padding. */
static size_t real_taps(const tc_int8_axis *axis, size_t index)
{
    size_t start = index * axis->stride;
    return MIN(start + axis->taps, axis->before + axis->in) - MAX(start, axis->before);
}

/* How many outputs from `index` on, and `most` at most, have as many real taps as it. */
static size_t alike_outputs(const tc_int8_axis *axis, size_t index, size_t most)
{
    if (most == 1 || real_taps(axis, index) < axis->taps)
        return 1;
    return MIN((axis->before + axis->in - axis->taps) / axis->stride + 1 - index, most);
}

static void set_count(stretch *s, size_t count)
{
    if (s->count == (int32_t)count)
        return;
    s->count = (int32_t)count;
    if (count > SMALL_WINDOW)
        return;
    for (s->reciprocal_bits = RECIPROCAL_BITS;
         1U << (s->reciprocal_bits - RECIPROCAL_BITS) < count;)
        s->reciprocal_bits++;
    s->reciprocal = (int16_t)((1 << s->reciprocal_bits) / s->count + 1);
}

/* Several taps fill a vector better than several pixels if those are apart, or fewer. */
static size_t taps_in_a_vector(const tc_int8_patch *p)
{
    bool folds = 2 * p->size.depth <= byte_lanes() && !is_small(&p->size) &&
                 (p->layer->across.stride > 1 || p->size.cols <= p->size.taps_across);
    return folds ? byte_lanes() / p->size.depth : 1;
}

static void pool(const tc_int8_patch *p, pooling kind)
{
    const tc_int8_layer *layer = p->layer;
    const size_t depth = p->size.depth, taps_at_once = taps_in_a_vector(p);
    const bool small = is_small(&p->size) && !p->resumes && !p->suspends;
    /* The scratch was sized for a whole tile, and this may be the few channels left over. */
    const size_t split_bytes =
        small && p->y_pixel == depth ? tc_int8_pool_scratch(layer, &p->size) : 0;
    const tc_int8_columns in = split_bytes && split_bytes <= p->scratch_bytes
                                   ? tc_int8_split_columns(p, 0)
                                   : tc_int8_columns_in_place(p);
    const bool adjacent = taps_at_once == 1 && in.output_step == depth && p->y_pixel == depth;
    tap_list taps;
    if (small)
        list_taps(&taps, p, &in);
    stretch s = {.x_step = in.output_step};
    for (size_t col = 0, cols; col < p->size.cols; col += cols) {
        const size_t across = real_taps(&layer->across, p->left + col);
        cols = p->size.cols - col;
        cols = kind == LARGEST ? cols : alike_outputs(&layer->across, p->left + col, cols);
        s.spans = adjacent ? 1 : cols;
        s.span = adjacent ? cols * depth : depth;
        for (size_t row = 0, pixel = col; row < p->size.rows; row++, pixel += p->size.cols) {
            if (kind != LARGEST)
                set_count(&s, real_taps(&layer->down, p->top + row) * across);
            s.x = in.x + row * layer->down.stride * in.row + col * in.output_step;
            s.y = p->y + pixel * p->y_pixel;
            s.sums = p->sums + pixel * depth;
            if (small)
                small_windows(p, kind, &s, &taps);
            else
                any_windows(p, kind, &s, taps_at_once);
        }
    }
}

void tc_int8_max_pool(const tc_int8_patch *patch)
{
    pool(patch, LARGEST);
}

void tc_int8_average_pool(const tc_int8_patch *patch)
{
    pool(patch, AVERAGE);
}

void tc_int8_mean(const tc_int8_patch *patch)
{
    pool(patch, MEAN);
}
