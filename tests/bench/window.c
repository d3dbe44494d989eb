/* Conv and the pools in f32, with square kernels, padded so that only the stride shrinks images. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"

/* PACKED is channels last, with weights whose filters are adjacent. */
typedef enum layout { NCHW, NHWC, PACKED } layout;

typedef struct layer {
    const tc_op *op;
    layout layout;
    size_t height, width, channels, filters; /* no filters: one for each channel */
    size_t taps, stride;
} layer;

static tc_tensor images(layout order, size_t count, size_t channels, size_t height, size_t width)
{
    tc_tensor tensor = bench_tensor(TC_F32, TC_SHAPE(count, channels, height, width));
    const ptrdiff_t channel = order == PACKED ? (ptrdiff_t)count : 1;
    if (order != NCHW) {
        tensor.stride[0] = order == PACKED ? 1 : tensor.stride[0];
        tensor.stride[1] = channel;
        tensor.stride[2] = channel * (ptrdiff_t)(width * channels);
        tensor.stride[3] = channel * (ptrdiff_t)channels;
    }
    return tensor;
}

static size_t outputs_along(const layer *p, size_t inputs)
{
    return (inputs + p->stride - 1) / p->stride;
}

/* The input that a tap of an output reads. In the padding it is `inputs` or more. */
static size_t source(const layer *p, size_t inputs, size_t output, size_t tap)
{
    const size_t covered = (outputs_along(p, inputs) - 1) * p->stride + p->taps;
    return output * p->stride + tap - (covered > inputs ? (covered - inputs) / 2 : 0);
}

static double expected(const layer *p, const tc_args *args, size_t index)
{
    const size_t width = outputs_along(p, p->width), pixels = outputs_along(p, p->height) * width;
    const size_t filter = index / pixels, depth = p->filters ? p->channels : 1;
    const size_t taps = p->taps * p->taps;
    double sum = 0, most = -INFINITY, count = 0;
    for (size_t term = 0; term < depth * taps; term++) {
        const size_t row = source(p, p->height, index % pixels / width, term % taps / p->taps);
        const size_t col = source(p, p->width, index % width, term % p->taps);
        const size_t channel = p->filters ? term / taps : filter;
        if (row >= p->height || col >= p->width)
            continue;
        const double x = test_get(args->in[0], (channel * p->height + row) * p->width + col);
        sum += x * (args->in[1] ? test_get(args->in[1], filter * depth * taps + term) : 1);
        most = x > most ? x : most;
        count++;
    }
    return p->op == &tc_op_conv       ? sum + test_get(args->in[2], filter)
           : p->op == &tc_op_max_pool ? most
                                      : sum / count;
}

static void run_layer(const void *parameters)
{
    enum { CHECKED_OUTPUTS = 48 };
    const layer *p = parameters;
    const size_t filters = p->filters ? p->filters : p->channels;
    const layout order = p->layout == NCHW ? NCHW : NHWC;
    tc_tensor x = images(order, 1, p->channels, p->height, p->width);
    tc_tensor y =
        images(order, 1, filters, outputs_along(p, p->height), outputs_along(p, p->width));
    tc_tensor w = images(p->layout, filters, p->filters ? p->channels : 1, p->taps, p->taps);
    tc_tensor bias = bench_tensor(TC_F32, TC_SHAPE(filters));
    const int64_t taps[] = {(int64_t)p->taps, (int64_t)p->taps};
    const int64_t strides[] = {(int64_t)p->stride, (int64_t)p->stride};
    const tc_attr *attrs = TC_ATTRS(TC_INT_ATTR("group", p->filters ? 1 : (int64_t)p->channels),
                                    TC_LIST_ATTR("kernel_shape", TC_ATTR_INT64_LIST, taps, 2),
                                    TC_LIST_ATTR("strides", TC_ATTR_INT64_LIST, strides, 2),
                                    TC_STRING_ATTR("auto_pad", "SAME_UPPER"));
    const bool weighted = p->op == &tc_op_conv;
    const tc_args args = {.in = {&x, weighted ? &w : NULL, weighted ? &bias : NULL},
                          .out = {&y},
                          .attrs = attrs + !weighted};
    bench_launch(p->op, &args);
    for (size_t i = 0, last = tc_tensor_count(&y) - 1; i < CHECKED_OUTPUTS; i++) {
        const size_t index = i < 2 ? i * last : test_between(0, last);
        CHECK_NEAR(index, expected(p, &args, index), test_get(&y, index), weighted ? 2e-3 : 1e-5);
    }
}

#define LAYER(name, op, ...)                                                                       \
    {                                                                                              \
        name, 1, run_layer, &(layer)                                                               \
        {                                                                                          \
            &tc_op_##op, __VA_ARGS__                                                               \
        }                                                                                          \
    }

