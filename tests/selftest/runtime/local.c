/* Giving local memory back, typed access to elements, and copies of chosen rows. */
#include "probe.h"
#include "sweeper.h"

/* Each round takes all of local memory, and releases it with a copy out of it still under way. */
static void fill_by_rounds(const tc_block *block)
{
    const tc_tile kept = tc_scratch(TC_I32, 1, 1);
    TC_TILE_SET(int32_t, kept, 0, 0, 100);
    const size_t available = tc_local_available();
    const tc_mark mark = tc_local_mark();
    for (size_t i = 0; i < block->call->args.out[0]->shape.dim[0]; i++) {
        const tc_tile tile = tc_scratch(TC_I32, 1, 1);
        tc_queue_create(TC_QUEUE_IN, 2, 16);
        tc_scratch(TC_U8, 1, tc_local_available());
        tc_add_scalar(tile, kept, (double)i);
        tc_copy_out(tc_global_slice(tc_output(0), i, 1), tile);
        tc_local_release(mark);
        REQUIRE(tc_local_available() == available);
    }
}

TEST(a_release_waits_for_copies_and_frees_tiles_and_queues)
{
    enum { ROUNDS = 40 }; /* More queues than a block can have at once. */
    tc_tensor z = test_tensor(TC_I32, TC_SHAPE(ROUNDS));
    CHECK_OK(probe_run(fill_by_rounds, 1, &(tc_args){.out = {&z}}));
    for (size_t i = 0; i < ROUNDS; i++)
        CHECK_INT(i, 100 + i, elements_of(&z)[i]);
}

static void release_out_of_order(const tc_block *block)
{
    (void)block;
    const tc_mark outer = tc_local_mark();
    tc_scratch(TC_I32, 1, 4);
    const tc_mark inner = tc_local_mark();
    tc_local_release(outer);
    tc_local_release(inner);
}

TEST(misuse_release_out_of_order)
{
    CHECK_FAILS(probe_run(release_out_of_order, 1, NO_ARGS), TC_ERROR_KERNEL,
                "tc_local_release: an earlier mark was released since this was taken");
}

/* Reverses six elements, through a part of a tile so that its pitch is not its width. */
#define REVERSE(type)                                                                              \
    static void reverse_##type(const tc_block *block)                                              \
    {                                                                                              \
        const tc_tile whole = tc_scratch(block->call->args.in[0]->dtype, 3, 5);                    \
        const tc_tile part = tc_tile_view(whole, 1, 2, 2, 3);                                      \
        const tc_global last = tc_global_slice(tc_input(0), 5, 1);                                 \
        for (size_t i = 0; i < 6; i++)                                                             \
            TC_TILE_SET(type, part, i / 3, i % 3, TC_GLOBAL_GET(type, last, -(ptrdiff_t)i));       \
        for (size_t i = 0; i < 6; i++)                                                             \
            TC_GLOBAL_SET(type, tc_output(0), (ptrdiff_t)i,                                        \
                          TC_TILE_GET(type, whole, 1 + i / 3, 2 + i % 3));                         \
    }
REVERSE(int8_t)
REVERSE(int16_t)
REVERSE(int32_t)

TEST(typed_access_reaches_elements_of_each_size)
{
    static const double values[] = {1, -2, 3, -128, 127, 6};
    static const struct {
        tc_dtype dtype;
        tc_kernel *kernel;
    } cases[] = {{TC_I8, reverse_int8_t}, {TC_I16, reverse_int16_t}, {TC_I32, reverse_int32_t}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        tc_tensor x = test_tensor_of(cases[k].dtype, TC_SHAPE(6), values);
        tc_tensor z = test_tensor(x.dtype, x.shape);
        CHECK_OK(probe_run(cases[k].kernel, 1, &(tc_args){.in = {&x}, .out = {&z}}));
        for (size_t i = 0; i < 6; i++)
            CHECK_EXACT(i, values[5 - i], test_get(&z, i));
    }
}

/* Row i of z is the row of a that element i of b names. */
static void pick_rows(const tc_block *block)
{
    const tc_tensor *a = block->call->args.in[0], *b = block->call->args.in[1];
    const size_t rows = b->shape.dim[0], cols = a->shape.dim[1];
    const tc_tile indices = tc_scratch(b->dtype, 1, rows), picked = tc_scratch(TC_I32, rows, cols);
    tc_copy_in(indices, tc_input(1));
    tc_copy_wait();
    tc_copy_in_rows(
        picked,
        tc_global_strided(tc_input(0), 0, a->shape.dim[0], cols, a->stride[0], a->stride[1]),
        indices);
    tc_copy_wait();
    tc_copy_out(tc_global_matrix(tc_output(0), 0, rows, cols, cols), picked);
}

TEST(chosen_rows_are_copied_in)
{
    enum { ROWS = 5, PICKS = 6 };
    static const double picks[PICKS] = {4, 0, -1, 2, 2, -ROWS};
    static const ptrdiff_t layouts[][3] = {/* columns, and the strides */
                                           {1, 1, 1},
                                           {1, 3, 1},
                                           {37, 40, 1},
                                           {3, 1, ROWS},
                                           {3, -3, 1}};
    for (size_t k = 0; k < 2 * COUNT_OF(layouts); k++) {
        test_note("case %zu", k);
        const ptrdiff_t *layout = layouts[k / 2];
        const size_t cols = (size_t)layout[0];
        tc_tensor memory = small_integers(ROWS * 40 + 20);
        tc_tensor a = {elements_of(&memory) + 20, TC_I32, TC_SHAPE(ROWS, cols),
                       .stride = {layout[1], layout[2]}};
        const tc_dtype index_type = k % 2 && tc_device_has(TC_I64) ? TC_I64 : TC_I32;
        tc_tensor b = test_tensor_of(index_type, TC_SHAPE(PICKS), picks);
        tc_tensor z = test_tensor(TC_I32, TC_SHAPE(PICKS, cols));
        CHECK_OK(probe_run(pick_rows, 1, &(tc_args){.in = {&a, &b}, .out = {&z}}));
        for (size_t i = 0; i < PICKS * cols; i++) {
            const size_t row = (size_t)(picks[i / cols] + ROWS) % ROWS;
            CHECK_EXACT(i, test_get(&a, row * cols + i % cols), test_get(&z, i));
        }
    }
}

TEST(misuse_row_out_of_range)
{
    tc_tensor a = test_random_tensor(TC_I32, TC_SHAPE(5, 2), 0, 9);
    tc_tensor z = test_tensor(TC_I32, TC_SHAPE(2, 2));
    tc_tensor b = test_tensor_of(TC_I32, TC_SHAPE(2), (const double[]){0, 5});
    const tc_args args = {.in = {&a, &b}, .out = {&z}};
    CHECK_FAILS(probe_run(pick_rows, 1, &args), TC_ERROR_ARGUMENT, "tc_copy_in_rows: index 5");
    test_set(&b, 1, -6);
    CHECK_FAILS(probe_run(pick_rows, 1, &args), TC_ERROR_ARGUMENT, "tc_copy_in_rows: index -6");
    CHECK(test_untouched(&z));
}
