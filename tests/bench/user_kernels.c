/* What a user's kernel costs beside the library's same operator: Mul, written in each of the ways
 * that the manual teaches, and the examples. */
#include <sys/param.h>

#include "bench.h"
#include "div_custom/div_custom.h"
#include "matmul_leaky_relu/matmul_leaky_relu.h"

enum { TILE = 2048, TILE_BYTES = TILE * sizeof(float) };
enum { CHECKED = 32 }; /* results of each workload */

#define MUL_PORTS                                                                                  \
    .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_F32)}, {.name = "y"}),                    \
    .outputs = TC_PORTS({.name = "z"})

static void multiply_tiles(const tc_elementwise_tiles *tiles)
{
    tc_mul(tiles->out[0], tiles->in[0], tiles->in[1]);
}

static const tc_op by_elementwise = {"elementwise", MUL_PORTS,
                                     TC_ELEMENTWISE(.compute = multiply_tiles, .read_first = 3)};

static tc_status count_elements(const tc_call *call, tc_tiling *tiling)
{
    *TC_TILING_DATA(tiling, size_t) = tc_tensor_count(call->args.in[0]);
    return TC_OK;
}

static tc_range share_of(const tc_block *block)
{
    return tc_block_share(block, *(const size_t *)block->tiling);
}

static void locate(void *state, size_t step, tc_global *in, tc_global *out)
{
    const tc_range *share = state;
    size_t offset = share->first + step * TILE, count = MIN(TILE, share->count - step * TILE);
    in[0] = tc_global_slice(tc_input(0), offset, count);
    in[1] = tc_global_slice(tc_input(1), offset, count);
    out[0] = tc_global_slice(tc_output(0), offset, count);
}

static void multiply_step(void *state, size_t step, const tc_tile *in, const tc_tile *out)
{
    (void)state, (void)step;
    tc_mul(out[0], in[0], in[1]);
}

static void loop_kernel(const tc_block *block)
{
    tc_range share = share_of(block);
    tc_tile_loop(&(tc_loop){.steps = howmany(share.count, TILE),
                            .inputs = 2,
                            .outputs = 1,
                            .bytes = {TILE_BYTES, TILE_BYTES, TILE_BYTES},
                            .locate = locate,
                            .compute = multiply_step,
                            .state = &share});
}

static const tc_op by_tile_loop = {"tile_loop", MUL_PORTS, .tiling = count_elements,
                                   .kernel = loop_kernel};

/* With the calls that do several steps in one, or with each step spelt out as in Ascend C. */
static inline __attribute__((always_inline)) void run_queues(const tc_block *block, bool spelt_out)
{
    const tc_range share = share_of(block);
    const tc_global all_x = tc_input(0), all_y = tc_input(1), all_z = tc_output(0);
    tc_queue *xs = tc_queue_create(TC_QUEUE_IN, 2, TILE_BYTES);
    tc_queue *ys = tc_queue_create(TC_QUEUE_IN, 2, TILE_BYTES);
    tc_queue *zs = tc_queue_create(TC_QUEUE_OUT, 2, TILE_BYTES);
    for (size_t done = 0; done < share.count; done += TILE) {
        size_t offset = share.first + done, count = MIN(TILE, share.count - done);
        if (spelt_out) {
            tc_tile x = tc_queue_alloc(xs, TC_F32, 1, count),
                    y = tc_queue_alloc(ys, TC_F32, 1, count);
            tc_copy_in(x, tc_global_slice(all_x, offset, count));
            tc_copy_in(y, tc_global_slice(all_y, offset, count));
            tc_enqueue(xs, x);
            tc_enqueue(ys, y);
        } else {
            tc_queue_load(xs, tc_global_slice(all_x, offset, count));
            tc_queue_load(ys, tc_global_slice(all_y, offset, count));
        }
        tc_tile x = tc_dequeue(xs), y = tc_dequeue(ys);
        tc_tile z = tc_queue_alloc_for(zs, tc_global_slice(all_z, offset, count));
        tc_mul(z, x, y);
        tc_queue_free(xs, x);
        tc_queue_free(ys, y);
        if (spelt_out) {
            tc_enqueue(zs, z);
            z = tc_dequeue(zs);
            tc_copy_out(tc_global_slice(all_z, offset, count), z);
            tc_queue_free(zs, z);
        } else {
            tc_queue_store(zs, z);
        }
    }
}

static void queue_kernel(const tc_block *block)
{
    run_queues(block, false);
}

static void spelt_out_kernel(const tc_block *block)
{
    run_queues(block, true);
}

static const tc_op by_queues = {"queues", MUL_PORTS, .tiling = count_elements,
                                .kernel = queue_kernel};
static const tc_op by_spelt_out_queues = {"spelt_out", MUL_PORTS, .tiling = count_elements,
                                          .kernel = spelt_out_kernel};

typedef struct product {
    const tc_op *op;
    size_t count;
    bool in_place;
} product;

static void run_product(const void *parameters)
{
    const product *p = parameters;
    tc_tensor x = bench_tensor(TC_F32, TC_SHAPE(p->count)), y = bench_tensor(TC_F32, x.shape);
    tc_tensor z = p->in_place ? x : test_tensor(TC_F32, x.shape);
    size_t places[CHECKED];
    float expected[CHECKED];
    for (size_t i = 0; i < CHECKED; i++) {
        places[i] = i ? test_between(0, p->count - 1) : p->count - 1;
        float factor = (float)test_get(&y, places[i]);
        expected[i] = (float)test_get(&x, places[i]) * factor;
        if (p->in_place) /* Each of the two launches multiplies. */
            expected[i] *= factor;
    }
    bench_launch(p->op, &(tc_args){.in = {&x, &y}, .out = {&z}});
    for (size_t i = 0; i < CHECKED; i++)
        CHECK_EXACT(places[i], expected[i], test_get(&z, places[i]));
}

