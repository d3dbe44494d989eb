/* The matrix products that both tilecore and a BLAS can be measured on. */
#ifndef TESTS_BENCH_MATMUL_WORKLOADS_H
#define TESTS_BENCH_MATMUL_WORKLOADS_H

#include "harness.h"

/* [m,k] times [k,n]. With one column it is a GEMV. */
typedef struct product {
    char name[32];
    tc_dtype dtype;
    size_t m, n, k;
    bool trans_a, trans_b, f16_sums;
} product;

static const product blas_products[] = {
    {"sgemm_nn_128x128x128", TC_F32, 128, 128, 128, .trans_b = false},
    {"sgemm_nn_4x256x256", TC_F32, 4, 256, 256, .trans_b = false},
    {"sgemm_nn_67x93x45", TC_F32, 67, 93, 45, .trans_b = false},
    {"sgemm_nt_128x128x128", TC_F32, 128, 128, 128, .trans_b = true},
    {"dgemm_nn_96x96x96", TC_F64, 96, 96, 96, .trans_b = false},
    {"sgemv_n_256x256", TC_F32, 256, 1, 256, .trans_a = false},
    {"sgemv_t_256x256", TC_F32, 256, 1, 256, .trans_a = true},
    {"sgemv_n_256x544", TC_F32, 256, 1, 544, .trans_a = false},
    {"sgemm_nn_256x256x256", TC_F32, 256, 256, 256, .trans_b = false},
    {"sgemm_nn_512x512x512", TC_F32, 512, 512, 512, .trans_b = false},
    {"sgemm_nt_64x1024x1024", TC_F32, 64, 1024, 1024, .trans_b = true},
    {"sgemv_n_512x2048", TC_F32, 512, 1, 2048, .trans_a = false},
};

/* A figure counts only if the result is right, so a sample of it is checked. */
static inline void check_product(const product *p, const tc_tensor *a, const tc_tensor *b,
                                 const tc_tensor *y)
{
    double tolerance = p->f16_sums ? 2 : p->dtype == TC_F16 ? 0.25 : 1e-3;
    for (int sample = 0; sample < 32; sample++) {
        size_t i = test_between(0, p->m - 1), j = test_between(0, p->n - 1);
        double sum = 0;
        for (size_t k = 0; k < p->k; k++)
            sum += test_get(a, p->trans_a ? k * p->m + i : i * p->k + k) *
                   test_get(b, p->trans_b ? j * p->k + k : k * p->n + j);
        CHECK_NEAR(i * p->n + j, sum, test_get(y, i * p->n + j), tolerance);
    }
}

#endif
