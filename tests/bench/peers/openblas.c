/* The BLAS workloads on Debian's OpenBLAS, through its Fortran interface: the names of its C one
 * are tilecore's too. */
#include <malloc.h>
#include <string.h>

#include "../bench.h"
#include "../matmul_workloads.h"

typedef void gemm_routine(const char *trans_a, const char *trans_b, const int *m, const int *n,
                          const int *k, const void *alpha, const void *a, const int *lda,
                          const void *b, const int *ldb, const void *beta, void *c, const int *ldc);
gemm_routine sgemm_, dgemm_;
void sgemv_(const char *trans, const int *m, const int *n, const float *alpha, const float *a,
            const int *lda, const float *x, const int *incx, const float *beta, float *y,
            const int *incy);

/* Picks the kernels for this VLEN. Linux would call it when loading the library. */
void gotoblas_dynamic_init(void);
const char *gotoblas_corename(void);
void *gotoblas;

/* These stand in for OpenBLAS's allocator, which needs Linux. Its buffer then costs it nothing. */
static void *buffer;

void *blas_memory_alloc(int position)
{
    (void)position;
    return buffer;
}

void blas_memory_free(void *memory)
{
    (void)memory;
}

/* It asks the kernel whether there is a vector unit: by a call that fails here, and then by this.
 */
long syscall(long number, ...)
{
    (void)number;
    return -1;
}

unsigned long getauxval(unsigned long type)
{
    (void)type;
    return 1UL << ('V' - 'A');
}

/* It announces its choice here, which run() checks instead. */
void openblas_warning(int verbosity, const char *message)
{
    (void)verbosity;
    (void)message;
}

/* glibc's names, which it calls only to word a message. */
int __printf_chk(int flag, const char *format, ...)
{
    (void)flag;
    FAIL("OpenBLAS says: %s", format);
}

void __assert_fail(const char *assertion, const char *file, unsigned line, const char *function)
{
    test_fail(file, (int)line, "%s: %s is false", function, assertion);
}

/* Fortran's matrices lie by columns, so it is asked for y' = b' a'. */
static void run(const void *parameters)
{
    const product *p = parameters;
    CHECK(strstr(gotoblas_corename(), "zvl")); /* and not its scalar kernels */
    tc_tensor a = bench_tensor(p->dtype, TC_SHAPE(p->m * p->k));
    tc_tensor b = bench_tensor(p->dtype, TC_SHAPE(p->k * p->n));
    tc_tensor y = bench_tensor(p->dtype, TC_SHAPE(p->m * p->n));
    tc_tensor one = test_tensor_of(p->dtype, TC_SHAPE(), (double[]){1});
    tc_tensor zero = test_tensor_of(p->dtype, TC_SHAPE(), (double[]){0});
    const int m = (int)p->m, n = (int)p->n, k = (int)p->k, unit = 1;
    const int lda = p->trans_a ? m : k, ldb = p->trans_b ? k : n;
    gemm_routine *gemm = p->dtype == TC_F32 ? sgemm_ : dgemm_;
    if (n == 1)
        BENCH_TWICE(sgemv_(p->trans_a ? "N" : "T", &lda, p->trans_a ? &k : &m, one.data, a.data,
                           &lda, b.data, &unit, zero.data, y.data, &unit));
    else
        BENCH_TWICE(gemm(p->trans_b ? "T" : "N", p->trans_a ? "T" : "N", &n, &m, &k, one.data,
                         b.data, &ldb, a.data, &lda, zero.data, y.data, &n));
    check_product(p, &a, &b, &y);
}

WORKLOADS(openblas)
{
    enum { BUFFER_BYTES = 32 << 20, PAGE_BYTES = 4096 };
    gotoblas_dynamic_init();
    buffer = memalign(PAGE_BYTES, BUFFER_BYTES);
    for (size_t i = 0; i < COUNT_OF(blas_products); i++)
        bench_register((workload){blas_products[i].name, 1, run, &blas_products[i]});
}
