/* Convolution with pixels in the lanes, which stay full however few the channels are.
 *
 * The input is first split into planes of 16-bit values: one for each channel and each remainder
 * of the row and column by their strides. A tap then reads one plane at one offset for every
 * output, if the outputs are numbered as though their rows were as long as a plane's. The few
 * extra outputs that this makes at the end of each row are dropped. */
#include "kernels/vector/int8/lanes.h"

#include "kernels/vector/int8/patch.h"
#include "runtime/device/move.h"

enum { MOST_OUTPUTS = 6 }; /* Their sums take 24 registers; requantising needs the other 8. */
enum { WORD_CHANNELS = sizeof(int32_t) };
enum { LONG_ROW_VECTORS = 3 }; /* From here on, a row's idle lanes cost less than indexed loads. */
/* Planes a multiple of this many values apart would fall in few of a cache's sets, so they are
 * moved apart by a line. */
enum { CLASHING_PITCH = 128, LINE_OF_VALUES = 32 };

typedef struct planes {
    size_t rows, cols, pitch, phases_down, phases_across;
    /* In the scratch, in this order: */
    uint32_t *offsets; /* in bytes, for each row of weights */
    int16_t *values;
    int8_t *results; /* of one vector of pixels */
} planes;

static size_t phases(const tc_int8_axis *axis)
{
    return MIN(axis->stride, (axis->taps - 1) * axis->dilation + 1);
}

static planes shape_of(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    size_t rows = tc_int8_plane_length(&layer->down, size->rows);
    size_t cols = tc_int8_plane_length(&layer->across, size->cols), plane = rows * cols;
    return (planes){.rows = rows,
                    .cols = cols,
                    .pitch = plane + (plane % CLASHING_PITCH ? 0 : LINE_OF_VALUES),
                    .phases_down = phases(&layer->down),
                    .phases_across = phases(&layer->across)};
}

static size_t rows_of_weights(const tc_int8_extent *size)
{
    return size->taps_down * size->taps_across * size->depth;
}

static size_t count_values(const planes *in, const tc_int8_extent *size)
{
    return in->phases_down * in->phases_across * size->depth * in->pitch;
}

size_t tc_int8_conv_by_pixels_scratch(const tc_int8_layer *layer, const tc_int8_extent *size)
{
    planes in = shape_of(layer, size);
    return (rows_of_weights(size) + 1) * sizeof *in.offsets +
           count_values(&in, size) * sizeof *in.values +
           MIN(lanes(), size->rows * in.cols) * size->outputs;
}

/* Each lane holds two channels, for this plane and the next. */
INLINE void store_pair(int16_t *to, size_t pitch, vint16m2_t pair, size_t vl)
{
    vint16m2_t raised = __riscv_vsll(pair, 8, vl);
    __riscv_vse16(to + pitch, __riscv_vsra(pair, 8, vl), vl);
    __riscv_vse16(to, __riscv_vsra(raised, 8, vl), vl);
}

/* Fills `vl` positions of every plane, from pixels at `offsets` in x, or else `step` apart. Such a
 * load costs by its elements and not their width, so it takes four channels if they are aligned. */
INLINE void fill_positions(const planes *in, const tc_int8_patch *p, int16_t *to, const int8_t *x,
                           const vuint32m4_t *offsets, ptrdiff_t step, size_t vl)
{
    const size_t depth = p->size.depth, pitch = in->pitch;
    const bool in_words = ((uintptr_t)p->x | p->x_row | depth) % WORD_CHANNELS == 0;
    for (size_t down = 0; down < in->phases_down; down++, x += p->x_row) {
        const int8_t *from = x, *const end = x + in->phases_across * depth;
        for (; in_words && from != end; from += WORD_CHANNELS, to += WORD_CHANNELS * pitch) {
            vint32m4_t words = offsets ? __riscv_vluxei32((const int32_t *)from, *offsets, vl)
                                       : __riscv_vlse32_v_i32m4((const int32_t *)from, step, vl);
            vint16m2_t low = __riscv_vncvt_x(words, vl), high = __riscv_vnsra(words, 16, vl);
            store_pair(to, pitch, low, vl);
            store_pair(to + 2 * pitch, pitch, high, vl);
        }
        for (; from != end; from++, to += pitch) {
            vint8m1_t bytes = offsets     ? __riscv_vluxei32(from, *offsets, vl)
                              : step == 1 ? __riscv_vle8_v_i8m1(from, vl)
                                          : __riscv_vlse8_v_i8m1(from, step, vl);
            __riscv_vse16(to, __riscv_vsext_vf2(bytes, vl), vl);
        }
    }
}

