/* A decoder's operators, at addresses that Python cannot give them. Their results elsewhere, which
 * the host's tests hold to NumPy, are the reference. */
#include <string.h>

#include "harness.h"

static void check_same(const tc_tensor *expected, const tc_tensor *actual)
{
    for (size_t i = 0; i < tc_tensor_count(expected); i++)
        CHECK_EXACT(i, test_get(expected, i), test_get(actual, i));
}

TEST(rotary_embedding_in_place)
{
    for (int form = 0; form < 4; form++) {
        const size_t turned = form < 2 ? 16 : 10;
        test_note("interleaved %d, %zu turned", form % 2, turned);
        tc_tensor x = test_random_tensor(TC_F32, TC_SHAPE(2, 7, 3, 16), -2, 2),
                  y = test_tensor(TC_F32, x.shape);
        tc_tensor cosines = test_random_tensor(TC_F32, TC_SHAPE(2, 3, turned / 2), -1, 1),
                  sines = test_random_tensor(TC_F32, cosines.shape, -1, 1);
        tc_args args = {.in = {&x, &cosines, &sines},
                        .out = {&y},
                        .attrs = TC_ATTRS(TC_INT_ATTR("interleaved", form % 2),
                                          TC_INT_ATTR("rotary_embedding_dim", turned))};
        CHECK_OK(tc_run(&tc_op_rotary_embedding, &args));
        args.out[0] = &x;
        CHECK_OK(tc_run(&tc_op_rotary_embedding, &args));
        check_same(&y, &x);
    }
}

TEST(block_gemm_of_inputs_that_are_not_aligned_in_pairs)
{
    enum { ROWS = 5, DEPTH = 96, BLOCK = 32, BLOCK_BYTES = 34 };
    const tc_tensor stored =
        test_random_tensor(TC_U8, TC_SHAPE(ROWS * DEPTH / BLOCK * BLOCK_BYTES), 0, 60);
    tc_tensor weights = test_tensor(TC_U8, stored.shape);
    CHECK_OK(tc_blocks_pack(&weights, "Q8_0", stored.data, ROWS, DEPTH));
    const tc_tensor room = test_random_tensor(TC_F32, TC_SHAPE(DEPTH + 1), -4, 4);
    tc_tensor x = tc_tensor_wrap(room.data, TC_F32, TC_SHAPE(DEPTH)), y[2];
    for (int shift = 0; shift < 2; shift++) {
        x.data = memmove((float *)room.data + shift, room.data, tc_tensor_bytes(&x));
        y[shift] = test_tensor(TC_F32, TC_SHAPE(ROWS));
        CHECK_OK(
            tc_run(&tc_op_block_gemm, &(tc_args){.in = {&x, &weights},
                                                 .out = {&y[shift]},
                                                 .attrs = TC_ATTRS(TC_STRING_ATTR("format", "Q8_0"),
                                                                   TC_INT_ATTR("rows", ROWS))}));
    }
    check_same(&y[0], &y[1]);
}