static const workload all[] = {
    LAYER("conv_3x3_nchw_16x16x16_16", conv, NCHW, 16, 16, 16, 16, 3, 1),
    LAYER("conv_3x3_nhwc_8x8x64_64", conv, NHWC, 8, 8, 64, 64, 3, 1),
    LAYER("dwconv_3x3_nhwc_16x16x64", conv, NHWC, 16, 16, 64, 0, 3, 1),
    LAYER("maxpool_2x2_nchw_64x64x4", max_pool, NCHW, 64, 64, 4, 0, 2, 2),
    LAYER("avgpool_3x3_nhwc_16x16x64", average_pool, NHWC, 16, 16, 64, 0, 3, 1),
    /* With so few filters, the plain call is also the fastest. */
    LAYER("conv_f32_3x3_32x32x16_16", conv, NCHW, 32, 32, 16, 16, 3, 1),
    LAYER("conv_f32_3x3_32x32x16_16_nchw", conv, NCHW, 32, 32, 16, 16, 3, 1),
    LAYER("conv_f32_3x3_32x32x16_16_nhwc", conv, PACKED, 32, 32, 16, 16, 3, 1),
    LAYER("conv_f32_1x1_25x5x64_64", conv, PACKED, 25, 5, 64, 64, 1, 1),
    LAYER("conv_f32_1x1_25x5x64_64_nchw", conv, NCHW, 25, 5, 64, 64, 1, 1),
    LAYER("dwconv_f32_3x3_25x5x64", conv, PACKED, 25, 5, 64, 0, 3, 1),
    LAYER("dwconv_f32_3x3_25x5x64_nchw", conv, NCHW, 25, 5, 64, 0, 3, 1),
    LAYER("maxpool_f32_3x3s2_32x32x16", max_pool, NHWC, 32, 32, 16, 0, 3, 2),
    LAYER("maxpool_f32_3x3s2_32x32x16_nchw", max_pool, NCHW, 32, 32, 16, 0, 3, 2),
    /* Planes or pitches that are a power of two, each beside one that is not, for cached cycles. */
    LAYER("conv_f32_1x1_32x32x32_16_nchw", conv, NCHW, 32, 32, 32, 16, 1, 1),
    LAYER("conv_f32_1x1_33x32x32_16_nchw", conv, NCHW, 33, 32, 32, 16, 1, 1),
    LAYER("dwconv_f32_3x3_32x32x16_nchw", conv, NCHW, 32, 32, 16, 0, 3, 1),
    LAYER("dwconv_f32_3x3_33x32x16_nchw", conv, NCHW, 33, 32, 16, 0, 3, 1),
    LAYER("dwconv_f32_3x3_8x8x256", conv, PACKED, 8, 8, 256, 0, 3, 1),
    LAYER("dwconv_f32_3x3_8x8x272", conv, PACKED, 8, 8, 272, 0, 3, 1),
    LAYER("maxpool_f32_3x3s2_33x32x16_nchw", max_pool, NCHW, 33, 32, 16, 0, 3, 2),
};

#define ONE_OF(...)                                                                                \
    ((size_t[]){__VA_ARGS__}[test_between(0, COUNT_OF(((size_t[]){__VA_ARGS__})) - 1)])

/* Its terms, and 4 for each element of X and Y: a register takes as long to load as 4 to multiply.
 */
static uint64_t work_of(const layer *p)
{
    const uint64_t outputs = (uint64_t)outputs_along(p, p->height) * outputs_along(p, p->width) *
                             (p->filters ? p->filters : p->channels);
    return outputs * p->taps * p->taps * (p->filters ? p->channels : 1) +
           4 * (outputs + (uint64_t)p->height * p->width * p->channels);
}

static layer random_layer(const tc_op *op, bool mixes, layout order)
{
    layer p = {.op = op, .layout = order};
    p.height = test_between(4, 56);
    p.width = test_between(0, 1) ? p.height : test_between(4, 56);
    p.channels = ONE_OF(3, 8, 12, 16, 24, 32, 40, 64, 72, 96, 144);
    p.filters = mixes ? ONE_OF(8, 10, 16, 24, 32, 48, 64, 100) : 0;
    p.taps = mixes               ? ONE_OF(1, 1, 3, 3, 3, 5)
             : op == &tc_op_conv ? ONE_OF(3, 3, 3, 5, 5, 7)
                                 : ONE_OF(2, 2, 3, 3, 3, 5);
    p.stride = p.taps == 2 ? 2 : ONE_OF(1, 1, 2);
    return p;
}

enum { SHAPES = 32, NAME_BYTES = 64 };

static bool is_repeated(char names[][NAME_BYTES], int shape)
{
    for (int earlier = 0; earlier < shape; earlier++)
        if (strcmp(names[earlier], names[shape]) == 0)
            return true;
    return false;
}

static void register_sweep(const char *family, const tc_op *op, bool mixes, uint64_t most_work)
{
    char names[SHAPES][NAME_BYTES];
    test_seed(family);
    for (int shape = 0; shape < SHAPES;) {
        const tc_op *each = op ? op : shape / 2 % 2 ? &tc_op_average_pool : &tc_op_max_pool;
        const layer p = random_layer(each, mixes, shape % 2 ? PACKED : NCHW);
        if (work_of(&p) > most_work || work_of(&p) < most_work / 4)
            continue;
        char *name = names[shape];
        int length = snprintf(name, sizeof *names, "%s%s_%zux%zus%zu_%zux%zux%zu",
                              op                        ? ""
                              : each == &tc_op_max_pool ? "max_"
                                                        : "avg_",
                              p.layout == NCHW ? "nchw" : "nhwc", p.taps, p.taps, p.stride,
                              p.height, p.width, p.channels);
        if (mixes)
            snprintf(name + length, sizeof *names - (size_t)length, "_%zu", p.filters);
        if (is_repeated(names, shape))
            continue;
        bench_register_shape(family, name, work_of(&p), run_layer, &p, sizeof p);
        shape++;
    }
}

WORKLOADS(window)
{
    for (size_t i = 0; i < COUNT_OF(all); i++)
        bench_register(all[i]);
    if (!bench_sweeps())
        return;
    register_sweep("conv", &tc_op_conv, true, 800000);
    register_sweep("dwconv", &tc_op_conv, false, 300000);
    register_sweep("pool", NULL, false, 200000);
}