static void fill_by_rows(const planes *in, const tc_int8_patch *p, size_t rows, size_t cols,
                         size_t row_step, size_t col_step)
{
    int16_t *to = in->values;
    for (size_t row = 0; row < rows; row++) {
        for (size_t col = 0, vl; col < cols; col += vl, to += vl) {
            vl = MIN(cols - col, lanes());
            fill_positions(in, p, to, p->x + row * row_step + col * col_step, NULL,
                           (ptrdiff_t)col_step, vl);
        }
    }
}

/* Each vector takes in several rows, of two columns or more. */
static void fill_across_rows(const planes *in, const tc_int8_patch *p, size_t row_step,
                             size_t col_step)
{
    const size_t cols = in->cols, positions = in->rows * cols;
    const uint32_t reciprocal = UINT32_MAX / (uint32_t)cols + 1;
    for (size_t position = 0, vl; position < positions; position += vl) {
        vl = MIN(positions - position, lanes());
        vuint32m4_t along = __riscv_vadd(__riscv_vid_v_u32m4(vl), (uint32_t)(position % cols), vl);
        vuint32m4_t offsets = __riscv_vmacc(__riscv_vmul(along, (uint32_t)col_step, vl),
                                            (uint32_t)(row_step - cols * col_step),
                                            __riscv_vmulhu(along, reciprocal, vl), vl);
        fill_positions(in, p, in->values + position, p->x + position / cols * row_step, &offsets, 0,
                       vl);
    }
}

static void fill_planes(const planes *in, const tc_int8_patch *p)
{
    const size_t row_step = p->layer->down.stride * p->x_row, rows = in->rows, cols = in->cols;
    const size_t col_step = cols == 1 ? row_step : p->layer->across.stride * p->x_pixel;
    const bool one_row = rows == 1 || row_step == cols * col_step;
    const bool leaves_lanes_idle = cols < LONG_ROW_VECTORS * lanes() && cols % lanes();
    if (!one_row && leaves_lanes_idle && (uint64_t)row_step * rows <= UINT32_MAX)
        fill_across_rows(in, p, row_step, col_step);
    else
        fill_by_rows(in, p, one_row ? 1 : rows, one_row ? rows * cols : cols, row_step, col_step);
}

static void list_offsets(const planes *in, const tc_int8_patch *p)
{
    const tc_int8_axis *down = &p->layer->down, *across = &p->layer->across;
    const size_t plane = in->pitch, depth = p->size.depth;
    uint32_t *offset = in->offsets;
    for (size_t i = 0; i < down->taps; i++) {
        for (size_t j = 0; j < across->taps; j++) {
            size_t row = i * down->dilation, col = j * across->dilation;
            size_t phase = row % down->stride * in->phases_across + col % across->stride;
            size_t at =
                phase * depth * plane + row / down->stride * in->cols + col / across->stride;
            for (size_t channel = 0; channel < depth; channel++, at += plane)
                *offset++ = (uint32_t)(at * sizeof *in->values);
        }
    }
    *offset = 0; /* The loop reads one ahead. */
}

