/* tc_matmul on i8. */
#include "../elementwise/on_tiles.h"

static unsigned flags;

static void multiply(tc_tile c, const tc_tile *in)
{
    tc_fill(c, 1000);
    tc_matmul(c, in[0], in[1], flags);
}

TEST(tile_products_of_i8_sum_in_i32)
{
    static const size_t sizes[][3] = {{13, 45, 19}, {2, 131, 7}, {1, 1, 90}, {7, 5, 0}};
    for (size_t run = 0; run < 8 * COUNT_OF(sizes); run++) {
        const size_t m = sizes[run / 8][0], n = sizes[run / 8][1], k = sizes[run / 8][2];
        flags = run % 8;
        test_note("%zux%zux%zu, flags %u", m, n, k, flags);
        const bool turn_a = flags & TC_MATMUL_TRANSPOSE_A, turn_b = flags & TC_MATMUL_TRANSPOSE_B;
        const tc_tensor a =
            test_random_tensor(TC_I8, turn_a ? TC_SHAPE(k, m) : TC_SHAPE(m, k), -140, 140);
        const tc_tensor b =
            test_random_tensor(TC_I8, turn_b ? TC_SHAPE(n, k) : TC_SHAPE(k, n), -140, 140);
        tc_tensor c = test_tensor(TC_I32, TC_SHAPE(m, n));
        CHECK_OK(on_tiles(multiply, &c, &a, &b, NULL));
        for (size_t i = 0; i < m * n; i++) {
            int32_t sum = flags & TC_MATMUL_ACCUMULATE ? 1000 : 0;
            for (size_t row = i / n, col = i % n, term = 0; term < k; term++)
                sum += ((const int8_t *)a.data)[turn_a ? term * m + row : row * k + term] *
                       ((const int8_t *)b.data)[turn_b ? col * k + term : term * n + col];
            CHECK_INT(i, sum, ((const int32_t *)c.data)[i]);
        }
        test_release();
    }
}
