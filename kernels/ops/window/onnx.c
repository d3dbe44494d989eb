/* The tiling and the kernel of ONNX's window operators. */
#include "kernels/ops/window/onnx.h"

#include <math.h>
#include <stdlib.h>
#include <tilecore/vector/cast.h>

#include "kernels/ops/costs.h"

static bool widens(const tc_window_layer *layer)
{
    return layer->dtype == TC_F16 && layer->kind != TC_WINDOW_MAX;
}

size_t tc_window_scratch(const tc_window_method *method, const tc_sweep *sweep, const void *data)
{
    (void)method;
    const tc_window_layer *layer = data;
    float sums = tc_tile_points(sweep, FILTER, GROUP) *
                 (1 + (widens(layer) ? tc_tile_points(sweep, OUT_W, OUT_D) : 0));
    return (size_t)MIN(sums, (float)(1 << 24)) * MAX(tc_dtype_size(layer->dtype), sizeof(float)) +
           2 * TC_LOCAL_ALIGN;
}

/* Vectors run along one axis of the outputs, a group of registers at a time. */
static float cost_of_sliding(const tc_sweep *sweep, unsigned axis, bool strided)
{
    const size_t lanes = sweep->tile[axis], strips = howmany(lanes, tc_group_lanes());
    float tap =
        COST_FLOAT_TAP + (strided ? (float)MIN(lanes, tc_group_lanes()) * COST_COPY_STRIDED : 0);
    return tc_tile_points(sweep, OUT_W, GROUP) / (float)lanes * (float)strips *
           (tc_tile_points(sweep, TAP_C, TAP_D) * tap + COST_FLOAT_RESULT);
}

static float cost_along_pixels(const tc_window_method *method, const tc_sweep *sweep,
                               const void *data)
{
    (void)method;
    const tc_window_layer *layer = data;
    if (layer->kind <= TC_WINDOW_SUM && !layer->indices && tc_tile_points(sweep, OUT_W, OUT_D) == 1)
        return (float)sweep->tile[GROUP] *
               (tc_tile_points(sweep, TAP_C, TAP_D) * COST_FOLD + COST_FOLD_ROW);
    return cost_of_sliding(sweep, OUT_W, sweep->tile[OUT_W] > 1 && sweep->halo[0].stride > 1);
}

static float cost_along_channels(const tc_window_method *method, const tc_sweep *sweep,
                                 const void *data)
{
    (void)method, (void)data;
    return cost_of_sliding(sweep, GROUP, false);
}

#define PIXELS TC_AXES(OUT_W, OUT_H, OUT_D)
#define EACH   TC_AXES(GROUP)
#define SLIDING(cost, cols, rows, ...)                                                             \
    (&(const tc_window_method){                                                                    \
        {{cols, rows}, {cols, rows}, __VA_ARGS__}, cost, tc_window_scratch, false})
#define WEIGHTED {EACH, TC_AXES(TAP_W, TAP_H, TAP_D)}, {EACH, 0}

/* Channels first, and last. A pool's third operand is its indices. */
static const tc_window_method *const pools[] = {
    SLIDING(cost_along_pixels, PIXELS, EACH, {PIXELS, EACH}),
    SLIDING(cost_along_channels, EACH, PIXELS, {EACH, PIXELS}), NULL};
static const tc_window_method *const depthwise[] = {
    SLIDING(cost_along_pixels, PIXELS, EACH, WEIGHTED),
    SLIDING(cost_along_channels, EACH, PIXELS, WEIGHTED), NULL};

static tc_image_strides strides_of(const tc_tensor *tensor)
{
    tc_image_strides strides = {tensor->stride[0], {tensor->stride[1]}};
    for (int dim = 2; dim < tensor->shape.rank; dim++)
        strides.axis[WINDOW_AXES - tensor->shape.rank + dim] = tensor->stride[dim];
    return strides;
}

static bool has_channels_last(const tc_tensor *tensor)
{
    int last = tensor->shape.rank - 1;
    while (last > 1 && tensor->shape.dim[last] == 1)
        last--;
    return tensor->shape.dim[1] > 1 && labs(tensor->stride[1]) <= labs(tensor->stride[last]);
}

