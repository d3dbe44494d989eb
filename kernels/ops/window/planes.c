/* Pools and depthwise convolutions with small windows of one or two axes, on the kernels of
 * planes.h. Which kernel a layer gets follows from its shapes and strides alone, as its bits do.
 * Planning then chooses only how X reaches it: as whole planes, which need no padded copy and so
 * may be views, or as patches. */
#include "kernels/ops/costs.h"
#include "kernels/ops/window/onnx.h"
#include "kernels/vector/dispatch.h"

enum {
    /* Sums of more taps are left to the sliding kernels, which add them in parts. */
    MOST_TAPS = 256,
    /* The masked kernels keep positions in 32 bits, with room for padding on both sides. */
    MOST_POSITIONS = 1 << 30,
    /* Turning round planes of this many pixels misses the cache at nearly every element. */
    LARGE_PLANE = 512,
    /* Dropping the lanes between outputs takes as long as this many taps: by halves, or else. */
    TAPS_TO_HALVE = 1,
    TAPS_TO_THIN = 3,
    TAPS_TO_POOL_BY_HALVES = 5, /* the same for all of a strip of halve.h */
};

static size_t scratch_for(const tc_window_layer *layer)
{
    const tc_window_axis *axis = layer->window.axis;
    return tc_planes_scratch(axis[HEIGHT].taps * axis[WIDTH].taps, layer->kind == TC_WINDOW_SUM);
}

static inline tc_plane_axis axis_of(const tc_window_layer *layer, const tc_step *step, unsigned i)
{
    const tc_window_axis *axis = &layer->window.axis[i];
    const unsigned along = tc_output_axis(i);
    const bool padding = layer->counts_padding;
    return (tc_plane_axis){axis->inputs,
                           step->count[along],
                           axis->taps,
                           axis->stride,
                           axis->dilation,
                           (ptrdiff_t)(step->index[along] * axis->stride - axis->pad_before),
                           padding ? -(ptrdiff_t)axis->pad_before : 0,
                           (ptrdiff_t)(axis->inputs + (padding ? axis->pad_after : 0))};
}

typedef struct job {
    const tc_window_layer *layer;
    tc_planes_kernel *kernel;
    tc_planes planes;
} job;

static void compute(void *state, const tc_step *step)
{
    job *j = state;
    const tc_window_layer *layer = j->layer;
    const tc_tile *tile = step->tile;
    const bool last = layer->channels_last;
    tc_planes *p = &j->planes;
    p->down = axis_of(layer, step, HEIGHT);
    p->across = axis_of(layer, step, WIDTH);
    p->channels = step->count[GROUP];
    p->x = tc_tile_data(tile[X]);
    p->x_channel = last ? 1 : tile[X].pitch;
    p->x_col = last ? tile[X].pitch : 1;
    p->x_row = p->across.inputs * p->x_col;
    if (!layer->method->whole_planes) {
        const tc_plane_axis *across = &p->across;
        p->x_row = p->x_col * ((across->outputs - 1) * across->stride +
                               (across->taps - 1) * across->dilation + 1);
        const size_t corner = (size_t)p->down.first * p->x_row + (size_t)across->first * p->x_col;
        p->x = (const char *)p->x - (ptrdiff_t)(corner * tc_dtype_size(layer->dtype));
    }
    p->y = tc_tile_mutable_data(tile[Y]);
    p->y_channel = last ? 1 : tile[Y].pitch;
    p->y_col = last ? tile[Y].pitch : 1;
    p->weights = p->bias = NULL;
    p->weight_channel = p->weight_tap = 0;
    if (step->sweep->operands > W) {
        p->weights = tc_tile_data(tile[W]);
        p->weight_channel = last ? 1 : tile[W].pitch;
        p->weight_tap = last ? tile[W].pitch : 1;
    }
    if (step->sweep->operands > B)
        p->bias = tc_tile_data(tile[B]);
    j->kernel(p);
    if (layer->activation)
        layer->activation(tile[Y], tile[Y]);
}

