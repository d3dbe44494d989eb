/* Gemm, Gemv and PackWeights. */
#include <math.h>
#include <string.h>

#include "operands.h"

static tc_tensor turned(tc_tensor matrix, bool transposed)
{
    if (!transposed)
        return matrix;
    return (tc_tensor){matrix.data,
                       matrix.dtype,
                       TC_SHAPE(matrix.shape.dim[1], matrix.shape.dim[0]),
                       {matrix.stride[1], matrix.stride[0]}};
}

typedef enum bias { NO_BIAS, SCALAR, ROW, COLUMN, FULL, IN_PLACE } bias;

static void check_gemm(size_t m, size_t n, size_t k, layout a_layout, layout b_layout)
{
    tc_dtype dtype = any_float();
    bias bias = test_between(NO_BIAS, IN_PLACE);
    bool trans_a = test_random() % 2, trans_b = test_random() % 2, relu = test_random() % 4 == 0;
    bool f16_sums = k < 100 && test_random() % 2;
    double alpha = test_random() % 2 ? 1 : -0.5, beta = test_random() % 2 ? 1 : 2;
    layout y_layout = any_layout();
    test_note("%s %zux%zux%zu, layouts %d %d %d, bias %d, f16_sums %d", tc_dtype_name(dtype), m, n,
              k, a_layout, b_layout, y_layout, bias, f16_sums);

    size_t c_rows = bias >= COLUMN ? m : 1, c_cols = bias == ROW || bias >= FULL ? n : 1;
    tc_shape c_shape = bias == SCALAR ? TC_SHAPE()
                       : bias == ROW  ? TC_SHAPE(n)
                                      : TC_SHAPE(c_rows, c_cols);
    operand a = random_operand(dtype, TC_SHAPE(m, k), a_layout);
    operand b = random_operand(dtype, TC_SHAPE(k, n), b_layout);
    operand c = random_operand(dtype, c_shape, y_layout);
    operand y = bias == IN_PLACE ? c : blank_operand(dtype, TC_SHAPE(m, n), y_layout);
    tc_tensor given_a = turned(a.tensor, trans_a), given_b = turned(b.tensor, trans_b);
    const tc_attr *attrs = TC_ATTRS(TC_FLOAT_ATTR("alpha", alpha), TC_FLOAT_ATTR("beta", beta),
                                    TC_INT_ATTR("transA", trans_a), TC_INT_ATTR("transB", trans_b),
                                    TC_INT_ATTR("f16_sums", f16_sums),
                                    TC_STRING_ATTR("activation", relu ? "Relu" : ""));
    CHECK_OK(tc_run(&tc_op_gemm, &(tc_args){.in = {&given_a, &given_b, bias ? &c.tensor : NULL},
                                            .out = {&y.tensor},
                                            .attrs = attrs}));
    for (size_t i = 0; i < m; i++) {
        for (size_t j = 0; j < n; j++) {
            double sum = alpha * dot_of(a.values + i * k, 1, b.values + j, n, k) +
                         (bias ? beta * c.values[i % c_rows * c_cols + j % c_cols] : 0);
            check_element(&y.tensor, i * n + j, relu && sum < 0 ? 0 : sum);
        }
    }
    check_gaps(&y);
    test_release();
}

TEST(gemm_random_shapes_and_layouts)
{
    for (int round = 0; round < 16 * ROUNDS; round++)
        check_gemm(any_length(ROUNDS > 1 ? 70 : 30), any_length(ROUNDS > 1 ? 150 : 70),
                   any_length(ROUNDS > 1 ? 150 : 40), any_layout(), any_layout());
}

TEST(gemm_one_long_dimension)
{
    for (int round = 0; round < ROUNDS; round++) {
        check_gemm(test_between(1, 2), test_between(1500, 2500), test_between(1, 3), any_layout(),
                   any_layout());
        check_gemm(test_between(1500, 2500), test_between(1, 2), test_between(1, 3), any_layout(),
                   any_layout());
        check_gemm(test_between(1, 8), test_between(1, 3), test_between(4000, 6000), any_layout(),
                   any_layout());
        check_gemm(test_between(1, 3), 1, test_between(4000, ROUNDS > 1 ? 40000 : 5000), DENSE,
                   BY_COLUMNS);
    }
}

