/* Sorting, scattering, and values that are narrower than a byte. */
#include <math.h>

#include "on_tiles.h"

static tc_order order;
static bool gives_positions;

static void sort(tc_tile z, const tc_tile *in)
{
    const tc_tile values = tc_scratch(in[0].dtype, z.rows, z.cols);
    const tc_tile positions = gives_positions ? z : tc_scratch(TC_I32, z.rows, z.cols);
    if (gives_positions && z.address == in[0].address) {
        tc_tile_copy(values, in[0]);
        tc_row_sort(tc_scratch(TC_I32, z.rows, z.cols), positions, values, order);
        return;
    }
    tc_row_sort(values, positions, in[0], order);
    if (!gives_positions)
        tc_tile_copy(z, values);
}

static bool is_less(const tc_tensor *x, size_t i, size_t j)
{
    if (TC_TYPE(x->dtype) & TC_FLOATS)
        return !isnan(test_get(x, i)) && !(test_get(x, i) >= test_get(x, j));
    const int64_t a = tc_element_get_int(x->data, x->dtype, (ptrdiff_t)i);
    const int64_t b = tc_element_get_int(x->data, x->dtype, (ptrdiff_t)j);
    return TC_TYPE(x->dtype) & TC_UNSIGNED ? (uint64_t)a < (uint64_t)b : a < b;
}

static bool comes_before(const tc_tensor *x, size_t i, size_t j)
{
    const size_t low = order == TC_ASCENDING ? i : j, high = i + j - low;
    return is_less(x, low, high) || (i < j && !is_less(x, high, low));
}

/* With many ties, and every special value. */
static tc_tensor unsorted(tc_dtype dtype, size_t rows, size_t cols)
{
    static const double special[] = {NAN, -NAN, INFINITY, -INFINITY, -0.0, 0.0};
    tc_tensor x = test_tensor(dtype, TC_SHAPE(rows, cols));
    for (size_t i = 0; i < rows * cols; i++) {
        tc_element_set_int(x.data, dtype, (ptrdiff_t)i, (int64_t)test_between(0, 80) - 40);
        if (TC_TYPE(dtype) & TC_FLOATS && test_random() % 8 == 0)
            test_set(&x, i, special[test_random() % COUNT_OF(special)]);
    }
    return x;
}

static void check_sort(tc_dtype dtype, size_t rows, size_t cols, size_t kept)
{
    test_note("%zu of %s[%zu,%zu], order %d", kept, tc_dtype_name(dtype), rows, cols, order);
    const tc_tensor x = unsorted(dtype, rows, cols);
    tc_tensor values = test_tensor(dtype, TC_SHAPE(rows, kept));
    tc_tensor positions = test_tensor(TC_I32, values.shape);
    gives_positions = false;
    CHECK_OK(on_tiles(sort, &values, &x, NULL, NULL));
    gives_positions = true;
    CHECK_OK(on_tiles(sort, &positions, &x, NULL, NULL));
    for (size_t row = 0; row < rows; row++) {
        size_t last = 0, before_last = 0;
        for (size_t i = 0; i < kept; i++) {
            const size_t column = (size_t)((const int32_t *)positions.data)[row * kept + i];
            const size_t from = row * cols + column;
            CHECK(column < cols && (i == 0 || comes_before(&x, last, from)));
            CHECK_EXACT(i, test_get(&x, from), test_get(&values, row * kept + i));
            last = from;
        }
        for (size_t col = 0; col < cols; col++)
            before_last += comes_before(&x, row * cols + col, last);
        CHECK_INT(row, kept - 1, before_last);
    }
    test_release();
}

TEST(sort_and_top_k_are_stable_in_every_type)
{
    for (EACH_TYPE(dtype, TC_NUMBERS)) {
        order = dtype % 2;
        check_sort(dtype, 2, 41, 41);
        check_sort(dtype, 1, 300, 3);
        order = !order;
        check_sort(dtype, 2, 37, 9);
        check_sort(dtype, 1, 1, 1);
    }
    check_sort(TC_I16, 1, 520, 520);
    tc_tensor x = unsorted(TC_I32, 1, 3), z = test_tensor(TC_I32, TC_SHAPE(1, 4));
    CHECK_FAILS(on_tiles(sort, &z, &x, NULL, NULL), TC_ERROR_KERNEL, "should be i32[1,3]");
}

