/* A user's sweep is blocked and packed for the board's caches, with no word about them. */
#include <string.h>

#include "harness.h"

enum { X, Y };
enum { ROWS, COLS }; /* of y */

static struct {
    size_t largest, packed, steps;
} seen;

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
    const tc_tensor *x = state;
    const tc_tile from = step->tile[X];
    const size_t bytes = from.rows * from.cols * sizeof(int32_t);
    seen.largest = bytes > seen.largest ? bytes : seen.largest;
    seen.packed += (uintptr_t)from.address - (uintptr_t)x->data >= tc_tensor_bytes(x);
    seen.steps++;
    tc_transpose(step->tile[Y], from);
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
    CHECK_OK(tc_run(&op, &(tc_args){.in = {&x}, .out = {&y}}));
    for (size_t i = 0; i < rows * cols; i++) {
        const size_t source = i % rows * cols + i / rows;
        CHECK_EXACT(i, (double)source, ((const int32_t *)y.data)[i]);
    }
    test_release();
}

TEST(a_users_sweep_is_packed_only_where_its_rows_would_crowd_the_cache)
{
    const bool has_caches = tc_device()->caches.l1_bytes && !strcmp(tc_device()->copy_engine, "direct");
    check_turn(37, 250);
    CHECK(!has_caches || (seen.packed == 0 && seen.steps == 1));
    check_turn(37, 512);
    CHECK(!has_caches || (seen.packed == seen.steps && seen.largest <= tc_device()->caches.l1_bytes / 2));
}
