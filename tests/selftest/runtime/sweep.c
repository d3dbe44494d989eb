/* What sweep.h promises besides the right result, which sweep_random.c covers. */
#include <string.h>

#include "sweeper.h"

enum { X, Z, W };

/* z = f(x), where both are dense matrices. Axis 0 runs along their rows. */
static sweeper *begin_matrix(tc_compute *compute, size_t rows, size_t cols)
{
    sweeper *s = sweeper_begin(compute);
    tc_sweep *sweep = &s->sweep;
    sweep->axes = sweep->operands = 2;
    sweep->length[0] = cols;
    sweep->length[1] = rows;
    sweep->operand[X] = sweep->operand[Z] = (tc_operand){
        TC_INPUT(0), .cols = TC_AXES(0), .rows = TC_AXES(1), .stride = {1, (ptrdiff_t)cols}};
    sweep->operand[Z].port = TC_OUTPUT(0);
    return s;
}

/* z = 3 x. This reads x after it writes z, unless x is TC_READ_FIRST. */
static void triple(void *state, const tc_step *step)
{
    const tc_tile x = step->tile[X], z = step->tile[Z];
    const tc_sweep *planned = state;
    for (unsigned axis = 0; planned && axis < planned->axes; axis++)
        REQUIRE(step->count[axis] <= planned->tile[axis]);
    if (step->sweep->operand[X].flags & TC_READ_FIRST) {
        tc_mul_scalar(z, x, 3);
    } else {
        tc_add(z, x, x);
        tc_add(z, z, x);
    }
}

static tc_tensor counting(size_t count)
{
    tc_tensor x = test_tensor(TC_I32, TC_SHAPE(count));
    for (size_t i = 0; i < count; i++)
        elements_of(&x)[i] = (int32_t)i;
    return x;
}

static void check_tripled(const tc_tensor *z)
{
    for (size_t i = 0; i < z->shape.dim[0]; i++)
        CHECK_INT(i, 3 * i, elements_of(z)[i]);
}

static void leave_free(tc_sweep *sweep, size_t bytes)
{
    sweep->scratch = tc_device()->local_bytes - bytes;
}

