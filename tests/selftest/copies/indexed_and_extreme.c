/* Copy-outs to indexed rows, and those that keep an extreme. */
#include <math.h>

#include "../elementwise/on_tiles.h"
#include "../runtime/probe.h"

enum { BLOCKS = 5, COLS = 70 };

static bool keeps_greater;
static ptrdiff_t col_stride;

/* Each block offers its own row of x. */
static void offer_row(const tc_block *block)
{
    const tc_global x = tc_global_slice(tc_input(0), block->index * COLS, COLS);
    const tc_tile row = tc_scratch(x.dtype, 1, COLS);
    tc_copy_in(row, x);
    tc_copy_wait();
    (keeps_greater ? tc_copy_out_max : tc_copy_out_min)(
        tc_global_strided(tc_output(0), col_stride < 0 ? COLS - 1 : 0, 1, COLS, 0, col_stride),
        row);
}

TEST(atomic_max_and_min_in_every_type)
{
    for (EACH_TYPE(dtype, TC_NUMBERS | TC_TYPE(TC_BF16))) {
        for (int run = 0; run < 2; run++) {
            keeps_greater = run;
            col_stride = (run + dtype) % 2 ? 1 : -1;
            test_note("%s, run %d", tc_dtype_name(dtype), run);
            const tc_tensor x = test_random_tensor(dtype, TC_SHAPE(BLOCKS, COLS), -90, 250);
            tc_tensor z = test_random_tensor(dtype, TC_SHAPE(COLS), 40, 40);
            test_set(&x, COLS + 3, NAN);
            CHECK_OK(probe_run(offer_row, BLOCKS, &(tc_args){.in = {&x}, .out = {&z}}));
            for (size_t col = 0; col < COLS; col++) {
                double kept = 40;
                for (size_t row = 0; row < BLOCKS; row++) {
                    const double offered = test_get(&x, row * COLS + col);
                    if (isnan(offered) || (keeps_greater ? offered > kept : offered < kept))
                        kept = offered;
                }
                CHECK_EXACT(col, kept, test_get(&z, col_stride < 0 ? COLS - 1 - col : col));
            }
            test_release();
        }
    }
}

static void place_rows(const tc_block *block)
{
    (void)block;
    const tc_tile rows = tc_scratch(TC_I16, BLOCKS, COLS), indices = tc_scratch(TC_I32, 1, BLOCKS);
    tc_copy_in(rows, tc_global_matrix(tc_input(0), 0, BLOCKS, COLS, COLS));
    tc_copy_in(indices, tc_input(1));
    tc_copy_wait();
    tc_copy_out_rows(tc_global_matrix(tc_output(0), 0, BLOCKS, COLS, COLS), rows, indices);
}

TEST(rows_are_copied_out_by_index)
{
    const tc_tensor x = test_random_tensor(TC_I16, TC_SHAPE(BLOCKS, COLS), -999, 999);
    const tc_tensor indices = test_tensor_of(TC_I32, TC_SHAPE(BLOCKS), (double[]){2, -1, 0, 3, -4});
    const size_t places[] = {2, 4, 0, 3, 1};
    tc_tensor z = test_tensor(TC_I16, x.shape);
    const tc_args args = {.in = {&x, &indices}, .out = {&z}};
    CHECK_OK(probe_run(place_rows, 1, &args));
    for (size_t i = 0; i < BLOCKS * COLS; i++)
        CHECK_EXACT(i, test_get(&x, i), test_get(&z, places[i / COLS] * COLS + i % COLS));
    test_set(&indices, 1, BLOCKS);
    CHECK_FAILS(probe_run(place_rows, 1, &args), TC_ERROR_ARGUMENT, "index 5 is out of range");
}