static void kernel(const tc_block *block)
{
    const tc_op *op = block->call->op;
    const tc_window_rule *rule = op->data;
    const tc_window_layer *layer = block->tiling;
    tc_planes_kernel *const *table = layer->channels_last ? rule->roll : rule->masked;
    job j;
    j.layer = layer;
    j.kernel = DISPATCH(op->name, table, layer->dtype);
    j.planes.counts_padding = layer->counts_padding;
    j.planes.scratch_bytes = block->sweep->scratch;
    j.planes.scratch = tc_tile_mutable_data(tc_scratch(TC_U8, 1, j.planes.scratch_bytes));
    tc_sweep_run(block->sweep, block, compute, &j);
}

static size_t scratch(const tc_window_method *method, const tc_sweep *sweep, const void *layer)
{
    (void)method, (void)sweep;
    return round_up(scratch_for(layer), TC_LOCAL_ALIGN);
}

static float cost_of_rolling(const tc_window_method *method, const tc_sweep *sweep,
                             const void *data)
{
    (void)method;
    const tc_window *window = &((const tc_window_layer *)data)->window;
    const size_t lanes = tc_group_lanes() / 2, channels = sweep->tile[GROUP];
    const size_t abreast = window->axis[WIDTH].stride == 1 ? MAX(lanes / channels, 1) : 1;
    const size_t rows = sweep->tile[OUT_H] + (sweep->tile[TAP_H] - 1) / window->axis[HEIGHT].stride;
    return (float)howmany(channels, lanes) * (float)howmany(sweep->tile[OUT_W], abreast) *
           ((float)rows * tc_tile_points(sweep, TAP_W, TAP_H) * COST_ROLLED_TAP +
            COST_ROLLED_COLUMN);
}

static bool joins_rows(const tc_window *window, size_t width)
{
    return window->axis[HEIGHT].stride == 1 && window->axis[WIDTH].stride == 1 &&
           window->axis[WIDTH].inputs == width;
}

/* Whether halve.h takes it, but for unusual padding. */
static bool is_halved(const tc_window_layer *layer)
{
    const tc_window_axis *down = &layer->window.axis[HEIGHT], *across = &layer->window.axis[WIDTH];
    return layer->kind == TC_WINDOW_MAX && layer->dtype != TC_F64 && down->taps == across->taps &&
           down->taps <= 3 && down->stride == 2 && across->stride == 2 && down->dilation == 1 &&
           across->dilation == 1;
}

static float cost_of_masking(const tc_window_method *method, const tc_sweep *sweep,
                             const void *data)
{
    (void)method;
    const tc_window *window = &((const tc_window_layer *)data)->window;
    const size_t lanes = tc_group_lanes(), width = sweep->tile[OUT_W], height = sweep->tile[OUT_H];
    const size_t stride = window->axis[WIDTH].stride;
    const size_t strips = joins_rows(window, width)
                              ? howmany(height * width, lanes)
                              : height * howmany(width, howmany(lanes, stride));
    if (is_halved(data))
        return (float)strips * (float)sweep->tile[GROUP] * TAPS_TO_POOL_BY_HALVES * COST_MASKED_TAP;
    const float taps = tc_tile_points(sweep, TAP_W, TAP_H);
    const float thinning = stride == 1 ? 0 : stride == 2 ? TAPS_TO_HALVE : TAPS_TO_THIN;
    /* A channel alone takes two thirds as long as a whole group. */
    const size_t channels = sweep->tile[GROUP];
    const size_t turns =
        channels < TC_CHANNELS_ABREAST ? 2 * channels : round_up(channels, TC_CHANNELS_ABREAST);
    return (float)strips *
           ((float)turns * (taps + thinning) * COST_MASKED_TAP + taps * COST_TAP_MASK);
}

#define EACH TC_AXES(GROUP)
#define TAPS TC_AXES(TAP_W, TAP_H)
#define METHOD(last, whole, ...)                                                                   \
    {{.layout = {__VA_ARGS__, {EACH, 0}},                                                          \
      .cost = (last) ? cost_of_rolling : cost_of_masking,                                          \
      .scratch = scratch,                                                                          \
      .cuts = TC_CUTS_NONE,                                                                        \
      .describe = tc_describe_layer},                                                              \
     .channels_last = (last),                                                                      \
     .whole_planes = (whole),                                                                      \
     .pitched = ALL_OPERANDS,                                                                      \
     .kernel = kernel}

