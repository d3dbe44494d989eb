/* From a window to its sweep. */
#include "kernels/ops/window/driver.h"

#include <tilecore/vector/rearrange.h>

#include "kernels/ops/sizes.h"

static size_t common_divisor(size_t a, size_t b)
{
    return b ? common_divisor(b, a % b) : MAX(a, 1);
}

size_t tc_window_pace(const tc_window_axis *axis)
{
    return common_divisor(axis->outputs > 1 ? axis->stride : 0,
                          axis->taps > 1 ? axis->dilation : 0);
}

/* The halo counts just the inputs that are read, so that patches leave out the rest. */
static void add_halo(tc_sweep *sweep, const tc_window_axis *axis, unsigned number, ptrdiff_t stride,
                     bool pools)
{
    size_t pace = axis->outputs > 1 ? axis->stride : 0, gap = axis->taps > 1 ? axis->dilation : 0;
    size_t every = tc_window_pace(axis), before = howmany(axis->pad_before, every);
    size_t first_read = before * every - axis->pad_before;
    tc_halo *halo = &sweep->halo[sweep->halos++];
    *halo = (tc_halo){
        .stride = MAX(pace / every, 1),
        .dilation = MAX(gap / every, 1),
        .before = before,
        .size = first_read < axis->inputs ? howmany(axis->inputs - first_read, every) : 0,
        .axis = (uint8_t)tc_output_axis(number),
        .taps = (uint8_t)tc_tap_axis(number),
        .skips_padding = pools && axis->taps > 1 && (axis->pad_before || axis->pad_after),
    };
    sweep->length[halo->axis] = axis->outputs;
    sweep->length[halo->taps] = axis->taps;
    sweep->operand[X].offset += (ptrdiff_t)first_read * stride;
    sweep->operand[X].stride[halo->axis] = (ptrdiff_t)(every * (size_t)stride);
}

static tc_operand *add_operand(tc_sweep *sweep, unsigned port, ptrdiff_t filter_stride)
{
    tc_operand *operand = &sweep->operand[sweep->operands++];
    operand->port = (uint8_t)port;
    operand->stride[FILTER] = filter_stride;
    operand->stride[GROUP] = filter_stride * (ptrdiff_t)sweep->length[FILTER];
    return operand;
}

void tc_window_add_output(tc_sweep *sweep, unsigned port, tc_image_strides strides)
{
    tc_operand *output = add_operand(sweep, TC_OUTPUT(port), strides.axis[CHANNELS]);
    output->stride[IMAGE] = strides.outer;
    for (unsigned i = DEPTH; i <= WIDTH; i++)
        output->stride[tc_output_axis(i)] = strides.axis[i];
}

void tc_window_add_weights(tc_sweep *sweep, tc_image_strides strides)
{
    tc_operand *weights = add_operand(sweep, TC_INPUT(PORT_W), strides.outer);
    weights->stride[TAP_C] = strides.axis[CHANNELS];
    for (unsigned i = DEPTH; i <= WIDTH; i++)
        weights->stride[tc_tap_axis(i)] = strides.axis[i];
}

void tc_window_add_bias(tc_sweep *sweep, ptrdiff_t stride)
{
    add_operand(sweep, TC_INPUT(PORT_B), stride);
}

void tc_window_describe(tc_sweep *sweep, const tc_window *window, tc_image_strides x,
                        tc_image_strides y, bool pools)
{
    const tc_window_axis *channels = &window->axis[CHANNELS];
    const bool mixes = channels->stride == 0;
    for (sweep->axes = 0; sweep->axes <= GROUP; sweep->axes++)
        sweep->length[sweep->axes] = 1;
    sweep->length[TAP_C] = channels->taps;
    sweep->length[IMAGE] = window->batch;
    sweep->length[FILTER] = mixes ? channels->outputs : channels->outputs / channels->inputs;
    sweep->length[GROUP] = mixes ? window->groups : channels->inputs;
    sweep->operand[sweep->operands++] =
        (tc_operand){.port = TC_INPUT(PORT_X),
                     .flags = TC_HALO,
                     .stride = {[TAP_C] = x.axis[CHANNELS],
                                [IMAGE] = x.outer,
                                [GROUP] = x.axis[CHANNELS] * (ptrdiff_t)channels->taps}};
    for (unsigned i = WIDTH; i > WIDTH - window->spatial_axes; i--)
        add_halo(sweep, &window->axis[i], i, x.axis[i], pools);
    tc_window_add_output(sweep, 0, y);
}

bool tc_window_pixels_agree(const tc_step *step)
{
    const tc_sweep *sweep = step->sweep;
    bool several = false;
    for (const tc_halo *halo = sweep->halo; halo < sweep->halo + sweep->halos; halo++) {
        if (step->count[halo->axis] == 1)
            continue;
        size_t first_start = step->index[halo->axis] * halo->stride;
        size_t last_start = first_start + (step->count[halo->axis] - 1) * halo->stride;
        if (!halo->skips_padding || halo->dilation > 1 || last_start > halo->before ||
            first_start + sweep->length[halo->taps] < halo->before + halo->size)
            return false;
        several = true;
    }
    return several;
}

void tc_window_repeat_first_pixel(tc_tile results, bool channels_last)
{
    const size_t rows = results.rows, cols = results.cols;
    if (channels_last)
        tc_broadcast(tc_tile_view(results, 1, 0, rows - 1, cols),
                     tc_tile_view(results, 0, 0, 1, cols));
    else
        tc_broadcast(tc_tile_view(results, 0, 1, rows, cols - 1),
                     tc_tile_view(results, 0, 0, rows, 1));
}
