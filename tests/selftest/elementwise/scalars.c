/* Scalars that an integer type, or a double, cannot hold. */
#include <math.h>

#include "on_tiles.h"

static void (*with_double)(tc_tile z, tc_tile x, double y);
static void (*with_int)(tc_tile z, tc_tile x, int64_t y);
static int64_t scalar;

static void run(tc_tile z, const tc_tile *in)
{
    if (with_double)
        with_double(z, in[0], (double)scalar);
    else
        with_int(z, in[0], scalar);
}

/* The inline calls have no address of their own. */
#define ADDRESSABLE(name)                                                                          \
    static void call_##name(tc_tile z, tc_tile x, double y)                                        \
    {                                                                                              \
        tc_##name##_scalar(z, x, y);                                                               \
    }
ADDRESSABLE(add)
ADDRESSABLE(sub)
ADDRESSABLE(mul)
ADDRESSABLE(min)
ADDRESSABLE(max)
ADDRESSABLE(div)

static void fill(tc_tile z, tc_tile x, int64_t y)
{
    (void)x;
    tc_fill_int(z, y);
}

#define BOTH(name)     call_##name, tc_##name##_scalar_int, false
#define COMPARES(name) tc_##name##_scalar, tc_##name##_scalar_int, true
#define ODD            ((INT64_C(1) << 53) + 1)

static const struct {
    void (*with_double)(tc_tile z, tc_tile x, double y);
    void (*with_int)(tc_tile z, tc_tile x, int64_t y);
    bool compares;
    tc_dtype dtype;
    int64_t x, y, z;
} cases[] = {
    {BOTH(add), TC_U8, 5, -1, 4},
    {BOTH(add), TC_I8, -100, 200, 100},
    {BOTH(add), TC_U64, 5, -1, 4},
    {BOTH(add), TC_I64, 2, ODD, ODD + 2},
    {BOTH(sub), TC_U16, 5, -2, 7},
    {BOTH(sub), TC_I8, 100, 128, -28},
    {BOTH(mul), TC_U32, 2, -1, 4294967294},
    {BOTH(mul), TC_I64, 3, ODD, 3 * ODD},
    {BOTH(min), TC_U8, 200, 256, 200},
    {BOTH(max), TC_I16, -7, -40000, -7},
    {BOTH(max), TC_I64, 0, ODD, ODD},
    {BOTH(div), TC_I64, 3 * ODD - 1, ODD, 2},
    {NULL, tc_pow_scalar_int, false, TC_I64, -1, ODD, -1},
    {NULL, fill, false, TC_I64, 0, ODD, ODD},
    {COMPARES(equal), TC_U8, 0, -1, false},
    {COMPARES(equal), TC_U8, 255, 255, true},
    {COMPARES(equal), TC_I64, ODD - 1, ODD, false},
    {COMPARES(not_equal), TC_I8, 127, 128, true},
    {COMPARES(less), TC_U8, 255, 256, true},
    {COMPARES(less), TC_I8, -128, -129, false},
    {COMPARES(less_equal), TC_U32, 0, -1, false},
    {COMPARES(less_equal), TC_I8, -128, -128, true},
    {COMPARES(greater), TC_I16, -32768, -32769, true},
    {COMPARES(greater_equal), TC_U16, 65535, 65536, false},
};

TEST(scalars_beyond_the_type_give_exact_results)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bool has_double = cases[i].with_double && cases[i].y != ODD;
        for (int form = 0; form <= has_double && tc_device_has(cases[i].dtype); form++) {
            tc_tensor x = test_tensor(cases[i].dtype, TC_SHAPE(1, 1));
            tc_tensor z = test_tensor(cases[i].compares ? TC_BOOL : x.dtype, x.shape);
            tc_element_set_int(x.data, x.dtype, 0, cases[i].x);
            with_double = form ? cases[i].with_double : NULL;
            with_int = cases[i].with_int;
            scalar = cases[i].y;
            CHECK_OK(on_tiles(run, &z, &x, NULL, NULL));
            CHECK_INT(i, cases[i].z, tc_element_get_int(z.data, z.dtype, 0));
            test_release();
        }
    }
}

TEST(a_divisor_beyond_the_type_is_refused)
{
    tc_tensor x = test_random_tensor(TC_U8, TC_SHAPE(1, 1), 1, 9), z = test_tensor(TC_U8, x.shape);
    scalar = 256;
    with_double = call_div;
    CHECK_FAILS(on_tiles(run, &z, &x, NULL, NULL), TC_ERROR_KERNEL, "256 does not fit u8");
    with_double = NULL;
    with_int = tc_div_scalar_int;
    CHECK_FAILS(on_tiles(run, &z, &x, NULL, NULL), TC_ERROR_KERNEL, "256 does not fit u8");
}

static tc_status add_scalar(tc_tensor *z, const tc_tensor *x, double value)
{
    return tc_run(
        &tc_op_add_scalar,
        &(tc_args){.in = {x}, .out = {z}, .attrs = TC_ATTRS(TC_FLOAT_ATTR("value", value))});
}

TEST(add_scalar_wraps_and_refuses_what_may_have_been_rounded)
{
    tc_tensor x = test_tensor_of(TC_U8, TC_SHAPE(1), (double[]){5});
    tc_tensor z = test_tensor(TC_U8, x.shape);
    CHECK_OK(add_scalar(&z, &x, -1));
    CHECK_INT(0, 4, test_get(&z, 0));
    CHECK_FAILS(add_scalar(&z, &x, (double)ODD), TC_ERROR_ATTRIBUTE, "below 2^53");
    CHECK_FAILS(add_scalar(&z, &x, NAN), TC_ERROR_ATTRIBUTE, "below 2^53");
}
