/* AveragePool and GlobalAveragePool. */
#include <tilecore/ops/window.h>
#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/reduce.h>

#include "kernels/ops/window/onnx.h"
#include "kernels/vector/dispatch.h"

TYPED_TABLE(tc_slide_kernel, slide_sum, EACH_FLOAT);
TYPED_TABLE(tc_planes_kernel, roll_average, EACH_FLOAT);
TYPED_TABLE(tc_planes_kernel, masked_average, EACH_FLOAT);
#define EACH_SUM(X, type, name)                                                                    \
    IF_F32(X(type, name, f32, TC_F32)) IF_F64(X(type, name, f64, TC_F64))
TYPED_TABLE(tc_averaging_kernel, average, EACH_SUM);

static tc_status describe(tc_window_layer *layer, const tc_call *call)
{
    bool ceil_mode;
    TC_TRY(tc_window_flag(call, "ceil_mode", &ceil_mode));
    TC_TRY(tc_window_from_attributes(layer, call, NULL, ceil_mode));
    layer->kind = TC_WINDOW_SUM;
    return tc_window_flag(call, "count_include_pad", &layer->counts_padding);
}

static tc_status describe_global(tc_window_layer *layer, const tc_call *call)
{
    TC_TRY(tc_window_whole(layer, call));
    layer->kind = TC_WINDOW_SUM;
    return TC_OK;
}

/* The outputs of the box from `start` on that count the same number of taps along an axis. */
typedef struct run {
    size_t outputs, taps;
} run;

/* Taps that ceil_mode takes past the padding never count. */
static run run_from(const tc_window_step *step, unsigned i, size_t start)
{
    const tc_window_axis *axis = &step->layer->window.axis[i];
    tc_range box = step->span[i].outputs;
    ptrdiff_t first = (ptrdiff_t)((box.first + start) * axis->stride);
    size_t length = axis->inputs;
    if (step->layer->counts_padding)
        length += axis->pad_before + axis->pad_after;
    else
        first -= (ptrdiff_t)axis->pad_before;
    size_t taps = tc_window_clip(first, axis->dilation, axis->taps, length).count;
    if (taps == 0 || taps < axis->taps)
        return (run){1, taps};
    ptrdiff_t last = first + (ptrdiff_t)((taps - 1) * axis->dilation);
    return (run){tc_window_clip(last, axis->stride, box.count - start, length).count, taps};
}

/* Divides the pixels from `pixel` on that axis `i` and those inside it span. `uneven` is the
 * innermost axis along which counts vary. */
static void divide(const tc_window_step *step, unsigned i, unsigned uneven, size_t pixel,
                   double count)
{
    const tc_tile *all = &step->results;
    bool pixels_are_rows = step->layer->channels_last;
    size_t inner = step->span[i].result_step / (pixels_are_rows ? all->cols : 1);
    for (size_t start = 0; start < step->span[i].outputs.count;) {
        run same = run_from(step, i, start);
        size_t first = pixel + start * inner, pixels = same.outputs * inner;
        start += same.outputs;
        if (i == uneven) {
            tc_tile part = pixels_are_rows ? tc_tile_view(*all, first, 0, pixels, all->cols)
                                           : tc_tile_view(*all, 0, first, all->rows, pixels);
            DISPATCH(step->call->op->name, tc_average_table,
                     part.dtype)(tc_tile_mutable_data(part), part, count * (double)same.taps);
        }
        for (size_t n = 0; i < uneven && n < same.outputs; n++)
            divide(step, i + 1, uneven, first + n * inner, count * (double)same.taps);
    }
}

static void divide_by_counts(const tc_window_step *step)
{
    unsigned uneven = WIDTH;
    double count = 1;
    for (; uneven > DEPTH; uneven--) {
        run same = run_from(step, uneven, 0);
        if (same.outputs < step->span[uneven].outputs.count)
            break;
        count *= (double)same.taps;
    }
    divide(step, DEPTH, uneven, 0, count);
}

static void pool(const tc_window_step *step)
{
    static const tc_window_pooling sum = {tc_slide_sum_table, tc_row_sum, tc_add};
    if (step->patch.rows && step->patch.cols)
        tc_window_pool(step, &sum);
    else
        tc_fill(step->results, 0);
    if (step->last)
        divide_by_counts(step);
}

TC_OPERATOR(tc_op_average_pool) = {
    .name = "AveragePool",
    .inputs = TC_PORTS({.name = "X", .types = TC_FLOATS}),
    .outputs = TC_PORTS({.name = "Y"}),
    .attrs = TC_ATTRS(TC_REQUIRED_ATTR("kernel_shape", TC_ATTR_INT64_LIST), TC_WINDOW_ATTRS,
                      TC_INT_ATTR("ceil_mode", 0), TC_INT_ATTR("count_include_pad", 0)),
    TC_WINDOW_OPERATOR(describe, tc_plane_methods, pool, tc_roll_average_table,
                       tc_masked_average_table),
};

TC_OPERATOR(tc_op_global_average_pool) = {
    .name = "GlobalAveragePool",
    .inputs = TC_PORTS({.name = "X", .types = TC_FLOATS}),
    .outputs = TC_PORTS({.name = "Y"}),
    TC_WINDOW_OPERATOR(describe_global, tc_plane_methods, pool, tc_roll_average_table,
                       tc_masked_average_table),
};
