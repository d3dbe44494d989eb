/* GEMM and GEMV. */
#include <sys/param.h>

#include "kernels/blas/arguments.h"
#include "kernels/ops/matmul/driver.h"
#include "kernels/vector/dispatch.h"

/* Multiplications that repay planning a launch: to share them, or only to stage their operands. */
enum { WORTH_SHARING = 1 << 17, WORTH_STAGING = 1 << 20 };

typedef struct request {
    const char *routine;
    const tc_product_kernels *kernels;
    double alpha, beta;
    tc_product product;
} request;

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    const request *r = call->op->data;
    const tc_product *p = &r->product;
    tc_sweep sweep = {0};
    tc_begin_products(&sweep, call, tiling, r->kernels,
                      (tc_product_size){p->rows, p->cols, p->depth}, r->alpha, r->beta);
    tc_take_matrix(&sweep, A, call->args.in[PORT_A], false);
    tc_take_matrix(&sweep, B, call->args.in[PORT_B], false);
    tc_take_matrix(&sweep, Y, call->args.out[0], false);
    tc_take_matrix(&sweep, C, call->args.out[0], false);
    return tc_plan_products(&sweep, tiling);
}

static tc_tensor tensor_of(const request *r, tc_grid grid, size_t rows, size_t cols)
{
    unsigned shift = r->kernels->element_shift;
    return (tc_tensor){grid.start,
                       tc_type_of_sums(r->kernels),
                       TC_SHAPE(rows, cols),
                       {grid.row_step >> shift, grid.col_step >> shift}};
}

static __attribute__((noinline)) bool launch(const request *r)
{
    static const tc_port inputs[] = {
        {.name = "A", .types = TC_FLOATS}, {.name = "B"}, {.name = "C", .flags = TC_OPTIONAL}, {0}};
    static const tc_port outputs[] = {{.name = "Y"}, {0}};
    const tc_op op = {.name = r->routine,
                      .inputs = inputs,
                      .outputs = outputs,
                      .strided = true,
                      .in_place = 1 << PORT_C,
                      .infer = tc_blas_infer,
                      .tiling = tile,
                      .data = r};
    const tc_product *p = &r->product;
    tc_tensor a = tensor_of(r, p->a, p->rows, p->depth), b = tensor_of(r, p->b, p->depth, p->cols);
    tc_tensor y = tensor_of(r, p->y, p->rows, p->cols);
    return tc_blas_launch(&op, &(tc_args){.in = {&a, &b, r->beta != 0 ? &y : NULL}, .out = {&y}});
}

/* For a product with a, b, y and the sizes set. The elements in a row of y are adjacent. */
INLINE void carry_out(request *r)
{
    tc_product *p = &r->product;
    if (r->alpha == 0)
        p->depth = 0;
    if (p->rows == 0 || p->cols == 0 || (p->depth == 0 && r->beta == 1))
        return;
    uint64_t results = (uint64_t)p->rows * p->cols;
    unsigned worthwhile = tc_this_device.workers > 1 ? WORTH_SHARING : WORTH_STAGING;
    if (MIN(results, worthwhile) * p->depth >= worthwhile && launch(r))
        return;
    p->alpha = tc_factor_for(r->kernels, r->alpha);
    p->beta = tc_factor_for(r->kernels, r->beta);
    p->scaled = r->alpha != 1 && p->depth > 0;
    if (r->beta != 0)
        p->c = p->y;
    tc_choose_form(r->kernels, p);
    tc_pack_and_multiply(r->kernels, p);
}

/* Whether the elements in a row of op(A) are adjacent. */
INLINE bool lies_by_rows(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transpose)
{
    return (layout == CblasRowMajor) == (transpose == CblasNoTrans);
}

INLINE tc_grid matrix_at(const request *r, const void *data, int leading, bool by_rows)
{
    ptrdiff_t size = 1 << r->kernels->element_shift;
    return (tc_grid){(char *)data, by_rows ? leading * size : size,
                     by_rows ? size : leading * size};
}

INLINE tc_grid column_at(const request *r, const void *data, int count, int increment)
{
    size_t size = (size_t)1 << r->kernels->element_shift;
    return matrix_at(r, tc_blas_first(data, count, increment, size), increment, true);
}

