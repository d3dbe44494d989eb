/* The routines of level 1, on vectors alone. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "kernels/blas/strided.h"
#include "kernels/ops/axes.h"
#include "kernels/ops/sizes.h"
#include "kernels/vector/dispatch.h"

/* Takes what was found in some elements into what was found in others. */
typedef void merger(tc_finding *whole, tc_finding part);

/* It has `update`, or else `reduce` and `merge`. */
typedef struct method {
    tc_dtype dtype;
    tc_vector_update *update;
    tc_vector_reduction *reduce;
    merger *merge;
} method;

/* The tiling data. */
typedef struct request {
    method how;
    double alpha, beta;
} request;

/* The sweep's operands. A reduction has only the first two: its outputs hold each block's finding.
 */
enum { X, Y, Z, W };

typedef struct share {
    const request *request;
    tc_finding found;
} share;

static void add(tc_finding *whole, tc_finding part)
{
    whole->value += part.value;
}

/* A finding starts as zero at position 0, which is right if nothing is larger. */
static __attribute__((unused)) void keep_first_largest(tc_finding *whole, tc_finding part)
{
    if (part.value > whole->value ||
        (part.value == whole->value && part.position < whole->position))
        *whole = part;
}

static void compute(void *state, const tc_step *step)
{
    share *mine = state;
    const request *r = mine->request;
    const tc_tile *tile = step->tile;
    tc_vectors v = {.x = vector_of_input(tile[X], r->how.dtype),
                    .y = vector_of_input(tile[Y], r->how.dtype),
                    .alpha = r->alpha,
                    .beta = r->beta,
                    .count = tile[X].cols};
    if (r->how.update) {
        v.z = (tc_strided){tc_tile_mutable_data(tile[Z]), v.x.step};
        if (step->sweep->operands > W)
            v.w = (tc_strided){tc_tile_mutable_data(tile[W]), v.x.step};
        r->how.update(&v);
    } else {
        tc_finding part = r->how.reduce(&v);
        part.position += step->index[0];
        r->how.merge(&mine->found, part);
    }
}

static void kernel(const tc_block *block)
{
    share mine = {.request = block->tiling};
    tc_sweep_run(block->sweep, block, compute, &mine);
    if (mine.request->how.reduce) {
        tc_global_set(tc_output(0), (ptrdiff_t)block->index, mine.found.value);
        tc_global_set(tc_output(1), (ptrdiff_t)block->index, (double)mine.found.position);
    }
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    const request *r = call->op->data;
    *TC_TILING_DATA(tiling, request) = *r;
    const tc_shape *shape = &call->args.in[0]->shape;
    unsigned last = r->how.reduce ? Y : call->args.out[1] ? W : Z;
    tc_sweep sweep = {.call = call,
                      .operands = last + 1,
                      .blocks = blocks_for(shape->dim[0]),
                      .repeatable = r->how.merge == add,
                      .operand = {{.port = TC_INPUT(0), .flags = TC_READ_FIRST, .cols = TC_AXES(0)},
                                  {.port = TC_INPUT(1), .flags = TC_READ_FIRST, .cols = TC_AXES(0)},
                                  {.port = TC_OUTPUT(0), .cols = TC_AXES(0)},
                                  {.port = TC_OUTPUT(1), .cols = TC_AXES(0)}}};
    tc_add_broadcast_axes(&sweep, shape, 1);
    TC_TRY(tc_sweep_plan(&sweep, tiling));
    tiling->blocks = blocks_for(shape->dim[0]); /* Each has a finding to write. */
    return TC_OK;
}