/* `count` output channels, a constant, for the `vl` pixels from `position`. */
INLINE void sum_outputs(vint32m4_t *const sum[], const tc_int8_patch *p, const planes *in,
                        size_t position, size_t output, int count, size_t vl)
{
    const size_t w_pitch = p->w_pitch;
    const int8_t *w = p->w + output, *last = w + (rows_of_weights(&p->size) - 1) * w_pitch;
    const char *values = (const char *)(in->values + position);
    const uint32_t *offset = in->offsets;
    int8_t weight[MOST_OUTPUTS];
    /* GCC would splat a bias that it knew to be in memory with a strided load. */
    UNROLL(i, count, {
        *sum[i] = __riscv_vmv_v_x_i32m4(OPAQUE(p->bias[output + i]), vl);
        weight[i] = w[i];
    });
    vint16m2_t x = __riscv_vle16_v_i16m2((const int16_t *)(values + *offset++), vl);
    for (size_t ahead = *offset; w != last;) {
        w += w_pitch;
        offset++;
        const int16_t *next = (const int16_t *)(values + ahead);
        ahead = *offset;
        UNROLL(i, count, {
            *sum[i] = __riscv_vwmacc(*sum[i], weight[i], x, vl);
            weight[i] = w[i];
        });
        x = __riscv_vle16_v_i16m2(next, vl);
    }
    UNROLL(i, count, *sum[i] = __riscv_vwmacc(*sum[i], weight[i], x, vl));
}

/* Splits the channels evenly, since a small group would have to wait for its loads. */
INLINE void all_outputs(const tc_int8_patch *p, const planes *in, size_t position, int8_t *y,
                        size_t y_pixel, size_t vl)
{
    for (size_t output = 0, count, parts = howmany(p->size.outputs, MOST_OUTPUTS); parts > 0;
         output += count, parts--) {
        count = (p->size.outputs - output) / parts;
        vint32m4_t s0, s1, s2, s3, s4,
            s5, *const sum[MOST_OUTPUTS] = {&s0, &s1, &s2, &s3, &s4, &s5};
        /* Unused sums may hold anything. GCC would clear ones that it knew to be undefined. */
        UNROLL(i, MOST_OUTPUTS, __asm__ volatile("" : "=vr"(*sum[i])));
        UNROLL(i, MOST_OUTPUTS, {
            if (count == i + 1U) /* Each count gets its own copy of the loop. */
                sum_outputs(sum, p, in, position, output, i + 1, vl);
        });
        const tc_int8_range range = p->layer->range;
        const size_t real = OPAQUE(count); /* GCC would repeat what follows for each count. */
        UNROLL(i, MOST_OUTPUTS, {
            if ((size_t)i < real) {
                tc_rescale by = {p->multiplier[output + i], p->shift[output + i]};
                __riscv_vsse8(y + output + i, (ptrdiff_t)y_pixel,
                              requantize(*sum[i], by, range, vl), vl);
            }
        });
    }
}

static void keep_real_results(const tc_int8_patch *p, const planes *in, size_t first, size_t count)
{
    const size_t outputs = p->size.outputs, end = first + count;
    for (size_t row = first / in->cols; row * in->cols < end; row++) {
        size_t start = row * in->cols;
        size_t from = MAX(first, start), to = MIN(end, start + p->size.cols);
        if (from < to)
            tc_move_bytes(p->y + (row * p->size.cols + from - start) * outputs,
                          in->results + (from - first) * outputs, (to - from) * outputs);
    }
}

void tc_int8_conv_by_pixels(const tc_int8_patch *p)
{
    planes in = shape_of(p->layer, &p->size);
    in.offsets = p->scratch;
    in.values = (int16_t *)(in.offsets + rows_of_weights(&p->size) + 1);
    in.results = (int8_t *)(in.values + count_values(&in, &p->size));
    list_offsets(&in, p);
    fill_planes(&in, p);

    const size_t positions = (p->size.rows - 1) * in.cols + p->size.cols;
    const bool all_real = positions == p->size.rows * p->size.cols;
    for (size_t position = 0; position < positions; position += lanes()) {
        size_t vl = MIN(positions - position, lanes());
        all_outputs(p, &in, position, all_real ? p->y + position * p->y_pixel : in.results,
                    p->size.outputs, vl);
        if (!all_real)
            keep_real_results(p, &in, position, vl);
    }
}
