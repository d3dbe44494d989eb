/* AXPY, SCAL, DOT and NRM2. */
#include <float.h>
#include <math.h>
#include <tilecore/sweep.h>

#include "kernels/blas/blas.h"
#include "kernels/ops/axes.h"
#include "kernels/ops/sizes.h"
#include "kernels/vector/dispatch.h"
#include "kernels/vector/matmul/level1.h"

#define INLINE static inline __attribute__((always_inline))

/* Elements that repay planning a launch, and waking one more worker. */
enum { WORTH_SHARING = 1 << 15, LEAST_PER_BLOCK = 1 << 12 };

/* z = alpha x + y if it has `axpy`, and otherwise the dot product of x and y, scaled by alpha. */
typedef struct request {
    tc_dtype dtype;
    tc_axpy *axpy;
    tc_dot *dot;
    double alpha;
    tc_strided x, y; /* y is absent if it starts at null. z is y, or else x. */
    size_t count;
} request;

enum { X, Y, Z };

typedef struct share {
    const request *request;
    double sum;
} share;

static void compute(void *state, const tc_step *step)
{
    share *mine = state;
    const request *r = mine->request;
    const tc_tile *tile = step->tile;
    ptrdiff_t size = (ptrdiff_t)tc_dtype_size(r->dtype);
    tc_strided x = {(char *)tc_tile_data(tile[X]), size}, y = {(char *)tc_tile_data(tile[Y]), size};
    if (r->axpy)
        r->axpy((tc_strided){tc_tile_mutable_data(tile[Z]), size}, r->alpha, x, y, tile[X].cols);
    else
        mine->sum += r->dot(r->alpha, x, y.first ? y : x, tile[X].cols);
}

static void kernel(const tc_block *block)
{
    share mine = {block->tiling, 0};
    tc_sweep_run(block->sweep, block, compute, &mine);
    if (mine.request->dot)
        tc_global_set(tc_output(0), (ptrdiff_t)block->index, mine.sum);
}

static size_t blocks_for(const request *r)
{
    return MIN(r->count / LEAST_PER_BLOCK, tc_this_device.workers);
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    const request *r = call->op->data;
    *TC_TILING_DATA(tiling, request) = *r;
    tc_sweep sweep = {.call = call,
                      .operands = r->axpy ? Z + 1 : Z,
                      .blocks = blocks_for(r),
                      .repeatable = !r->axpy,
                      .operand = {{.port = TC_INPUT(0), .flags = TC_READ_FIRST, .cols = TC_AXES(0)},
                                  {.port = TC_INPUT(1), .flags = TC_READ_FIRST, .cols = TC_AXES(0)},
                                  {.port = TC_OUTPUT(0), .cols = TC_AXES(0)}}};
    tc_add_broadcast_axes(&sweep, &call->args.in[0]->shape, 1);
    TC_TRY(tc_sweep_plan(&sweep, tiling));
    tiling->blocks = blocks_for(r); /* Each has an element of the sums to write. */
    return TC_OK;
}

static tc_tensor tensor_of(const request *r, tc_strided vector)
{
    return (tc_tensor){vector.first,
                       r->dtype,
                       TC_SHAPE(r->count),
                       {vector.step / (ptrdiff_t)tc_dtype_size(r->dtype)}};
}

static bool launch(const request *r, tc_tensor z)
{
    static const tc_port inputs[] = {
        {.name = "x", .types = TC_FLOATS}, {.name = "y", .flags = TC_OPTIONAL}, {0}};
    static const tc_port outputs[] = {{.name = "z"}, {0}};
    const tc_op op = {.name = "cblas",
                      .inputs = inputs,
                      .outputs = outputs,
                      .strided = true,
                      .in_place = UINT32_MAX,
                      .infer = tc_blas_infer,
                      .tiling = tile,
                      .kernel = kernel,
                      .data = r};
    tc_tensor x = tensor_of(r, r->x), y = tensor_of(r, r->y);
    return tc_blas_launch(&op, &(tc_args){.in = {&x, y.data ? &y : NULL}, .out = {&z}});
}

