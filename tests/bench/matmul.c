#include <cblas.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "matmul_workloads.h"

static void run_gemm(const void *parameters)
{
    const product *p = parameters;
    tc_tensor a = bench_tensor(p->dtype, p->trans_a ? TC_SHAPE(p->k, p->m) : TC_SHAPE(p->m, p->k));
    tc_tensor b = bench_tensor(p->dtype, p->trans_b ? TC_SHAPE(p->n, p->k) : TC_SHAPE(p->k, p->n));
    tc_tensor y = test_tensor(p->dtype, TC_SHAPE(p->m, p->n));
    const tc_attr *attrs =
        TC_ATTRS(TC_INT_ATTR("transA", p->trans_a), TC_INT_ATTR("transB", p->trans_b),
                 TC_INT_ATTR("f16_sums", p->f16_sums));
    bench_launch(&tc_op_gemm, &(tc_args){.in = {&a, &b}, .out = {&y}, .attrs = attrs});
    check_product(p, &a, &b, &y);
}

static void run_gemv(const void *parameters)
{
    const product *p = parameters;
    tc_tensor a = bench_tensor(p->dtype, p->trans_a ? TC_SHAPE(p->k, p->m) : TC_SHAPE(p->m, p->k));
    tc_tensor x = bench_tensor(p->dtype, TC_SHAPE(p->k)), y = test_tensor(p->dtype, TC_SHAPE(p->m));
    const tc_attr *attrs = TC_ATTRS(TC_INT_ATTR("transA", p->trans_a));
    bench_launch(&tc_op_gemv, &(tc_args){.in = {&a, &x}, .out = {&y}, .attrs = attrs});
    check_product(p, &a, &x, &y);
}

/* The whole call, as there is no plan to make beforehand. */
static void run_cblas(const void *parameters)
{
    const product *p = parameters;
    tc_tensor a = bench_tensor(TC_F32, TC_SHAPE(p->m, p->k)),
              b = bench_tensor(TC_F32, TC_SHAPE(p->k, p->n));
    tc_tensor y = test_tensor(TC_F32, TC_SHAPE(p->m, p->n));
    int m = (int)p->m, n = (int)p->n, k = (int)p->k;
    BENCH_TWICE(cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a.data, k,
                            b.data, n, 0, y.data, n));
    check_product(p, &a, &b, &y);
}

typedef struct batch {
    size_t count;
    product each;
} batch;

static void run_batch(const void *parameters)
{
    const batch *all = parameters;
    const product *p = &all->each;
    tc_tensor a = bench_tensor(p->dtype, TC_SHAPE(all->count, p->m, p->k));
    tc_tensor b = bench_tensor(p->dtype, TC_SHAPE(all->count, p->k, p->n));
    tc_tensor y = test_tensor(p->dtype, TC_SHAPE(all->count, p->m, p->n));
    bench_launch(&tc_op_mat_mul, &(tc_args){.in = {&a, &b}, .out = {&y}});
    for (size_t i = 0; i < all->count; i += all->count / 4 + 1) {
        const tc_tensor *whole[] = {&a, &b, &y};
        tc_tensor one[3];
        for (size_t t = 0; t < COUNT_OF(one); t++)
            one[t] =
                tc_tensor_wrap((char *)whole[t]->data + i * tc_tensor_bytes(whole[t]) / all->count,
                               p->dtype, TC_SHAPE(whole[t]->shape.dim[1], whole[t]->shape.dim[2]));
        check_product(p, &one[0], &one[1], &one[2]);
    }
}

static const product through_cblas[] = {
    {"cblas_sgemm_4x4x4", TC_F32, 4, 4, 4, .trans_b = false},
    {"cblas_sgemm_128x128x128", TC_F32, 128, 128, 128, .trans_b = false},
};