INLINE void gemm(request *r, CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans_a, CBLAS_TRANSPOSE trans_b,
                 int m, int n, int k, const void *a, int lda, const void *b, int ldb, void *c,
                 int ldc)
{
    bool a_by_rows = lies_by_rows(layout, trans_a), b_by_rows = lies_by_rows(layout, trans_b);
    bool c_by_rows = layout == CblasRowMajor;
    if (!among(r->routine, 1, "layout", (int)layout, CblasRowMajor, CblasColMajor) ||
        !among(r->routine, 2, "TransA", (int)trans_a, CblasNoTrans, CblasConjTrans) ||
        !among(r->routine, 3, "TransB", (int)trans_b, CblasNoTrans, CblasConjTrans) ||
        !at_least(r->routine, 4, "M", m, 0) || !at_least(r->routine, 5, "N", n, 0) ||
        !at_least(r->routine, 6, "K", k, 0) ||
        !at_least(r->routine, 9, "lda", lda, MAX(1, a_by_rows ? k : m)) ||
        !at_least(r->routine, 11, "ldb", ldb, MAX(1, b_by_rows ? n : k)) ||
        !at_least(r->routine, 14, "ldc", ldc, MAX(1, c_by_rows ? n : m)))
        return;
    tc_product *p = &r->product;
    p->a = matrix_at(r, a, lda, a_by_rows);
    p->b = matrix_at(r, b, ldb, b_by_rows);
    p->y = matrix_at(r, c, ldc, c_by_rows);
    p->rows = (size_t)m;
    p->cols = (size_t)n;
    p->depth = (size_t)k;
    if (!c_by_rows)
        tc_transpose_product(p);
    carry_out(r);
}

INLINE void gemv(request *r, CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans_a, int m, int n,
                 const void *a, int lda, const void *x, int incx, void *y, int incy)
{
    if (!among(r->routine, 1, "layout", (int)layout, CblasRowMajor, CblasColMajor) ||
        !among(r->routine, 2, "TransA", (int)trans_a, CblasNoTrans, CblasConjTrans) ||
        !at_least(r->routine, 3, "M", m, 0) || !at_least(r->routine, 4, "N", n, 0) ||
        !at_least(r->routine, 7, "lda", lda, MAX(1, layout == CblasRowMajor ? n : m)) ||
        !is_increment(r->routine, 9, "incX", incx) || !is_increment(r->routine, 12, "incY", incy))
        return;
    if (m == 0 || n == 0) /* Unlike GEMM with no terms, Netlib's GEMV then leaves y unscaled. */
        return;
    int rows = trans_a == CblasNoTrans ? m : n, depth = trans_a == CblasNoTrans ? n : m;
    tc_product *p = &r->product;
    p->a = matrix_at(r, a, lda, lies_by_rows(layout, trans_a));
    p->b = column_at(r, x, depth, incx);
    p->y = column_at(r, y, rows, incy);
    p->rows = (size_t)rows;
    p->cols = 1;
    p->depth = (size_t)depth;
    carry_out(r);
}

/* Field by field: clearing the whole request would take as long as a small product. */
INLINE void begin(request *r, const char *routine, const tc_product_kernels *kernels, double alpha,
                  double beta)
{
    r->routine = routine;
    r->kernels = kernels;
    r->alpha = alpha;
    r->beta = beta;
    r->product.c = r->product.begun = (tc_grid){0};
    r->product.wide_y = r->product.by_dots = false;
}

#define ROUTINES(letter, real, family)                                                             \
    void cblas_##letter##gemm(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans_a,                        \
                              CBLAS_TRANSPOSE trans_b, int m, int n, int k, real alpha,            \
                              const real *a, int lda, const real *b, int ldb, real beta, real *c,  \
                              int ldc)                                                             \
    {                                                                                              \
        request r;                                                                                 \
        begin(&r, __func__, &(family), alpha, beta);                                               \
        gemm(&r, layout, trans_a, trans_b, m, n, k, a, lda, b, ldb, c, ldc);                       \
    }                                                                                              \
    void cblas_##letter##gemv(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans_a, int m, int n,          \
                              real alpha, const real *a, int lda, const real *x, int incx,         \
                              real beta, real *y, int incy)                                        \
    {                                                                                              \
        request r;                                                                                 \
        begin(&r, __func__, &(family), alpha, beta);                                               \
        gemv(&r, layout, trans_a, m, n, a, lda, x, incx, y, incy);                                 \
    }

IF_F32(ROUTINES(s, float, tc_product_f32))
IF_F64(ROUTINES(d, double, tc_product_f64))
