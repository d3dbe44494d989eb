/* Conv as a matrix product, whose terms are the taps of every input channel.
 *
 *     Method          Lanes     The patch is
 *     in place        pixels    read where it is, through a list of each term's offset
 *     across          pixels    copied once for each tap across, so that short rows run together
 *     shifted         pixels    likewise, but it has no padding across, so each copy is one run
 *     by filters      filters   copied once for each tap, unless it has only one
 *     by dots         terms     likewise
 *
 * The first four add an output's terms to its bias in the order that the weights have in memory,
 * however the tiles cut them. So planning may choose among them for each engine. */
#include <tilecore/vector/matmul.h>
#include <tilecore/vector/rearrange.h>

#include "kernels/ops/costs.h"
#include "kernels/ops/window/onnx.h"
#include "kernels/vector/dispatch.h"

#define CHANNELS_SLOWEST TC_AXES(TAP_W, TAP_H, TAP_D, TAP_C)
#define CHANNELS_FASTEST TC_AXES(TAP_C, TAP_W, TAP_H, TAP_D)

enum {
    LEAST_STRIP_BYTES = 128, /* two lines of a cache, as the second is fetched with the first */
    LONG_VLEN = 512,
    /* A copy that overflows the L1 misses as it is written, and again as it is read. */
    OVERFLOW_SLOWDOWN = 2,
};
/* More elements than fit any local buffer, yet too few to overflow. */
static const float TOO_MANY = 1 << 24;

static bool channels_fastest(const tc_layer_method *method)
{
    return method->driver.cuts == TC_CUTS_PIXELS_FIRST;
}

/* The axis at a place in the order of terms, the fastest being 0. */
static unsigned term_axis(const tc_layer_method *method, unsigned place)
{
    return (WIDTH - place + channels_fastest(method)) % WINDOW_AXES;
}

static size_t terms_of(const tc_window_step *step)
{
    const tc_window_span *span = step->span;
    return span[CHANNELS].taps.count * span[DEPTH].taps.count * span[HEIGHT].taps.count *
           span[WIDTH].taps.count;
}

static size_t points(const tc_sweep *sweep, unsigned first, unsigned last)
{
    return (size_t)MIN(tc_tile_points(sweep, first, last), TOO_MANY);
}

static float cost_of_tiles(const tc_window_layer *layer, size_t rows, size_t cols, size_t depth)
{
    /* Cores with long vectors load as fast as they multiply, so beside copies a product costs
     * double. */
    return (tc_device()->vlen >= LONG_VLEN ? 2.0F : 1.0F) *
           tc_cost_of_tiles(tc_product_kernels_for(layer->dtype, false),
                            (tc_product_size){rows, cols, depth});
}

/* With all but b, its rows and its columns. The bias varies along the filters. */
static inline void start_product(tc_product *p, const tc_window_step *step, bool filters_are_rows)
{
    p->y = tc_grid_at(tc_tile_mutable_data(step->results), &step->results);
    p->c = p->begun = (tc_grid){0};
    p->depth = terms_of(step);
    p->scaled = p->by_dots = false;
    p->wide_y = true;
    if (!step->first) {
        p->begun = p->y;
    } else if (step->call->args.in[PORT_B]) {
        const ptrdiff_t size = p->y.col_step;
        p->begun = (tc_grid){(char *)tc_tile_data(tc_window_bias(step)),
                             filters_are_rows ? size : 0, filters_are_rows ? 0 : size};
    }
}

/* Lanes along the pixels. */

/* Where the taps of an axis lie. Those `period` apart are `round` elements apart, and those within
 * a period `step`. */
typedef struct tap_offsets {
    size_t step, period, round;
} tap_offsets;