tc_status tc_window_tiling(const tc_call *call, tc_tiling *tiling)
{
    const tc_window_rule *rule = call->op->data;
    const tc_args *args = &call->args;
    tc_window_layer *layer = TC_TILING_DATA(tiling, tc_window_layer);
    TC_TRY(rule->describe(layer, call));
    const bool weighted = layer->kind >= TC_WINDOW_DEPTHWISE;
    tc_sweep sweep = {
        .call = call, .repeatable = true, .fill = layer->kind == TC_WINDOW_MAX ? -INFINITY : 0};
    tc_window_describe(&sweep, &layer->window, strides_of(args->in[PORT_X]),
                       strides_of(args->out[PORT_Y]), !weighted);
    if (layer->indices)
        tc_window_add_output(&sweep, PORT_INDICES, strides_of(args->out[PORT_INDICES]));
    if (weighted)
        tc_window_add_weights(&sweep, strides_of(args->in[PORT_W]));
    if (args->in[PORT_B])
        tc_window_add_bias(&sweep, args->in[PORT_B]->stride[0]);
    for (unsigned i = 0; i < sweep.operands; i++)
        sweep.operand[i].flags |= i == W && layer->kind == TC_WINDOW_MATMUL ? 0 : TC_DENSE;

    /* A product takes its weights in the order that they have in memory, the cheapest to copy. */
    const tc_window_method *product[2] = {0}, *const *methods = weighted ? depthwise : pools,
                           *chosen;
    if (layer->kind == TC_WINDOW_MATMUL) {
        product[0] = &rule->products[has_channels_last(args->in[PORT_W])];
        methods = product;
    }
    TC_TRY(tc_window_plan(&sweep, tiling, &layer->window, methods, &chosen));
    layer->channels_last = chosen != methods[0];
    return TC_OK;
}

static tc_range range_on(const tc_step *step, unsigned axis)
{
    return (tc_range){step->index[axis], step->count[axis]};
}

/* Sets the spans, whose steps follow from the counts of the axes inside them. */
static void lay_out(tc_window_step *s, const tc_step *step)
{
    static const tc_halo one_each = {.stride = 1, .dilation = 1}, all_to_each = {.dilation = 1};
    const bool mixes = s->layer->kind == TC_WINDOW_MATMUL;
    size_t patch_step = 1, result_step = 1;
    for (unsigned place = WINDOW_AXES; place-- > 0;) {
        const unsigned i = tc_window_axis_at(s->layer, place);
        const tc_halo *halo = i == CHANNELS && mixes ? &all_to_each : &one_each;
        if (i != CHANNELS && WIDTH - i < step->sweep->halos)
            halo = tc_window_halo(step->sweep, i);
        tc_window_span *span = &s->span[i];
        span->outputs = range_on(step, i != CHANNELS ? tc_output_axis(i) : mixes ? FILTER : GROUP);
        span->taps = range_on(step, i != CHANNELS ? tc_tap_axis(i) : TAP_C);
        span->output_step = span->outputs.count > 1 ? halo->stride * patch_step : 0;
        span->tap_step = halo->dilation * patch_step;
        span->result_step = result_step;
        patch_step *=
            (span->outputs.count - 1) * halo->stride + (span->taps.count - 1) * halo->dilation + 1;
        result_step *= span->outputs.count;
    }
}

typedef struct job {
    const tc_block *block;
    tc_tile sums; /* if the layer widens */
} job;

static void compute(void *state, const tc_step *step)
{
    const job *j = state;
    const tc_window_layer *layer = j->block->tiling;
    const tc_tile y = step->tile[Y];
    tc_window_step s;
    s.call = j->block->call;
    s.layer = layer;
    s.image = step->index[IMAGE];
    s.first = !(step->begun & TAP_AXES);
    s.last = !(step->unfinished & TAP_AXES);
    s.patch = step->tile[X];
    s.results = widens(layer) ? tc_tile_reshape(j->sums, y.rows, y.cols) : y;
    s.of_sweep = step;
    lay_out(&s, step);
    ((const tc_window_rule *)s.call->op->data)->compute(&s);
    if (s.last && widens(layer))
        tc_cast(y, s.results);
}

void tc_window_kernel(const tc_block *block)
{
    const struct tc_route *y = &block->sweep->operand[Y].route;
    job j = {block, tc_scratch(TC_F32, widens(block->tiling), y->rows * y->cols)};
    tc_sweep_run(block->sweep, block, compute, &j);
}
