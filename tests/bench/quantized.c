/* Products of floats with quantised weights. Quantising the floats is part of each. */
#include <math.h>

#include "bench.h"

enum { CHECKED_RESULTS = 200 };

typedef struct product {
    size_t tokens, outputs, depth;
} product;

/* TFLite's dynamic-range layer: int8 weights, with a scale for each output. */
static void run_dynamic_range(const void *parameters)
{
    const product *p = parameters;
    tc_tensor x = bench_tensor(TC_F32, TC_SHAPE(p->tokens, p->depth));
    tc_tensor w = test_random_tensor(TC_I8, TC_SHAPE(p->depth, p->outputs), -127, 127);
    tc_tensor channels = test_random_tensor(TC_F32, TC_SHAPE(3, p->outputs), 0.01, 0.02);
    tc_tensor q = test_tensor(TC_I8, x.shape), rows = test_tensor(TC_F32, TC_SHAPE(p->tokens, 2));
    tc_tensor y = test_tensor(TC_F32, TC_SHAPE(p->tokens, p->outputs));
    const int8_t *weights = w.data;
    float *scales = channels.data, *sums = scales + p->outputs, *biases = sums + p->outputs;
    for (size_t n = 0; n < p->outputs; n++) {
        sums[n] = 0;
        for (size_t k = 0; k < p->depth; k++)
            sums[n] += weights[k * p->outputs + n];
    }
    bench_launch_pair((const tc_op *[]){&tc_op_quantize_rows, &tc_op_q_gemm},
                      (tc_args[]){{.in = {&x}, .out = {&q, &rows}},
                                  {.in = {&q, &w, &rows, &channels}, .out = {&y}}});
    for (int i = 0; i < CHECKED_RESULTS; i++) {
        const size_t m = test_between(0, p->tokens - 1), n = test_between(0, p->outputs - 1);
        double sum = 0, squares = 0;
        for (size_t k = 0; k < p->depth; k++) {
            const double weight = weights[k * p->outputs + n] * (double)scales[n];
            sum += test_get(&x, m * p->depth + k) * weight;
            squares += weight * weight;
        }
        /* Each input is off by up to half a step of 8/255, which makes this 6 deviations. */
        CHECK_NEAR(i, sum + biases[n], test_get(&y, m * p->outputs + n),
                   sqrt(3 * squares) * 8 / 255);
    }
}

WORKLOADS(quantized)
{
    static const product minilm = {16, 384, 384};
    bench_register((workload){"gemm_qd8_16x384x384", 1, run_dynamic_range, &minilm});
}