static const product others[] = {
    {"hgemm_f16acc_128x128x128", TC_F16, 128, 128, 128, .f16_sums = true},
    {"hgemm_f32acc_128x128x128", TC_F16, 128, 128, 128, .f16_sums = false},
    {"sgemm_nn_320x320x320", TC_F32, 320, 320, 320, .trans_b = false},
    {"sgemm_nn_512x8x64", TC_F32, 512, 8, 64, .trans_b = false},
    {"sgemm_nt_25x33x24", TC_F32, 25, 33, 24, .trans_b = true},
    {"sgemv_t_64x64", TC_F32, 64, 1, 64, .trans_a = true},
    {"sgemv_t_64x172", TC_F32, 172, 1, 64, .trans_a = true},
};

/* Such a product is there for its cached cycles, which only the X60 has. */
static bool is_long(const product *p)
{
    return p->m * p->k >= 512 * 512 || p->n * p->k >= 512 * 512;
}

static void register_product(const product *p)
{
    bench_register((workload){p->name, 1, p->n == 1 ? run_gemv : run_gemm, p});
}

/* Seeded shapes with each side from 24 to 200, in all four transpose forms. */
static void register_sweep(void)
{
    enum { SHAPES = 30, FORMS = 4 };
    test_seed("sweep");
    for (int shape = 0; shape < SHAPES; shape++) {
        size_t m = test_between(24, 200), n = test_between(24, 200), k = test_between(24, 200);
        for (int form = 0; form < FORMS; form++) {
            product p = {"", TC_F32, m, n, k, .trans_a = form / 2, .trans_b = form % 2};
            snprintf(p.name, sizeof p.name, "%c%c_%zux%zux%zu", "nt"[p.trans_a], "nt"[p.trans_b], m,
                     n, k);
            bench_register_shape("gemm", p.name, (uint64_t)m * n * k, run_gemm, &p, sizeof p);
        }
    }
}

/* Batches of small products, and products with a vector either way round. */
static void register_other_sweeps(void)
{
    enum { SHAPES = 24, BATCH_MACS = 100000 };
    char name[32];
    for (int shape = 0; shape < SHAPES; shape++) {
        batch all = {0, {"", TC_F32, .m = test_between(4, 32)}};
        all.each.n = test_between(4, 32);
        all.each.k = test_between(4, 32);
        const size_t each = all.each.m * all.each.n * all.each.k;
        all.count = BATCH_MACS / each + 2;
        snprintf(name, sizeof name, "%zux%zux%zux%zu", all.count, all.each.m, all.each.n,
                 all.each.k);
        bench_register_shape("bmm", name, all.count * each, run_batch, &all, sizeof all);

        product p = {"", TC_F32, .m = test_between(8, 400), .n = 1, .trans_a = shape % 2};
        p.k = test_between(8, 1200);
        snprintf(name, sizeof name, "%c_%zux%zu", "nt"[p.trans_a], p.m, p.k);
        bench_register_shape("gemv", name, p.m * p.k, run_gemv, &p, sizeof p);
    }
}

WORKLOADS(matmul)
{
    static const batch small = {64, {"bmm_f32_64x8x8x8", TC_F32, 8, 8, 8, .trans_b = false}};
    bench_register((workload){small.each.name, 1, run_batch, &small});
    for (size_t i = 0; i < COUNT_OF(blas_products); i++)
        if (!is_long(&blas_products[i]) || bench_sweeps())
            register_product(&blas_products[i]);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        register_product(&others[i]);
    for (size_t i = 0; i < COUNT_OF(through_cblas); i++)
        bench_register((workload){through_cblas[i].name, 1, run_cblas, &through_cblas[i]});
    static const product shared = {
        "sgemm_nn_256x256x256_8_harts", TC_F32, 256, 256, 256, .trans_b = false};
    bench_register((workload){shared.name, 8, run_gemm, &shared});
    if (bench_sweeps()) {
        register_sweep();
        register_other_sweeps();
    }
}
