#include <stdio.h>

#include "bench.h"

enum { SAMPLES = 64 }; /* of each output, which are checked */

static tc_tensor launch_inferred(const tc_op *op, tc_args args)
{
    tc_tensor z = {0};
    args.out[0] = &z;
    CHECK_OK(tc_infer(op, &args));
    z = test_tensor(z.dtype, z.shape);
    bench_launch(op, &args);
    return z;
}

typedef struct permutation {
    tc_shape shape;
    int64_t axes[4]; /* of the input, for each of the output's */
} permutation;

static void run_transpose(const void *parameters)
{
    const permutation *p = parameters;
    tc_tensor x = bench_tensor(TC_F32, p->shape);
    const tc_attr *attrs =
        TC_ATTRS(TC_LIST_ATTR("perm", TC_ATTR_INT64_LIST, p->axes, p->shape.rank));
    const tc_tensor z = launch_inferred(&tc_op_transpose, (tc_args){.in = {&x}, .attrs = attrs});
    for (int sample = 0; sample < SAMPLES; sample++) {
        size_t to = 0, from = 0;
        for (int axis = 0; axis < z.shape.rank; axis++) {
            const size_t index = test_between(0, z.shape.dim[axis] - 1);
            to += index * (size_t)z.stride[axis];
            from += index * (size_t)x.stride[p->axes[axis]];
        }
        CHECK_NEAR(to, test_get(&x, from), test_get(&z, to), 0);
    }
}

static void run_gather(const void *shape)
{
    tc_tensor x = bench_tensor(TC_F32, *(const tc_shape *)shape);
    const size_t rows = x.shape.dim[0], cols = tc_tensor_count(&x) / rows;
    tc_tensor indices = test_random_tensor(TC_I32, TC_SHAPE(rows), 0, (double)rows);
    const tc_tensor z = launch_inferred(&tc_op_gather, (tc_args){.in = {&x, &indices}});
    for (int sample = 0; sample < SAMPLES; sample++) {
        const size_t to = test_between(0, rows * cols - 1);
        const size_t from = (size_t)test_get(&indices, to / cols) * cols + to % cols;
        CHECK_NEAR(to, test_get(&x, from), test_get(&z, to), 0);
    }
}

/* A border of one about each plane. */
static void run_pad(const void *shape)
{
    tc_tensor x = bench_tensor(TC_F32, *(const tc_shape *)shape);
    tc_tensor pads = test_tensor_of(TC_I32, TC_SHAPE(6), (double[]){0, 1, 1, 0, 1, 1});
    const tc_tensor z = launch_inferred(&tc_op_pad, (tc_args){.in = {&x, &pads}});
    const size_t rows = x.shape.dim[1], cols = x.shape.dim[2];
    for (int sample = 0; sample < SAMPLES; sample++) {
        const size_t to = test_between(0, tc_tensor_count(&z) - 1), line = to / (cols + 2);
        const size_t col = to % (cols + 2) - 1, row = line % (rows + 2) - 1,
                     plane = line / (rows + 2);
        const bool inside = row < rows && col < cols;
        CHECK_NEAR(to, inside ? test_get(&x, (plane * rows + row) * cols + col) : 0,
                   test_get(&z, to), 0);
    }
}

#define TRANSPOSE(rows, cols)                                                                      \
    {                                                                                              \
        "transpose_f32_" #rows "x" #cols, 1, run_transpose, &(permutation)                         \
        {                                                                                          \
            {2, {rows, cols}}, {1, 0}                                                              \
        }                                                                                          \
    }

static const workload all[] = {
    TRANSPOSE(128, 128),
    TRANSPOSE(1280, 128),
    TRANSPOSE(4096, 4),
    TRANSPOSE(512, 512),
    TRANSPOSE(500, 500),
    {"gather_f32_256x64", 1, run_gather, &(tc_shape){2, {256, 64}}},
    {"gather_f32_16384", 1, run_gather, &(tc_shape){1, {16384}}},
    {"pad_f32_16x32x32", 1, run_pad, &(tc_shape){3, {16, 32, 32}}},
};

/* Images turned between NCHW and NHWC, heads swapped with tokens, and padded planes. */
static void register_sweep(void)
{
    enum { SHAPES = 32, ELEMENTS = 20000 };
    static const int64_t orders[][4] = {{0, 2, 3, 1}, {0, 3, 1, 2}, {0, 2, 1, 3}};
    char name[48];
    test_seed("movement");
    for (size_t shape = 0; shape < SHAPES; shape++) {
        const size_t a = test_between(3, 48), b = test_between(3, 48), c = test_between(3, 48);
        const size_t count = ELEMENTS / (a * b * c) + 1, kind = shape % (COUNT_OF(orders) + 1);
        if (kind == COUNT_OF(orders)) {
            const tc_shape planes = TC_SHAPE(count * a, b, c);
            snprintf(name, sizeof name, "pad_%zux%zux%zu", count * a, b, c);
            bench_register_shape("movement", name, count * a * (b + 2) * (c + 2), run_pad, &planes,
                                 sizeof planes);
            continue;
        }
        const int64_t *axes = orders[kind];
        const permutation p = {TC_SHAPE(count, a, b, c), {0, axes[1], axes[2], axes[3]}};
        snprintf(name, sizeof name, "transpose_0%d%d%d_%zux%zux%zux%zu", (int)axes[1], (int)axes[2],
                 (int)axes[3], count, a, b, c);
        bench_register_shape("movement", name, count * a * b * c, run_transpose, &p, sizeof p);
    }
}

WORKLOADS(movement)
{
    for (size_t i = 0; i < COUNT_OF(all); i++)
        bench_register(all[i]);
    if (bench_sweeps())
        register_sweep();
}
