/* The families of operators that need float vectors. Sums of products are of small whole numbers,
 * so they are exact in any order. */
#include <cblas.h>
#include <math.h>

#include "smoke.h"

#ifdef __riscv_zve32f

enum { ROWS = 3, COLS = 19, DEPTH = 7 };
#define TOLERANCE 1e-5 /* About a hundred roundings of a value near 1. */

static float at(const tc_tensor *dense, size_t index)
{
    return ((const float *)dense->data)[index];
}

TEST(elementwise_tanh)
{
    tc_tensor x = test_random_tensor(TC_F32, TC_SHAPE(COLS), -3, 3);
    tc_tensor z = test_tensor(TC_F32, x.shape);
    RUN(tanh, .in = {&x}, .out = {&z});
    for (size_t i = 0; i < COLS; i++)
        CHECK_NEAR(i, tanhf(at(&x, i)), at(&z, i), TOLERANCE);
}

/* With queries of 0, the first sees only the first value, and the second the mean of two. */
TEST(attention_causal)
{
    const tc_shape shape = TC_SHAPE(1, 1, 2, COLS);
    tc_tensor q = test_random_tensor(TC_F32, shape, 0, 0), v = whole_numbers(TC_F32, shape, 9);
    tc_tensor y = test_tensor(TC_F32, shape);
    RUN(attention, .in = {&q, &v, &v}, .out = {&y}, .attrs = TC_ATTRS(TC_INT_ATTR("is_causal", 1)));
    for (size_t i = 0; i < 2 * COLS; i++)
        CHECK_NEAR(i, (at(&v, i % COLS) + at(&v, i)) / 2, at(&y, i), TOLERANCE);
}

/* With a scale of 1, and a largest input of 127, nothing is rounded. */
TEST(blocks_of_q8_0)
{
    enum { BLOCK = 32, HEAD = 2 };
    tc_tensor x = whole_numbers(TC_F32, TC_SHAPE(BLOCK), 9),
              y = test_tensor(TC_F32, TC_SHAPE(COLS));
    tc_tensor stored = whole_numbers(TC_I8, TC_SHAPE(COLS, HEAD + BLOCK), 9),
              packed = test_tensor(TC_U8, stored.shape);
    int8_t (*blocks)[HEAD + BLOCK] = stored.data;
    *(float *)x.data = INT8_MAX;
    for (size_t n = 0; n < COLS; n++)
        blocks[n][0] = 0, blocks[n][1] = 0x3c;
    CHECK_OK(tc_blocks_pack(&packed, "Q8_0", blocks, COLS, BLOCK));
    RUN(block_gemm, .in = {&x, &packed}, .out = {&y},
        .attrs = TC_ATTRS(TC_STRING_ATTR("format", "Q8_0"), TC_INT_ATTR("rows", COLS)));
    for (size_t n = 0; n < COLS; n++) {
        int32_t sum = 0;
        for (size_t k = 0; k < BLOCK; k++)
            sum += blocks[n][HEAD + k] * integer_at(&x, k);
        CHECK_NEAR(n, sum, at(&y, n), TOLERANCE);
    }
}

static void check_mat_mul(tc_dtype dtype)
{
    test_needs(dtype);
    tc_tensor a = whole_numbers(dtype, TC_SHAPE(ROWS, DEPTH), 9);
    tc_tensor b = whole_numbers(dtype, TC_SHAPE(DEPTH, COLS), 9);
    tc_tensor y = test_tensor(dtype, TC_SHAPE(ROWS, COLS));
    RUN(mat_mul, .in = {&a, &b}, .out = {&y});
    int32_t left[ROWS * DEPTH], right[DEPTH * COLS];
    for (size_t i = 0; i < COUNT_OF(left); i++)
        left[i] = integer_at(&a, i);
    for (size_t i = 0; i < COUNT_OF(right); i++)
        right[i] = integer_at(&b, i);
    for (size_t i = 0; i < ROWS * COLS; i++) {
        int32_t sum = 0;
        for (size_t k = 0; k < DEPTH; k++)
            sum += left[i / COLS * DEPTH + k] * right[k * COLS + i % COLS];
        CHECK_NEAR(i, sum, test_get(&y, i), TOLERANCE);
    }
}

TEST(matmul_f32)
{
    check_mat_mul(TC_F32);
}

#ifdef __riscv_zvfh
TEST(matmul_f16)
{
    check_mat_mul(TC_F16);
}
#endif

TEST(blas_sdot)
{
    tc_tensor x = whole_numbers(TC_F32, TC_SHAPE(COLS), 9), y = whole_numbers(TC_F32, x.shape, 9);
    float sum = 0;
    for (size_t i = 0; i < COLS; i++)
        sum += at(&x, i) * at(&y, i);
    CHECK_NEAR(0, sum, cblas_sdot(COLS, x.data, 1, y.data, 1), TOLERANCE);
}

TEST(rowwise_softmax)
{
    tc_tensor x = test_random_tensor(TC_F32, TC_SHAPE(ROWS, COLS), -3, 3);
    tc_tensor y = test_tensor(TC_F32, x.shape);
    RUN(softmax, .in = {&x}, .out = {&y});
    for (size_t first = 0; first < ROWS * COLS; first += COLS) {
        float sum = 0;
        for (size_t i = first; i < first + COLS; i++)
            sum += expf(at(&x, i));
        for (size_t i = first; i < first + COLS; i++)
            CHECK_NEAR(i, expf(at(&x, i)) / sum, at(&y, i), TOLERANCE);
    }
}

TEST(rowwise_rms_normalization)
{
    tc_tensor x = whole_numbers(TC_F32, TC_SHAPE(1, COLS), 9);
    tc_tensor scale = whole_numbers(TC_F32, TC_SHAPE(COLS), 2), y = test_tensor(TC_F32, x.shape);
    RUN(rms_normalization, .in = {&x, &scale}, .out = {&y},
        .attrs = TC_ATTRS(TC_FLOAT_ATTR("epsilon", 0.5)));
    float squares = 0;
    for (size_t i = 0; i < COLS; i++)
        squares += at(&x, i) * at(&x, i);
    for (size_t i = 0; i < COLS; i++)
        CHECK_NEAR(i, at(&x, i) * at(&scale, i) / sqrtf(squares / COLS + 0.5F), at(&y, i),
                   TOLERANCE);
}

TEST(window_conv)
{
    enum { CHANNELS = 2, TAPS = 3, WIDTH = COLS - TAPS + 1 };
    tc_tensor x = whole_numbers(TC_F32, TC_SHAPE(1, CHANNELS, COLS), 9);
    tc_tensor w = whole_numbers(TC_F32, TC_SHAPE(ROWS, CHANNELS, TAPS), 9);
    tc_tensor y = test_tensor(TC_F32, TC_SHAPE(1, ROWS, WIDTH));
    RUN(conv, .in = {&x, &w}, .out = {&y});
    for (size_t i = 0; i < ROWS * WIDTH; i++) {
        float sum = 0;
        for (size_t k = 0; k < CHANNELS * TAPS; k++)
            sum += at(&w, i / WIDTH * CHANNELS * TAPS + k) *
                   at(&x, k / TAPS * COLS + i % WIDTH + k % TAPS);
        CHECK_NEAR(i, sum, at(&y, i), TOLERANCE);
    }
}

#endif
