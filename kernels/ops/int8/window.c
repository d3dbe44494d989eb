/* From the window driver's sweep to the patches of the int8 loops. */
#include "kernels/ops/int8/window.h"

#include "kernels/ops/sizes.h"

/* Images have no depth, which leaves that axis of taps for the rows of `channels`. */
enum { CHANNEL_ROW = TAP_D };

static inline tc_int8_extent extent_of(const size_t *count)
{
    return (tc_int8_extent){count[OUT_H], count[OUT_W], count[FILTER] * count[GROUP],
                            count[TAP_H], count[TAP_W], count[TAP_C] * count[GROUP]};
}

static inline void compute(void *state, const tc_step *step)
{
    tc_int8_patch *patch = state;
    const tc_int8_window *t = (const tc_int8_window *)patch->layer;
    const tc_tile *tile = step->tile;
    patch->size = extent_of(step->count);
    patch->top = step->index[OUT_H];
    patch->left = step->index[OUT_W];
    patch->resumes = step->begun & TAP_AXES;
    patch->suspends = step->unfinished & TAP_AXES;
    patch->x = tc_tile_data(tile[X]);
    patch->x_row = tile[X].pitch;
    patch->x_pixel = patch->size.depth;
    patch->y = tc_tile_mutable_data(tile[Y]);
    patch->y_pixel = tile[Y].pitch;
    if (step->sweep->operands > W) {
        patch->w = tc_tile_data(tile[W]);
        patch->w_pitch = tile[W].pitch;
        patch->bias = tc_tile_data(tile[B]);
        patch->multiplier = patch->bias + tile[B].pitch;
        patch->shift = patch->multiplier + tile[B].pitch;
    } else if (TC_INT8_SHORT_CUTS && tc_window_pixels_agree(step)) {
        patch->size.rows = patch->size.cols = 1;
        t->compute(patch);
        if (!patch->suspends)
            tc_window_repeat_first_pixel(tile[Y], true);
        return;
    }
    t->compute(patch);
}

static void kernel(const tc_block *block)
{
    const tc_int8_window *t = block->tiling;
    char *scratch = tc_tile_mutable_data(tc_scratch(TC_U8, 1, t->sums_bytes + t->scratch_bytes));
    tc_int8_patch patch;
    patch.layer = &t->layer;
    patch.sums = (int32_t *)scratch;
    patch.scratch = scratch + t->sums_bytes;
    patch.scratch_bytes = t->scratch_bytes;
    tc_sweep_run(block->sweep, block, compute, &patch);
}

/* For a window that is summed in parts. */
static size_t sums_bytes(const tc_sweep *sweep)
{
    bool cut = false;
    for (unsigned axis = 0; axis < OUT_W; axis++)
        cut |= sweep->tile[axis] < sweep->length[axis];
    float sums = MIN(tc_tile_points(sweep, OUT_W, GROUP), (float)tc_device()->local_bytes);
    return cut ? (size_t)sums * sizeof(int32_t) : 0;
}

/* The driver's view of one of our methods. */
typedef struct method {
    tc_window_method driver;
    const tc_int8_method *own;
} method;

static float cost_of(const tc_window_method *m, const tc_sweep *sweep, const void *data)
{
    const tc_int8_extent size = extent_of(sweep->tile);
    return ((const method *)m)->own->cost(&((const tc_int8_window *)data)->layer, &size);
}

static size_t scratch_of(const tc_window_method *m, const tc_sweep *sweep, const void *data)
{
    const tc_int8_method *own = ((const method *)m)->own;
    const tc_int8_extent size = extent_of(sweep->tile);
    size_t scratch = own->scratch ? own->scratch(&((const tc_int8_window *)data)->layer, &size) : 0;
    return round_up(sums_bytes(sweep) + MIN(scratch, SIZE_MAX / 4), TC_LOCAL_ALIGN);
}

static method method_for(const tc_int8_method *own)
{
    const tc_axes outputs = TC_AXES(FILTER, GROUP);
    return (method){{.layout = {[X] = {TC_AXES(TAP_C, GROUP, OUT_W), TC_AXES(OUT_H)},
                                [Y] = {outputs, TC_AXES(OUT_W, OUT_H)},
                                [W] = {outputs, TC_AXES(TAP_C, TAP_W, TAP_H)},
                                [B] = {outputs, TC_AXES(CHANNEL_ROW)}},
                     .cost = cost_of,
                     .scratch = scratch_of,
                     .planar = own->planar},
                    own};
}

