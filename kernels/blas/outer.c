/* GER. It is not a product of depth 1, which would multiply by the zeros that Netlib skips. */
#include "kernels/blas/arguments.h"
#include "kernels/blas/strided.h"
#include "kernels/vector/dispatch.h"

typedef struct method {
    tc_dtype dtype;
    tc_matrix_update *update;
    double alpha;
} method;

/* The sweep's operands, of which the first three are also the input ports; and its axes. */
enum { X, Y, FROM, TO, OPERANDS };
enum { COLS, ROWS, AXES };

static void compute(void *state, const tc_step *step)
{
    const method *m = state;
    const tc_tile *tile = step->tile;
    m->update(&(tc_outer_product){.to = tc_grid_at(tc_tile_mutable_data(tile[TO]), &tile[TO]),
                                  .from = tc_grid_at(tc_tile_data(tile[FROM]), &tile[FROM]),
                                  .x = vector_of_input(tile[X], m->dtype),
                                  .y = vector_of_input(tile[Y], m->dtype),
                                  .rows = step->count[ROWS],
                                  .cols = step->count[COLS],
                                  .alpha = m->alpha});
}

static void kernel(const tc_block *block)
{
    method m = *(const method *)block->tiling;
    tc_sweep_run(block->sweep, block, compute, &m);
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    *TC_TILING_DATA(tiling, method) = *(const method *)call->op->data;
    const tc_tensor *x = call->args.in[X], *y = call->args.in[Y], *a = call->args.in[FROM];
    tc_sweep sweep = {
        .call = call,
        .axes = AXES,
        .operands = OPERANDS,
        .blocks = blocks_for(tc_tensor_count(a)),
        .length = {[COLS] = a->shape.dim[1], [ROWS] = a->shape.dim[0]},
        .operand = {
            [X] = {.port = TC_INPUT(X), .cols = TC_AXES(ROWS), .stride[ROWS] = x->stride[0]},
            [Y] = {.port = TC_INPUT(Y), .cols = TC_AXES(COLS), .stride[COLS] = y->stride[0]},
            [TO] = {.port = TC_OUTPUT(0),
                    .cols = TC_AXES(COLS),
                    .rows = TC_AXES(ROWS),
                    .stride = {[COLS] = 1, [ROWS] = a->stride[0]}}}};
    sweep.operand[FROM] = sweep.operand[TO];
    sweep.operand[FROM].port = TC_INPUT(FROM);
    sweep.operand[FROM].flags = TC_READ_FIRST;
    return tc_sweep_plan(&sweep, tiling);
}

static __attribute__((noinline)) bool launch(const char *routine, method m,
                                             const tc_outer_product *p)
{
    static const tc_port inputs[] = {
        {.name = "x", .types = TC_FLOATS}, {.name = "y"}, {.name = "A"}, {0}};
    static const tc_port outputs[] = {{.name = "A"}, {0}};
    const tc_op op = {.name = routine,
                      .inputs = inputs,
                      .outputs = outputs,
                      .strided = true,
                      .in_place = 1 << FROM,
                      .infer = tc_blas_infer,
                      .tiling = tile,
                      .kernel = kernel,
                      .data = &m};
    tc_tensor x = tensor_of_vector(p->x, m.dtype, p->rows);
    tc_tensor y = tensor_of_vector(p->y, m.dtype, p->cols);
    tc_tensor a = {
        p->to.start, m.dtype, TC_SHAPE(p->rows, p->cols), {p->to.row_step / p->to.col_step, 1}};
    return tc_blas_launch(&op, &(tc_args){.in = {&x, &y, &a}, .out = {&a}});
}

INLINE void ger(const char *routine, method how, size_t size, CBLAS_LAYOUT layout, int m, int n,
                const void *x, int incx, const void *y, int incy, void *a, int lda)
{
    bool by_rows = layout == CblasRowMajor;
    if (!among(routine, 1, "layout", (int)layout, CblasRowMajor, CblasColMajor) ||
        !at_least(routine, 2, "M", m, 0) || !at_least(routine, 3, "N", n, 0) ||
        !is_increment(routine, 6, "incX", incx) || !is_increment(routine, 8, "incY", incy) ||
        !at_least(routine, 10, "lda", lda, MAX(1, by_rows ? n : m)))
        return;
    if (m == 0 || n == 0 || how.alpha == 0)
        return;
    /* A column-major A is the row-major transpose, to which y x' is added. */
    tc_strided down = vector_at(x, m, incx, size), across = vector_at(y, n, incy, size);
    tc_grid stored = {a, lda * (ptrdiff_t)size, (ptrdiff_t)size};
    tc_outer_product p = {.to = stored,
                          .from = stored,
                          .x = by_rows ? down : across,
                          .y = by_rows ? across : down,
                          .rows = (size_t)(by_rows ? m : n),
                          .cols = (size_t)(by_rows ? n : m),
                          .alpha = how.alpha};
    if (!is_worth_sharing(p.rows * p.cols) || !launch(routine, how, &p))
        how.update(&p);
}

#define ROUTINE(letter, real, type, suffix)                                                        \
    void cblas_##letter##ger(CBLAS_LAYOUT layout, int m, int n, real alpha, const real *x,         \
                             int incx, const real *y, int incy, real *a, int lda)                  \
    {                                                                                              \
        ger(__func__, (method){type, tc_add_outer_##suffix, alpha}, sizeof(real), layout, m, n, x, \
            incx, y, incy, a, lda);                                                                \
    }

IF_F32(ROUTINE(s, float, TC_F32, f32))
IF_F64(ROUTINE(d, double, TC_F64, f64))
