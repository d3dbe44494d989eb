#include <math.h>
#include <stdio.h>

#include "bench.h"

enum { CHECKED_ELEMENTS = 32, RANK = 3 };

/* The last element, and then seeded ones. */
static size_t sampled(const tc_tensor *z, size_t turn)
{
    return turn ? test_between(0, tc_tensor_count(z) - 1) : tc_tensor_count(z) - 1;
}

/* y broadcasts to x. It has no elements for an operator of one input. */
typedef struct elementwise {
    const tc_op *op;
    tc_dtype dtype;
    size_t x[RANK], y[RANK];
} elementwise;

static double reference(const tc_op *op, double x, double y)
{
    const struct {
        const tc_op *op;
        double value;
    } results[] = {
        {&tc_op_add, x + y},
        {&tc_op_sub, x - y},
        {&tc_op_mul, x * y},
        {&tc_op_div, x / y},
        {&tc_op_exp, exp(x)},
        {&tc_op_log, log(x)},
        {&tc_op_sigmoid, 1 / (1 + exp(-x))},
        {&tc_op_tanh, tanh(x)},
        {&tc_op_gelu, x / 2 * (1 + erf(x / sqrt(2)))},
    };
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (results[i].op == op)
            return results[i].value;
    FAIL("%s has no reference", op->name);
}

static size_t index_in_y(const elementwise *p, size_t index)
{
    size_t in_y = 0, stride = 1;
    for (int axis = RANK; axis-- > 0; index /= p->x[axis], stride *= p->y[axis])
        in_y += index % p->y[axis] * stride;
    return in_y;
}

static void run(const void *parameters)
{
    const elementwise *p = parameters;
    const tc_shape shape = TC_SHAPE(p->x[0], p->x[1], p->x[2]);
    const bool binary = p->y[0];
    tc_tensor x = test_random_tensor(p->dtype, shape, p->op == &tc_op_log ? 0 : -4, 4);
    tc_tensor y = bench_tensor(p->dtype, TC_SHAPE(p->y[0], p->y[1], p->y[2]));
    tc_tensor z = test_tensor(p->dtype, shape);
    bench_launch(p->op, &(tc_args){.in = {&x, binary ? &y : NULL}, .out = {&z}});
    for (size_t turn = 0; turn < CHECKED_ELEMENTS; turn++) {
        const size_t i = sampled(&z, turn);
        const double expected =
            reference(p->op, test_get(&x, i), binary ? test_get(&y, index_in_y(p, i)) : 0);
        CHECK_NEAR(i, expected, test_get(&z, i),
                   (1 + fabs(expected)) * (p->dtype == TC_F16 ? 1e-3 : 4e-6));
    }
}

typedef struct cast {
    tc_dtype from, to;
    size_t count;
} cast;

static void run_cast(const void *parameters)
{
    const cast *p = parameters;
    tc_tensor x = bench_tensor(p->from, TC_SHAPE(p->count)), z = test_tensor(p->to, x.shape);
    const tc_attr *attrs = TC_ATTRS(TC_INT_ATTR("to", tc_onnx_type(p->to)));
    bench_launch(&tc_op_cast, &(tc_args){.in = {&x}, .out = {&z}, .attrs = attrs});
    for (size_t turn = 0; turn < CHECKED_ELEMENTS; turn++) {
        const size_t i = sampled(&z, turn);
        const double value = test_get(&x, i);
        if (TC_TYPE(p->to) & TC_FLOATS) /* to half a unit of f16, whose least is 2^-24 */
            CHECK_NEAR(i, value, test_get(&z, i), fmax(fabs(value) * 0x1p-11, 0x1p-25));
        else
            CHECK_INT(i, value, test_get(&z, i));
    }
}

static void run_where(const void *parameters)
{
    (void)parameters;
    tc_shape shape = TC_SHAPE(16384);
    tc_tensor condition = test_random_tensor(TC_BOOL, shape, 0, 1), z = test_tensor(TC_F32, shape);
    tc_tensor x = bench_tensor(TC_F32, shape), y = bench_tensor(TC_F32, shape);
    bench_launch(&tc_op_where, &(tc_args){.in = {&condition, &x, &y}, .out = {&z}});
    for (size_t turn = 0; turn < CHECKED_ELEMENTS; turn++) {
        const size_t i = sampled(&z, turn);
        CHECK_EXACT(i, test_get(test_get(&condition, i) ? &x : &y, i), test_get(&z, i));
    }
}