/* Where each output pixel has its own input pixel, all of them are one long row. */
static void join_rows(tc_window *window)
{
    tc_window_axis *down = &window->axis[HEIGHT], *across = &window->axis[WIDTH];
    for (const tc_window_axis *axis = down; axis <= across; axis++)
        if (axis->taps > 1 || axis->stride > 1 || axis->inputs != axis->outputs)
            return;
    across->inputs = across->outputs *= window->batch * down->outputs;
    window->batch = down->inputs = down->outputs = 1;
}

static tc_image_strides dense_strides(size_t height, size_t width, size_t channels)
{
    ptrdiff_t row = (ptrdiff_t)(width * channels);
    return (tc_image_strides){(ptrdiff_t)height * row, {1, 0, row, (ptrdiff_t)channels}};
}

static void describe(tc_sweep *sweep, const tc_window *window)
{
    const tc_window_axis *down = &window->axis[HEIGHT], *across = &window->axis[WIDTH];
    const tc_window_axis *channels = &window->axis[CHANNELS];
    const size_t outputs = window->groups * channels->outputs;
    const bool weighted = sweep->call->args.in[PORT_W];
    tc_window_describe(
        sweep, window,
        dense_strides(down->inputs, across->inputs, window->groups * channels->inputs),
        dense_strides(down->outputs, across->outputs, outputs), !weighted);
    if (!weighted)
        return;
    tc_image_strides w = dense_strides(down->taps, across->taps, channels->taps * outputs);
    w.outer = 1;
    w.axis[CHANNELS] = (ptrdiff_t)outputs;
    tc_window_add_weights(sweep, w);
    tc_window_add_bias(sweep, 1);
    sweep->length[CHANNEL_ROW] = CHANNEL_ROWS;
    sweep->operand[B].stride[CHANNEL_ROW] = (ptrdiff_t)outputs;
}

static tc_int8_axis axis_of(const tc_sweep *sweep, unsigned axis)
{
    const tc_halo *halo = tc_window_halo(sweep, axis);
    return (tc_int8_axis){halo->size,
                          sweep->length[halo->axis],
                          sweep->length[halo->taps],
                          halo->stride,
                          halo->dilation,
                          halo->before};
}

tc_window tc_int8_pixel_window(size_t images, size_t channels, size_t outputs)
{
    const tc_window_axis one = {1, 1, 1, 1, 1, 0, 0};
    return (tc_window){{{channels, outputs, 1, 1, 1, 0, 0}, one, one, one}, images, 1, 2};
}

tc_status tc_int8_tile_window(const tc_call *call, tc_tiling *tiling, tc_window window,
                              int8_t padding, const tc_int8_method *const *own)
{
    tc_int8_window *t = TC_TILING_DATA(tiling, tc_int8_window);
    tc_sweep sweep = {.call = call, .fill = padding};
    join_rows(&window);
    describe(&sweep, &window);
    t->layer.down = axis_of(&sweep, HEIGHT);
    t->layer.across = axis_of(&sweep, WIDTH);
    t->layer.outputs = sweep.length[FILTER] * sweep.length[GROUP];
    t->layer.multiplier = window.axis[CHANNELS].stride ? sweep.length[FILTER] : 0;

    method methods[MOST_METHODS];
    const tc_window_method *list[MOST_METHODS + 1] = {NULL};
    for (size_t i = 0; i < MOST_METHODS && own[i]; i++) {
        methods[i] = method_for(own[i]);
        list[i] = &methods[i].driver;
    }
    const tc_window_method *chosen;
    TC_TRY(tc_window_plan(&sweep, tiling, &window, list, &chosen));
    t->compute = ((const method *)chosen)->own->compute;
    t->sums_bytes = sums_bytes(&sweep);
    t->scratch_bytes = sweep.scratch - t->sums_bytes;
    tiling->kernel = kernel;
    return TC_OK;
}
