/* Prints a hash of each of some inexact products and windows, for comparing copy engines. */
#include <stdio.h>

#include "harness.h"

static unsigned hash_of(const tc_tensor *y)
{
    unsigned hash = 0;
    for (size_t i = 0; i < tc_tensor_bytes(y); i++)
        hash = hash * 31 + ((const uint8_t *)y->data)[i];
    return hash;
}

static void print_product(tc_dtype dtype, const size_t size[3], bool trans_a, bool trans_b)
{
    size_t m = size[0], n = size[1], k = size[2];
    tc_tensor a = test_random_tensor(dtype, trans_a ? TC_SHAPE(k, m) : TC_SHAPE(m, k), -1, 1);
    tc_tensor b = test_random_tensor(dtype, trans_b ? TC_SHAPE(n, k) : TC_SHAPE(k, n), -1, 1);
    tc_tensor y = test_random_tensor(dtype, TC_SHAPE(m, n), -1, 1);
    const tc_attr *attrs = TC_ATTRS(TC_INT_ATTR("transA", trans_a), TC_INT_ATTR("transB", trans_b),
                                    TC_FLOAT_ATTR("alpha", 0.7), TC_FLOAT_ATTR("beta", 1.3));
    TC_MUST(tc_run(&tc_op_gemm, &(tc_args){.in = {&a, &b, &y}, .out = {&y}, .attrs = attrs}));
    printf("%s %zux%zux%zu %d%d: %08x\n", tc_dtype_name(dtype), m, n, k, trans_a, trans_b,
           hash_of(&y));
    test_release();
}

/* Its window is square, and padded so that only the stride shrinks the image. */
typedef struct layer {
    const tc_op *op;
    size_t height, width, channels, filters; /* no filters: one for each channel */
    int64_t taps, stride;
} layer;

static tc_tensor images(tc_dtype dtype, tc_shape shape, bool channels_last)
{
    tc_tensor tensor = test_random_tensor(dtype, shape, -1, 1);
    if (channels_last) {
        tensor.stride[1] = 1;
        tensor.stride[2] *= (ptrdiff_t)shape.dim[1];
        tensor.stride[3] *= (ptrdiff_t)shape.dim[1];
    }
    return tensor;
}

static void print_layer(tc_dtype dtype, const layer *p, bool last)
{
    const size_t filters = p->filters ? p->filters : p->channels;
    const size_t side = (size_t)p->taps, step = (size_t)p->stride;
    const size_t height = (p->height - 1) / step + 1, width = (p->width - 1) / step + 1;
    tc_tensor x = images(dtype, TC_SHAPE(1, p->channels, p->height, p->width), last);
    tc_tensor w = images(dtype, TC_SHAPE(filters, p->filters ? p->channels : 1, side, side), last);
    tc_tensor bias = test_random_tensor(dtype, TC_SHAPE(filters), -1, 1);
    tc_tensor y = images(dtype, TC_SHAPE(1, filters, height, width), last);
    const int64_t taps[] = {p->taps, p->taps}, strides[] = {p->stride, p->stride};
    const tc_attr *attrs = TC_ATTRS(TC_INT_ATTR("group", p->filters ? 1 : (int64_t)p->channels),
                                    TC_LIST_ATTR("kernel_shape", TC_ATTR_INT64_LIST, taps, 2),
                                    TC_LIST_ATTR("strides", TC_ATTR_INT64_LIST, strides, 2),
                                    TC_STRING_ATTR("auto_pad", "SAME_UPPER"));
    const bool weighted = p->op == &tc_op_conv;
    TC_MUST(tc_run(p->op, &(tc_args){.in = {&x, weighted ? &w : NULL, weighted ? &bias : NULL},
                                     .out = {&y},
                                     .attrs = attrs + !weighted}));
    printf("%s %s %zux%zus%zu %zux%zux%zu_%zu %s: %08x\n", tc_dtype_name(dtype), p->op->name, side,
           side, step, p->height, p->width, p->channels, filters, last ? "NHWC" : "NCHW",
           hash_of(&y));
    test_release();
}

/* In 8 KiB of local memory the larger planes do not fit, so an engine that copies them must take
 * another method than one that views them. */
static const layer layers[] = {
    {&tc_op_conv, 9, 7, 20, 7, 3, 1},          {&tc_op_conv, 6, 40, 5, 9, 3, 1},
    {&tc_op_conv, 11, 12, 12, 20, 3, 2},       {&tc_op_conv, 7, 9, 70, 10, 1, 1},
    {&tc_op_conv, 12, 5, 19, 0, 3, 1},         {&tc_op_conv, 46, 47, 3, 0, 3, 1},
    {&tc_op_conv, 45, 48, 3, 0, 3, 2},         {&tc_op_conv, 9, 8, 40, 0, 5, 2},
    {&tc_op_average_pool, 12, 5, 19, 0, 3, 1}, {&tc_op_average_pool, 45, 48, 3, 0, 3, 2},
    {&tc_op_average_pool, 9, 8, 40, 0, 2, 2},  {&tc_op_max_pool, 45, 48, 3, 0, 3, 2},
};

int main(void)
{
    static const size_t sizes[][3] = {{33, 45, 150}, {70, 1, 60},  {40, 2, 700},
                                      {1, 90, 300},  {3, 2, 9000}, {13, 256, 170}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (int form = 0; form < 8; form++)
            print_product(form / 4 ? TC_F16 : TC_F32, sizes[i], form & 1, form & 2);
    for (size_t i = 0; i < COUNT_OF(layers); i++)
        for (int form = 0; form < 4; form++)
            print_layer(form / 2 ? TC_F16 : TC_F32, &layers[i], form & 1);
    return 0;
}
