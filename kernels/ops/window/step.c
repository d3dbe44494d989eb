/* What the operators' compute functions share. */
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
    size_t size = tc_dtype_size(layer->dtype);
    size_t matrix_bytes = inner->result_step * tc_dtype_size(step->results.dtype);
    for (size_t i = 0; i < outer->outputs.count; i++) {
        for (size_t j = 0; j < inner->outputs.count; j++) {
            slide.patch = patch + (i * outer->output_step + j * inner->output_step) * size;
            kernel(&slide);
            slide.results = (char *)slide.results + matrix_bytes;
        }
        if (slide.weights && !layer->channels_last)
            slide.weights = (const char *)slide.weights + size;
    }
}

void tc_window_pool(const tc_window_step *step, const tc_window_pooling *pooling)
{
    tc_tile results = step->results;
    const tc_window_span *span = step->span;
    size_t taps = span[DEPTH].taps.count * span[HEIGHT].taps.count * span[WIDTH].taps.count;
    if (step->layer->channels_last || results.cols > 1 || step->patch.cols != taps) {
        tc_window_slide(step, pooling->slide, !step->first);
        return;
    }
    /* Each row of the patch is exactly the taps of a channel. */
    tc_tile part = step->first ? results : tc_scratch(results.dtype, results.rows, 1);
    pooling->reduce_rows(part, step->patch);
    if (!step->first)
        pooling->combine(results, results, part);
}