typedef struct layer {
    const tc_op *op;
    size_t m, n, k;
} layer;

static void run_layer(const void *parameters)
{
    const layer *p = parameters;
    tc_tensor a = bench_tensor(TC_F32, TC_SHAPE(p->m, p->k));
    tc_tensor b = bench_tensor(TC_F32, TC_SHAPE(p->k, p->n));
    tc_tensor bias = bench_tensor(TC_F32, TC_SHAPE(p->n)),
              y = test_tensor(TC_F32, TC_SHAPE(p->m, p->n));
    const tc_attr *relu = TC_ATTRS(TC_STRING_ATTR("activation", "Relu"));
    bench_launch(p->op, &(tc_args){.in = {&a, &b, &bias},
                                   .out = {&y},
                                   .attrs = p->op == &tc_op_gemm ? relu : NULL});
    const double slope = p->op == &tc_op_gemm ? 0 : 0.01; /* the example's default */
    for (int sample = 0; sample < CHECKED; sample++) {
        size_t i = test_between(0, p->m - 1), j = test_between(0, p->n - 1), at = i * p->n + j;
        double sum = test_get(&bias, j);
        for (size_t k = 0; k < p->k; k++)
            sum += test_get(&a, i * p->k + k) * test_get(&b, k * p->n + j);
        CHECK_NEAR(at, sum < 0 ? slope * sum : sum, test_get(&y, at), 1e-3);
    }
}

/* Single calls, inside a kernel. Each region makes REPEATS of them on tiles that the compiler knows
 * nothing of, and the figure is their mean. */
enum { REPEATS = 64 };

#define CALLS(name, call)                                                                          \
    static __attribute__((noinline)) void name(tc_tile z, tc_tile x, tc_global window)             \
    {                                                                                              \
        (void)window;                                                                              \
        for (size_t i = 0; i < REPEATS; i++) {                                                     \
            call;                                                                                  \
            __asm__ volatile("" ::: "memory");                                                     \
        }                                                                                          \
    }

CALLS(add_eight, __asm__("" : "+m"(z), "+m"(x)); tc_add(z, x, x))
CALLS(copy_element, TC_TILE_SET(float, z, 0, i % 8, TC_TILE_GET(float, x, 0, i % 8)))
CALLS(fetch_element, (void)x; TC_TILE_SET(float, z, 0, i % 8, TC_GLOBAL_GET(float, window, i % 8)))

typedef struct repeated_call {
    const char *name;
    void (*function)(tc_tile z, tc_tile x, tc_global window);
    double gain; /* z is x times this */
} repeated_call;

static const repeated_call calls[] = {
    {"call_add_f32_8", add_eight, 2},
    {"call_tile_get_and_set", copy_element, 1},
    {"call_global_get_and_tile_set", fetch_element, 1},
};

static void calling_kernel(const tc_block *block)
{
    const repeated_call *p = block->call->op->data;
    const tc_global window = tc_input(0);
    tc_tile z = tc_scratch(TC_F32, 1, 8), x = tc_scratch(TC_F32, 1, 8);
    tc_copy_in(x, window);
    tc_copy_wait();
    BENCH_TWICE(p->function(z, x, window));
    tc_copy_out(tc_output(0), z);
    tc_copy_wait();
}

static void run_calls(const void *parameters)
{
    const repeated_call *p = parameters;
    const tc_op op = {"calls", TC_PORTS({.name = "x", .types = TC_TYPE(TC_F32)}),
                      TC_PORTS({.name = "z"}), .kernel = calling_kernel, .data = p};
    tc_tensor x = bench_tensor(TC_F32, TC_SHAPE(8)), z = test_tensor(TC_F32, x.shape);
    CHECK_OK(tc_run(&op, &(tc_args){.in = {&x}, .out = {&z}}));
    for (size_t i = 0; i < 8; i++)
        CHECK_EXACT(i, p->gain * test_get(&x, i), test_get(&z, i));
}

#define MUL(way, op, count)                                                                        \
    {                                                                                              \
        "mul_f32_" #count way, 1, run_product, &(product)                                          \
        {                                                                                          \
            &(op), count, false                                                                    \
        }                                                                                          \
    }
#define MULS(way, op) MUL(way, op, 80), MUL(way, op, 20000)
#define LAYER(way, op, m, n, k)                                                                    \
    {                                                                                              \
        "relu_gemm_" #m "x" #n "x" #k way, 1, run_layer, &(layer)                                  \
        {                                                                                          \
            &(op), m, n, k                                                                         \
        }                                                                                          \
    }
#define LAYERS(m, n, k)                                                                            \
    LAYER("", tc_op_gemm, m, n, k), LAYER("_by_example", matmul_leaky_relu, m, n, k)

static const workload all[] = {
    MULS("", tc_op_mul),
    MULS("_by_elementwise", by_elementwise),
    MULS("_by_tile_loop", by_tile_loop),
    MULS("_by_queues", by_queues),
    MULS("_by_spelt_out_queues", by_spelt_out_queues),
    {"mul_f32_20000_in_place", 1, run_product, &(product){&tc_op_mul, 20000, true}},
    {"mul_f32_20000_in_place_by_elementwise", 1, run_product,
     &(product){&by_elementwise, 20000, true}},
    {"div_f16_16384_by_example", 1, bench_div, &div_custom},
    LAYERS(128, 128, 128),
    LAYERS(70, 83, 131),
};

WORKLOADS(user_kernels)
{
    for (size_t i = 0; i < COUNT_OF(all); i++)
        bench_register(all[i]);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        bench_register_mean((workload){calls[i].name, 1, run_calls, &calls[i]}, REPEATS);
}
