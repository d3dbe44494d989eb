/* The tiling and the kernel of ONNX's window operators. */
#include "kernels/ops/window/onnx.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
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
    if (layer->kind >= TC_WINDOW_DEPTHWISE && !widens(layer))
        return 0;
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
    if (layer->kind <= TC_WINDOW_SUM && !layer->indices && layer->repeatable &&
        tc_tile_points(sweep, OUT_W, OUT_D) == 1)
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

#define EACH     TC_AXES(GROUP)
#define WEIGHTED {EACH, TC_AXES(TAP_W, TAP_H, TAP_D)}, {EACH, 0}
#define SLIDING(last, cols, rows, ...)                                                             \
    {{.layout = {{cols, rows}, {cols, rows}, __VA_ARGS__},                                         \
      .cost = (last) ? cost_along_channels : cost_along_pixels,                                    \
      .scratch = tc_window_scratch,                                                                \
      .cuts = TC_CUTS_NONE,                                                                        \
      .describe = tc_describe_layer},                                                              \
     .channels_last = (last)}

/* A pool's third operand is its indices. */
const tc_layer_method tc_sliding_pools[] = {SLIDING(false, PIXELS, EACH, {PIXELS, EACH}),
                                            SLIDING(true, EACH, PIXELS, {EACH, PIXELS})};
const tc_layer_method tc_sliding_depthwise[] = {SLIDING(false, PIXELS, EACH, WEIGHTED),
                                                SLIDING(true, EACH, PIXELS, WEIGHTED)};

tc_image_strides tc_strides_of(const tc_tensor *tensor)
{
    tc_image_strides strides = {tensor->stride[0], {tensor->stride[1]}};
    for (int dim = 2; dim < tensor->shape.rank; dim++)
        strides.axis[WINDOW_AXES - tensor->shape.rank + dim] = tensor->stride[dim];
    return strides;
}

bool tc_has_channels_last(const tc_tensor *tensor)
{
    int last = tensor->shape.rank - 1;
    while (last > 1 && tensor->shape.dim[last] == 1)
        last--;
    return tensor->shape.dim[1] > 1 && labs(tensor->stride[1]) <= labs(tensor->stride[last]);
}

bool tc_window_is_small(const tc_window_layer *layer)
{
    /* Two buffers each of inputs and of weights, and a copy and a list of the first, with room left
     * for the outputs. */
    const float share = 8;
    float bytes = (float)MAX(tc_dtype_size(layer->dtype), sizeof(float));
    for (const tc_window_axis *axis = &layer->window.axis[DEPTH];
         axis <= &layer->window.axis[WIDTH]; axis++)
        bytes *= (float)((axis->taps - 1) * axis->dilation + 1);
    return bytes * share <= (float)tc_device()->local_bytes;
}

/* The pixels of each plane are evenly spaced. */
static void take_whole_planes(tc_sweep *sweep, const tc_window *window, tc_image_strides x)
{
    const size_t height = window->axis[HEIGHT].inputs, width = window->axis[WIDTH].inputs;
    sweep->halos = 0;
    sweep->length[TAP_C] = height * width;
    sweep->operand[X] = (tc_operand){.port = TC_INPUT(PORT_X),
                                     .stride = {[TAP_C] = x.axis[width > 1 ? WIDTH : HEIGHT],
                                                [IMAGE] = x.outer,
                                                [GROUP] = x.axis[CHANNELS]}};
    sweep->operand[W].stride[TAP_C] = 0;
}

/* The halo across is left with one tap, by giving it the axis that a flat image does not use. */
static void leave_rows_unpadded(tc_sweep *sweep)
{
    tc_halo *across = &sweep->halo[0];
    across->taps = TAP_D;
    across->before = 0;
}

void tc_describe_layer(const tc_window_method *driver, tc_sweep *sweep, const void *data)
{
    const tc_layer_method *method = (const tc_layer_method *)driver;
    const tc_window_layer *layer = data;
    const tc_call *call = sweep->call;
    const tc_args *args = &call->args;
    const bool weighted = layer->kind >= TC_WINDOW_DEPTHWISE;
    const tc_image_strides x = tc_strides_of(args->in[PORT_X]);
    memset(sweep, 0, sizeof *sweep);
    sweep->call = call;
    sweep->repeatable = layer->repeatable;
    sweep->fill = layer->kind == TC_WINDOW_MAX ? -INFINITY : 0;
    tc_window_describe(sweep, &layer->window, x, tc_strides_of(args->out[PORT_Y]),
                       !weighted && layer->repeatable);
    if (layer->indices)
        tc_window_add_output(sweep, PORT_INDICES, tc_strides_of(args->out[PORT_INDICES]));
    if (weighted)
        tc_window_add_weights(sweep, tc_strides_of(args->in[PORT_W]));
    if (args->in[PORT_B])
        tc_window_add_bias(sweep, args->in[PORT_B]->stride[0]);
    if (method->whole_planes)
        take_whole_planes(sweep, &layer->window, x);
    if (driver->whole_rows)
        leave_rows_unpadded(sweep);
    for (unsigned i = 0; i < sweep->operands; i++)
        sweep->operand[i].flags |= method->pitched >> i & 1 ? 0 : TC_DENSE;
}

tc_status tc_window_tiling(const tc_call *call, tc_tiling *tiling)
{
    const tc_window_rule *rule = call->op->data;
    tc_window_layer *layer = TC_TILING_DATA(tiling, tc_window_layer);
    TC_TRY(rule->describe(layer, call));
    const tc_layer_methods methods = rule->methods(layer, call);
    const tc_window_method *chosen;
    tc_sweep sweep;
    sweep.call = call;
    TC_TRY(tc_window_plan(&sweep, tiling, &layer->window, methods.list, &chosen));
    layer->method = (const tc_layer_method *)chosen;
    layer->channels_last = layer->method->channels_last;
    if (layer->method->kernel)
        tiling->kernel = layer->method->kernel;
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
        if (i == (s->layer->channels_last ? WIDTH : CHANNELS)) /* The patch's rows start here. */
            patch_step = s->patch.pitch;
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
    const tc_window_rule *rule = s.call->op->data;
    (layer->method->compute ? layer->method->compute : rule->slide)(&s);
    if (s.last && widens(layer))
        tc_cast(y, s.results);
    if (s.last && layer->activation)
        layer->activation(y, y);
}

void tc_window_kernel(const tc_block *block)
{
    const struct tc_route *y = &block->sweep->operand[Y].route;
    job j = {block, tc_scratch(TC_F32, widens(block->tiling), y->rows * y->cols)};
    tc_sweep_run(block->sweep, block, compute, &j);
}
