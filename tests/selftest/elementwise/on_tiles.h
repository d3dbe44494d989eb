/* Running a tile primitive on small matrices. */
#ifndef TESTS_ELEMENTWISE_ON_TILES_H
#define TESTS_ELEMENTWISE_ON_TILES_H

#include "harness.h"

typedef void tile_function(tc_tile z, const tc_tile *in);

/* Copies up to three inputs to tiles, calls `function`, and copies z out. At random, each tile has
 * gaps between its rows, and z is the first input. A write to a gap fails the run. */
tc_status on_tiles(tile_function *function, tc_tensor *z, const tc_tensor *x, const tc_tensor *y,
                   const tc_tensor *w);

/* Two rows that together pass one group of registers at the default VLEN. */
static inline tc_shape two_rows_of(tc_dtype dtype)
{
    return TC_SHAPE(2, 144 / tc_dtype_size(dtype) + 1);
}

/* The next type that is in a set and on the device, or TC_NO_TYPE. */
static inline tc_dtype type_after(tc_dtype dtype, tc_types among)
{
    tc_types later = among & tc_device()->types & -TC_TYPE(dtype + 1);
    return later ? (tc_dtype)__builtin_ctz(later) : TC_NO_TYPE;
}

/* The head of a for loop. */
#define EACH_TYPE(dtype, among)                                                                    \
    tc_dtype dtype = type_after(TC_NO_TYPE, among);                                                \
    dtype;                                                                                         \
    dtype = type_after(dtype, among)

/* These define run_NAME, which calls tc_NAME, and expect_NAME. The includer defines SCALAR. */
#define ARGUMENTS_X        in[0]
#define ARGUMENTS_X_Y      in[0], in[1]
#define ARGUMENTS_X_Y_W    in[0], in[1], in[2]
#define ARGUMENTS_X_SCALAR in[0], SCALAR
#define ARGUMENTS_X_BOUNDS in[0], 1, SCALAR
#define DEFINE_RUN(name, arguments)                                                                \
    static void run_##name(tc_tile z, const tc_tile *in)                                           \
    {                                                                                              \
        tc_##name(z, ARGUMENTS_##arguments);                                                       \
    }
#define DEFINE_PAIR(type, name, arguments, formula)                                                \
    DEFINE_RUN(name, arguments)                                                                    \
    static type expect_##name(type x, type y, type w)                                              \
    {                                                                                              \
        (void)y, (void)w;                                                                          \
        return formula;                                                                            \
    }

#endif
