/* A user's sweep is blocked and packed for the board's caches, with no word about them. */
#include <string.h>

#include "harness.h"

enum { X, Y };
enum { ROWS, COLS }; /* of y */

static struct {
    size_t input_bytes, largest, packed, steps, pitch;
} seen;

static bool suits_caches(void)
{
    return tc_device()->caches.l1_bytes && !strcmp(tc_device()->copy_engine, "direct");
}

static void note(const tc_tensor *x, tc_tile from)
{
    const size_t bytes = from.rows * from.cols * sizeof(int32_t);
    seen.largest = bytes > seen.largest ? bytes : seen.largest;
    seen.packed += (uintptr_t)from.address - (uintptr_t)x->data >= seen.input_bytes;
    seen.pitch = from.pitch;
    seen.steps++;
}

static tc_status infer(const tc_call *call)
{
    const size_t *dim = call->args.in[0]->shape.dim;
    return tc_set_output(call, 0, TC_I32, &TC_SHAPE(dim[1], dim[0]));
}

static tc_status plan_turn(const tc_call *call, tc_tiling *tiling)
{
    const size_t *dim = call->args.out[0]->shape.dim;
    tc_sweep sweep = {.call = call,
                      .axes = 2,
                      .blocks = 1,
                      .length = {dim[0], dim[1]},
                      .operands = 2,
                      .operand[X] = {.port = TC_INPUT(0),
                                     .rows = TC_AXES(COLS),
                                     .cols = TC_AXES(ROWS),
                                     .stride = {[ROWS] = 1, [COLS] = (ptrdiff_t)dim[0]}},
                      .operand[Y] = {.port = TC_OUTPUT(0),
                                     .rows = TC_AXES(ROWS),
                                     .cols = TC_AXES(COLS),
                                     .stride = {[ROWS] = (ptrdiff_t)dim[1], [COLS] = 1}}};
    return tc_sweep_plan(&sweep, tiling);
}

static void turn_tile(void *state, const tc_step *step)
{
    note(state, step->tile[X]);
    tc_transpose(step->tile[Y], step->tile[X]);
}

static void turn(const tc_block *block)
{
    tc_sweep_run(block->sweep, block, turn_tile, (void *)block->call->args.in[0]);
}

static void check_turn(size_t rows, size_t cols)
{
    const tc_op op = {.name = "Turn",
                      .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_I32)}),
                      .outputs = TC_PORTS({.name = "y"}),
                      .infer = infer,
                      .tiling = plan_turn,
                      .kernel = turn};
    tc_tensor x = test_tensor(TC_I32, TC_SHAPE(rows, cols)),
              y = test_tensor(TC_I32, TC_SHAPE(cols, rows));
    for (size_t i = 0; i < rows * cols; i++)
        ((int32_t *)x.data)[i] = (int32_t)i;
    memset(&seen, 0, sizeof seen);
    seen.input_bytes = tc_tensor_bytes(&x);
    CHECK_OK(tc_run(&op, &(tc_args){.in = {&x}, .out = {&y}}));
    for (size_t i = 0; i < rows * cols; i++) {
        const size_t source = i % rows * cols + i / rows;
        CHECK_EXACT(i, (double)source, ((const int32_t *)y.data)[i]);
    }
    test_release();
}

TEST(a_users_sweep_is_packed_only_where_its_rows_would_crowd_the_cache)
{
    const bool has_caches = suits_caches();
    check_turn(37, 250);
    CHECK(!has_caches || (seen.packed == 0 && seen.steps == 1));
    check_turn(37, 512);
    CHECK(!has_caches ||
          (seen.packed == seen.steps && seen.largest <= tc_device()->caches.l1_bytes / 2));
}

static tc_status infer_alike(const tc_call *call)
{
    return tc_set_output(call, 0, TC_I32, &call->args.in[0]->shape);
}

/* The operator's data are the flags of its input. */
static tc_status plan_copy(const tc_call *call, tc_tiling *tiling)
{
    const tc_tensor *x = call->args.in[0];
    const size_t *dim = x->shape.dim;
    tc_sweep sweep = {.call = call,
                      .axes = 2,
                      .blocks = 1,
                      .length = {dim[1], dim[0]},
                      .operands = 2,
                      .operand[X] = {.port = TC_INPUT(0),
                                     .flags = *(const uint8_t *)call->op->data,
                                     .rows = TC_AXES(1),
                                     .cols = TC_AXES(0),
                                     .stride = {1, x->stride[0]}},
                      .operand[Y] = {.port = TC_OUTPUT(0),
                                     .rows = TC_AXES(1),
                                     .cols = TC_AXES(0),
                                     .stride = {1, (ptrdiff_t)dim[1]}}};
    return tc_sweep_plan(&sweep, tiling);
}

static void copy_tile(void *state, const tc_step *step)
{
    note(state, step->tile[X]);
    tc_tile_copy(step->tile[Y], step->tile[X]);
}

static void copy(const tc_block *block)
{
    tc_sweep_run(block->sweep, block, copy_tile, (void *)block->call->args.in[0]);
}

static void check_copy(size_t rows, size_t cols, size_t pitch, uint8_t flags)
{
    const tc_op op = {.name = "Copy",
                      .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_I32)}),
                      .outputs = TC_PORTS({.name = "y"}),
                      .infer = infer_alike,
                      .tiling = plan_copy,
                      .kernel = copy,
                      .strided = true,
                      .data = &flags};
    const size_t elements = (rows - 1) * pitch + cols;
    tc_tensor x = test_tensor(TC_I32, TC_SHAPE(elements)),
              y = test_tensor(TC_I32, TC_SHAPE(rows, cols));
    for (size_t i = 0; i < elements; i++)
        ((int32_t *)x.data)[i] = (int32_t)i;
    x.shape = y.shape;
    x.stride[0] = (ptrdiff_t)pitch, x.stride[1] = 1;
    memset(&seen, 0, sizeof seen);
    seen.input_bytes = elements * sizeof(int32_t);
    CHECK_OK(tc_run(&op, &(tc_args){.in = {&x}, .out = {&y}}));
    for (size_t i = 0; i < rows * cols; i++) {
        const size_t source = i / cols * pitch + i % cols;
        CHECK_EXACT(i, (double)source, ((const int32_t *)y.data)[i]);
    }
    test_release();
}

TEST(a_packed_operand_is_never_a_view_and_has_gaps_only_if_it_may)
{
    check_copy(5, 64, 128, TC_PACKED);
    CHECK(seen.packed == seen.steps && seen.pitch > 64 && seen.pitch % 32);
    check_copy(5, 64, 128, TC_PACKED | TC_DENSE);
    CHECK(seen.packed == seen.steps && seen.pitch == 64);
}

TEST(a_staged_broadcast_stays_in_the_cache)
{
    check_copy(500, 16, 0, TC_DENSE);
    CHECK(seen.packed == seen.steps);
    CHECK(!suits_caches() || seen.largest <= tc_device()->caches.l1_bytes / 2);
}