static const int32_t *list_steps(const tc_window_step *step, const tap_offsets *offsets,
                                 size_t size)
{
    const size_t terms = terms_of(step);
    int32_t *steps = tc_tile_mutable_data(tc_scratch(TC_I32, 1, terms));
    /* Each axis repeats the steps of those inside it, with its own between them. */
    size_t listed = 1, reach = 0;
    for (unsigned place = 0; terms && place < WINDOW_AXES; place++) {
        const unsigned i = term_axis(step->layer->method, place);
        const tap_offsets along = offsets[i];
        const size_t taps = step->span[i].taps.count;
        const size_t to_next_round = along.round - (along.period - 1) * along.step;
        steps[listed - 1] = (int32_t)((to_next_round - reach) * size);
        tc_repeat_steps(steps, listed, taps);
        for (size_t tap = 1; along.period > 1 && tap < taps; tap++)
            if (tap % along.period)
                steps[tap * listed - 1] = (int32_t)((along.step - reach) * size);
        listed *= taps;
        steps[listed - 1] = 0;
        reach += along.period > 1 ? (taps - 1) / along.period * along.round +
                                        (taps - 1) % along.period * along.step
                                  : (taps - 1) * along.round;
    }
    return steps;
}

static const tc_product_kernels *listed_kernels(tc_dtype dtype)
{
    static const tc_product_kernels *const table[TC_DTYPE_COUNT] = {
        NULL,
        IF_F16([TC_F16] = &tc_listed_product_f16, ) IF_F32([TC_F32] = &tc_listed_product_f32, )
            IF_F64([TC_F64] = &tc_listed_product_f64, )};
    return DISPATCH("Conv", table, dtype);
}

static void start_along_pixels(tc_product *p, const tc_window_step *step,
                               const tap_offsets *offsets, size_t cols)
{
    const tc_tile weights = step->of_sweep->tile[W];
    start_product(p, step, true);
    p->a = tc_grid_at(tc_tile_data(weights), &weights);
    p->b = (tc_grid){.col_step = p->a.col_step};
    p->b_steps = list_steps(step, offsets, (size_t)p->a.col_step);
    p->rows = step->results.rows;
    p->cols = cols;
}

/* Multiplies the next pixels, whose first term's inputs are at `inputs`. */
static void multiply_pixels(tc_product *p, const tc_window_step *step, const char *inputs)
{
    p->b.start = (char *)inputs;
    tc_multiply(listed_kernels(step->layer->dtype), p);
    p->y = tc_grid_from(p->y, 0, p->cols);
    p->begun = step->first ? p->begun : p->y;
}

static bool is_empty(const tc_window_step *step)
{
    return step->results.rows == 0 || step->results.cols == 0 || step->layer->window.batch == 0;
}

static void in_place(const tc_window_step *step)
{
    const tc_window_span *span = step->span;
    if (is_empty(step))
        return;
    tap_offsets offsets[WINDOW_AXES];
    for (unsigned i = 0; i < WINDOW_AXES; i++)
        offsets[i] = (tap_offsets){0, 1, span[i].tap_step};
    const size_t width = span[WIDTH].outputs.count, size = tc_dtype_size(step->patch.dtype);
    const size_t joined = span[HEIGHT].output_step == width ? span[HEIGHT].outputs.count : 1;
    const char *patch = tc_tile_data(step->patch);
    tc_product p;
    start_along_pixels(&p, step, offsets, joined * width);
    for (size_t slice = 0; slice < span[DEPTH].outputs.count; slice++)
        for (size_t row = 0; row < span[HEIGHT].outputs.count; row += joined)
            multiply_pixels(
                &p, step,
                patch + (slice * span[DEPTH].output_step + row * span[HEIGHT].output_step) * size);
}

static const tc_halo *halo_down(const tc_sweep *sweep)
{
    static const tc_halo none = {.stride = 1, .dilation = 1};
    return sweep->halos > 1 ? tc_window_halo(sweep, HEIGHT) : &none;
}