/* Under `direct`, these are cut for the caches, and each has some operand packed. */
TEST(gemm_with_rows_a_power_of_two_apart)
{
    for (int round = 0; round < 1 + ROUNDS / 4; round++) {
        check_gemm(13, 256, 170, DENSE, DENSE);
        check_gemm(7, 1024, 9, DENSE, DENSE);
        check_gemm(13, 64, 256, DENSE, BY_COLUMNS);
    }
    for (int round = 0; round < ROUNDS / 4; round++) {
        check_gemm(14, 40, 2048, DENSE, DENSE);
        check_gemm(256, 33, 170, BY_COLUMNS, DENSE);
        check_gemm(100, 65, 1100, DENSE, DENSE);
    }
}

TEST(gemm_empty_dimensions)
{
    for (int round = 0; round < 4; round++) {
        check_gemm(0, 3, 2, DENSE, DENSE);
        check_gemm(3, 0, 2, DENSE, DENSE);
        check_gemm(7, 5, 0, DENSE, DENSE);
    }
    for (int round = 0; round < ROUNDS / 3; round++)
        check_gemm(33, 600, 0, DENSE, DENSE);
}

TEST(gemv_random_shapes_and_layouts)
{
    for (int round = 0; round < 8 * ROUNDS; round++) {
        tc_dtype dtype = any_float();
        size_t m = any_length(ROUNDS > 1 ? 300 : 70), k = any_length(ROUNDS > 1 ? 600 : 150);
        bool trans_a = round % 2, in_place = round / 2 % 2;
        test_note("%s %zux%zu, round %d", tc_dtype_name(dtype), m, k, round);
        operand a = random_operand(dtype, TC_SHAPE(m, k), any_layout());
        operand x = random_operand(dtype, TC_SHAPE(k), any_layout());
        operand c = random_operand(dtype, TC_SHAPE(m), any_layout());
        operand y = in_place ? c : blank_operand(dtype, TC_SHAPE(m), any_layout());
        tc_tensor given = turned(a.tensor, trans_a);
        const tc_attr *attrs = TC_ATTRS(TC_INT_ATTR("transA", trans_a), TC_FLOAT_ATTR("alpha", 2),
                                        TC_FLOAT_ATTR("beta", -1));
        CHECK_OK(tc_run(
            &tc_op_gemv,
            &(tc_args){.in = {&given, &x.tensor, &c.tensor}, .out = {&y.tensor}, .attrs = attrs}));
        for (size_t i = 0; i < m; i++)
            check_element(&y.tensor, i,
                          2 * dot_of(a.values + i * k, 1, x.values, 1, k) - c.values[i]);
        check_gaps(&y);
        test_release();
    }
}

static tc_tensor filled(tc_dtype dtype, tc_shape shape, double value)
{
    return test_random_tensor(dtype, shape, value, value);
}

TEST(gemm_with_beta_0_does_not_read_c)
{
    test_needs(TC_F32);
    for (size_t k = 0; k <= 3; k += 3) {
        tc_tensor a = filled(TC_F32, TC_SHAPE(3, k), 1), b = filled(TC_F32, TC_SHAPE(k, 3), 1);
        tc_tensor x = filled(TC_F32, TC_SHAPE(k), 1);
        tc_tensor c = filled(TC_F32, TC_SHAPE(3, 3), NAN), y = filled(TC_F32, TC_SHAPE(3), NAN);
        const tc_attr *attrs = TC_ATTRS(TC_FLOAT_ATTR("beta", 0));
        CHECK_OK(tc_run(&tc_op_gemm, &(tc_args){.in = {&a, &b, &c}, .out = {&c}, .attrs = attrs}));
        CHECK_OK(tc_run(&tc_op_gemv, &(tc_args){.in = {&a, &x, &y}, .out = {&y}, .attrs = attrs}));
        for (size_t i = 0; i < 9; i++) {
            CHECK_EXACT(i, (double)k, test_get(&c, i));
            CHECK_EXACT(i, (double)k, test_get(&y, i % 3));
        }
    }
}