INLINE bool is_worth_sharing(const request *r)
{
    return r->count >= WORTH_SHARING && tc_this_device.workers > 1;
}

INLINE void combine(const request *r)
{
    tc_strided z = r->y.first ? r->y : r->x;
    if (!is_worth_sharing(r) || !launch(r, tensor_of(r, z)))
        r->axpy(z, r->alpha, r->x, r->y, r->count);
}

static __attribute__((noinline, unused)) bool sum_on_all_harts(const request *r, double *sum)
{
    double room[tc_this_device.workers];
    room[0] = 0;
    if (!launch(r, tc_tensor_wrap(room, r->dtype, TC_SHAPE(blocks_for(r)))))
        return false;
    for (size_t block = 0; block < blocks_for(r); block++)
        *sum += tc_element_get(room, r->dtype, (ptrdiff_t)block);
    return true;
}

INLINE double sum_products(const request *r)
{
    double sum = 0;
    if (is_worth_sharing(r) && sum_on_all_harts(r, &sum))
        return sum;
    return r->dot(r->alpha, r->x, r->y.first ? r->y : r->x, r->count);
}

/* Squares seldom leave the type's range. If their sum does, a second pass scales by a power of two:
 * `shrink` makes room for 2^31 of the largest numbers, and `grow` makes every square normal.
 * Above `least`, the squares that underflowed cannot add up to a rounding error. */
INLINE double norm(request *r, double least, double most, double shrink, double grow)
{
    double sum = sum_products(r);
    if (sum < least || sum > most) {
        r->alpha = sum < least ? grow : shrink;
        return sqrt(sum_products(r)) / r->alpha;
    }
    return sqrt(sum);
}

#define VECTOR(array, increment)                                                                   \
    {tc_blas_first(array, n, increment, sizeof *(array)), (increment) * (ptrdiff_t)sizeof *(array)}

#define ROUTINES(letter, real, type, suffix, ...)                                                  \
    void cblas_##letter##axpy(int n, real alpha, const real *x, int incx, real *y, int incy)       \
    {                                                                                              \
        if (n > 0 && alpha != 0)                                                                   \
            combine(&(request){type, tc_axpy_##suffix, NULL, alpha, VECTOR(x, incx),               \
                               VECTOR(y, incy), (size_t)n});                                       \
    }                                                                                              \
    void cblas_##letter##scal(int n, real alpha, real *x, int incx)                                \
    {                                                                                              \
        if (n > 0 && incx > 0 && alpha != 1)                                                       \
            combine(                                                                               \
                &(request){type, tc_axpy_##suffix, NULL, alpha, VECTOR(x, incx), {0}, (size_t)n}); \
    }                                                                                              \
    real cblas_##letter##dot(int n, const real *x, int incx, const real *y, int incy)              \
    {                                                                                              \
        if (n <= 0)                                                                                \
            return 0;                                                                              \
        return (real)sum_products(&(request){type, NULL, tc_dot_##suffix, 1, VECTOR(x, incx),      \
                                             VECTOR(y, incy), (size_t)n});                         \
    }                                                                                              \
    real cblas_##letter##nrm2(int n, const real *x, int incx)                                      \
    {                                                                                              \
        if (n <= 0)                                                                                \
            return 0;                                                                              \
        return (real)norm(                                                                         \
            &(request){type, NULL, tc_dot_##suffix, 1, VECTOR(x, incx), {0}, (size_t)n},           \
            __VA_ARGS__);                                                                          \
    }

IF_F32(ROUTINES(s, float, TC_F32, f32, 0x1p-90, FLT_MAX, 0x1p-82, 0x1p+100))
IF_F64(ROUTINES(d, double, TC_F64, f64, 0x1p-980, DBL_MAX, 0x1p-530, 0x1p+600))
