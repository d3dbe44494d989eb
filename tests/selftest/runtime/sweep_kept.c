/* Several sweeps in one plan. */
#include "harness.h"

enum { LENGTH = 3000, FIRST = 1100 };

static void negate(void *state, const tc_step *step)
{
    (void)state;
    tc_neg(step->tile[1], step->tile[0]);
}

static tc_status infer(const tc_call *call)
{
    return tc_set_output(call, 0, TC_I32, &call->args.in[0]->shape);
}

/* `operands` beyond two have no port. */
static bool keep(const tc_call *call, tc_tiling *tiling, size_t first, size_t count,
                 unsigned operands)
{
    tc_sweep sweep = {.call = call, .axes = 1, .operands = operands, .length = {count}};
    for (unsigned i = 0; i < operands && i < 2; i++)
        sweep.operand[i] = (tc_operand){i ? TC_OUTPUT(0) : TC_INPUT(0), .cols = TC_AXES(0),
                                        .offset = (ptrdiff_t)first, .stride = {1}};
    return tc_sweep_plan(&sweep, NULL) == TC_OK && tc_sweep_keep(&sweep, tiling);
}

static void look(void *state, const tc_step *step)
{
    *(size_t *)state += step->count[0];
}

static tc_status tile(const tc_call *call, tc_tiling *tiling)
{
    *TC_TILING_DATA(tiling, int32_t) = FIRST;
    const bool as_expected = keep(call, tiling, 0, FIRST, 1) &&
                             !keep(call, tiling, 0, 1, TC_SWEEP_OPERANDS) &&
                             keep(call, tiling, FIRST, LENGTH - FIRST, 2);
    return as_expected ? TC_OK : tc_fail(TC_ERROR_UNSUPPORTED, "the wrong sweeps were kept");
}

/* The first sweep only counts, and the second negates the rest. */
static void kernel(const tc_block *block)
{
    size_t seen = 0;
    tc_sweep_run(block->sweep, block, look, &seen);
    tc_sweep_run(tc_sweep_after(block->sweep), block, negate, NULL);
    for (ptrdiff_t i = 0; i < FIRST; i++)
        tc_global_set_int(tc_output(0), i, (int64_t)seen + *(const int32_t *)block->tiling);
}

TEST(a_plan_keeps_the_sweeps_that_fit_in_their_order)
{
    const tc_op op = {.name = "Kept",
                      .inputs = TC_PORTS({.name = "x", .types = TC_TYPE(TC_I32)}),
                      .outputs = TC_PORTS({.name = "z"}),
                      .infer = infer,
                      .tiling = tile,
                      .kernel = kernel};
    tc_tensor x = test_random_tensor(TC_I32, TC_SHAPE(LENGTH), -99, 99),
              z = test_tensor(TC_I32, x.shape);
    CHECK_OK(tc_run(&op, &(tc_args){.in = {&x}, .out = {&z}}));
    CHECK_INT(0, 2 * FIRST, test_get(&z, 0));
    for (size_t i = FIRST; i < LENGTH; i++)
        CHECK_INT(i, -test_get(&x, i), test_get(&z, i));
}