/* What a register tile takes into the cache from each row. */
static size_t strip_bytes(void)
{
    return MAX(STRIP_REGISTERS * tc_register_bytes(), LEAST_STRIP_BYTES);
}

/* Strips so far apart share half of a cache's sets, or fewer. Never if the board states none. */
static bool is_crowding_pitch(size_t bytes)
{
    return tc_device()->caches.l1_ways && (bytes & (2 * strip_bytes() - 1)) == 0;
}

static bool crowds_the_cache(const tc_sweep *sweep, size_t size)
{
    const struct tc_route *x = &sweep->operand[X].route;
    const size_t pitch = (x->bytes ? x->cols : (size_t)x->row_stride) * size;
    const tc_caches *caches = &tc_device()->caches;
    return is_crowding_pitch(pitch) &&
           (uint64_t)x->rows * MIN(pitch & -pitch, caches->l1_bytes / caches->l1_ways) >
               caches->l1_bytes;
}

static float cost_in_place(const tc_window_method *method, const tc_sweep *sweep, const void *data)
{
    (void)method;
    const tc_window_layer *layer = data;
    const size_t terms = points(sweep, TAP_C, TAP_D), filters = sweep->tile[FILTER];
    const bool joined = sweep->tile[TAP_W] == 1 && halo_down(sweep)->stride == 1;
    const size_t cols = points(sweep, OUT_W, joined ? OUT_H : OUT_W);
    /* Each register tile after the first would miss the inputs, which takes as long as the rest. */
    const bool misses =
        filters > TC_TILE_ROWS && crowds_the_cache(sweep, tc_dtype_size(layer->dtype));
    return tc_tile_points(sweep, joined ? OUT_D : OUT_H, OUT_D) *
               (cost_of_tiles(layer, filters, cols, terms) * (misses ? 2 : 1) + COST_COPY_MATRIX) +
           (float)terms * COST_LISTED_TERM;
}

static size_t scratch_in_place(const tc_window_method *method, const tc_sweep *sweep,
                               const void *data)
{
    return tc_window_scratch(method, sweep, data) + TC_LOCAL_ALIGN +
           points(sweep, TAP_C, TAP_D) * sizeof(int32_t);
}

/* The copy for `across`. Taps down that are a stride apart read the same rows, shifted, so it has a
 * *band* of rows for each phase of the stride. A channel has bands for each tap across and deep. */
typedef struct bands {
    size_t phases, rows, pitch;
} bands;

static bands bands_for(const tc_halo *down, const size_t *count, size_t size)
{
    bands b = {MIN(down->stride, count[TAP_H]),
               count[OUT_H] + (count[TAP_H] - 1) / down->stride * down->dilation, 0};
    const float elements = (float)b.phases * (float)b.rows * (float)count[OUT_W] *
                           (float)count[TAP_W] * (float)count[TAP_D];
    b.pitch = (size_t)MIN(elements, TOO_MANY);
    b.pitch += is_crowding_pitch(b.pitch * size) ? strip_bytes() / size : 0;
    return b;
}

