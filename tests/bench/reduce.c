/* Reductions and row-wise operators. A name ends with the shape, and any axis but the last. */
#include <math.h>
#include <stdio.h>

#include "bench.h"

typedef struct along {
    const tc_op *op;
    tc_dtype dtype;
    int axis;
    tc_shape shape;
} along;

enum { CHECKED_LINES = 4 };

/* The elements of x, and of a result with its shape, that share their other indices. */
typedef struct line {
    const tc_tensor *x;
    size_t first, step, length;
} line;

static double element(const line *l, const tc_tensor *tensor, size_t at)
{
    return tc_element_get(tensor->data, tensor->dtype, (ptrdiff_t)(l->first + at * l->step));
}

typedef struct summary {
    double sum, magnitudes, squares, least, most;
    size_t first_most;
} summary;

static summary summarize(const line *l)
{
    summary s = {.least = INFINITY, .most = -INFINITY};
    for (size_t at = 0; at < l->length; at++) {
        const double value = element(l, l->x, at);
        s.sum += value;
        s.magnitudes += fabs(value);
        s.squares += value * value;
        s.least = fmin(s.least, value);
        if (value > s.most)
            s.most = value, s.first_most = at;
    }
    return s;
}

/* Of a result's last rounding, and of each term of a sum. */
static double precision(tc_dtype dtype)
{
    return dtype == TC_F16 ? 1e-3 : 1e-5;
}
static const double term_precision = 1e-7;

static void check_reduced(const tc_op *op, const line *l, const tc_tensor *z, size_t index)
{
    const summary s = summarize(l);
    const double actual = test_get(z, index);
    const double divisor = op == &tc_op_reduce_mean ? (double)l->length : 1;
    if (op == &tc_op_arg_max)
        CHECK_INT(index, s.first_most, actual);
    else if (op == &tc_op_reduce_max || op == &tc_op_reduce_min)
        CHECK_EXACT(index, op == &tc_op_reduce_max ? s.most : s.least, actual);
    else
        CHECK_NEAR(index, s.sum / divisor, actual,
                   (fabs(s.sum) * precision(z->dtype) + s.magnitudes * term_precision) / divisor);
}

static void check_softmax(const tc_op *op, const line *l, const tc_tensor *z, size_t at)
{
    double sum = 0;
    for (size_t i = 0; i < l->length; i++)
        sum += exp(element(l, l->x, i));
    const double logarithm = element(l, l->x, at) - log(sum), least_half = 0x1p-24;
    if (op == &tc_op_softmax)
        CHECK_NEAR(at, exp(logarithm), element(l, z, at),
                   exp(logarithm) * precision(z->dtype) + (z->dtype == TC_F16 ? least_half : 0));
    else
        CHECK_NEAR(at, logarithm, element(l, z, at), (1 - logarithm) * precision(z->dtype));
}

static void check_normalized(const tc_op *op, const line *l, const tc_tensor *scale,
                             const tc_tensor *z, size_t at)
{
    const summary s = summarize(l);
    const double length = (double)l->length, epsilon = 1e-5;
    const double mean = op == &tc_op_layer_normalization ? s.sum / length : 0;
    const double deviation = sqrt(s.squares / length - mean * mean + epsilon);
    const double expected = (element(l, l->x, at) - mean) / deviation * test_get(scale, at);
    CHECK_NEAR(at, expected, element(l, z, at), (1 + fabs(expected)) * precision(z->dtype));
}

/* The last line, and a seeded sample of the others. */
static void check(const along *p, const tc_tensor *x, const tc_tensor *scale, const tc_tensor *z)
{
    const size_t length = p->shape.dim[p->axis], step = (size_t)x->stride[p->axis];
    const size_t lines = tc_tensor_count(x) / length;
    for (size_t i = 0; i < CHECKED_LINES && i < lines; i++) {
        const size_t index = i ? test_between(0, lines - 1) : lines - 1;
        const size_t at = i ? test_between(0, length - 1) : length - 1;
        const line l = {x, index / step * step * length + index % step, step, length};
        if (scale)
            check_normalized(p->op, &l, scale, z, at);
        else if (p->op == &tc_op_softmax || p->op == &tc_op_log_softmax)
            check_softmax(p->op, &l, z, at);
        else
            check_reduced(p->op, &l, z, index);
    }
}