TEST(gemm_sums_f16_in_f32_unless_asked)
{
    test_needs(TC_F16);
    /* f16 has no 2049, so adding ones to 2048 in f16 gets nowhere. */
    tc_tensor a = filled(TC_F16, TC_SHAPE(8, 11), 1), b = filled(TC_F16, TC_SHAPE(11, 8), 1);
    tc_tensor y = test_tensor(TC_F16, TC_SHAPE(8, 8));
    test_set(&a, 0, 2048);
    for (int f16_sums = 0; f16_sums < 2; f16_sums++) {
        const tc_attr *attrs = TC_ATTRS(TC_INT_ATTR("f16_sums", f16_sums));
        CHECK_OK(tc_run(&tc_op_gemm, &(tc_args){.in = {&a, &b}, .out = {&y}, .attrs = attrs}));
        CHECK_EXACT(0, f16_sums ? 2048 : 2058, test_get(&y, 0));
    }
    tc_tensor ones = filled(TC_F16, TC_SHAPE(4096), 1), sum = test_tensor(TC_F16, TC_SHAPE());
    CHECK_OK(tc_run(&tc_op_mat_mul, &(tc_args){.in = {&ones, &ones}, .out = {&sum}}));
    CHECK_EXACT(0, 4096, test_get(&sum, 0));
}