static void across(const tc_window_step *step)
{
    const tc_window_span *span = step->span;
    if (is_empty(step))
        return;
    const tc_halo *down = halo_down(step->of_sweep->sweep);
    const bands b = bands_for(down, step->of_sweep->count, tc_dtype_size(step->patch.dtype));
    const size_t width = span[WIDTH].outputs.count, band = b.rows * width;
    const size_t patch_row = span[HEIGHT].tap_step / down->dilation;
    const tap_offsets offsets[] = {
        [CHANNELS] = {0, 1, b.pitch},
        [DEPTH] = {0, 1, span[WIDTH].taps.count * b.phases * band},
        [HEIGHT] = {band, down->stride, down->dilation * width},
        [WIDTH] = {0, 1, b.phases * band},
    };
    const tc_tile copy = tc_scratch(step->patch.dtype, span[CHANNELS].taps.count, b.pitch);
    tc_product p;
    start_along_pixels(&p, step, offsets, span[HEIGHT].outputs.count * width);
    for (size_t slice = 0; slice < span[DEPTH].outputs.count; slice++) {
        for (size_t phase = 0; copy.rows && phase < b.phases; phase++) {
            const size_t shifts = (span[HEIGHT].taps.count - 1 - phase) / down->stride;
            const tc_unrolled_axis axes[] = {
                {width, 1, span[WIDTH].output_step},
                {span[HEIGHT].outputs.count + shifts * down->dilation, width,
                 down->stride * patch_row},
                {span[WIDTH].taps.count, offsets[WIDTH].round, span[WIDTH].tap_step},
                {span[DEPTH].taps.count, offsets[DEPTH].round, span[DEPTH].tap_step},
                {copy.rows, b.pitch, span[CHANNELS].tap_step}};
            tc_unroll(copy, phase * band, step->patch,
                      slice * span[DEPTH].output_step + phase * span[HEIGHT].tap_step, axes,
                      sizeof axes / sizeof *axes);
        }
        multiply_pixels(&p, step, tc_tile_data(copy));
    }
}

static float elements_across(const tc_sweep *sweep, const tc_window_layer *layer)
{
    return (float)sweep->tile[TAP_C] *
           (float)bands_for(halo_down(sweep), sweep->tile, tc_dtype_size(layer->dtype)).pitch;
}

static float cost_across(const tc_window_method *method, const tc_sweep *sweep, const void *data)
{
    (void)method;
    const size_t terms = points(sweep, TAP_C, TAP_D), width = MAX(points(sweep, OUT_W, OUT_W), 1);
    const size_t rows = MAX(MAX(sweep->tile[TAP_C], sweep->tile[TAP_W]), sweep->tile[OUT_H]);
    const size_t registers =
        howmany(width * tc_dtype_size(((const tc_window_layer *)data)->dtype), tc_register_bytes());
    const size_t row = sweep->halo[0].stride > 1
                           ? width * tc_cost_of_copy(width, true)
                           : MAX(registers * COST_COPY_REGISTER, COST_COPY_RUN);
    const size_t copying = howmany(row + COST_COPY_MATRIX / rows, width);
    return (float)sweep->tile[OUT_D] *
               (elements_across(sweep, data) * (float)copying +
                cost_of_tiles(data, sweep->tile[FILTER], points(sweep, OUT_W, OUT_H), terms)) +
           (float)terms * COST_LISTED_TERM;
}

static size_t bytes_of(float elements, const tc_window_layer *layer)
{
    return (size_t)MIN(elements, TOO_MANY) * tc_dtype_size(layer->dtype) + TC_LOCAL_ALIGN;
}

static size_t scratch_across(const tc_window_method *method, const tc_sweep *sweep,
                             const void *data)
{
    return scratch_in_place(method, sweep, data) + bytes_of(elements_across(sweep, data), data);
}

/* For `shifted`, which needs rows of as many outputs as inputs. Each tap across has a copy of each
 * channel's rows. It may have a spare one, whole, so that one stride reaches the ends of all. */
static size_t rows_when_shifted(const tc_halo *down, const size_t *count, size_t size)
{
    const size_t rows = count[OUT_H] + (count[TAP_H] - 1) * down->dilation;
    return rows + is_crowding_pitch(rows * count[OUT_W] * size);
}