#define ELEMENTWISE(...)     1, run, (&(elementwise){__VA_ARGS__})
#define UNARY(op, dtype, n)  ELEMENTWISE(&tc_op_##op, dtype, {1, 1, n}, {0})
#define BINARY(op, dtype, n) ELEMENTWISE(&tc_op_##op, dtype, {1, 1, n}, {1, 1, n})
#define BROADCAST_ADD(rows, cols, y_rows, y_cols)                                                  \
    ELEMENTWISE(&tc_op_add, TC_F32, {1, rows, cols}, {1, y_rows, y_cols})

static const workload all[] = {
    {"launch_1", BINARY(add, TC_F32, 1)},
    {"add_f32_16384", BINARY(add, TC_F32, 16384)},
    {"add_f32_163840", BINARY(add, TC_F32, 163840)},
    {"add_scalar_f32_16384", BROADCAST_ADD(1, 16384, 1, 1)},
    {"add_row_f32_32x512", BROADCAST_ADD(32, 512, 1, 512)},
    {"add_row_f32_1024x16", BROADCAST_ADD(1024, 16, 1, 16)},
    {"add_column_f32_32x512", BROADCAST_ADD(32, 512, 32, 1)},
    {"mul_f32_334x7x7_by_channel", ELEMENTWISE(&tc_op_mul, TC_F32, {334, 7, 7}, {334, 1, 1})},
    {"mul_f16_16384", BINARY(mul, TC_F16, 16384)},
    {"div_f16_16384", BINARY(div, TC_F16, 16384)},
    {"where_f32_16384", 1, run_where, NULL},
    {"cast_f32_f16_16384", 1, run_cast, &(cast){TC_F32, TC_F16, 16384}},
    {"cast_f32_i8_16384", 1, run_cast, &(cast){TC_F32, TC_I8, 16384}},
    {"exp_f32_16384", UNARY(exp, TC_F32, 16384)},
    {"exp_f32_163840", UNARY(exp, TC_F32, 163840)},
    {"log_f32_16384", UNARY(log, TC_F32, 16384)},
    {"sigmoid_f32_16384", UNARY(sigmoid, TC_F32, 16384)},
    {"tanh_f32_16384", UNARY(tanh, TC_F32, 16384)},
    {"gelu_f32_16384", UNARY(gelu, TC_F32, 16384)},
};

/* Seeded shapes with each way of broadcasting y, a quarter of them in f16. */
static void register_sweep(void)
{
    enum { SHAPES = 36, ELEMENTS = 16000, LONGEST = 200, WAYS = (1 << RANK) - 2 };
    const tc_op *const ops[] = {&tc_op_add, &tc_op_sub, &tc_op_mul};
    test_seed("broadcast");
    for (size_t i = 0; i < SHAPES; i++) {
        elementwise p = {.op = ops[test_between(0, COUNT_OF(ops) - 1)]};
        p.dtype = test_between(0, 3) ? TC_F32 : TC_F16;
        for (int axis = 1; axis < RANK; axis++) /* as often short as long */
            p.x[axis] = (size_t)exp(test_uniform(log(3), log(LONGEST)));
        p.x[0] = 1 + ELEMENTS / (p.x[1] * p.x[2]);
        for (int axis = 0; axis < RANK; axis++)
            p.y[axis] = (1 + i % WAYS) >> axis & 1 ? p.x[axis] : 1;
        char name[64];
        sprintf(name, "%s_%s_%zux%zux%zu_by_%zux%zux%zu", p.op->name, tc_dtype_name(p.dtype),
                p.x[0], p.x[1], p.x[2], p.y[0], p.y[1], p.y[2]);
        bench_register_shape("broadcast", name, p.x[0] * p.x[1] * p.x[2], run, &p, sizeof p);
    }
}

WORKLOADS(elementwise_workloads)
{
    for (size_t i = 0; i < COUNT_OF(all); i++)
        bench_register(all[i]);
    if (bench_sweeps())
        register_sweep();
}
