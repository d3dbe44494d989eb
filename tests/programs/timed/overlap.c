/* How much of the controller's time a worker spends waiting, on the timed board with one hart. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "../../boards/timed/timed.h"
#include "../../selftest/runtime/probe.h"
#include "div_custom/div_custom.h"

enum { STEPS = 40, ROWS = 72, COLS = 24, STRIDE = 29, PARTS = 36 };
enum { TILE_BYTES = ROWS * COLS * sizeof(int32_t), COMPUTE_ROUNDS = 200000 };

typedef struct workload {
    tc_kernel *kernel; /* or */
    const tc_op *op;
    tc_args args;
    bool dense; /* its tiles are single runs, which any driver overlaps if no cache is in the way */
} workload;

static timed_totals run(const workload *w, timed_kind kind, unsigned ticks_per_kib)
{
    const tc_tensor *z = w->args.out[0];
    memset(z->data, TEST_POISON, z->shape.dim[0] * z->stride[0] * tc_dtype_size(z->dtype));
    timed_reset(kind, ticks_per_kib);
    CHECK_OK(w->op ? tc_run(w->op, &w->args) : probe_run(w->kernel, 1, &w->args));
    return timed_read();
}

/* Sets the controller's speed so that the copies take half as long as the rest. The stall is how
 * much longer the run then takes than with a 2-D queue that takes no time. */
static void check_stalls(const char *name, const workload *w, void check_output(const tc_args *))
{
    static const timed_kind kinds[] = {TIMED_QUEUE, TIMED_CHAIN, TIMED_ONE_RUN};
    static const char *const kind_names[] = {"2-D queue", "chain", "one run"};
    timed_totals instant = run(w, TIMED_QUEUE, 0);
    size_t bytes = tc_tensor_bytes(w->args.out[0]) * (w->args.in[1] ? 3 : 2);
    /* Around caches, the worker copies the ragged ends. */
    CHECK(instant.bytes >= (tc_this_board.cache_line_bytes ? bytes / 2 : bytes));
    unsigned ticks_per_kib = (unsigned)(instant.ticks / 2 * 1024 / instant.bytes);
    double copying = (double)instant.bytes * ticks_per_kib / 1024;
    const bool overlaps_anyway = w->dense && !tc_this_board.cache_line_bytes;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        test_note("%s", kind_names[i]);
        timed_totals slow = run(w, kinds[i], ticks_per_kib);
        CHECK_INT(0, instant.bytes, slow.bytes);
        check_output(&w->args);
        double stalled = ((double)slow.ticks - (double)instant.ticks) / copying;
        printf("%s, %s: stalled for %.1f%% of %.0f ticks\n", name, kind_names[i], 100 * stalled,
               copying);
        /* Nothing can hide the first tile's arrival, or the last one's departure. */
        CHECK(kinds[i] == TIMED_ONE_RUN && !overlaps_anyway ? stalled > 0.25 : stalled < 0.08);
    }
}

/* A matrix with gaps between its rows. Its 32-bit words are distinct, and as floats near 1. */
static tc_tensor strided(tc_dtype dtype, size_t rows, size_t cols, size_t stride)
{
    tc_tensor matrix = test_tensor(dtype, TC_SHAPE(rows, stride));
    uint32_t first = 0x3f000000 + test_random() % 0x100000;
    for (size_t i = 0; i < rows * stride; i++)
        ((uint32_t *)matrix.data)[i] = first + 61 * i;
    matrix.shape.dim[1] = cols;
    return matrix;
}

static tc_global window(tc_global tensor, size_t step)
{
    return tc_global_matrix(tensor, step * ROWS * STRIDE, ROWS, COLS, STRIDE);
}

static void take_time(void)
{
    for (int i = 0; i < COMPUTE_ROUNDS; i++)
        __asm__ volatile("");
}

static void add_slowly(void *state, size_t step, const tc_tile *in, const tc_tile *out)
{
    (void)state, (void)step;
    take_time();
    tc_add(out[0], in[0], in[1]);
}

static void check_sums(const tc_args *args)
{
    const int32_t *x = args->in[0]->data, *y = args->in[1]->data, *z = args->out[0]->data;
    for (size_t i = 0; i < STEPS * ROWS * STRIDE; i++)
        if (i % STRIDE < COLS && z[i] != x[i] + y[i])
            FAIL("sum %zu is wrong", i);
}

