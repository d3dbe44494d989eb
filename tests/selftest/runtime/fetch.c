/* tc_fetch, which gives the same elements by either route. */
#include "probe.h"

enum { SIDE = 9, ROWS = 4, COLS = 3, FIRST = 2 };

static ptrdiff_t row_stride, col_stride;
static size_t room_rows;

static void fetch_and_store(const tc_block *block)
{
    (void)block;
    const tc_tile tile =
        tc_fetch(tc_scratch(TC_I32, room_rows, COLS),
                 tc_global_strided(tc_input(0), FIRST, ROWS, COLS, row_stride, col_stride));
    tc_copy_wait();
    tc_copy_out(tc_global_matrix(tc_output(0), 0, ROWS, COLS, COLS), tile);
}

TEST(a_fetched_tile_holds_its_window)
{
    static const ptrdiff_t strides[][2] = {{COLS, 1}, {SIDE, 1}, {1, SIDE}, {0, 1}, {SIDE, -1}};
    tc_tensor x = test_random_tensor(TC_I32, TC_SHAPE(SIDE, SIDE), -999, 999),
              z = test_tensor(TC_I32, TC_SHAPE(ROWS, COLS));
    const tc_args args = {.in = {&x}, .out = {&z}};
    room_rows = ROWS;
    for (size_t form = 0; form < COUNT_OF(strides); form++) {
        row_stride = strides[form][0], col_stride = strides[form][1];
        test_note("strides of %td and %td", row_stride, col_stride);
        CHECK_OK(probe_run(fetch_and_store, 1, &args));
        for (ptrdiff_t i = 0; i < ROWS * COLS; i++)
            CHECK_INT(i, test_get(&x, FIRST + i / COLS * row_stride + i % COLS * col_stride),
                      test_get(&z, i));
    }
    room_rows = ROWS - 1;
    CHECK_FAILS(probe_run(fetch_and_store, 1, &args), TC_ERROR_KERNEL, "tc_fetch");
}
