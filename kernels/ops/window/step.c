/* What the operators' compute functions share. */
#include <tilecore/vector/cast.h>

#include "kernels/ops/window/onnx.h"
#include "kernels/vector/dispatch.h"

static tc_slide first_matrix(const tc_window_step *step, bool accumulate)
{
    const tc_window_layer *layer = step->layer;
    const tc_window_span *span = step->span;
    const tc_window_span *rows = &span[tc_window_axis_at(layer, 2)];
    const tc_window_span *lanes = &span[tc_window_axis_at(layer, 3)];
    return (tc_slide){
        rows->outputs.count,
        rows->output_step,
        lanes->outputs.count,
        lanes->output_step,
        {span[DEPTH].taps.count, span[HEIGHT].taps.count, span[WIDTH].taps.count},
        {span[DEPTH].tap_step, span[HEIGHT].tap_step, span[WIDTH].tap_step},
        .patch = tc_tile_data(step->patch),
        .weights =
            layer->kind == TC_WINDOW_DEPTHWISE ? tc_tile_data(step->of_sweep->tile[W]) : NULL,
        .weight_step = span[CHANNELS].outputs.count,
        .weight_for_each_lane = layer->channels_last,
        .accumulate = accumulate,
        .results = tc_tile_mutable_data(step->results),
    };
}

void tc_window_slide(const tc_window_step *step, tc_slide_kernel *const *table, bool accumulate)
{
    const tc_window_layer *layer = step->layer;
    const tc_window_span *outer = &step->span[tc_window_axis_at(layer, 0)];
    const tc_window_span *inner = &step->span[tc_window_axis_at(layer, 1)];
    tc_slide_kernel *kernel = DISPATCH(step->call->op->name, table, layer->dtype);
    tc_slide slide = first_matrix(step, accumulate);
    const char *patch = slide.patch;
    char *results = slide.results;
    size_t size = tc_dtype_size(layer->dtype);
    size_t result_size = tc_dtype_size(step->results.dtype);
    for (size_t i = 0; i < outer->outputs.count; i++) {
        for (size_t j = 0; j < inner->outputs.count; j++) {
            slide.patch = patch + (i * outer->output_step + j * inner->output_step) * size;
            slide.results =
                results + (i * outer->result_step + j * inner->result_step) * result_size;
            kernel(&slide);
        }
        if (slide.weights && !layer->channels_last)
            slide.weights = (const char *)slide.weights + size;
    }
}

tc_tile tc_window_bias(const tc_window_step *step)
{
    const tc_tile given = step->of_sweep->tile[B];
    if (given.dtype == step->results.dtype)
        return given;
    const tc_tile bias = tc_scratch(step->results.dtype, 1, given.cols);
    tc_cast(bias, given);
    return bias;
}

tc_window_step tc_window_first_pixel(const tc_window_step *step)
{
    tc_window_step first = *step;
    for (unsigned i = DEPTH; i <= WIDTH; i++)
        first.span[i].outputs.count = 1;
    return first;
}

void tc_window_pool(const tc_window_step *step, const tc_window_pooling *pooling)
{
    tc_tile results = step->results;
    if (tc_window_pixels_agree(step->of_sweep)) {
        const tc_window_step first = tc_window_first_pixel(step);
        tc_window_slide(&first, pooling->slide, !step->first);
        tc_window_repeat_first_pixel(results, step->layer->channels_last);
        return;
    }
    const tc_window_span *span = step->span;
    size_t taps = span[DEPTH].taps.count * span[HEIGHT].taps.count * span[WIDTH].taps.count;
    if (!step->layer->repeatable || step->layer->channels_last || results.cols > 1 ||
        step->patch.cols != taps) {
        tc_window_slide(step, pooling->slide, !step->first);
        return;
    }
    /* Each row of the patch is exactly the taps of a channel. */
    tc_tile part = step->first ? results : tc_scratch(results.dtype, results.rows, 1);
    pooling->reduce_rows(part, step->patch);
    if (!step->first)
        pooling->combine(results, results, part);
}
