/* The int8 layers. Each has per-channel factors and no activation, so negative results are kept,
 * which is the slower case to round. */
#include <stdio.h>

#include "bench.h"
#include "int8_layer.h"

enum { CHECKED_RESULTS = 300 };

static void run_layer(const void *parameters)
{
    int8_call call;
    int8_prepare(&call, parameters);
    bench_launch(call.layer.op, &call.args);
    int8_check(&call, CHECKED_RESULTS);
}

/* With a_scale, b_scale and y_scale in the ratios of these, no result is near a tie, so TFLite's
 * is the nearest to the exact one. */
enum { A_PARTS = 5, B_PARTS = 13, Y_PARTS = 15, B_ZERO = 4 };

static void run_add(const void *parameters)
{
    const size_t count = *(const size_t *)parameters;
    tc_shape shape = TC_SHAPE(count);
    tc_tensor a = random_bytes(shape), b = random_bytes(shape), y = test_tensor(TC_I8, shape);
    const tc_attr *attrs =
        TC_ATTRS(TC_FLOAT_ATTR("a_scale", A_PARTS / 128.0), TC_INT_ATTR("a_zero_point", X_ZERO),
                 TC_FLOAT_ATTR("b_scale", B_PARTS / 128.0), TC_INT_ATTR("b_zero_point", B_ZERO),
                 TC_FLOAT_ATTR("y_scale", Y_PARTS / 128.0), TC_INT_ATTR("y_zero_point", Y_ZERO));
    bench_launch(&tc_op_q_add, &(tc_args){.in = {&a, &b}, .out = {&y}, .attrs = attrs});
    const int8_t *left = a.data, *right = b.data, *sums = y.data;
    for (size_t i = 0; i < count; i++) {
        int parts = A_PARTS * (left[i] - X_ZERO) + B_PARTS * (right[i] - B_ZERO);
        CHECK_INT(i, to_int8(divide_ties_away(parts, Y_PARTS) + Y_ZERO), sums[i]);
    }
}

#define LAYER(name, kind, h, w, c, o, t, s)                                                        \
    {                                                                                              \
        name, 1, run_layer, &(int8_layer)                                                          \
        {                                                                                          \
            &tc_op_q_##kind, h, w, c, o, t, .stride = (s)                                          \
        }                                                                                          \
    }

static const workload all[] = {
    LAYER("qconv_1x1_25x5x64_64", conv, 25, 5, 64, 64, 1, 1),
    LAYER("qconv_3x3_32x32x16_16", conv, 32, 32, 16, 16, 3, 1),
    LAYER("qconv_3x3_32x32x3_8", conv, 32, 32, 3, 8, 3, 1),
    LAYER("qconv_3x3s2_32x32x16_16", conv, 32, 32, 16, 16, 3, 2),
    LAYER("qdwconv_3x3_25x5x64", depthwise_conv, 25, 5, 64, 64, 3, 1),
    LAYER("qdwconv_3x3_32x32x8", depthwise_conv, 32, 32, 8, 8, 3, 1),
    LAYER("qdwconv_3x3s2_48x48x8", depthwise_conv, 48, 48, 8, 8, 3, 2),
    LAYER("qfc_1x640_128", fully_connected, 1, 1, 640, 128, 1, 1),
    LAYER("qfc_1x640_10", fully_connected, 1, 1, 640, 10, 1, 1),
    {"qadd_16384", 1, run_add, &(size_t){16384}},
};

#define ONE_OF(...)                                                                                \
    ((const size_t[]){__VA_ARGS__})[test_random() % COUNT_OF(((const size_t[]){__VA_ARGS__}))]

static int8_layer random_image(const tc_op *op)
{
    int8_layer l = {.op = op};
    l.height = test_between(3, 64);
    l.width = test_random() % 3 ? test_between(3, 64) : test_between(3, 9);
    l.channels = l.outputs = ONE_OF(1, 3, 4, 6, 8, 12, 16, 20, 24, 32, 40, 64, 96);
    l.stride = test_between(1, 2);
    return l;
}

static int8_layer random_conv(void)
{
    int8_layer l = random_image(&tc_op_q_conv);
    l.outputs = ONE_OF(2, 4, 8, 10, 12, 16, 20, 24, 32, 48, 64);
    l.taps = ONE_OF(1, 3, 3, 5);
    return l;
}

static int8_layer random_depthwise(void)
{
    int8_layer l = random_image(&tc_op_q_depthwise_conv);
    l.taps = ONE_OF(3, 3, 5);
    return l;
}

static int8_layer random_dense(void)
{
    int8_layer l = {&tc_op_q_fully_connected, .height = 1, .taps = 1, .stride = 1};
    l.width = ONE_OF(1, 1, 1, 2, 3, 4, 8, 20, 50);
    l.channels = test_between(16, 2000);
    l.outputs = ONE_OF(1, 2, 4, 7, 10, 12, 16, 20, 32, 35, 64, 100, 256);
    return l;
}

static int8_layer random_pool(void)
{
    int8_layer l = random_image(test_random() % 2 ? &tc_op_q_max_pool : &tc_op_q_average_pool);
    l.taps = ONE_OF(0, 2, 2, 3, 3, 5);
    l.stride = l.taps == 2 ? 2 : l.stride;
    l.unpadded = l.taps == 2;
    return l;
}

/* A unit of work is one term of a result. Finishing a result counts as `result_terms` more. */
typedef struct family {
    const char *name;
    int8_layer (*random_layer)(void);
    uint64_t result_terms, least_work, most_work;
} family;

static uint64_t work_of(const int8_layer *l, const family *f)
{
    if (l->taps == 0)
        return (l->height * l->width + f->result_terms) * l->channels;
    const bool mixes = l->op == &tc_op_q_conv || l->op == &tc_op_q_fully_connected;
    uint64_t pixels = (uint64_t)howmany(l->height, l->stride) * howmany(l->width, l->stride);
    return pixels * l->outputs * (l->taps * l->taps * (mixes ? l->channels : 1) + f->result_terms);
}

static void register_sweep(const family *f)
{
    enum { SHAPES = 32 };
    test_seed(f->name);
    for (int shapes = 0; shapes < SHAPES;) {
        const int8_layer l = f->random_layer();
        const uint64_t work = work_of(&l, f);
        if (work < f->least_work || work > f->most_work)
            continue;
        char name[64];
        const char *kind = !is_pool(&l) ? "" : l.op == &tc_op_q_max_pool ? "max_" : "average_";
        if (l.op == &tc_op_q_fully_connected)
            snprintf(name, sizeof name, "%zux%zu_%zu", l.width, l.channels, l.outputs);
        else
            snprintf(name, sizeof name, "%s%zux%zus%zu_%zux%zux%zu_%zu", kind,
                     l.taps ? l.taps : l.height, l.taps ? l.taps : l.width, l.stride, l.height,
                     l.width, l.channels, l.outputs);
        bench_register_shape(f->name, name, work, run_layer, &l, sizeof l);
        shapes++;
    }
}

WORKLOADS(int8)
{
    static const family families[] = {
        {"qconv", random_conv, 12, 60000, 400000},
        {"qdwconv", random_depthwise, 6, 20000, 150000},
        {"qfc", random_dense, 12, 10000, 250000},
        {"qpool", random_pool, 4, 10000, 100000},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++)
        bench_register(all[i]);
    for (size_t i = 0; bench_sweeps() && i < COUNT_OF(families); i++)
        register_sweep(&families[i]);
}
