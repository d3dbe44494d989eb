/* Pooling, with channels in the lanes. Padding holds a value that changes no result.
 *
 * Few channels leave lanes over. Those take the next pixels of the row, once its columns are split
 * by phase; or, under a long window, the next taps, whose results are folded at the end. */
#include "kernels/vector/int8/lanes.h"

#include "kernels/vector/int8/columns.h"

typedef enum pooling { LARGEST, AVERAGE, MEAN } pooling;

enum {
    TAPS_IN_16_BITS = 256,
    /* A sum of bytes times a reciprocal of this many bits fits 32. It is exact while its error is
     * under half the gap between two means: 128 * count / 2^23 < 1 / (2 * count). */
    RECIPROCAL_BITS = 23,
    MOST_FOR_RECIPROCAL = 181,
    /* Folding costs as much as this many taps. */
    TAPS_TO_FOLD = 24,
};

/* The loads of a window: `steps` in each phase of each row, and one more in the `long_phases` that
 * come first. Each takes `taps` taps, and a last one takes any `spare_bytes` of a row. */
typedef struct loads {
    size_t rows, phases, steps, long_phases;
    size_t row, phase, step;
    size_t taps, spare_bytes;
} loads;

static size_t byte_lanes(void)
{
    return 2 * lanes();
}

static bool has_few_channels(const tc_int8_extent *size)
{
    return 2 * size->depth <= byte_lanes();
}

/* Whether it is cheaper to fill the lanes with taps than with pixels, which a stride must move. */
static bool folds(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    if (!has_few_channels(size) || size->taps_down * size->taps_across < 2 * TAPS_TO_FOLD)
        return false;
    const size_t room = byte_lanes() / size->depth, rows = size->taps_down;
    const size_t taps = rows * size->taps_across, stride = layer->across.stride;
    size_t moves = stride == 1 || size->cols == 1 ? 0 : rows * MIN(stride, size->taps_across) / 2;
    return rows * howmany(size->taps_across, room) + TAPS_TO_FOLD <
           taps / MIN(room, size->cols) + moves;
}

size_t tc_int8_pool_scratch(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    return has_few_channels(size) && !folds(layer, size) ? tc_int8_split_bytes(layer, size) : 0;
}

static loads loads_of(const tc_int8_patch *p, const tc_int8_columns *in, bool folded)
{
    size_t rows = p->size.taps_down, run = p->size.taps_across;
    if (in->phases == 1 && run * in->pixel == in->row) {
        run *= rows;
        rows = 1;
    }
    const size_t taps = folded ? MIN(byte_lanes() / in->pixel, run) : 1, steps = run / taps;
    return (loads){.rows = rows,
                   .phases = MIN(in->phases, run),
                   .steps = steps / in->phases,
                   .long_phases = steps % in->phases,
                   .row = in->row,
                   .phase = in->phase,
                   .step = taps * in->pixel,
                   .taps = taps,
                   .spare_bytes = run % taps * in->pixel};
}

INLINE vint32m8_t window_sum(const loads *way, const int8_t *x, size_t vl)
{
    vint32m8_t sum = __riscv_vmv_v_x_i32m8(0, vl);
    vint16m4_t half = __riscv_vmv_v_x_i16m4(0, vl);
    size_t room = TAPS_IN_16_BITS;
    for (size_t rows = way->rows; rows > 0; rows--, x += way->row) {
        const int8_t *tap = x;
        for (size_t phase = 0; phase < way->phases; phase++) {
            tap = x + phase * way->phase;
            for (size_t steps = way->steps + (phase < way->long_phases); steps > 0;) {
                vint8m2_t bytes = __riscv_vle8_v_i8m2(tap, vl);
                steps--, tap += way->step;
                half = ADD_WIDENED(half, bytes, vl);
                if (__builtin_expect(--room == 0, false)) {
                    sum = ADD_WIDENED(sum, half, vl);
                    half = __riscv_vmv_v_x_i16m4(0, vl);
                    room = TAPS_IN_16_BITS;
                }
            }
        }
        const size_t spare = way->spare_bytes;
        if (__builtin_expect(spare != 0, false))
            sum = __riscv_vwmacc_tu(sum, OPAQUE(1L),
                                    __riscv_vsext_vf2(__riscv_vle8_v_i8m2(tap, spare), spare), spare);
    }
    return ADD_WIDENED(sum, half, vl);
}