static void scatter(tc_tile z, const tc_tile *in)
{
    tc_fill(z, 100);
    tc_scatter(z, in[0], in[1]);
}

TEST(scatter_lets_the_last_index_win)
{
    enum { ROWS = 2, FROM = 45, TO = 31 };
    for (EACH_TYPE(dtype, TC_SIGNED)) {
        const size_t index_rows = dtype == TC_I16 ? 1 : ROWS;
        const tc_tensor x = test_random_tensor(dtype, TC_SHAPE(ROWS, FROM), -99, 99);
        const tc_tensor indices = test_random_tensor(dtype == TC_I64 ? TC_I64 : TC_I32,
                                                     TC_SHAPE(index_rows, FROM), -TO - 0.9, TO);
        tc_tensor z = test_tensor(dtype, TC_SHAPE(ROWS, TO));
        const tc_tensor expected = test_random_tensor(dtype, z.shape, 100, 100);
        CHECK_OK(on_tiles(scatter, &z, &x, &indices, NULL));
        for (size_t i = 0; i < ROWS * FROM; i++) {
            const size_t col = (size_t)(test_get(&indices, i % (index_rows * FROM)) + TO) % TO;
            test_set(&expected, i / FROM * TO + col, test_get(&x, i));
        }
        for (size_t i = 0; i < ROWS * TO; i++)
            CHECK_EXACT(i, test_get(&expected, i), test_get(&z, i));
        test_set(&indices, 7, TO);
        CHECK_FAILS(on_tiles(scatter, &z, &x, &indices, NULL), TC_ERROR_ARGUMENT,
                    "index 31 is out");
    }
}

DEFINE_RUN(unpack_int4, X)
DEFINE_RUN(unpack_bits, X)
DEFINE_RUN(pack_bits, X)

TEST(nibbles_and_bits_unpack_and_pack)
{
    enum { ROWS = 3, BYTES = 141 };
    const tc_tensor packed = test_random_tensor(TC_U8, TC_SHAPE(ROWS, BYTES), 0, 256);
    const uint8_t *bytes = packed.data;
    for (size_t run = 0; run < 4; run++) {
        const size_t cols = 2 * BYTES - run % 2;
        tc_tensor z = test_tensor(run / 2 ? TC_I8 : TC_U8, TC_SHAPE(ROWS, cols));
        CHECK_OK(on_tiles(run_unpack_int4, &z, &packed, NULL, NULL));
        for (size_t i = 0; i < ROWS * cols; i++) {
            const int nibble = bytes[i / cols * BYTES + i % cols / 2] >> i % cols % 2 * 4 & 15;
            CHECK_INT(i, nibble - (run / 2 && nibble > 7) * 16,
                      tc_element_get_int(z.data, z.dtype, (ptrdiff_t)i));
        }
    }
    const size_t cols = 8 * BYTES - 3;
    tc_tensor bools = test_tensor(TC_BOOL, TC_SHAPE(ROWS, cols));
    tc_tensor again = test_tensor(TC_U8, packed.shape);
    CHECK_OK(on_tiles(run_unpack_bits, &bools, &packed, NULL, NULL));
    CHECK_OK(on_tiles(run_pack_bits, &again, &bools, NULL, NULL));
    for (size_t i = 0; i < ROWS * cols; i++)
        CHECK_INT(i, bytes[i / cols * BYTES + i % cols / 8] >> i % cols % 8 & 1,
                  ((const uint8_t *)bools.data)[i]);
    for (size_t i = 0; i < ROWS * BYTES; i++)
        CHECK_INT(i, bytes[i] & (i % BYTES == BYTES - 1 ? 31 : 255), ((uint8_t *)again.data)[i]);
    again = test_tensor(TC_U8, TC_SHAPE(ROWS, BYTES + 1));
    CHECK_FAILS(on_tiles(run_pack_bits, &again, &bools, NULL, NULL), TC_ERROR_KERNEL, "u8[3,141]");
}
