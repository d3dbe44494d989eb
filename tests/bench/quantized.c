/* Products of floats with quantised weights. Quantising the floats is part of each. */
#include <math.h>

#include "bench.h"

enum { CHECKED_RESULTS = 200, CHECKED_ROWS = 24 };

typedef struct product {
    size_t tokens, outputs, depth;
} product;

/* Each input is off by up to half a step of 8/255, which makes this 6 deviations. */
static double tolerance(double squares_of_weights)
{
    return sqrt(3 * squares_of_weights) * 8 / 255;
}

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
        CHECK_NEAR(i, sum + biases[n], test_get(&y, m * p->outputs + n), tolerance(squares));
    }
}

/* A format of GGUF: a block's weights and bytes, and where its one or two 16-bit floats start. */
typedef struct block_format {
    const char *name;
    size_t weights, bytes, floats[2];
} block_format;

typedef struct block_product {
    const char *name;
    unsigned harts;
    const block_format *format;
    product shape;
} block_product;

static tc_tensor random_blocks(const block_format *f, size_t rows, size_t depth)
{
    const size_t count = rows * depth / f->weights;
    const tc_tensor stored = test_random_tensor(TC_U8, TC_SHAPE(count, f->bytes), 0, UINT8_MAX);
    for (uint8_t *block = stored.data, *end = block + count * f->bytes; block < end;
         block += f->bytes)
        for (size_t i = 0; i < COUNT_OF(f->floats); i++) /* finite, and under 2 */
            block[f->floats[i] + 1] = (block[f->floats[i] + 1] & 0x83) | 0x3c;
    tc_tensor packed = {0};
    CHECK_OK(tc_blocks_pack(&packed, f->name, NULL, rows, depth));
    packed = test_tensor(packed.dtype, packed.shape);
    CHECK_OK(tc_blocks_pack(&packed, f->name, stored.data, rows, depth));
    return packed;
}

/* BlockGather's scalar code, which the host tests hold to the gguf package, gives the rows. */
static void run_blocks(const void *parameters)
{
    const block_product *b = parameters;
    const product *p = &b->shape;
    tc_tensor x = bench_tensor(TC_F32, TC_SHAPE(p->tokens, p->depth));
    tc_tensor w = random_blocks(b->format, p->outputs, p->depth);
    tc_tensor y = test_tensor(TC_F32, TC_SHAPE(p->tokens, p->outputs));
    const tc_attr format = TC_STRING_ATTR("format", b->format->name),
                  outputs = TC_INT_ATTR("rows", p->outputs);
    bench_launch(&tc_op_block_gemm,
                 &(tc_args){.in = {&x, &w}, .out = {&y}, .attrs = TC_ATTRS(format, outputs)});

    tc_tensor picked = test_random_tensor(TC_I32, TC_SHAPE(CHECKED_ROWS), 0, p->outputs - 1);
    tc_tensor rows = test_tensor(TC_F32, TC_SHAPE(CHECKED_ROWS, p->depth));
    CHECK_OK(
        tc_run(&tc_op_block_gather,
               &(tc_args){.in = {&w, &picked},
                          .out = {&rows},
                          .attrs = TC_ATTRS(format, outputs, TC_INT_ATTR("depth", p->depth))}));
    for (size_t i = 0; i < CHECKED_ROWS; i++) {
        const size_t m = test_between(0, p->tokens - 1), n = test_get(&picked, i);
        double sum = 0, squares = 0;
        for (size_t k = 0; k < p->depth; k++) {
            const double weight = test_get(&rows, i * p->depth + k);
            sum += test_get(&x, m * p->depth + k) * weight;
            squares += weight * weight;
        }
        CHECK_NEAR(i, sum, test_get(&y, m * p->outputs + n), tolerance(squares));
    }
}

WORKLOADS(quantized)
{
    static const block_format q8_0 = {"Q8_0", 32, 34, {0}}, q4_0 = {"Q4_0", 32, 18, {0}},
                              q5_0 = {"Q5_0", 32, 22, {0}}, q4_k = {"Q4_K", 256, 144, {0, 2}},
                              q5_k = {"Q5_K", 256, 176, {0, 2}},
                              q6_k = {"Q6_K", 256, 210, {208, 208}}, f16 = {"F16", 1, 2, {0}},
                              bf16 = {"BF16", 1, 2, {0}};
    static const block_product blocks[] = {
        {"gemv_q8_0_256x1024", 1, &q8_0, {1, 256, 1024}},
        {"gemv_q4_0_256x1024", 1, &q4_0, {1, 256, 1024}},
        {"gemv_q5_0_256x1024", 1, &q5_0, {1, 256, 1024}},
        {"gemv_q4_K_256x1024", 1, &q4_k, {1, 256, 1024}},
        {"gemv_q5_K_256x1024", 1, &q5_k, {1, 256, 1024}},
        {"gemv_q6_K_256x1024", 1, &q6_k, {1, 256, 1024}},
        {"gemv_f16_256x1024", 1, &f16, {1, 256, 1024}},
        {"gemv_bf16_256x1024", 1, &bf16, {1, 256, 1024}},
        {"gemv_q8_0_576x576", 1, &q8_0, {1, 576, 576}},
        {"gemv_q4_0_576x576", 1, &q4_0, {1, 576, 576}},
        {"gemv_q8_0_960x576", 1, &q8_0, {1, 960, 576}},
        {"gemv_q8_0_3072x576", 1, &q8_0, {1, 3072, 576}},
        {"gemv_q8_0_576x1536", 1, &q8_0, {1, 576, 1536}},
        {"gemv_q8_0_576x1536_8_harts", 8, &q8_0, {1, 576, 1536}},
        {"gemm_q8_0_16x128x512", 1, &q8_0, {16, 128, 512}},
        {"gemm_q4_0_16x128x512", 1, &q4_0, {16, 128, 512}},
        {"gemm_q4_K_16x128x512", 1, &q4_k, {16, 128, 512}},
        {"gemm_q4_K_8x512x1024", 1, &q4_k, {8, 512, 1024}},
    };
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        bench_register((workload){blocks[i].name, blocks[i].harts, run_blocks, &blocks[i]});
    static const product minilm = {16, 384, 384};
    bench_register((workload){"gemm_qd8_16x384x384", 1, run_dynamic_range, &minilm});
}