/* One chain of fused multiply-adds, however the engine and the local buffer cut the depth. */
TEST(gemm_has_the_bits_of_the_scalar_loop)
{
    test_needs(TC_F32);
    enum { M = 8, N = 9, K = 300 };
    tc_tensor a = test_random_tensor(TC_F32, TC_SHAPE(M, K), -4, 4);
    tc_tensor b = test_random_tensor(TC_F32, TC_SHAPE(K, N), -4, 4);
    tc_tensor y = test_tensor(TC_F32, TC_SHAPE(M, N));
    CHECK_OK(tc_run(&tc_op_gemm, &(tc_args){.in = {&a, &b}, .out = {&y}}));
    for (size_t i = 0; i < M * N; i++) {
        float sum = 0;
        for (size_t k = 0; k < K; k++)
            sum = __builtin_fmaf(((float *)a.data)[i / N * K + k], ((float *)b.data)[k * N + i % N],
                                 sum);
        CHECK_EXACT(i, sum, test_get(&y, i));
    }
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

TEST(gemm_applies_each_activation_after_the_bias)
{
    test_needs(TC_F32);
    static const char *const names[] = {"Relu", "Gelu", "silu", "Sigmoid", "Tanh"};
    operand a = random_operand(TC_F32, TC_SHAPE(3, 2), DENSE);
    operand b = random_operand(TC_F32, TC_SHAPE(2, 9), DENSE);
    tc_tensor bias = test_random_tensor(TC_F32, TC_SHAPE(9), -1, 1),
              y = test_tensor(TC_F32, TC_SHAPE(3, 9));
    for (size_t which = 0; which < COUNT_OF(names); which++) {
        const tc_attr *attrs =
            TC_ATTRS(TC_FLOAT_ATTR("alpha", 0.25), TC_STRING_ATTR("activation", names[which]));
        CHECK_OK(
            tc_run(&tc_op_gemm,
                   &(tc_args){.in = {&a.tensor, &b.tensor, &bias}, .out = {&y}, .attrs = attrs}));
        for (size_t i = 0; i < 27; i++) {
            double x = 0.25 * dot_of(a.values + i / 9 * 2, 1, b.values + i % 9, 9, 2) +
                       test_get(&bias, i % 9);
            const double expected[] = {fmax(x, 0), x * (1 + erf(x / sqrt(2))) / 2, x * sigmoid(x),
                                       sigmoid(x), tanh(x)};
            CHECK_NEAR(i, expected[which], test_get(&y, i), 1e-5);
        }
    }
}

TEST(gemm_reuses_packed_weights)
{
    const size_t m = 3, n = 45, k = 50;
    tc_dtype dtype = any_float();
    operand weights = random_operand(dtype, TC_SHAPE(n, k), PADDED);
    tc_tensor packed = test_tensor(dtype, TC_SHAPE(k, n)), y = test_tensor(dtype, TC_SHAPE(m, n));
    CHECK_OK(tc_run(&tc_op_pack_weights, &(tc_args){.in = {&weights.tensor},
                                                    .out = {&packed},
                                                    .attrs = TC_ATTRS(TC_INT_ATTR("transB", 1))}));
    for (int use = 0; use < 2; use++) {
        operand x = random_operand(dtype, TC_SHAPE(m, k), DENSE);
        CHECK_OK(tc_run(&tc_op_gemm, &(tc_args){.in = {&x.tensor, &packed}, .out = {&y}}));
        for (size_t i = 0; i < m * n; i++)
            check_element(&y, i, dot_of(x.values + i / n * k, 1, weights.values + i % n * k, 1, k));
    }
}

TEST(gemm_refuses_bad_calls)
{
    test_needs(TC_F32);
    tc_tensor a = filled(TC_F32, TC_SHAPE(2, 3), 1), square = filled(TC_F32, TC_SHAPE(3, 3), 1);
    tc_tensor two = filled(TC_F32, TC_SHAPE(2), 1), y = test_tensor(TC_F32, TC_SHAPE(2, 3));
    CHECK_FAILS(tc_run(&tc_op_gemm, &(tc_args){.in = {&a, &a}, .out = {&y}}), TC_ERROR_SHAPE,
                "to sum over are 3 and 2");
    CHECK_FAILS(tc_run(&tc_op_gemm, &(tc_args){.in = {&a, &two}, .out = {&y}}), TC_ERROR_SHAPE,
                "B has shape [2], and must be a matrix");
    CHECK_FAILS(tc_run(&tc_op_gemv, &(tc_args){.in = {&a, &square}, .out = {&y}}), TC_ERROR_SHAPE,
                "X has shape [3,3], and must be a vector");
    CHECK_FAILS(tc_run(&tc_op_gemm, &(tc_args){.in = {&a, &square, &two}, .out = {&y}}),
                TC_ERROR_SHAPE, "does not broadcast to [2,3]");
    CHECK_FAILS(tc_run(&tc_op_gemm, &(tc_args){.in = {&y, &square}, .out = {&y}}),
                TC_ERROR_ARGUMENT, "in place of input A");
    const tc_attr *attrs = TC_ATTRS(TC_STRING_ATTR("activation", "Rule"));
    CHECK_FAILS(tc_run(&tc_op_gemm, &(tc_args){.in = {&a, &square}, .out = {&y}, .attrs = attrs}),
                TC_ERROR_ATTRIBUTE, "\"Rule\"");
    CHECK(test_untouched(&y));
}

TEST(gemm_workspace_does_not_grow)
{
    test_needs(TC_F32);
    /* Planning reads no data, so the tensors need no memory. */
    static const size_t sizes[][3] = {
        {128, 128, 128}, {4000, 4000, 4000}, {4, 4, 100000}, {4, 4, 1000000}};
    size_t bytes[COUNT_OF(sizes)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t m = sizes[i][0], n = sizes[i][1], k = sizes[i][2];
        tc_tensor a = tc_tensor_wrap((void *)0x10000000, TC_F32, TC_SHAPE(m, k));
        tc_tensor b = tc_tensor_wrap((void *)0x20000000, TC_F32, TC_SHAPE(k, n));
        tc_tensor y = tc_tensor_wrap((void *)0x30000000, TC_F32, TC_SHAPE(m, n));
        tc_plan plan;
        CHECK_OK(
            tc_plan_init(&plan, &tc_op_gemm, &(tc_args){.in = {&a, &b}, .out = {&y}}, &bytes[i]));
    }
    CHECK(bytes[0] == 0 && bytes[1] == 0);
    CHECK_INT(0, bytes[2], bytes[3]);
}