static void shifted(const tc_window_step *step)
{
    if (is_empty(step))
        return;
    const tc_window_axis *axis = &step->layer->window.axis[WIDTH];
    const tc_halo *down = halo_down(step->of_sweep->sweep);
    const tc_range taps = step->span[WIDTH].taps;
    const size_t size = tc_dtype_size(step->patch.dtype), width = axis->inputs;
    const size_t rows = rows_when_shifted(down, step->of_sweep->count, size);
    const size_t tap_rows = step->span[CHANNELS].taps.count * rows;
    const tap_offsets offsets[] = {
        [CHANNELS] = {0, 1, rows * width},
        [DEPTH] = {0, 1, 0},
        [HEIGHT] = {0, 1, down->dilation * width},
        [WIDTH] = {0, 1, tap_rows * width},
    };
    const tc_tile copies = tc_scratch(step->patch.dtype, taps.count * tap_rows, width);
    const tc_shifts shifts = {(ptrdiff_t)(taps.first * axis->dilation - axis->pad_before),
                              axis->dilation, taps.count};
    if (tap_rows)
        tc_shift_rows(&copies, rows, &step->patch, &shifts);
    tc_product p;
    start_along_pixels(&p, step, offsets, step->results.cols);
    multiply_pixels(&p, step, tc_tile_data(copies));
}

static float shifted_rows(const tc_sweep *sweep, const tc_window_layer *layer)
{
    return tc_tile_points(sweep, TAP_C, TAP_W) *
           (float)rows_when_shifted(halo_down(sweep), sweep->tile, tc_dtype_size(layer->dtype));
}

static size_t shifted_bytes(const tc_sweep *sweep, const tc_window_layer *layer)
{
    return bytes_of(shifted_rows(sweep, layer) * (float)sweep->tile[OUT_W], layer);
}

static float cost_shifted(const tc_window_method *method, const tc_sweep *sweep, const void *data)
{
    (void)method;
    const size_t terms = points(sweep, TAP_C, TAP_D), bytes = shifted_bytes(sweep, data);
    const size_t l1 = tc_device()->caches.l1_bytes, registers = bytes / tc_register_bytes();
    const float copying =
        (float)registers * COST_COPY_REGISTER * (l1 && bytes > l1 ? OVERFLOW_SLOWDOWN : 1) +
        tc_tile_points(sweep, TAP_C, TAP_W) * COST_COPY_RUN +
        (float)sweep->tile[TAP_W] * 2 * COST_COPY_MATRIX;
    return copying + shifted_rows(sweep, data) * COST_COPY_STRIDED +
           cost_of_tiles(data, sweep->tile[FILTER], points(sweep, OUT_W, OUT_H), terms) +
           (float)terms * COST_LISTED_TERM;
}

static size_t scratch_shifted(const tc_window_method *method, const tc_sweep *sweep,
                              const void *data)
{
    return scratch_in_place(method, sweep, data) + shifted_bytes(sweep, data);
}

static bool suits_shifting(const tc_window *window)
{
    const tc_window_axis *down = &window->axis[HEIGHT], *across = &window->axis[WIDTH];
    return window->spatial_axes == 2 && across->taps > 1 && across->stride == 1 &&
           across->outputs == across->inputs && across->outputs > 1 && down->outputs > 1 &&
           down->stride == 1;
}

/* Lanes along the filters, or the terms. */

/* A patch needs no unrolling if it has one tap, and nothing between its pixels. */
static bool is_compact(const tc_sweep *sweep, const size_t *count)
{
    bool compact = true;
    for (const tc_halo *halo = sweep->halo; halo < sweep->halo + sweep->halos; halo++)
        compact &= count[halo->taps] == 1 && halo->stride == 1;
    return compact;
}

/* The patch with a term's inputs for every pixel: a row for each pixel if it has channels last, and
 * otherwise for each term. */