TEST(a_sweep_shares_ragged_shapes_among_blocks)
{
    static const struct {
        size_t rows, cols, blocks, planned;
    } cases[] = {{1, 4099, 3, 3}, {37, 131, 5, 5}, {701, 3, 2, 2}, {3, 5, 0, 1}, {2, 5, 7, 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_note("case %zu", i);
        tc_sweep *sweep = &begin_matrix(triple, cases[i].rows, cases[i].cols)->sweep;
        tc_tensor x = counting(cases[i].rows * cases[i].cols), z = test_tensor(TC_I32, x.shape);
        sweep->blocks = cases[i].blocks;
        leave_free(sweep, 2000);
        CHECK_OK(sweeper_run(&(tc_args){.in = {&x}, .out = {&z}}));
        CHECK_INT(i, cases[i].planned, sweep->blocks);
        check_tripled(&z);
    }
}

TEST(a_sweep_works_in_place_however_it_was_planned)
{
    enum { READ_FIRST = 1, PLANNED_APART = 2, LARGE = 4, WAYS = 8 };
    for (unsigned way = 0; way < WAYS; way++) {
        test_note("way %u", way);
        const size_t rows = way & LARGE ? 23 : 2, cols = 41;
        sweeper *s = begin_matrix(triple, rows, cols);
        s->state = &s->sweep;
        s->sweep.operand[X].flags = way & READ_FIRST ? TC_READ_FIRST : 0;
        leave_free(&s->sweep, 1024);
        tc_tensor x = counting(rows * cols), z = counting(rows * cols);
        const tc_args apart = {.in = {&x}, .out = {&z}}, in_place = {.in = {&z}, .out = {&z}};
        CHECK_OK(sweeper_plan(way & PLANNED_APART ? &apart : &in_place));
        const bool view =
            !strcmp(tc_device()->copy_engine, "direct") && way & (READ_FIRST | PLANNED_APART);
        CHECK_INT(way, view, s->sweep.operand[X].route.buffers == 0);
        CHECK_OK(sweeper_launch(&in_place));
        check_tripled(&z);
        CHECK_OK(sweeper_launch(&apart));
        check_tripled(&z);
    }
}

TEST(a_sweep_refuses_a_launch_in_place_that_its_tiles_cannot_serve)
{
    if (strcmp(tc_device()->copy_engine, "direct") != 0)
        test_skip("needs views");
    tc_tensor x = counting(6 * 8), z = test_tensor(TC_I32, x.shape);
    const tc_args apart = {.in = {&x}, .out = {&z}}, in_place = {.in = {&x}, .out = {&x}};
    tc_sweep *sweep = &begin_matrix(triple, 6, 8)->sweep;
    sweep->tile[0] = TC_WHOLE;
    leave_free(sweep, 16);
    CHECK_OK(sweeper_plan(&apart));
    CHECK_FAILS(sweeper_launch(&in_place), TC_ERROR_LOCAL_MEMORY, "none fit local memory");

    /* Summing the columns is sound only while no row is cut. */
    sweep = &begin_matrix(triple, 6, 8)->sweep;
    sweep->operand[Z] = (tc_operand){TC_OUTPUT(0), .cols = TC_AXES(0), .stride = {1, 0}};
    leave_free(sweep, 16);
    CHECK_OK(sweeper_plan(&apart));
    CHECK_FAILS(sweeper_launch(&in_place), TC_ERROR_ARGUMENT, "before its sums were done");
    for (size_t i = 0; i < x.shape.dim[0]; i++)
        CHECK_INT(i, i, elements_of(&x)[i]);
}

/* Notes each step as "index on axis 0, on axis 1, begun, unfinished, rows of W". */
static void note_step(void *state, const tc_step *step)
{
    const size_t fields[] = {step->index[0], step->index[1], step->begun, step->unfinished,
                             step->tile[W].rows};
    char *end = strchr(state, 0);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        *end++ = (char)('0' + fields[i]);
    *end = ' ';
    tc_fill(step->tile[Z], 0);
}

static void check_steps(sweeper *s, size_t results, const char *expected)
{
    char steps[80] = "";
    tc_tensor x = counting(16), z = test_tensor(TC_I32, TC_SHAPE(results));
    s->state = steps;
    s->sweep.blocks = 1;
    s->sweep.operands = W + 1;
    s->sweep.operand[W] = (tc_operand){TC_INPUT(1), .only_last = 1 << 0};
    CHECK_OK(sweeper_run(&(tc_args){.in = {&x, &x}, .out = {&z}}));
    if (strcmp(steps, expected) != 0)
        FAIL("the steps were %s", steps);
}

TEST(a_sweep_steps_through_tiles_within_parts)
{
    sweeper *s = begin_matrix(note_step, 2, 5);
    s->sweep.part[0] = 3;
    s->sweep.tile[0] = 2;
    s->sweep.tile[1] = 1;
    check_steps(s, 10, "00030 20121 01210 21301 30021 31201 ");
}

/* Three windows of three taps, on two positions with two of padding before them. */
static sweeper *begin_windows(tc_compute *compute)
{
    sweeper *s = begin_matrix(compute, 3, 3);
    tc_sweep *sweep = &s->sweep;
    sweep->halos = 1;
    sweep->halo[0] = (tc_halo){.stride = 1, .dilation = 1, .before = 2, .size = 2, .axis = 1};
    sweep->operand[X] = (tc_operand){TC_INPUT(0), TC_HALO, .cols = TC_AXES(1), .stride = {0, 1}};
    sweep->operand[Z] = (tc_operand){TC_OUTPUT(0), .cols = TC_AXES(1), .stride = {0, 1}};
    return s;
}

TEST(a_sweep_skips_taps_that_meet_only_padding)
{
    sweeper *s = begin_windows(note_step);
    s->sweep.halo[0].skips_padding = true;
    s->sweep.tile[0] = s->sweep.tile[1] = 1;
    check_steps(s, 3, "20021 11230 21321 02210 12301 ");

    /* The first window meets only padding, and keeps a tap. The second starts at the same one. */
    s = begin_windows(note_step);
    s->sweep.length[1] = 2;
    s->sweep.halo[0] = (tc_halo){4, 1, 4, 2, .axis = 1, .skips_padding = true};
    s->sweep.tile[0] = s->sweep.tile[1] = 1;
    check_steps(s, 2, "00021 01210 11301 ");
}

/* W holds its own offsets. Leaves in z the number of taps that each step took. */
static void check_weights(void *state, const tc_step *step)
{
    (void)state;
    const tc_tile w = step->tile[W];
    for (size_t row = 0; row < w.rows; row++)
        for (size_t col = 0; col < w.cols; col++)
            REQUIRE(TC_TILE_GET(int32_t, w, row, col) ==
                    (int32_t)(3 * (step->index[1] + row) + step->index[0] + col));
    tc_fill(step->tile[Z], (double)w.cols);
}

TEST(a_sweep_skips_the_same_taps_in_every_operand)
{
    tc_sweep *sweep = &begin_windows(check_weights)->sweep;
    sweep->halo[0].skips_padding = true;
    sweep->tile[1] = 2;
    sweep->operand[sweep->operands++] = (tc_operand){TC_INPUT(1), TC_DENSE, .cols = TC_AXES(0),
                                                     .rows = TC_AXES(1), .stride = {1, 3}};
    tc_tensor x = counting(9), z = test_tensor(TC_I32, TC_SHAPE(3));
    CHECK_OK(sweeper_run(&(tc_args){.in = {&x, &x}, .out = {&z}}));
    for (size_t i = 0; i < 3; i++)
        CHECK_INT(i, 2, elements_of(&z)[i]);
}

/* Axis 1 makes two passes along each row. The first sums it, and the second subtracts the sum. */
static void subtract_sum(void *state, const tc_step *step)
{
    int32_t *sum = state;
    const tc_tile x = step->tile[X], z = step->tile[Z];
    REQUIRE(z.rows == step->index[1]);
    if (!(step->begun & 3))
        *sum = 0;
    for (size_t i = 0; i < x.cols; i++)
        if (z.rows)
            TC_TILE_SET(int32_t, z, 0, i, TC_TILE_GET(int32_t, x, 0, i) - *sum);
        else
            *sum += TC_TILE_GET(int32_t, x, 0, i);
}

TEST(a_sweep_gives_an_output_tiles_only_in_the_last_pass)
{
    enum { ROWS = 3, COLS = 10 };
    int32_t sum;
    sweeper *s = sweeper_begin(subtract_sum);
    const tc_operand row = {TC_INPUT(0), .cols = TC_AXES(0), .stride = {1, 0, COLS}};
    s->state = &sum;
    s->sweep = (tc_sweep){.axes = 3,
                          .operands = 2,
                          .blocks = 1,
                          .length = {COLS, 2, ROWS},
                          .tile = {4},
                          .operand = {row, row}};
    s->sweep.operand[Z].port = TC_OUTPUT(0);
    s->sweep.operand[Z].only_last = 1 << 1;
    tc_tensor x = small_integers(ROWS * COLS), z = test_tensor(TC_I32, x.shape);
    CHECK_OK(sweeper_run(&(tc_args){.in = {&x}, .out = {&z}}));
    for (size_t i = 0; i < ROWS * COLS; i++) {
        int32_t expected = elements_of(&x)[i];
        for (size_t col = 0; col < COLS; col++)
            expected -= elements_of(&x)[i / COLS * COLS + col];
        CHECK_INT(i, expected, elements_of(&z)[i]);
    }
}

/* Takes scratch for each element of both tiles, and leaves it to the sweep to give back. */
static void triple_through_scratch(void *state, const tc_step *step)
{
    (void)state;
    const tc_tile x = step->tile[X], z = step->tile[Z];
    const tc_tile once = tc_scratch(TC_I32, x.rows, x.cols);
    const tc_tile twice = tc_scratch(TC_I32, z.rows, z.cols);
    tc_tile_copy(once, x);
    tc_add(twice, x, x);
    tc_add(z, once, twice);
}

TEST(a_sweep_leaves_room_for_the_scratch_of_each_step)
{
    tc_tensor x = counting(100);
    for (size_t bytes = 96; bytes < 256; bytes += TC_LOCAL_ALIGN) {
        test_note("%zu bytes", bytes);
        tc_tensor z = test_tensor(TC_I32, x.shape);
        tc_sweep *sweep = &begin_matrix(triple_through_scratch, 1, 100)->sweep;
        sweep->operand[X].scratch = sweep->operand[Z].scratch = sizeof(int32_t);
        leave_free(sweep, bytes);
        CHECK_OK(sweeper_run(&(tc_args){.in = {&x}, .out = {&z}}));
        check_tripled(&z);
    }
}

/* A repeatable sweep counts two buffers for each operand that moves, whatever the engine. */
TEST(a_repeatable_sweep_has_the_same_tiles_under_every_engine)
{
    tc_sweep *sweep = &begin_matrix(triple, 50, 20)->sweep;
    tc_tensor x = counting(50 * 20), z = test_tensor(TC_I32, x.shape);
    const tc_args args = {.in = {&x}, .out = {&z}};
    const size_t row_bytes = 2 * 2 * 20 * sizeof(int32_t);
    sweep->repeatable = true;
    sweep->tile[0] = TC_WHOLE;
    sweeper_bind(&args);
    CHECK_INT(0, row_bytes, tc_sweep_bytes(sweep));
    sweep->tile[1] = TC_WHOLE;
    CHECK_INT(0, 50 * row_bytes / 2, tc_sweep_bytes(sweep));
    sweep->scratch = SIZE_MAX;
    CHECK(tc_sweep_bytes(sweep) == SIZE_MAX);

    leave_free(sweep, row_bytes - 1);
    CHECK(!tc_sweep_fit(sweep, 1));
    leave_free(sweep, 8 * row_bytes - 1);
    CHECK(tc_sweep_fit(sweep, 1) && sweep->tile[1] == 7);
    CHECK(sweep->operand[Z].route.rows == 7 && sweep->operand[Z].route.cols == 20);
    sweep->part[1] = 6;
    CHECK(tc_sweep_fit(sweep, 1) && sweep->tile[1] == 6);

    sweep->part[1] = sweep->tile[1] = 0;
    leave_free(sweep, 10 * row_bytes);
    CHECK_OK(sweeper_run(&args));
    CHECK_INT(0, 10, sweep->tile[1]);
    check_tripled(&z);
}

TEST(a_sweep_merges_axes_that_continue_in_every_operand)
{
    static const struct {
        size_t length;
        ptrdiff_t strides[2];
        unsigned first, axes; /* the number that it then has */
    } added[] = {
        {4, {3, -3}, 0, 1},   {1, {7, 7}, 0, 1}, /* dropped */
        {5, {12, -12}, 0, 1},                    /* outside axis 0 */
        {3, {1, -1}, 0, 1},                      /* inside it */
        {2, {60, 0}, 0, 2},                      /* continues it in only one operand */
        {2, {60, -60}, 1, 3},                    /* continues it, but may not merge */
        {3, {120, 0}, 0, 3},                     /* outside axis 1 */
    };
    tc_sweep *sweep = &sweeper_begin(NULL)->sweep;
    sweep->operands = 2;
    for (size_t i = 0; i < COUNT_OF(added); i++) {
        tc_sweep_add_axis(sweep, added[i].length, added[i].strides, added[i].first);
        CHECK_INT(i, added[i].axes, sweep->axes);
    }
    static const ptrdiff_t expected[][3] = {{60, 1, -1}, {6, 60, 0}, {2, 60, -60}};
    for (size_t axis = 0; axis < COUNT_OF(expected); axis++) {
        CHECK_INT(axis, expected[axis][0], sweep->length[axis]);
        CHECK_INT(axis, expected[axis][1], sweep->operand[0].stride[axis]);
        CHECK_INT(axis, expected[axis][2], sweep->operand[1].stride[axis]);
    }
}

/* As happens when tc_sweep_add_axis drops an axis of length 1. */
TEST(a_sweep_may_list_an_axis_that_it_lacks)
{
    tc_tensor x = counting(9), z = test_tensor(TC_I32, x.shape);
    begin_matrix(triple, 0, 9)->sweep.axes = 1;
    CHECK_OK(sweeper_run(&(tc_args){.in = {&x}, .out = {&z}}));
    check_tripled(&z);
}

/* Refusals. Each changes a sound description of 6 rows of 8, which is `sweep` in the change. */

static void check_refused(int line, tc_status status, const char *message)
{
    tc_tensor x = counting(6 * 8), z = test_tensor(TC_I32, x.shape);
    test_status(__FILE__, line, sweeper_run(&(tc_args){.in = {&x}, .out = {&z}}), status, message);
    CHECK(test_untouched(&z));
    test_release();
}

#define REFUSED(change, status, message)                                                           \
    (sweep = &begin_matrix(triple, 6, 8)->sweep, change, check_refused(__LINE__, status, message))
#define BAD(change, message) REFUSED(change, TC_ERROR_ARGUMENT, message)

TEST(a_sweep_that_is_too_large_is_refused)
{
    tc_sweep *sweep;
    REFUSED((sweep->repeatable = true, sweep->tile[0] = 8, leave_free(sweep, 127)),
            TC_ERROR_LOCAL_MEMORY, "sweeper: the sweep's tiles need");
    REFUSED(sweep->operands = TC_SWEEP_OPERANDS, TC_ERROR_UNSUPPORTED,
            "a plan cannot keep a sweep of 12 operands");
    BAD(sweep->operands = TC_SWEEP_OPERANDS + 1, "at most 10 axes, 12 operands and 3 halos");
    BAD((sweep->axes = TC_SWEEP_AXES + 1, sweep->blocks = 1), "at most 10 axes");
    BAD(sweep->halos = TC_SWEEP_HALOS + 1, "3 halos");
}

TEST(a_sweep_with_a_bad_operand_is_refused)
{
    tc_sweep *sweep = &sweeper_begin(NULL)->sweep;
    tc_operand *x = &sweep->operand[X], *z = &sweep->operand[Z];
    BAD(x->port = TC_INPUT(3), "operand 0 of the sweep is input 3, which the operator lacks");
    BAD(z->port = TC_OUTPUT(1), "operand 1 of the sweep is output 1, which the operator lacks");
    BAD(z->port = TC_OUTPUT(200), "is output 200");
    BAD(x->rows = TC_AXES(-1), "operand 0 of the sweep needs axis 1 among its rows or columns");
    BAD(x->rows = TC_AXES(1, TC_SWEEP_AXES), "operand 0 of the sweep lists axis 10");
    BAD(x->only_last = 1 << 15, "operand 0 of the sweep has only_last 0x8000");
    BAD(z->rows = TC_AXES(1, 0), "operand 1 of the sweep lists axis 0 twice");
    BAD(z->flags = TC_HALO, "operand 1 of the sweep is an output, and cannot be TC_HALO");
    BAD((x->flags = TC_UNMOVED, x->cols = TC_AXES(1, 0), x->rows = TC_AXES(-1)),
        "operand 0 of the sweep has no window");
}

TEST(a_sweep_that_would_lose_sums_is_refused)
{
    tc_sweep *sweep = &sweeper_begin(NULL)->sweep;
    tc_operand *z = &sweep->operand[Z];
    const tc_operand column_sums = {TC_OUTPUT(0), .cols = TC_AXES(0), .stride = {1, 0}};
    BAD((*z = column_sums, sweep->tile[0] = 4, sweep->tile[1] = 2), "is summed over axis 1");
    BAD((*z = column_sums, sweep->part[1] = 3), "is summed over axis 1, which must have one part");
    BAD((*z = (tc_operand){TC_OUTPUT(0), .only_last = 1}, sweep->tile[0] = sweep->tile[1] = 2),
        "is summed over axis 1");
    BAD(z->stride[1] = 0, "operand 1 of the sweep is summed over axis 1, so it cannot list it");
}

TEST(a_sweep_with_a_bad_halo_is_refused)
{
    static const struct {
        tc_halo halo;
        const char *message;
    } cases[] = {
        {{1, 1, .axis = 2}, "halo 0 of the sweep has taps on axis 0 and windows on axis 2"},
        {{1, 1, .taps = 1}, "halo 0 of the sweep has taps on axis 1 and windows on axis 0"},
        {{0, 1, .axis = 1}, "halo 0 of the sweep has a stride of 0"},
        {{1, 0, .axis = 1}, "and a dilation of 0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        begin_windows(triple)->sweep.halo[0] = cases[i].halo;
        check_refused(__LINE__, TC_ERROR_ARGUMENT, cases[i].message);
    }
    tc_sweep *sweep = &begin_windows(triple)->sweep;
    sweep->halo[sweep->halos++] = sweep->halo[0];
    check_refused(__LINE__, TC_ERROR_ARGUMENT, "halo 1 of the sweep shares an axis with another");
    begin_windows(triple)->sweep.operand[X].cols = TC_AXES(0, 1, 2, 3, 4, 5, 6);
    check_refused(__LINE__, TC_ERROR_ARGUMENT, "lists more than six axes");
    begin_windows(triple)->sweep.part[0] = 2;
    check_refused(__LINE__, TC_ERROR_ARGUMENT, "has taps on axis 0, which must have one part");
}

/* These end the block, so they are made from a compute function. */
static void misuse(void *state, const tc_step *step)
{
    tc_sweep own = {.call = step->sweep->call};
    switch (*(const int *)state) {
    case 0:
        tc_step_window(step, W);
        break;
    case 1:
        tc_step_window(step, X);
        break;
    case 2:
        tc_sweep_fit(&own, TC_SWEEP_AXES);
        break;
    case 3:
        tc_sweep_add_axis(&own, 2, NULL, 1);
        break;
    case 4:
        while (own.axes <= TC_SWEEP_AXES)
            tc_sweep_add_axis(&own, 2, NULL, own.axes);
        break;
    case 5:
        tc_sweep_run(NULL, &(tc_block){.call = own.call, .count = 1}, misuse, state);
        break;
    default:
        own.scratch = SIZE_MAX;
        REQUIRE(tc_sweep_plan(&own, NULL) == TC_ERROR_LOCAL_MEMORY);
        tc_sweep_run(&own, &(tc_block){.call = own.call, .count = 1}, misuse, state);
    }
}

TEST(misuse_of_a_sweep_is_named)
{
    static const struct {
        tc_status status;
        const char *message;
    } cases[] = {
        {TC_ERROR_KERNEL, "the sweep has no tensor for operand 2"},
        {TC_ERROR_KERNEL, "operand 0 of the sweep has no window"},
        {TC_ERROR_ARGUMENT, "tc_sweep_fit: there is no axis 10"},
        {TC_ERROR_ARGUMENT, "cannot merge from axis 1 of 0"},
        {TC_ERROR_SHAPE, "a sweep has at most 10 axes"},
        {TC_ERROR_KERNEL, "the sweep was never planned"},
        {TC_ERROR_KERNEL, "the sweep was never planned"},
    };
    for (int i = 0; i < (int)COUNT_OF(cases); i++) {
        sweeper *s = begin_matrix(misuse, 6, 8);
        s->state = &i;
        s->sweep.operand[X].cols = TC_AXES(1, 0);
        s->sweep.operand[X].rows = TC_AXES(-1);
        check_refused(__LINE__, cases[i].status, cases[i].message);
    }
}
