/* The copy-out that adds: many blocks add to the same elements. */
#include "harness.h"

enum { BLOCKS = 11, ROWS = 2, COLS = 301 };

static ptrdiff_t col_stride;
static tc_queue_kind queue_kind;

static tc_status any_shapes(const tc_call *call)
{
    (void)call;
    return TC_OK;
}

static tc_status many_blocks(const tc_call *call, tc_tiling *tiling)
{
    (void)call;
    tiling->blocks = BLOCKS;
    return TC_OK;
}

/* Each block adds x to z twice: once through a queue, and once from a scratch tile. */
static void add_twice(const tc_block *block)
{
    (void)block;
    tc_global x = tc_global_matrix(tc_input(0), 0, ROWS, COLS, COLS);
    tc_global z = tc_global_strided(tc_output(0), col_stride < 0 ? COLS - 1 : 0, ROWS, COLS,
                                    col_stride == ROWS ? 1 : COLS, col_stride);
    tc_queue *queue = tc_queue_create(queue_kind, 1, COLS * tc_dtype_size(x.dtype));
    tc_tile terms = tc_scratch(x.dtype, ROWS, COLS);
    tc_copy_in(terms, x);
    tc_copy_wait();
    tc_copy_out_add(z, terms);
    for (size_t row = 0; row < ROWS; row++) {
        tc_tile tile = tc_queue_alloc_for(
            queue, tc_global_strided(z, (ptrdiff_t)row * z.row_stride, 1, COLS, 0, col_stride));
        if (queue_kind == TC_QUEUE_OUT)
            tc_copy_out_add(tc_global_slice(z, 0, COLS), tile);
        tc_tile_copy(tile, tc_tile_view(terms, row, 0, 1, COLS));
        tc_queue_store(queue, tile);
    }
}

static const tc_op adder = {
    .name = "Adder",
    .inputs = TC_PORTS({.name = "x", .types = TC_ANY_TYPE}),
    .outputs = TC_PORTS({.name = "z"}),
    .infer = any_shapes,
    .tiling = many_blocks,
    .kernel = add_twice,
};

static void check_sums(tc_dtype dtype)
{
    tc_tensor x = test_tensor(dtype, TC_SHAPE(ROWS, COLS)), z = test_tensor(dtype, x.shape);
    for (size_t i = 0; i < ROWS * COLS; i++) {
        tc_element_set_int(x.data, dtype, i, i % 11);
        tc_element_set_int(z.data, dtype, i, i % 3);
    }
    CHECK_OK(tc_run(&adder, &(tc_args){.in = {&x}, .out = {&z}}));
    for (size_t i = 0; i < ROWS * COLS; i++) {
        size_t row = i / COLS, col = i % COLS;
        size_t place = col_stride == ROWS ? col * ROWS + row
                       : col_stride < 0   ? row * COLS + COLS - 1 - col
                                          : i;
        int sum = (int)(place % 3 + i % 11 * 2 * BLOCKS);
        CHECK_INT(i, dtype == TC_I8 ? (int8_t)sum : sum, tc_element_get_int(z.data, dtype, place));
    }
    test_release();
}

TEST(atomic_add_in_every_type_and_direction)
{
    static const ptrdiff_t strides[] = {1, -1, ROWS};
    queue_kind = TC_QUEUE_ACCUMULATE;
    for (tc_dtype dtype = TC_F16; dtype < TC_BOOL; dtype++) {
        for (size_t i = 0; i < COUNT_OF(strides) && tc_device_has(dtype); i++) {
            col_stride = strides[i];
            test_note("%s, stride %td", tc_dtype_name(dtype), col_stride);
            check_sums(dtype);
        }
    }
}

TEST(atomic_add_refuses_bool_and_a_tile_that_may_be_a_view)
{
    tc_tensor x = test_tensor(TC_BOOL, TC_SHAPE(ROWS, COLS)), z = test_tensor(TC_BOOL, x.shape);
    tc_args args = {.in = {&x}, .out = {&z}};
    col_stride = 1;
    queue_kind = TC_QUEUE_OUT;
    CHECK_FAILS(tc_run(&adder, &args), TC_ERROR_TYPE, "cannot add bool");
    x.dtype = z.dtype = TC_U8;
    CHECK_FAILS(tc_run(&adder, &args), TC_ERROR_KERNEL, "TC_QUEUE_ACCUMULATE");
}