INLINE vint8m2_t window_max(const loads *way, const int8_t *x, size_t vl)
{
    vint8m2_t most = __riscv_vmv_v_x_i8m2(INT8_MIN, vl);
    for (size_t rows = way->rows; rows > 0; rows--, x += way->row) {
        const int8_t *tap = x;
        for (size_t phase = 0; phase < way->phases; phase++) {
            tap = x + phase * way->phase;
            for (size_t steps = way->steps + (phase < way->long_phases); steps > 0;) {
                vint8m2_t bytes = __riscv_vle8_v_i8m2(tap, vl);
                steps--, tap += way->step;
                most = __riscv_vmax(most, bytes, vl);
            }
        }
        const size_t spare = way->spare_bytes;
        if (__builtin_expect(spare != 0, false))
            most = __riscv_vmax_tu(most, most, __riscv_vle8_v_i8m2(tap, spare), spare);
    }
    return most;
}

/* Keeps the lanes of `total` past `vl`. */
INLINE vint32m8_t combine(pooling kind, vint32m8_t total, vint32m8_t other, size_t vl)
{
    return kind == LARGEST ? __riscv_vmax_tu(total, total, other, vl)
                           : __riscv_vadd_tu(total, total, other, vl);
}

INLINE vint32m8_t fold(pooling kind, vint32m8_t total, size_t taps, size_t channels)
{
    while (taps > 1) {
        const size_t vl = taps / 2 * channels;
        taps -= taps / 2;
        total = combine(kind, total, __riscv_vslidedown(total, taps * channels, vl), vl);
    }
    return total;
}

/* The taps of a window that are not padding. */
typedef struct divisor {
    int32_t count, reciprocal;
} divisor;

INLINE vint8m2_t to_bytes(vint32m8_t value, size_t vl)
{
    return __riscv_vncvt_x(__riscv_vncvt_x(value, vl), vl);
}

/* Ties go away from zero. The reciprocal is a little too large, which takes them there. */
INLINE vint8m2_t divide(vint32m8_t sum, divisor by, size_t vl)
{
    if (by.count <= MOST_FOR_RECIPROCAL) {
        vint32m8_t scaled = __riscv_vmul(sum, by.reciprocal, vl);
        return __riscv_vncvt_x(__riscv_vnclip(scaled, RECIPROCAL_BITS, TIES_UP, vl), vl);
    }
    vint32m8_t sign = __riscv_vor(__riscv_vsra(sum, 31, vl), 1, vl);
    return to_bytes(__riscv_vdiv(__riscv_vmacc(sum, by.count / 2, sign, vl), by.count, vl), vl);
}

INLINE void store_mean(const tc_int8_layer *layer, int8_t *y, vint32m4_t sum, divisor by, size_t vl)
{
    sum = __riscv_vsub(sum, layer->x_zero_point * by.count, vl);
    __riscv_vse8(y, requantize(sum, layer->mean, layer->range, vl), vl);
}

INLINE void store(tc_int8_range range, int8_t *y, vint8m2_t bytes, size_t vl)
{
    if (tc_narrower_than_int8(range))
        bytes = __riscv_vmin(__riscv_vmax(bytes, (int8_t)range.min, vl), (int8_t)range.max, vl);
    __riscv_vse8(y, bytes, vl);
}