static void check_adder(const char *name, tc_kernel *kernel)
{
    tc_tensor x = strided(TC_I32, STEPS * ROWS, COLS, STRIDE);
    tc_tensor y = strided(TC_I32, STEPS * ROWS, COLS, STRIDE);
    tc_tensor z = strided(TC_I32, STEPS * ROWS, COLS, STRIDE);
    check_stalls(name, &(workload){kernel, .args = {.in = {&x, &y}, .out = {&z}}}, check_sums);
}

static void locate(void *state, size_t step, tc_global *in, tc_global *out)
{
    (void)state;
    in[0] = window(tc_input(0), step);
    in[1] = window(tc_input(1), step);
    out[0] = window(tc_output(0), step);
}

static void add_in_tile_loop(const tc_block *block)
{
    (void)block;
    tc_tile_loop(&(tc_loop){.steps = STEPS,
                            .inputs = 2,
                            .outputs = 1,
                            .bytes = {TILE_BYTES, TILE_BYTES, TILE_BYTES},
                            .locate = locate,
                            .compute = add_slowly});
}

TEST(overlap_in_the_tile_loop)
{
    check_adder("tile loop", add_in_tile_loop);
}

/* Each tile of x comes in `parts` copies, as a padded window does. */
static void add_with_queues(size_t parts)
{
    tc_queue *in = tc_queue_create(TC_QUEUE_IN, 4, TILE_BYTES);
    tc_queue *out = tc_queue_create(TC_QUEUE_OUT, 2, TILE_BYTES);
    for (size_t ahead = 0, rows = ROWS / parts; ahead <= STEPS; ahead++) {
        if (ahead < STEPS) {
            tc_tile x = tc_queue_alloc(in, TC_I32, ROWS, COLS);
            tc_global from = window(tc_input(0), ahead);
            for (size_t row = 0; row < ROWS; row += rows)
                tc_copy_in(tc_tile_view(x, row, 0, rows, COLS),
                           tc_global_matrix(from, row * STRIDE, rows, COLS, STRIDE));
            tc_enqueue(in, x);
            tc_queue_load(in, window(tc_input(1), ahead));
        }
        if (ahead == 0)
            continue;
        tc_tile x = tc_dequeue(in), y = tc_dequeue(in);
        tc_tile z = tc_queue_alloc_for(out, window(tc_output(0), ahead - 1));
        add_slowly(NULL, 0, (tc_tile[]){x, y}, &z);
        tc_queue_free(in, x);
        tc_queue_free(in, y);
        tc_queue_store(out, z);
    }
}

static void add_whole_tiles(const tc_block *block)
{
    (void)block;
    add_with_queues(1);
}

static void add_tiles_in_parts(const tc_block *block)
{
    (void)block;
    add_with_queues(PARTS);
}

TEST(overlap_with_explicit_queues)
{
    check_adder("queues", add_whole_tiles);
}

TEST(overlap_of_a_tile_made_of_many_copies)
{
    check_adder("tile in parts", add_tiles_in_parts);
}

static void check_gelu(const tc_args *args)
{
    for (size_t i = 0; i < tc_tensor_count(args->out[0]); i += 97) {
        double x = test_get(args->in[0], i);
        CHECK_NEAR(i, x * (1 + erf(x / sqrt(2))) / 2, test_get(args->out[0], i), 1e-5);
    }
}

TEST(overlap_in_a_library_operator)
{
    tc_tensor x = strided(TC_F32, 2048, 100, 111), z = strided(TC_F32, 2048, 100, 103);
    check_stalls("Gelu", &(workload){.op = &tc_op_gelu, .args = {.in = {&x}, .out = {&z}}},
                 check_gelu);
}

static void check_halves(const tc_args *args)
{
    const tc_f16 *x = args->in[0]->data, *z = args->out[0]->data;
    for (size_t i = 0, count = tc_tensor_count(args->out[0]); i < count; i++)
        if (z[i] != x[i] - 0x400)
            FAIL("quotient %zu is wrong", i);
}

TEST(overlap_in_the_div_custom_example)
{
    enum { COUNT = 8 * 32 * 2048 };
    tc_tensor x = test_tensor(TC_F16, TC_SHAPE(COUNT)), y = test_tensor(TC_F16, x.shape);
    tc_tensor z = test_tensor(TC_F16, x.shape);
    for (size_t i = 0; i < COUNT; i++) {
        ((tc_f16 *)x.data)[i] = (tc_f16)(0x1000 + i % 20011);
        ((tc_f16 *)y.data)[i] = 0x4000; /* 2 */
    }
    check_stalls(
        "div_custom",
        &(workload){.op = &div_custom, .args = {.in = {&x, &y}, .out = {&z}}, .dense = true},
        check_halves);
}
