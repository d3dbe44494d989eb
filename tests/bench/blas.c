/* CBLAS's routines on vectors, and GER. A region is the second of two whole calls. */
#include <cblas.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"

enum { LENGTH = 4096, SAMPLES = 32 };

static float *random_floats(size_t count)
{
    return bench_tensor(TC_F32, TC_SHAPE(count)).data;
}

static float *copy_of(const float *x, size_t count)
{
    return memcpy(test_tensor(TC_F32, TC_SHAPE(count)).data, x, count * sizeof *x);
}

static void run_axpy(const void *parameters)
{
    const int count = *(const int *)parameters;
    float *x = random_floats((size_t)count), *y = random_floats((size_t)count);
    const float *old_y = copy_of(y, (size_t)count);
    BENCH_TWICE(cblas_saxpy(count, 0.5F, x, 1, y, 1));
    for (int i = 0; i < count; i++)
        CHECK_NEAR(i, (double)old_y[i] + x[i], y[i], 1e-5);
}

static void run_dot(const void *parameters)
{
    const int count = *(const int *)parameters;
    const float *x = random_floats((size_t)count), *y = random_floats((size_t)count);
    float sum;
    BENCH_TWICE(sum = cblas_sdot(count, x, 1, y, 1));
    double expected = 0;
    for (int i = 0; i < count; i++)
        expected += (double)x[i] * y[i];
    CHECK_NEAR(0, expected, sum, 1e-6 * count);
}

static void run_copy(const void *parameters)
{
    (void)parameters;
    float *x = random_floats(LENGTH), *y = random_floats(LENGTH);
    BENCH_TWICE(cblas_scopy(LENGTH, x, 1, y, 1));
    for (size_t i = 0; i < LENGTH; i++)
        CHECK_EXACT(i, x[i], y[i]);
}

static void run_swap(const void *parameters)
{
    (void)parameters;
    float *x = random_floats(LENGTH), *y = random_floats(LENGTH);
    const float *old_x = copy_of(x, LENGTH), *old_y = copy_of(y, LENGTH);
    cblas_sswap(LENGTH, x, 1, y, 1); /* Two swaps alone would look like none. */
    BENCH_TWICE(cblas_sswap(LENGTH, x, 1, y, 1));
    for (size_t i = 0; i < LENGTH; i++) {
        CHECK_EXACT(i, old_y[i], x[i]);
        CHECK_EXACT(i, old_x[i], y[i]);
    }
}

static void run_rot(const void *parameters)
{
    (void)parameters;
    const float angle = 0.3F, cosine = cosf(angle), sine = sinf(angle);
    float *x = random_floats(LENGTH), *y = random_floats(LENGTH);
    const float *old_x = copy_of(x, LENGTH), *old_y = copy_of(y, LENGTH);
    BENCH_TWICE(cblas_srot(LENGTH, x, 1, y, 1, cosine, sine));
    for (size_t i = 0; i < LENGTH; i++) {
        CHECK_NEAR(i, cos(2.0 * angle) * old_x[i] + sin(2.0 * angle) * old_y[i], x[i], 1e-5);
        CHECK_NEAR(i, cos(2.0 * angle) * old_y[i] - sin(2.0 * angle) * old_x[i], y[i], 1e-5);
    }
}

static void run_asum(const void *parameters)
{
    (void)parameters;
    const float *x = random_floats(LENGTH);
    float sum;
    BENCH_TWICE(sum = cblas_sasum(LENGTH, x, 1));
    double expected = 0;
    for (size_t i = 0; i < LENGTH; i++)
        expected += fabsf(x[i]);
    CHECK_NEAR(0, expected, sum, 1e-5 * expected);
}

static void run_iamax(const void *parameters)
{
    (void)parameters;
    const float *x = random_floats(LENGTH);
    size_t found, expected = 0;
    BENCH_TWICE(found = cblas_isamax(LENGTH, x, 1));
    for (size_t i = 1; i < LENGTH; i++)
        if (fabsf(x[i]) > fabsf(x[expected]))
            expected = i;
    CHECK_INT(0, expected, found);
}

typedef struct matrix_size {
    size_t rows, cols;
} matrix_size;

static void run_ger(const void *parameters)
{
    const matrix_size *size = parameters;
    const size_t count = size->rows * size->cols;
    const int m = (int)size->rows, n = (int)size->cols;
    const float *x = random_floats(size->rows), *y = random_floats(size->cols);
    float *a = random_floats(count);
    const float *old_a = copy_of(a, count);
    BENCH_TWICE(cblas_sger(CblasRowMajor, m, n, 0.5F, x, 1, y, 1, a, n));
    for (int sample = 0; sample < SAMPLES; sample++) {
        size_t i = test_between(0, count - 1);
        CHECK_NEAR(i, old_a[i] + (double)x[i / size->cols] * y[i % size->cols], a[i], 1e-5);
    }
}

/* Seeded shapes whose rows have from 2 to 512 elements, evenly by their logarithm. */
static void register_sweep(void)
{
    enum { SHAPES = 24 };
    test_seed("sweep_ger");
    for (int shape = 0; shape < SHAPES; shape++) {
        size_t cols = (size_t)exp2(test_uniform(1, 9));
        matrix_size size = {test_between(10000, 40000) / cols, cols};
        char name[24];
        snprintf(name, sizeof name, "%zux%zu", size.rows, size.cols);
        bench_register_shape("ger", name, size.rows * size.cols, run_ger, &size, sizeof size);
    }
}

WORKLOADS(blas)
{
    static const matrix_size square = {256, 256}, narrow = {1024, 3};
    static const int few = 16, many = LENGTH;
    bench_register((workload){"cblas_saxpy_16", 1, run_axpy, &few});
    bench_register((workload){"cblas_saxpy_4096", 1, run_axpy, &many});
    bench_register((workload){"cblas_sdot_16", 1, run_dot, &few});
    bench_register((workload){"cblas_sdot_4096", 1, run_dot, &many});
    bench_register((workload){"cblas_scopy_4096", 1, run_copy, NULL});
    bench_register((workload){"cblas_sswap_4096", 1, run_swap, NULL});
    bench_register((workload){"cblas_srot_4096", 1, run_rot, NULL});
    bench_register((workload){"cblas_sasum_4096", 1, run_asum, NULL});
    bench_register((workload){"cblas_isamax_4096", 1, run_iamax, NULL});
    bench_register((workload){"cblas_sger_256x256", 1, run_ger, &square});
    bench_register((workload){"cblas_sger_1024x3", 1, run_ger, &narrow});
    if (bench_sweeps())
        register_sweep();
}
