#include <math.h>
#include <tilecore/ops/window.h>
#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/reduce.h>

#include "kernels/ops/window/onnx.h"
#include "kernels/vector/dispatch.h"

#define EACH_POOLED(X, type, name)                                                                 \
    EACH_FLOAT(X, type, name) X(type, name, i8, TC_I8) X(type, name, u8, TC_U8)
#define EACH_INDEXED(X, type, name) IF_I64(EACH_POOLED(X, type, name))
TYPED_TABLE(tc_slide_kernel, slide_max, EACH_POOLED);

/* The kernels for small windows take 8 KiB for each type, and change no maximum. */
#ifdef __OPTIMIZE_SIZE__
#define METHODS_AND_KERNELS tc_sliding_methods, pool, NULL, NULL
#else
TYPED_TABLE(tc_planes_kernel, roll_max, EACH_POOLED);
TYPED_TABLE(tc_planes_kernel, masked_max, EACH_POOLED);
#define METHODS_AND_KERNELS tc_plane_methods, pool, tc_roll_max_table, tc_masked_max_table
#endif
TYPED_TABLE(tc_offer_kernel, offer_max, EACH_INDEXED);

static tc_status describe(tc_window_layer *layer, const tc_call *call)
{
    bool ceil_mode, column_major;
    TC_TRY(tc_window_flag(call, "ceil_mode", &ceil_mode));
    TC_TRY(tc_window_flag(call, "storage_order", &column_major));
    TC_TRY(tc_window_from_attributes(layer, call, NULL, ceil_mode));
    layer->kind = TC_WINDOW_MAX;
    layer->indices = call->args.out[PORT_INDICES] != NULL;
    return TC_OK;
}

/* How an index grows along each axis, and from one image to the next. */
typedef struct index_steps {
    int64_t axis[WINDOW_AXES], image;
} index_steps;

static index_steps index_steps_of(const tc_window_step *step)
{
    bool column_major = tc_attr_int(step->call, "storage_order");
    index_steps steps = {.image = 1};
    for (unsigned place = 0; place < WINDOW_AXES; place++) {
        unsigned i = column_major ? (place + 1) % WINDOW_AXES : WIDTH - place;
        steps.axis[i] = steps.image;
        steps.image *= (int64_t)step->layer->window.axis[i].inputs;
    }
    return steps;
}

/* What one tap shows to the outputs along one axis. Padding is left out. */
typedef struct sight {
    tc_range outputs;
    ptrdiff_t first_input; /* for the box's first output */
    size_t patch_offset;
} sight;

typedef struct search {
    const tc_window_step *step;
    tc_offer_kernel *offer;
    index_steps index;
    sight sights[WINDOW_AXES];
    const char *patch;
    char *maxima;
    int64_t *indices;
} search;

/* Offers the tap to the outputs, from the axis at `place` inwards. */
static void offer_rows(const search *s, unsigned place, size_t value, size_t result, int64_t index)
{
    unsigned i = tc_window_axis_at(s->step->layer, place);
    const tc_window_span *span = &s->step->span[i];
    const sight *seen = &s->sights[i];
    int64_t index_step = (int64_t)s->step->layer->window.axis[i].stride * s->index.axis[i];
    value += seen->patch_offset + seen->outputs.first * span->output_step;
    result += seen->outputs.first * span->result_step;
    index += seen->first_input * s->index.axis[i] + (int64_t)seen->outputs.first * index_step;
    if (place == WINDOW_AXES - 1) {
        size_t size = tc_dtype_size(s->step->patch.dtype);
        s->offer((tc_offer){seen->outputs.count, s->patch + value * size, span->output_step, index,
                            index_step, s->maxima + result * size, s->indices + result});
        return;
    }
    for (size_t n = 0; n < seen->outputs.count; n++)
        offer_rows(s, place + 1, value + n * span->output_step, result + n * span->result_step,
                   index + (int64_t)n * index_step);
}

/* Goes through the taps in row-major order, from axis `i` inwards. */
static void offer_taps(search *s, unsigned i)
{
    if (i == WINDOW_AXES) {
        offer_rows(s, 0, 0, 0, (int64_t)s->step->image * s->index.image);
        return;
    }
    const tc_window_axis *axis = &s->step->layer->window.axis[i];
    const tc_window_span *span = &s->step->span[i];
    for (size_t tap = 0; tap < span->taps.count; tap++) {
        ptrdiff_t first = (ptrdiff_t)(span->outputs.first * axis->stride +
                                      (span->taps.first + tap) * axis->dilation - axis->pad_before);
        s->sights[i] =
            (sight){tc_window_clip(first, axis->stride, span->outputs.count, axis->inputs), first,
                    tap * span->tap_step};
        if (s->sights[i].outputs.count)
            offer_taps(s, i + 1);
    }
}

static void pool_with_indices(const tc_window_step *step)
{
    const tc_tile indices = step->of_sweep->tile[Y + 1];
    if (step->first) {
        tc_fill(step->results, -INFINITY);
        tc_fill(indices, -1);
    }
    const bool repeats = tc_window_pixels_agree(step->of_sweep);
    const tc_window_step searched = repeats ? tc_window_first_pixel(step) : *step;
    search s = {&searched,
                DISPATCH("MaxPool", tc_offer_max_table, step->patch.dtype),
                index_steps_of(step),
                .patch = tc_tile_data(step->patch),
                .maxima = tc_tile_mutable_data(step->results),
                .indices = tc_tile_mutable_data(indices)};
    offer_taps(&s, CHANNELS);
    if (repeats) {
        tc_window_repeat_first_pixel(step->results, step->layer->channels_last);
        tc_window_repeat_first_pixel(indices, step->layer->channels_last);
    }
}

static void pool(const tc_window_step *step)
{
    static const tc_window_pooling maximum = {tc_slide_max_table, tc_row_max, tc_max};
    if (step->layer->indices)
        pool_with_indices(step);
    else
        tc_window_pool(step, &maximum);
}

TC_OPERATOR(tc_op_max_pool) = {
    .name = "MaxPool",
    .inputs = TC_PORTS({.name = "X", .types = TC_FLOATS | TC_TYPE(TC_I8) | TC_TYPE(TC_U8)}),
    .outputs = TC_PORTS({.name = "Y"},
                        {.name = "Indices", .types = TC_TYPE(TC_I64), .flags = TC_OPTIONAL}),
    .attrs = TC_ATTRS(TC_REQUIRED_ATTR("kernel_shape", TC_ATTR_INT64_LIST), TC_WINDOW_ATTRS,
                      TC_INT_ATTR("ceil_mode", 0), TC_INT_ATTR("storage_order", 0)),
    TC_WINDOW_OPERATOR(describe, METHODS_AND_KERNELS),
};