static void run_along(const void *parameters)
{
    const along *p = parameters;
    bool normalizes = p->op == &tc_op_rms_normalization || p->op == &tc_op_layer_normalization;
    bool takes_axes = !normalizes && p->op->inputs[1].name;
    tc_tensor x = bench_tensor(p->dtype, p->shape), z = {0};
    tc_tensor second = takes_axes ? test_tensor_of(TC_I32, TC_SHAPE(1), (double[]){p->axis})
                                  : bench_tensor(p->dtype, TC_SHAPE(p->shape.dim[p->axis]));
    tc_args args = {.in = {&x, normalizes || takes_axes ? &second : NULL},
                    .out = {&z},
                    .attrs = takes_axes ? NULL : TC_ATTRS(TC_INT_ATTR("axis", p->axis))};
    test_needs(p->dtype);
    CHECK_OK(tc_infer(p->op, &args));
    z = test_tensor(z.dtype, z.shape);
    bench_launch(p->op, &args);
    check(p, &x, normalizes ? &second : NULL, &z);
}

#define ALONG(name, harts, op, dtype, axis, rank, ...)                                             \
    {                                                                                              \
        name, harts, run_along, &(along)                                                           \
        {                                                                                          \
            &tc_op_##op, dtype, axis,                                                              \
            {                                                                                      \
                rank,                                                                              \
                {                                                                                  \
                    __VA_ARGS__                                                                    \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

static const workload all[] = {
    ALONG("sum_f32_16384", 1, reduce_sum, TC_F32, 0, 1, 16384),
    ALONG("sum_f32_163840", 1, reduce_sum, TC_F32, 0, 1, 163840),
    ALONG("sum_f32_163840_8_harts", 8, reduce_sum, TC_F32, 0, 1, 163840),
    ALONG("sum_f16_16384", 1, reduce_sum, TC_F16, 0, 1, 16384),
    ALONG("sum_f32_4096x4", 1, reduce_sum, TC_F32, 1, 2, 4096, 4),
    ALONG("sum_f32_4096x4_axis0", 1, reduce_sum, TC_F32, 0, 2, 4096, 4),
    ALONG("sum_f32_128x128", 1, reduce_sum, TC_F32, 1, 2, 128, 128),
    ALONG("sum_f32_128x128_axis0", 1, reduce_sum, TC_F32, 0, 2, 128, 128),
    ALONG("sum_f32_1024x4x4_axis1", 1, reduce_sum, TC_F32, 1, 3, 1024, 4, 4),
    ALONG("sum_f32_32x49x10_axis1", 1, reduce_sum, TC_F32, 1, 3, 32, 49, 10),
    ALONG("sum_f32_256x1024_axis0", 1, reduce_sum, TC_F32, 0, 2, 256, 1024),
    ALONG("sum_f32_8x200x10_axis1", 1, reduce_sum, TC_F32, 1, 3, 8, 200, 10),
    ALONG("max_f32_32x49x10_axis1", 1, reduce_max, TC_F32, 1, 3, 32, 49, 10),
    ALONG("max_f32_16384", 1, reduce_max, TC_F32, 0, 1, 16384),
    ALONG("max_f32_163840", 1, reduce_max, TC_F32, 0, 1, 163840),
    ALONG("argmax_f32_16384", 1, arg_max, TC_F32, 0, 1, 16384),
    ALONG("softmax_f32_32x512", 1, softmax, TC_F32, 1, 2, 32, 512),
    ALONG("softmax_f32_320x512", 1, softmax, TC_F32, 1, 2, 320, 512),
    ALONG("softmax_f32_32x5120", 1, softmax, TC_F32, 1, 2, 32, 5120),
    ALONG("softmax_f32_128x64", 1, softmax, TC_F32, 1, 2, 128, 64),
    ALONG("softmax_f32_2048x8", 1, softmax, TC_F32, 1, 2, 2048, 8),
    ALONG("softmax_f32_32x512_axis0", 1, softmax, TC_F32, 0, 2, 32, 512),
    ALONG("softmax_f32_64x256_axis0", 1, softmax, TC_F32, 0, 2, 64, 256),
    ALONG("softmax_f32_64x260_axis0", 1, softmax, TC_F32, 0, 2, 64, 260),
    ALONG("layernorm_f32_32x512", 1, layer_normalization, TC_F32, 1, 2, 32, 512),
    ALONG("layernorm_f32_8x2048", 1, layer_normalization, TC_F32, 1, 2, 8, 2048),
    ALONG("layernorm_f32_400x40", 1, layer_normalization, TC_F32, 1, 2, 400, 40),
    ALONG("rmsnorm_f32_32x512", 1, rms_normalization, TC_F32, 1, 2, 32, 512),
    ALONG("rmsnorm_f32_1x64", 1, rms_normalization, TC_F32, 1, 2, 1, 64),
};

typedef struct named_op {
    const char *name;
    const tc_op *op;
} named_op;

/* As many lengths from 3 to 6 as from 300 to 600. */
static size_t ragged_length(size_t most)
{
    return (size_t)exp(test_uniform(log(3), log((double)most + 1)));
}

/* Seeded shapes of about `elements`, a quarter of them in f16. With `middle_axes`, half have lines
 * down the columns. */
static void register_sweep(const char *family, const named_op *ops, size_t op_count,
                           size_t elements, bool middle_axes)
{
    enum { SHAPES = 32, LONGEST = 600, WIDEST = 100 };
    test_seed(family);
    for (size_t i = 0; i < SHAPES; i++) {
        const named_op *op = &ops[i % op_count];
        const bool middle = middle_axes && test_between(0, 1), half = test_between(0, 3) == 0;
        const size_t length = ragged_length(middle ? WIDEST : LONGEST);
        const size_t inner = middle ? ragged_length(WIDEST) : 1;
        const size_t outer = 1 + test_between(elements, elements * 5 / 4) / (length * inner);
        const along p = {op->op, half ? TC_F16 : TC_F32, 1,
                         middle ? TC_SHAPE(outer, length, inner) : TC_SHAPE(outer, length)};
        char name[64];
        int end = sprintf(name, "%s_%s_%zux%zu", op->name, tc_dtype_name(p.dtype), outer, length);
        if (middle)
            sprintf(name + end, "x%zu_axis1", inner);
        bench_register_shape(family, name, outer * length * inner, run_along, &p, sizeof p);
    }
}

static void register_sweeps(void)
{
    static const named_op reductions[] = {{"sum", &tc_op_reduce_sum},
                                          {"mean", &tc_op_reduce_mean},
                                          {"max", &tc_op_reduce_max},
                                          {"min", &tc_op_reduce_min}};
    static const named_op searches[] = {{"first", &tc_op_arg_max}};
    static const named_op softmaxes[] = {{"plain", &tc_op_softmax}, {"log", &tc_op_log_softmax}};
    static const named_op norms[] = {{"layer", &tc_op_layer_normalization},
                                     {"rms", &tc_op_rms_normalization}};
    register_sweep("reduce", reductions, COUNT_OF(reductions), 20000, true);
    register_sweep("argmax", searches, COUNT_OF(searches), 12000, true);
    register_sweep("softmax", softmaxes, COUNT_OF(softmaxes), 8000, true);
    register_sweep("norm", norms, COUNT_OF(norms), 8000, false);
}

WORKLOADS(reduce)
{
    for (size_t i = 0; i < COUNT_OF(all); i++)
        bench_register(all[i]);
    if (bench_sweeps())
        register_sweeps();
}
