/* Prints a hash of the results of each operator that sums along lines, for comparing copy engines
 * and local buffers. The lines are longer than 8 KiB can stage. */
#include <stdio.h>

#include "harness.h"

/* The lines lie along axis 1 of [outer, length, inner]. */
typedef struct shape {
    size_t outer, length, inner;
    double centre;
} shape;

static void print_hash(const tc_op *op, tc_dtype dtype, const shape *s)
{
    const bool has_bias = op == &tc_op_layer_normalization;
    const bool normalizes = has_bias || op == &tc_op_rms_normalization;
    const bool takes_axes = !normalizes && op->inputs[1].name;
    /* A normalization spans the last axes, so it gets a view with the other two turned. */
    tc_tensor x = test_random_tensor(dtype, TC_SHAPE(s->outer, s->length, s->inner), s->centre - 1,
                                     s->centre + 1);
    if (normalizes) {
        x.shape = TC_SHAPE(s->outer, s->inner, s->length);
        x.stride[1] = 1, x.stride[2] = (ptrdiff_t)s->inner;
    }
    tc_tensor second = takes_axes ? test_tensor_of(TC_I32, TC_SHAPE(1), (double[]){1})
                                  : test_random_tensor(dtype, TC_SHAPE(s->length), -1, 1);
    tc_tensor y = {0};
    const tc_args args = {
        .in = {&x, normalizes || takes_axes ? &second : NULL, has_bias ? &second : NULL},
        .out = {&y},
        .attrs = takes_axes ? NULL : TC_ATTRS(TC_INT_ATTR("axis", normalizes ? 2 : 1))};
    TC_MUST(tc_infer(op, &args));
    y = test_tensor(y.dtype, y.shape);
    TC_MUST(tc_run(op, &args));
    unsigned hash = 0;
    for (size_t i = 0; i < tc_tensor_bytes(&y); i++)
        hash = hash * 31 + ((const uint8_t *)y.data)[i];
    printf("%s %s %zux%zux%zu: %08x\n", tc_dtype_name(dtype), op->name, s->outer, s->length,
           s->inner, hash);
    test_release();
}

int main(void)
{
    static const shape shapes[] = {
        {5, 250, 1, 0},  {5, 701, 1, 0},  {3, 1030, 1, 0}, {3, 1030, 1, 50}, {1, 17000, 1, 0},
        {1, 8270, 1, 9}, {1, 2900, 3, 0}, {3, 333, 10, 0}, {2, 45, 70, 0},   {1, 300, 37, 9},
    };
    const tc_op *const ops[] = {&tc_op_reduce_sum, &tc_op_softmax, &tc_op_log_softmax,
                                &tc_op_layer_normalization, &tc_op_rms_normalization};
    const tc_dtype types[] = {TC_F16, TC_F32, TC_F64};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        for (size_t op = 0; op < COUNT_OF(ops); op++)
            for (size_t type = 0; type < COUNT_OF(types); type++)
                print_hash(ops[op], types[type], &shapes[i]);
    return 0;
}