static tc_tile unrolled_patch(const tc_window_step *step)
{
    const tc_window_span *span = step->span;
    const size_t pixels = step->results.rows, terms = terms_of(step);
    const bool last = step->layer->channels_last;
    if (terms && is_compact(step->of_sweep->sweep, step->of_sweep->count))
        return step->patch;
    tc_unrolled_axis axes[MOST_SPATIAL_AXES + WINDOW_AXES];
    tc_unrolled_axis *of_terms = axes + (last ? 0 : MOST_SPATIAL_AXES),
                     *of_pixels = axes + (last ? WINDOW_AXES : 0);
    for (size_t i = WIDTH, to_step = last ? terms : 1; i >= DEPTH;
         to_step *= span[i--].outputs.count)
        *of_pixels++ = (tc_unrolled_axis){span[i].outputs.count, to_step, span[i].output_step};
    for (size_t place = 0, to_step = last ? 1 : pixels; place < WINDOW_AXES; place++) {
        const tc_window_span *along = &span[term_axis(step->layer->method, (unsigned)place)];
        *of_terms++ = (tc_unrolled_axis){along->taps.count, to_step, along->tap_step};
        to_step *= along->taps.count;
    }
    const tc_tile unrolled =
        tc_scratch(step->patch.dtype, last ? pixels : terms, last ? terms : pixels);
    if (terms)
        tc_unroll(unrolled, 0, step->patch, 0, axes, sizeof axes / sizeof *axes);
    return unrolled;
}

static void by_filters(const tc_window_step *step)
{
    if (is_empty(step))
        return;
    const tc_tile inputs = unrolled_patch(step), weights = step->of_sweep->tile[W];
    tc_product p;
    start_product(&p, step, false);
    p.a = tc_grid_at(tc_tile_data(inputs), &inputs);
    p.a = step->layer->channels_last ? p.a : tc_grid_transposed(p.a);
    p.b = tc_grid_at(tc_tile_data(weights), &weights);
    p.rows = step->results.rows;
    p.cols = step->results.cols;
    tc_multiply(tc_product_kernels_for(step->layer->dtype, false), &p);
}

static void by_dots(const tc_window_step *step)
{
    const bool biased = step->first && step->call->args.in[PORT_B];
    if (is_empty(step))
        return;
    if (biased)
        tc_broadcast(step->results, tc_window_bias(step));
    tc_matmul(step->results, unrolled_patch(step), step->of_sweep->tile[W],
              TC_MATMUL_TRANSPOSE_B | (biased || !step->first ? TC_MATMUL_ACCUMULATE : 0));
}

static float unrolled_elements(const tc_sweep *sweep)
{
    return is_compact(sweep, sweep->tile) ? 0 : tc_tile_points(sweep, TAP_C, OUT_D);
}

static float cost_of_unrolling(const tc_layer_method *method, const tc_sweep *sweep)
{
    const bool last = method->channels_last;
    const size_t run = MAX(last ? points(sweep, TAP_C, sweep->halo[0].dilation > 1 ? TAP_C : TAP_W)
                                : sweep->tile[OUT_W],
                           1);
    const size_t rows = MAX(sweep->tile[last ? OUT_W : TAP_C], sweep->tile[OUT_H]);
    const bool strided = last ? !channels_fastest(method) : sweep->halo[0].stride > 1;
    const size_t copying = tc_cost_of_copy(run, strided) + COST_COPY_MATRIX / rows / run;
    return unrolled_elements(sweep) * (float)copying;
}

static float cost_by_filters(const tc_window_method *method, const tc_sweep *sweep,
                             const void *data)
{
    return cost_of_unrolling((const tc_layer_method *)method, sweep) +
           cost_of_tiles(data, points(sweep, OUT_W, OUT_D), sweep->tile[FILTER],
                         points(sweep, TAP_C, TAP_D));
}

static float cost_by_dots(const tc_window_method *method, const tc_sweep *sweep, const void *data)
{
    const tc_product_kernels *kernels =
        tc_product_kernels_for(((const tc_window_layer *)data)->dtype, false);
    return cost_of_unrolling((const tc_layer_method *)method, sweep) +
           tc_tile_points(sweep, OUT_W, FILTER) *
               (float)tc_dot_cycles(kernels, points(sweep, TAP_C, TAP_D)) * CYCLES(1);
}