static bool launch(const method *how, const tc_vectors *v, tc_tensor z, tc_tensor w)
{
    static const tc_port inputs[] = {
        {.name = "x", .types = TC_FLOATS}, {.name = "y", .flags = TC_OPTIONAL}, {0}};
    static const tc_port outputs[] = {
        {.name = "z"},
        {.name = "w", .types = TC_FLOATS | TC_TYPE(TC_I32), .flags = TC_OPTIONAL},
        {0}};
    const tc_op op = {.name = "cblas",
                      .inputs = inputs,
                      .outputs = outputs,
                      .strided = true,
                      .in_place = UINT32_MAX,
                      .infer = tc_blas_infer,
                      .tiling = tile,
                      .kernel = kernel,
                      .data = &(request){*how, v->alpha, v->beta}};
    tc_tensor x = tensor_of_vector(v->x, how->dtype, v->count);
    tc_tensor y = tensor_of_vector(v->y, how->dtype, v->count);
    return tc_blas_launch(
        &op, &(tc_args){.in = {&x, y.data ? &y : NULL}, .out = {&z, w.data ? &w : NULL}});
}

/* An output with an increment of zero overlaps itself, so its launch is refused. */
static __attribute__((noinline, unused)) bool
update_on_all_harts(tc_dtype dtype, tc_vector_update *loop, const tc_vectors *v)
{
    return launch(&(method){dtype, .update = loop}, v, tensor_of_vector(v->z, dtype, v->count),
                  tensor_of_vector(v->w, dtype, v->count));
}

INLINE void update(tc_dtype dtype, tc_vector_update *loop, const tc_vectors *v)
{
    if (!is_worth_sharing(v->count) || !update_on_all_harts(dtype, loop, v))
        loop(v);
}

static __attribute__((noinline, unused)) tc_finding reduce_on_all_harts(const method *how,
                                                                        const tc_vectors *v)
{
    const size_t blocks = blocks_for(v->count);
    double values[blocks];
    int32_t positions[blocks];
    memset(values, 0, sizeof values);
    memset(positions, 0, sizeof positions);
    if (!launch(how, v, tc_tensor_wrap(values, how->dtype, TC_SHAPE(blocks)),
                tc_tensor_wrap(positions, TC_I32, TC_SHAPE(blocks))))
        return how->reduce(v);
    tc_finding whole = {0};
    for (size_t block = 0; block < blocks; block++)
        how->merge(&whole, (tc_finding){tc_element_get(values, how->dtype, (ptrdiff_t)block),
                                        (size_t)positions[block]});
    return whole;
}

INLINE tc_finding reduce(tc_dtype dtype, tc_vector_reduction *loop, merger *merge,
                         const tc_vectors *v)
{
    if (is_worth_sharing(v->count))
        return reduce_on_all_harts(&(method){dtype, .reduce = loop, .merge = merge}, v);
    return loop(v);
}

/* Squares seldom leave the type's range. If their sum does, a second pass scales by a power of two:
 * `shrink` makes room for 2^31 of the largest numbers, and `grow` makes every square normal.
 * Above `least`, the squares that underflowed cannot add up to a rounding error. */
INLINE double norm(tc_dtype dtype, tc_vector_reduction *dot, tc_vectors *v, double least,
                   double most, double shrink, double grow)
{
    double sum = reduce(dtype, dot, add, v).value;
    if (sum < least || sum > most) {
        v->alpha = sum < least ? grow : shrink;
        return sqrt(reduce(dtype, dot, add, v).value) / v->alpha;
    }
    return sqrt(sum);
}

#define VECTOR(array, count, increment) vector_at(array, count, increment, sizeof *(array))