/* `vl` adjacent results. `usual` is a constant that rules out folding, and windows in parts. */
INLINE void pool_vector(const tc_int8_patch *p, const loads *way, pooling kind, bool usual,
                        const int8_t *x, int8_t *y, int32_t *kept, divisor by, size_t vl)
{
    const tc_int8_range range = p->layer->range;
    if (kind == LARGEST && usual) {
        store(range, y, window_max(way, x, vl), vl);
        return;
    }
    const size_t loaded = usual ? vl : way->taps * vl;
    vint32m8_t total = kind == LARGEST ? __riscv_vsext_vf4(window_max(way, x, loaded), loaded)
                                       : window_sum(way, x, loaded);
    if (!usual) {
        total = fold(kind, total, way->taps, vl);
        if (p->resumes)
            total = combine(kind, total, __riscv_vle32_v_i32m8(kept, vl), vl);
        if (p->suspends) {
            __riscv_vse32(kept, total, vl);
            return;
        }
    }
    if (kind != MEAN) {
        store(range, y, kind == AVERAGE ? divide(total, by, vl) : to_bytes(total, vl), vl);
        return;
    }
    store_mean(p->layer, y, __riscv_vget_i32m4(total, 0), by, MIN(vl, lanes()));
    if (vl > lanes())
        store_mean(p->layer, y + lanes(), __riscv_vget_i32m4(total, 1), by, vl - lanes());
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
    if (real_taps(axis, index) < axis->taps)
        return 1;
    return MIN((axis->before + axis->in - axis->taps) / axis->stride + 1 - index, most);
}

/* The outputs of every row in `cols` columns from `col`, whose windows are equally wide. */
INLINE void pool_columns(const tc_int8_patch *p, const tc_int8_columns *in, const loads way,
                         pooling kind, size_t col, size_t cols)
{
    const tc_int8_layer *layer = p->layer;
    const size_t depth = p->size.depth, across = real_taps(&layer->across, p->left + col);
    const bool adjacent = way.taps == 1 && in->output_step == depth && p->y_pixel == depth;
    const size_t spans = adjacent ? 1 : cols, span = adjacent ? cols * depth : depth;
    const size_t x_step = in->output_step, y_step = p->y_pixel;
    const bool usual = way.taps == 1 && !p->resumes && !p->suspends;
    divisor by = {0};
    for (size_t row = 0; row < p->size.rows; row++) {
        int32_t count = (int32_t)(real_taps(&layer->down, p->top + row) * across);
        if (kind != LARGEST && count != by.count)
            by = (divisor){count, (1 << RECIPROCAL_BITS) / count + 1};
        const size_t pixel = row * p->size.cols + col;
        const int8_t *x = in->x + row * layer->down.stride * in->row + col * x_step;
        int8_t *y = p->y + pixel * y_step;
        for (size_t i = 0; i < spans; i++, x += x_step, y += y_step) {
            for (size_t at = 0; at < span; at += byte_lanes()) {
                const size_t vl = MIN(span - at, byte_lanes());
                if (usual) {
                    loads whole = way;
                    whole.spare_bytes = 0;
                    pool_vector(p, &whole, kind, true, x + at, y + at, NULL, by, vl);
                } else {
                    pool_vector(p, &way, kind, false, x + at, y + at,
                                p->sums + (pixel + i) * depth + at, by, vl);
                }
            }
        }
    }
}

INLINE void pool(const tc_int8_patch *p, pooling kind)
{
    /* The scratch was sized for a whole tile, and this may be the few channels left over. */
    const size_t split_bytes = tc_int8_pool_scratch(p->layer, &p->size);
    const bool splits = split_bytes && split_bytes <= p->scratch_bytes && p->y_pixel == p->size.depth;
    const tc_int8_columns in = splits ? tc_int8_split_columns(p, 0) : tc_int8_columns_in_place(p);
    const loads way = loads_of(p, &in, folds(p->layer, &p->size));
    for (size_t col = 0, cols; col < p->size.cols; col += cols) {
        cols = p->size.cols - col;
        if (kind != LARGEST)
            cols = alike_outputs(&p->layer->across, p->left + col, cols);
        pool_columns(p, &in, way, kind, col, cols);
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