static const tc_layer_method rolling_over_planes = METHOD(true, true, {EACH, TC_AXES(TAP_C)},
                                                          {EACH, PIXELS}, {EACH, TAPS}),
                             rolling_over_patches =
                                 METHOD(true, false, {EACH, PIXELS}, {EACH, PIXELS}, {EACH, TAPS}),
                             masking = METHOD(false, true, {TC_AXES(TAP_C), EACH}, {PIXELS, EACH},
                                              {TAPS, EACH});

/* A patch leaves out the inputs that no tap reads, where those come at regular steps. */
static bool patch_has_every_input(const tc_window_axis *axis)
{
    return axis->inputs > 0 && axis->outputs > 0 && tc_window_pace(axis) == 1;
}

static bool suits(const tc_window_layer *layer)
{
    const tc_window *window = &layer->window;
    const tc_window_axis *down = &window->axis[HEIGHT], *across = &window->axis[WIDTH];
    if (window->spatial_axes > 2 || layer->indices || !tc_window_is_small(layer) ||
        !patch_has_every_input(down) || !patch_has_every_input(across))
        return false;
    const float height = (float)(down->pad_before + down->inputs + down->pad_after + down->stride);
    const float width =
        (float)(across->pad_before + across->inputs + across->pad_after + across->stride);
    return window->batch > 0 && window->axis[CHANNELS].inputs > 0 &&
           (down->outputs > 1 || across->outputs > 1) && down->taps * across->taps <= MOST_TAPS &&
           height * width < MOST_POSITIONS && 4 * scratch_for(layer) <= tc_device()->local_bytes;
}

/* Turning the tiles round costs more than any kernel, so the lanes follow X's adjacent elements
 * unless those would fill far fewer of them. */
static bool suits_rolling(const tc_window_layer *layer, const tc_tensor *x)
{
    const tc_window *window = &layer->window;
    const size_t channels = window->axis[CHANNELS].inputs, width = window->axis[WIDTH].outputs;
    const size_t lanes = tc_group_lanes();
    if (tc_has_channels_last(x))
        return window->axis[WIDTH].stride == 1 || 8 * channels >= lanes || 2 * width <= lanes;
    /* Beside the turn, a row of maxima costs less than a row of sums. */
    const bool large = window->axis[HEIGHT].inputs * window->axis[WIDTH].inputs >= LARGE_PLANE;
    const size_t most_filled = lanes / (large ? 4 : layer->kind == TC_WINDOW_MAX ? 3 : 2);
    return !joins_rows(window, width) && 2 * channels > width &&
           width <= most_filled / MIN(window->axis[WIDTH].stride, 2);
}

tc_layer_methods tc_sliding_methods(tc_window_layer *layer, const tc_call *call)
{
    (void)call;
    const tc_layer_method *sliding =
        layer->kind == TC_WINDOW_DEPTHWISE ? tc_sliding_depthwise : tc_sliding_pools;
    layer->repeatable = true;
    return (tc_layer_methods){{&sliding[0].driver, &sliding[1].driver}};
}

tc_layer_methods tc_plane_methods(tc_window_layer *layer, const tc_call *call)
{
    tc_layer_methods methods = tc_sliding_methods(layer, call);
    if (!suits(layer))
        return methods;
    layer->repeatable = false;

    const tc_window_axis *axis = layer->window.axis;
    const tc_image_strides x = tc_strides_of(call->args.in[PORT_X]);
    const bool even = axis[HEIGHT].inputs == 1 || axis[WIDTH].inputs == 1 ||
                      x.axis[HEIGHT] == x.axis[WIDTH] * (ptrdiff_t)axis[WIDTH].inputs;
    if (suits_rolling(layer, call->args.in[PORT_X]))
        return (tc_layer_methods){
            {&rolling_over_patches.driver, even ? &rolling_over_planes.driver : NULL}};
    methods.list[1] = even ? &masking.driver : NULL;
    return methods;
}