#define UPDATES(letter, real, type, suffix)                                                        \
    void cblas_##letter##axpy(int n, real alpha, const real *x, int incx, real *y, int incy)       \
    {                                                                                              \
        if (n <= 0 || alpha == 0)                                                                  \
            return;                                                                                \
        tc_strided xs = VECTOR(x, n, incx), ys = VECTOR(y, n, incy);                               \
        update(type, tc_axpy_##suffix,                                                             \
               &(tc_vectors){.x = xs, .y = ys, .z = ys, .alpha = alpha, .count = (size_t)n});      \
    }                                                                                              \
    void cblas_##letter##scal(int n, real alpha, real *x, int incx)                                \
    {                                                                                              \
        if (n <= 0 || incx <= 0 || alpha == 1)                                                     \
            return;                                                                                \
        tc_strided xs = VECTOR(x, n, incx);                                                        \
        update(type, tc_axpy_##suffix,                                                             \
               &(tc_vectors){.x = xs, .z = xs, .alpha = alpha, .count = (size_t)n});               \
    }                                                                                              \
    void cblas_##letter##copy(int n, const real *x, int incx, real *y, int incy)                   \
    {                                                                                              \
        if (n <= 0)                                                                                \
            return;                                                                                \
        tc_strided xs = VECTOR(x, n, incx), ys = VECTOR(y, n, incy);                               \
        update(type, tc_assign_##suffix, &(tc_vectors){.x = xs, .z = ys, .count = (size_t)n});     \
    }                                                                                              \
    void cblas_##letter##swap(int n, real *x, int incx, real *y, int incy)                         \
    {                                                                                              \
        if (n <= 0)                                                                                \
            return;                                                                                \
        tc_strided xs = VECTOR(x, n, incx), ys = VECTOR(y, n, incy);                               \
        update(type, tc_assign_##suffix,                                                           \
               &(tc_vectors){.x = xs, .y = ys, .z = ys, .w = xs, .count = (size_t)n});             \
    }                                                                                              \
    void cblas_##letter##rot(int n, real *x, int incx, real *y, int incy, real c, real s)          \
    {                                                                                              \
        if (n <= 0)                                                                                \
            return;                                                                                \
        tc_strided xs = VECTOR(x, n, incx), ys = VECTOR(y, n, incy);                               \
        update(type, tc_rotate_##suffix,                                                           \
               &(tc_vectors){xs, ys, xs, ys, .alpha = c, .beta = s, .count = (size_t)n});          \
    }

#define REDUCTIONS(letter, real, type, suffix, ...)                                                \
    real cblas_##letter##dot(int n, const real *x, int incx, const real *y, int incy)              \
    {                                                                                              \
        if (n <= 0)                                                                                \
            return 0;                                                                              \
        tc_vectors v = {VECTOR(x, n, incx), VECTOR(y, n, incy), .alpha = 1, .count = (size_t)n};   \
        return (real)reduce(type, tc_dot_##suffix, add, &v).value;                                 \
    }                                                                                              \
    real cblas_##letter##nrm2(int n, const real *x, int incx)                                      \
    {                                                                                              \
        if (n <= 0)                                                                                \
            return 0;                                                                              \
        tc_vectors v = {VECTOR(x, n, incx), .alpha = 1, .count = (size_t)n};                       \
        return (real)norm(type, tc_dot_##suffix, &v, __VA_ARGS__);                                 \
    }                                                                                              \
    real cblas_##letter##asum(int n, const real *x, int incx)                                      \
    {                                                                                              \
        if (n <= 0 || incx <= 0)                                                                   \
            return 0;                                                                              \
        tc_vectors v = {VECTOR(x, n, incx), .count = (size_t)n};                                   \
        return (real)reduce(type, tc_asum_##suffix, add, &v).value;                                \
    }                                                                                              \
    CBLAS_INDEX cblas_i##letter##amax(int n, const real *x, int incx)                              \
    {                                                                                              \
        /* Netlib starts from the first element, and nothing is greater than NaN. */               \
        if (n <= 1 || incx <= 0 || isnan(x[0]))                                                    \
            return 0;                                                                              \
        tc_vectors v = {VECTOR(x, n, incx), .count = (size_t)n};                                   \
        return reduce(type, tc_amax_##suffix, keep_first_largest, &v).position;                    \
    }

IF_F32(UPDATES(s, float, TC_F32, f32))
IF_F64(UPDATES(d, double, TC_F64, f64))
IF_F32(REDUCTIONS(s, float, TC_F32, f32, 0x1p-90, FLT_MAX, 0x1p-82, 0x1p+100))
IF_F64(REDUCTIONS(d, double, TC_F64, f64, 0x1p-980, DBL_MAX, 0x1p-530, 0x1p+600))
