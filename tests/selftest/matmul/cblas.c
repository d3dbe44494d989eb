/* The CBLAS routines, against plain loops. */
#include <cblas.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "operands.h"

#if __riscv_v_elen_fp >= 32

/* A build without f64 vectors has no d routines. */
#if __riscv_v_elen_fp >= 64
#define CALL(dtype, routine, ...)                                                                  \
    ((dtype) == TC_F64 ? cblas_d##routine(__VA_ARGS__) : cblas_s##routine(__VA_ARGS__))
#define IAMAX(dtype, ...)                                                                          \
    ((dtype) == TC_F64 ? cblas_idamax(__VA_ARGS__) : cblas_isamax(__VA_ARGS__))
#else
#define CALL(dtype, routine, ...) ((void)(dtype), cblas_s##routine(__VA_ARGS__))
#define IAMAX(dtype, ...)         ((void)(dtype), cblas_isamax(__VA_ARGS__))
#endif

static int refused_position;
static const char *refusing_routine;

void cblas_xerbla(int position, const char *routine, const char *format, ...)
{
    (void)format;
    refused_position = position;
    refusing_routine = routine;
}

static tc_dtype any_real(void)
{
    return test_random() % 2 && tc_device_has(TC_F64) ? TC_F64 : TC_F32;
}

static double any_factor(void)
{
    static const double factors[] = {0, 1, 1, -2, 0.5};
    return factors[test_random() % COUNT_OF(factors)];
}

static CBLAS_TRANSPOSE any_transpose(void)
{
    return test_random() % 2 ? CblasNoTrans : test_random() % 2 ? CblasTrans : CblasConjTrans;
}

/* op(A), stored as the call will say that it is, with its leading dimension. */
static operand matrix(tc_dtype dtype, int rows, int cols, CBLAS_LAYOUT layout,
                      CBLAS_TRANSPOSE transpose, int *leading)
{
    bool by_rows = (layout == CblasRowMajor) == (transpose == CblasNoTrans);
    operand made =
        random_operand(dtype, TC_SHAPE((size_t)rows, (size_t)cols), by_rows ? PADDED : BY_COLUMNS);
    *leading = (int)made.tensor.stride[!by_rows];
    *leading += *leading == 0;
    return made;
}

/* A vector in the array that a call is given, with its increment. */
static operand vector(tc_dtype dtype, int count, void **array, int *increment)
{
    operand made = random_operand(dtype, TC_SHAPE((size_t)count), any_layout());
    *increment = (int)made.tensor.stride[0];
    *array = made.tensor.data;
    if (*increment < 0 && count > 0)
        *array = (char *)*array + (count - 1) * *increment * (int)tc_dtype_size(dtype);
    return made;
}

/* A factor of 0 means that the operand is not read. */
static void spoil_if_unread(double factor, const operand *unread)
{
    for (size_t i = 0; factor == 0 && i < tc_tensor_count(&unread->tensor); i++)
        test_set(&unread->tensor, i, NAN);
}

static void check_gemm(int m, int n, int k, double alpha)
{
    tc_dtype dtype = any_real();
    CBLAS_LAYOUT layout = test_random() % 2 ? CblasRowMajor : CblasColMajor;
    CBLAS_TRANSPOSE trans_a = any_transpose(), trans_b = any_transpose();
    double beta = any_factor();
    test_note("%s %dx%dx%d, %d %d %d, alpha %g, beta %g", tc_dtype_name(dtype), m, n, k, layout,
              trans_a, trans_b, alpha, beta);
    int lda, ldb, ldc;
    operand a = matrix(dtype, m, k, layout, trans_a, &lda),
            b = matrix(dtype, k, n, layout, trans_b, &ldb);
    operand c = matrix(dtype, m, n, layout, CblasNoTrans, &ldc);
    spoil_if_unread(alpha, &a);
    spoil_if_unread(alpha, &b);
    spoil_if_unread(beta, &c);
    refused_position = 0;
    CALL(dtype, gemm, layout, trans_a, trans_b, m, n, k, alpha, a.tensor.data, lda, b.tensor.data,
         ldb, beta, c.tensor.data, ldc);
    CHECK_INT(0, 0, refused_position);
    for (int i = 0; i < m * n; i++)
        check_element(&c.tensor, i,
                      alpha * dot_of(a.values + i / n * k, 1, b.values + i % n, n, k) +
                          beta * c.values[i]);
    check_gaps(&c);
    test_release();
}

TEST(cblas_gemm)
{
    for (int round = 0; round < 24 * ROUNDS; round++)
        check_gemm((int)any_length(20), (int)any_length(40), (int)any_length(30), any_factor());
    for (int round = 0; round < 3; round++) {
        check_gemm(0, 3, 2, 1);
        check_gemm(3, 0, 2, 1);
        check_gemm(3, 5, 0, 1);
    }
    for (int round = 0; round < ROUNDS; round++)
        check_gemm(50, 51, 52, -2); /* enough to be shared among harts */
}

static void check_gemv(int rows, int depth, double alpha)
{
    tc_dtype dtype = any_real();
    CBLAS_LAYOUT layout = test_random() % 2 ? CblasRowMajor : CblasColMajor;
    CBLAS_TRANSPOSE transpose = any_transpose();
    double beta = any_factor();
    int lda, incx, incy;
    void *x_array, *y_array;
    operand a = matrix(dtype, rows, depth, layout, transpose, &lda);
    operand x = vector(dtype, depth, &x_array, &incx), y = vector(dtype, rows, &y_array, &incy);
    test_note("%s %dx%d, %d %d, increments %d %d", tc_dtype_name(dtype), rows, depth, layout,
              transpose, incx, incy);
    if (depth == 0)
        beta = 1; /* what must come of the 7 that is passed */
    spoil_if_unread(alpha, &a);
    spoil_if_unread(alpha, &x);
    spoil_if_unread(beta, &y);
    bool plain = transpose == CblasNoTrans;
    CALL(dtype, gemv, layout, transpose, plain ? rows : depth, plain ? depth : rows, alpha,
         a.tensor.data, lda, x_array, incx, depth ? beta : 7, y_array, incy);
    for (int i = 0; i < rows; i++)
        check_element(&y.tensor, i,
                      alpha * dot_of(a.values + i * depth, 1, x.values, 1, depth) +
                          beta * y.values[i]);
    check_gaps(&y);
    test_release();
}

TEST(cblas_gemv)
{
    for (int round = 0; round < 24 * ROUNDS; round++)
        check_gemv((int)any_length(40), (int)any_length(70), any_factor());
    check_gemv(3, 0, 1);
    check_gemv(0, 3, 1);
    for (int round = 0; round < ROUNDS / 3; round++)
        check_gemv(round % 2 ? 3 : 370, round % 2 ? 45000 : 360, 0.5);
}

/* A refused launch leaves the result right, as one hart then does the work; but it leaves a
 * message. */
static void check_no_launch_was_refused(void)
{
    if (strstr(tc_last_error(), "cblas"))
        FAIL("%s", tc_last_error());
}

static void forget_last_error(void)
{
    (void)tc_fail(TC_ERROR_ARGUMENT, "none");
}

static void check_ger(int m, int n, double alpha)
{
    tc_dtype dtype = any_real();
    CBLAS_LAYOUT layout = test_random() % 2 ? CblasRowMajor : CblasColMajor;
    int lda, incx, incy;
    void *x_array, *y_array;
    operand a = matrix(dtype, m, n, layout, CblasNoTrans, &lda);
    operand x = vector(dtype, m, &x_array, &incx), y = vector(dtype, n, &y_array, &incy);
    test_note("%s %dx%d, %d, increments %d %d", tc_dtype_name(dtype), m, n, layout, incx, incy);
    spoil_if_unread(alpha, &x);
    spoil_if_unread(alpha, &y);
    refused_position = 0;
    CALL(dtype, ger, layout, m, n, alpha, x_array, incx, y_array, incy, a.tensor.data, lda);
    CHECK_INT(0, 0, refused_position);
    for (int row = 0, i = 0; row < m; row++)
        for (int col = 0; col < n; col++, i++)
            check_element(&a.tensor, i, a.values[i] + alpha * x.values[row] * y.values[col]);
    check_gaps(&a);
    test_release();
}

TEST(cblas_ger)
{
    forget_last_error();
    for (int round = 0; round < 24 * ROUNDS; round++)
        check_ger((int)any_length(40), (int)any_length(140), any_factor());
    check_ger(3, 0, 1);
    check_ger(0, 3, 1);
    for (int round = 0; round < ROUNDS / 3; round++) /* enough to be shared among harts */
        check_ger(round % 2 ? 3 : 181, round % 2 ? 11003 : 183, 0.5);
    check_no_launch_was_refused();
}

/* Netlib's loop passes over a stored line whose own factor is zero, and scales that factor first.
 */
TEST(cblas_ger_skips_zeros_and_scales_first)
{
    enum { LINES = 11 };
    const float factors[LINES] = {0, 0x1p100F, -0.0F, 1, 0, 0, 2, 0, 1, 0, 0x1p90F};
    for (int length = 2; length <= 20; length += 18) {
        for (CBLAS_LAYOUT layout = CblasRowMajor; layout <= CblasColMajor; layout++) {
            float terms[20] = {INFINITY, 0x1p100F}, a[LINES * 20];
            for (int i = 0; i < LINES * length; i++)
                a[i] = -0.0F;
            if (layout == CblasRowMajor)
                cblas_sger(layout, LINES, length, 0x1p-100F, factors, 1, terms, 1, a, length);
            else
                cblas_sger(layout, length, LINES, 0x1p-100F, terms, 1, factors, 1, a, length);
            for (int i = 0; i < LINES * length; i++) {
                double factor = factors[i / length];
                CHECK_EXACT(i, factor == 0 ? -0.0 : 0x1p-100 * factor * terms[i % length], a[i]);
            }
        }
    }
}

/* Calls `check` with lengths around those of a vector, and some that harts share. */
static void on_many_lengths(void (*check)(int n))
{
    int lanes = (int)tc_device()->vlen / 4; /* of f32, in eight registers */
    const int lengths[] = {0, 1, 7, lanes / 2 + 1, lanes, lanes + 1, 2 * lanes - 1};
    forget_last_error();
    for (size_t round = 0; round < 2 * ROUNDS * COUNT_OF(lengths); round++)
        check(lengths[round % COUNT_OF(lengths)]);
    for (int round = 0; round < ROUNDS / 3; round++)
        check(33001);
    check_no_launch_was_refused();
}

static void check_arithmetic(int n)
{
    tc_dtype dtype = any_real();
    int incx, incy;
    void *x_array, *y_array;
    operand x = vector(dtype, n, &x_array, &incx), y = vector(dtype, n, &y_array, &incy);
    test_note("%s[%d], increments %d %d", tc_dtype_name(dtype), n, incx, incy);
    CHECK_NEAR(0, dot_of(x.values, 1, y.values, 1, n),
               CALL(dtype, dot, n, x_array, incx, y_array, incy), 0.25);
    double norm = sqrt(dot_of(x.values, 1, x.values, 1, n));
    CHECK_EXACT(0, dtype == TC_F32 ? (float)norm : norm, CALL(dtype, nrm2, n, x_array, incx));
    CALL(dtype, axpy, n, -2, x_array, incx, y_array, incy);
    CALL(dtype, scal, n, 3, x_array, incx);
    for (int i = 0; i < n; i++) {
        check_element(&y.tensor, i, y.values[i] - 2 * x.values[i]);
        check_element(&x.tensor, i, x.values[i] * (incx > 0 ? 3 : 1));
    }
    check_gaps(&x);
    check_gaps(&y);
    test_release();
}

TEST(cblas_axpy_scal_dot_and_nrm2)
{
    on_many_lengths(check_arithmetic);
}

static void check_exchanges(int n)
{
    tc_dtype dtype = any_real();
    int incx, incy, incz;
    void *x_array, *y_array, *z_array;
    operand x = vector(dtype, n, &x_array, &incx), y = vector(dtype, n, &y_array, &incy);
    operand z = vector(dtype, n, &z_array, &incz);
    test_note("%s[%d], increments %d %d %d", tc_dtype_name(dtype), n, incx, incy, incz);
    int magnitudes = 0;
    for (int i = 0; i < n; i++)
        magnitudes += abs(x.values[i]);
    CHECK_EXACT(0, incx > 0 ? magnitudes : 0, CALL(dtype, asum, n, x_array, incx));
    CALL(dtype, copy, n, x_array, incx, z_array, incz);
    CALL(dtype, swap, n, x_array, incx, y_array, incy);
    CALL(dtype, rot, n, x_array, incx, y_array, incy, 0.5, 8);
    for (int i = 0; i < n; i++) {
        check_element(&z.tensor, i, x.values[i]);
        check_element(&x.tensor, i, 0.5 * y.values[i] + 8 * x.values[i]);
        check_element(&y.tensor, i, 0.5 * x.values[i] - 8 * y.values[i]);
    }
    check_gaps(&x);
    check_gaps(&y);
    check_gaps(&z);
    test_release();
}

TEST(cblas_asum_copy_swap_and_rot)
{
    on_many_lengths(check_exchanges);
}

static size_t first_largest(const tc_tensor *x)
{
    size_t best = 0, count = tc_tensor_count(x);
    double largest = count ? fabs(test_get(x, 0)) : 0;
    for (size_t i = 1; i < count; i++) {
        double magnitude = fabs(test_get(x, i));
        if (magnitude > largest) {
            largest = magnitude;
            best = i;
        }
    }
    return best;
}

/* Plants ties, NaNs and new maxima, one after another. */
static void check_iamax(int n)
{
    static const double planted[] = {NAN, 4, -4, 4, NAN, -5, INFINITY, -INFINITY};
    tc_dtype dtype = any_real();
    int incx;
    void *array;
    operand x = vector(dtype, n, &array, &incx);
    test_note("%s[%d], increment %d", tc_dtype_name(dtype), n, incx);
    for (size_t i = 0; i < COUNT_OF(planted); i++) {
        CHECK_INT(i, incx > 0 ? first_largest(&x.tensor) : 0, IAMAX(dtype, n, array, incx));
        if (n > 0)
            test_set(&x.tensor, test_between(0, (size_t)n - 1), planted[i]);
    }
    test_release();
}

TEST(cblas_iamax)
{
    on_many_lengths(check_iamax);
    for (int round = 0; round < 2 * ROUNDS; round++)
        check_iamax(9 * (int)tc_device()->vlen + 1); /* several stretches */
}

TEST(cblas_iamax_among_nans_and_zeros)
{
    for (int n = 5; n <= (ROUNDS > 1 ? 33005 : 5); n += 33000) {
        float *x = test_tensor(TC_F32, TC_SHAPE((size_t)n)).data;
        for (int i = 0; i < n; i++)
            x[i] = i == 0 ? -0.0F : i % 2 ? NAN : __builtin_nansf("");
        CHECK_INT(0, 0, cblas_isamax(n, x, 1));
        x[n - 2] = 0;
        CHECK_INT(1, 0, cblas_isamax(n, x, 1));
        x[n - 1] = -FLT_TRUE_MIN;
        CHECK_INT(2, n - 1, cblas_isamax(n, x, 1));
        CHECK_INT(3, 0, cblas_isamax(n, x, 0));
        CHECK_INT(4, 0, cblas_isamax(-1, NULL, 1));
        x[0] = NAN;
        CHECK_INT(5, 0, cblas_isamax(n, x, 1));
    }
}

TEST(cblas_takes_elements_in_order_if_an_increment_is_zero)
{
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    cblas_sswap(3, x, 1, y, 0);
    CHECK(x[0] == 10 && x[1] == 1 && x[2] == 2 && y[0] == 3 && y[1] == 20);
    cblas_sswap(3, y, 0, x, -1);
    CHECK(x[0] == 1 && x[1] == 2 && x[2] == 3 && y[0] == 10 && y[1] == 20);
    cblas_srot(2, x, 0, y, 1, 2, 1);
    CHECK(x[0] == 44 && x[1] == 2 && y[0] == 19 && y[1] == 28);
    cblas_srot(2, x + 1, 1, y, 0, 2, 1);
    CHECK(x[1] == 23 && x[2] == 42 && y[0] == 69 && y[1] == 28);
    cblas_scopy(3, x, 1, y, 0);
    CHECK(y[0] == 42 && y[1] == 28);
    cblas_scopy(2, x, 0, y + 1, 1);
    CHECK(y[0] == 42 && y[1] == 44 && y[2] == 44);
    CHECK_EXACT(0, 0, cblas_sasum(3, x, 0));
}

TEST(cblas_keeps_that_order_in_a_vector_long_enough_to_share)
{
    enum { LENGTH = ROUNDS > 1 ? 33001 : 301 };
    float *x = test_tensor(TC_F32, TC_SHAPE(LENGTH)).data, carried = -1;
    for (int i = 0; i < LENGTH; i++)
        x[i] = (float)i;
    cblas_sswap(LENGTH, x, 1, &carried, 0);
    CHECK_EXACT(0, LENGTH - 1, carried);
    for (int i = 0; i < LENGTH; i++)
        CHECK_EXACT(i, i - 1, x[i]);
    cblas_scopy(LENGTH, x, 1, &carried, 0);
    CHECK_EXACT(0, LENGTH - 2, carried);
    cblas_scopy(LENGTH, &carried, 0, x, 1);
    for (int i = 0; i < LENGTH; i++)
        CHECK_EXACT(i, LENGTH - 2, x[i]);
}

TEST(cblas_ignores_a_negative_length)
{
    tc_tensor y = test_tensor(TC_F32, TC_SHAPE(1));
    float x = 1;
    cblas_scopy(-1, &x, 1, y.data, 1);
    cblas_sswap(-1, &x, 1, y.data, 1);
    cblas_srot(-1, &x, 1, y.data, 1, 2, 3);
    CHECK(x == 1 && test_untouched(&y));
    CHECK_EXACT(0, 0, cblas_sasum(-1, &x, 1));
}

TEST(cblas_vector_corner_cases)
{
    float x[] = {1, 2, 3}, y[] = {10, 20, 30}, nan = NAN, zero = 0;
    cblas_saxpy(3, 2, x, 1, y, 0);
    CHECK(y[0] == 22 && y[1] == 20);
    cblas_saxpy(3, 1, x + 1, 0, y, 1);
    CHECK(y[0] == 24 && y[1] == 22 && y[2] == 32);
    cblas_saxpy(1, 0, &nan, 1, y, 1);
    cblas_saxpy(-1, 1, x, 1, y, 1);
    cblas_sscal(3, 5, y, 0);
    CHECK_EXACT(0, 24, y[0]);
    CHECK_EXACT(0, 12, cblas_sdot(3, x, 1, x + 1, 0));
    CHECK_EXACT(0, 0, cblas_sdot(-1, x, 1, x, 1));
    CHECK_EXACT(0, 6, cblas_snrm2(4, x + 2, 0));
    cblas_sscal(1, 0, &nan, 1);
    cblas_sscal(1, -1, &zero, 1);
    CHECK(isnan(nan) && signbit(zero));
}

TEST(cblas_nrm2_neither_overflows_nor_underflows)
{
    for (tc_dtype dtype = TC_F32; dtype <= TC_F64 && tc_device_has(dtype); dtype++) {
        int least = dtype == TC_F32 ? -149 : -1074, most = dtype == TC_F32 ? 125 : 1021;
        tc_tensor x = test_tensor(dtype, TC_SHAPE(2));
        for (int exponent = least; exponent <= most; exponent++) {
            test_set(&x, 0, ldexp(3, exponent));
            test_set(&x, 1, ldexp(-4, exponent));
            CHECK_EXACT(exponent - least, ldexp(5, exponent), CALL(dtype, nrm2, 2, x.data, 1));
        }
        test_set(&x, 0, -INFINITY);
        CHECK_EXACT(0, INFINITY, CALL(dtype, nrm2, 2, x.data, 1));
        test_set(&x, 1, NAN);
        CHECK_EXACT(0, NAN, CALL(dtype, nrm2, 2, x.data, 1));
    }
}

TEST(cblas_reports_the_first_bad_argument_and_writes_nothing)
{
    enum { ROW = CblasRowMajor, COL = CblasColMajor, N = CblasNoTrans, T = CblasTrans };
    /* position; layout, transposes, m, n, k, lda, ldb, ldc */
    static const int gemms[][10] = {
        {1, 0, N, N, 2, 3, 4, 4, 3, 3},     {2, ROW, 0, N, 2, 3, 4, 4, 3, 3},
        {3, ROW, N, 114, 2, 3, 4, 4, 3, 3}, {4, ROW, N, N, -1, -1, 4, 4, 3, 3},
        {5, ROW, N, N, 2, -1, 4, 4, 3, 3},  {6, COL, N, N, 2, 3, -1, 4, 4, 3},
        {9, ROW, N, N, 2, 3, 4, 3, 3, 3},   {9, COL, T, N, 2, 3, 4, 3, 4, 2},
        {9, ROW, N, N, 0, 0, 0, 0, 1, 1},   {11, ROW, N, T, 2, 3, 4, 4, 3, 3},
        {11, COL, N, N, 2, 3, 4, 2, 3, 2},  {14, ROW, N, N, 2, 3, 4, 4, 3, 2},
        {14, COL, N, N, 2, 3, 4, 2, 4, 1},
    };
    /* position; layout, transpose, m, n, lda, incx, incy */
    static const int gemvs[][8] = {
        {1, 103, N, 2, 3, 3, 1, 1},  {2, ROW, 110, 2, 3, 3, 1, 1}, {3, ROW, N, -1, 3, 3, 1, 1},
        {4, ROW, N, 2, -1, 3, 1, 1}, {7, ROW, T, 2, 3, 2, 1, 1},   {7, COL, N, 2, 3, 1, 1, 1},
        {9, ROW, N, 2, 3, 3, 0, 1},  {12, COL, N, 2, 3, 2, 1, 0},
    };
    /* position; layout, m, n, incx, incy, lda */
    static const int gers[][7] = {
        {1, 100, 2, 3, 1, 1, 3},  {2, ROW, -1, 3, 1, 1, 3}, {2, COL, -1, 3, 1, 1, 3},
        {3, ROW, 2, -1, 1, 1, 3}, {6, ROW, 2, 3, 0, 1, 3},  {8, ROW, 2, 3, 1, 0, 3},
        {8, COL, 0, 0, 1, 0, 1},  {10, ROW, 2, 3, 1, 1, 2}, {10, COL, 3, 2, 1, 1, 2},
        {10, COL, 0, 2, 1, 1, 0},
    };
    const float ones[] = {1, 1, 1}, zeros[16] = {0};
    tc_tensor c = test_tensor(TC_F32, TC_SHAPE(16));
    for (size_t i = 0; i < COUNT_OF(gemms); i++) {
        const int *v = gemms[i];
        refused_position = 0;
        cblas_sgemm(v[1], v[2], v[3], v[4], v[5], v[6], 1, zeros, v[7], zeros, v[8], 0, c.data,
                    v[9]);
        CHECK_INT(i, v[0], refused_position);
        CHECK(!strcmp(refusing_routine, "cblas_sgemm"));
    }
    for (size_t i = 0; i < COUNT_OF(gemvs); i++) {
        const int *v = gemvs[i];
        refused_position = 0;
        cblas_sgemv(v[1], v[2], v[3], v[4], 1, zeros, v[5], zeros, v[6], 0, c.data, v[7]);
        CHECK_INT(i, v[0], refused_position);
        CHECK(!strcmp(refusing_routine, "cblas_sgemv"));
    }
    for (size_t i = 0; i < COUNT_OF(gers); i++) {
        const int *v = gers[i];
        refused_position = 0;
        cblas_sger(v[1], v[2], v[3], FLT_MAX, ones, v[4], ones, v[5], c.data, v[6]);
        CHECK_INT(i, v[0], refused_position);
        CHECK(!strcmp(refusing_routine, "cblas_sger"));
    }
    CHECK(test_untouched(&c));
}

#endif
