/* Elementwise operators as a user defines them. */
#include <string.h>

#include "harness.h"

/* z = (x[0] * 2 + x[1]) * 2 + ..., which shows their order. It reads x[0] before it writes z. */
static void horner(const tc_elementwise_tiles *tiles)
{
    const tc_tile z = tiles->out[0];
    tc_mul_scalar(z, tiles->in[0], 1);
    for (size_t i = 1; i < tiles->call->args.in_count[0]; i++) {
        tc_add(tiles->scratch[0], z, z);
        tc_add(z, tiles->scratch[0], tiles->in[i]);
    }
}

static const tc_op horner_op = {
    .name = "Horner",
    .inputs = TC_PORTS({"x", TC_TYPE(TC_I32), TC_DYNAMIC, NULL}),
    .outputs = TC_PORTS({.name = "z"}),
    TC_ELEMENTWISE(.compute = horner, .scratch = 1, .read_first = 1),
};

enum { ROWS = 13, COLS = 101, MOST_INPUTS = TC_LOOP_OPERANDS - 1 };

/* Every third input is a row. The plan is made with an output of its own. */
static void check_horner(uint32_t inputs, size_t overwritten)
{
    tc_tensor x[MOST_INPUTS], z = test_tensor(TC_I32, TC_SHAPE(ROWS, COLS));
    int32_t *expected = memset(z.data, 0, tc_tensor_bytes(&z));
    for (size_t item = 0; item < inputs; item++) {
        const size_t rows = item % 3 == 2 ? 1 : ROWS;
        x[item] = test_tensor(TC_I32, TC_SHAPE(rows, COLS));
        int32_t *values = x[item].data;
        for (size_t i = 0; i < rows * COLS; i++)
            values[i] = (int32_t)test_between(0, 999);
        for (size_t i = 0; i < ROWS * COLS; i++)
            expected[i] = 2 * expected[i] + values[i % (rows * COLS)];
    }
    tc_plan plan;
    const tc_args apart = {.in = {x}, .in_count = {inputs}, .out = {&z}};
    const tc_args in_place = {.in = {x}, .in_count = {inputs}, .out = {&x[overwritten]}};
    test_note("%u inputs, in place of number %zu", (unsigned)inputs, overwritten);
    CHECK_OK(tc_plan_init(&plan, &horner_op, &apart, NULL));
    CHECK_OK(tc_launch_with(&plan, &in_place, NULL, NULL, 0));
    CHECK_OK(tc_synchronize(NULL));
    for (size_t i = 0; i < ROWS * COLS; i++)
        CHECK_INT(i, expected[i], ((int32_t *)x[overwritten].data)[i]);
    test_release();
}

TEST(an_elementwise_operator_works_in_place_of_any_input)
{
    check_horner(2, 0);
    check_horner(2, 1);
    check_horner(5, 4);
}

TEST(an_elementwise_operator_takes_more_tensors_than_a_plan_keeps)
{
    check_horner(6, 0);
    check_horner(MOST_INPUTS, MOST_INPUTS - 1);

    tc_tensor x[MOST_INPUTS + 1], z = test_tensor(TC_I32, TC_SHAPE(1));
    x[0] = test_random_tensor(TC_I32, z.shape, 0, 9);
    for (size_t i = 1; i < COUNT_OF(x); i++)
        x[i] = x[0];
    CHECK_FAILS(tc_run(&horner_op, &(tc_args){.in = {x}, .in_count = {COUNT_OF(x)}, .out = {&z}}),
                TC_ERROR_UNSUPPORTED, "Horner: has 13 tensors");
    CHECK(test_untouched(&z));
}

TEST(the_maximum_of_a_long_list_may_be_in_any_item)
{
    enum { ITEMS = 13, LENGTH = 70 };
    tc_tensor x[ITEMS], z = test_tensor(TC_I32, TC_SHAPE(LENGTH));
    for (size_t item = 0; item < ITEMS; item++) {
        x[item] = test_random_tensor(TC_I32, z.shape, -2000, -1000);
        for (size_t i = item; i < LENGTH; i += ITEMS)
            test_set(&x[item], i, -1 - (double)i);
    }
    CHECK_OK(tc_run(&tc_op_max, &(tc_args){.in = {x}, .in_count = {ITEMS}, .out = {&z}}));
    for (size_t i = 0; i < LENGTH; i++)
        CHECK_EXACT(i, -1 - (double)i, test_get(&z, i));
}