static size_t scratch_unrolled(const tc_window_method *method, const tc_sweep *sweep,
                               const void *data)
{
    return tc_window_scratch(method, sweep, data) + bytes_of(unrolled_elements(sweep), data);
}

#define FILTERS TC_AXES(FILTER)
#define FIRST   {PIXELS, TC_AXES(TAP_C)}
#define LAST    {TC_AXES(TAP_C), PIXELS}
#define METHOD(way, terms, function, price, room, last, ...)                                       \
    [way] = {{.layout = {__VA_ARGS__, {FILTERS, 0}},                                               \
              .cost = (price),                                                                     \
              .scratch = (room),                                                                   \
              .whole_rows = (way) == SHIFTED,                                                      \
              .cuts = (terms) == CHANNELS_FASTEST ? TC_CUTS_PIXELS_FIRST : TC_CUTS_CHANNELS,       \
              .describe = tc_describe_layer},                                                      \
             .channels_last = (last),                                                              \
             .pitched = ALL_OPERANDS,                                                              \
             .compute = (function)}
#define METHODS(terms, last, patch)                                                                \
    {METHOD(SHIFTED, terms, shifted, cost_shifted, scratch_shifted, false, FIRST,                  \
            {PIXELS, FILTERS}, {terms, FILTERS}),                                                  \
     METHOD(ACROSS, terms, across, cost_across, scratch_across, false, FIRST, {PIXELS, FILTERS},   \
            {terms, FILTERS}),                                                                     \
     METHOD(BY_FILTERS, terms, by_filters, cost_by_filters, scratch_unrolled, last, patch,         \
            {FILTERS, PIXELS}, {FILTERS, terms}),                                                  \
     METHOD(IN_PLACE, terms, in_place, cost_in_place, scratch_in_place, false, FIRST,              \
            {PIXELS, FILTERS}, {terms, FILTERS}),                                                  \
     METHOD(BY_DOTS, terms, by_dots, cost_by_dots, scratch_unrolled, true, LAST,                   \
            {FILTERS, PIXELS}, {terms, FILTERS})}

enum { SHIFTED, ACROSS, BY_FILTERS, IN_PLACE, BY_DOTS, WAYS };
static const tc_layer_method by_order[2][WAYS] = {METHODS(CHANNELS_SLOWEST, false, FIRST),
                                                  METHODS(CHANNELS_FASTEST, true, LAST)};

/* For so few pixels that turning the weights round would cost more than the product. */
static bool suits_dots(const tc_window_layer *layer, const tc_tensor *weights)
{
    float pixels = 1, terms = 1;
    for (unsigned i = 0; i < WINDOW_AXES; i++) {
        pixels *= i == CHANNELS ? 1 : (float)layer->window.axis[i].outputs;
        terms *= (float)layer->window.axis[i].taps;
    }
    return (weights->stride[0] != 1 || weights->shape.dim[0] == 1) &&
           tc_suits_dots(tc_product_kernels_for(layer->dtype, false), (size_t)MIN(pixels, TOO_MANY),
                         (size_t)MIN(terms, TOO_MANY));
}

tc_layer_methods tc_product_methods(tc_window_layer *layer, const tc_call *call)
{
    const tc_tensor *weights = call->args.in[PORT_W];
    const tc_layer_method *ways = by_order[tc_has_channels_last(weights)];
    const tc_window_axis *across = &layer->window.axis[WIDTH];
    const bool dots = suits_dots(layer, weights);
    layer->repeatable = dots || !tc_window_is_small(layer);
    if (dots)
        return (tc_layer_methods){{&ways[BY_DOTS].driver}};
    const bool adjacent = across->outputs == 1 || across->stride == tc_window_pace(across);
    return (tc_layer_methods){{&ways[suits_shifting(&layer->window) ? SHIFTED : ACROSS].driver,
                               &ways[BY_FILTERS].driver, adjacent ? &ways[IN_PLACE].driver : NULL}};
}
