#include <tilecore/vector/logic.h>

#include "kernels/vector/dispatch.h"
#include "kernels/vector/elementwise/scalar.h"
#include "kernels/vector/elementwise/span.h"
#include "runtime/device/worker.h"

#define EACH_BITS(X, type, name)      EACH_SIGNLESS(X, type, name) X(type, name, i8, TC_BOOL)
#define EACH_EQUATABLE(X, type, name) EACH_FLOAT(X, type, name) EACH_BITS(X, type, name)

static void compare(const char *caller, tc_span_table table, const tc_tile *z, const tc_tile *x,
                    const tc_tile *y)
{
    tc_require_shaped_like(caller, z, TC_BOOL, x);
    tc_require_alike(caller, x, y);
    tc_run_span(DISPATCH(caller, table, x->dtype), z, x, y);
}

/* `true_sides` has the sides of the type's range on which a scalar makes every result true. */
static void compare_scalar(const char *caller, tc_span_table table, unsigned true_sides,
                           const tc_tile *z, const tc_tile *x, uint64_t scalar, tc_side side)
{
    tc_require_shaped_like(caller, z, TC_BOOL, x);
    tc_span *span = DISPATCH(caller, table, x->dtype);
    if (side == TC_WITHIN)
        tc_run_span_with(span, z, x, &scalar);
    else
        tc_fill_int(*z, side & true_sides);
}

#define COMPARISON(name, EACH, true_sides)                                                         \
    TYPED_TABLE(tc_span, name, EACH);                                                              \
    TYPED_TABLE(tc_span, name##_scalar, EACH);                                                     \
    void tc_##name(tc_tile z, tc_tile x, tc_tile y)                                                \
    {                                                                                              \
        compare(__func__, tc_##name##_table, &z, &x, &y);                                          \
    }                                                                                              \
    void tc_##name##_scalar(tc_tile z, tc_tile x, double y)                                        \
    {                                                                                              \
        uint64_t scalar = 0;                                                                       \
        tc_element_set(&scalar, x.dtype, 0, y);                                                    \
        compare_scalar(__func__, tc_##name##_scalar_table, true_sides, &z, &x, scalar,             \
                       tc_side_of(x.dtype, y));                                                    \
    }                                                                                              \
    void tc_##name##_scalar_int(tc_tile z, tc_tile x, int64_t y)                                   \
    {                                                                                              \
        uint64_t scalar = 0;                                                                       \
        tc_element_set_int(&scalar, x.dtype, 0, y);                                                \
        compare_scalar(__func__, tc_##name##_scalar_table, true_sides, &z, &x, scalar,             \
                       tc_side_of_int(x.dtype, y));                                                \
    }

COMPARISON(equal, EACH_EQUATABLE, 0)
COMPARISON(not_equal, EACH_EQUATABLE, TC_BELOW | TC_ABOVE | TC_UNORDERED)
COMPARISON(less, EACH_NUMBER, TC_ABOVE)
COMPARISON(less_equal, EACH_NUMBER, TC_ABOVE)
COMPARISON(greater, EACH_NUMBER, TC_BELOW)
COMPARISON(greater_equal, EACH_NUMBER, TC_BELOW)

TYPED_TABLE(tc_ternary_span, select, EACH_BY_SIZE);

void tc_select(tc_tile z, tc_tile condition, tc_tile x, tc_tile y)
{
    tc_require_shaped_like(__func__, &condition, TC_BOOL, &z);
    tc_require_alike(__func__, &z, &x);
    tc_require_alike(__func__, &z, &y);
    tc_run_ternary_span(DISPATCH(__func__, tc_select_table, z.dtype), &z, &condition, &x, &y);
}

TYPED_TABLE(tc_ternary_span, select_scalar, EACH_BY_SIZE);

void tc_select_scalar(tc_tile z, tc_tile condition, tc_tile x, double y)
{
    tc_require_shaped_like(__func__, &condition, TC_BOOL, &z);
    tc_require_alike(__func__, &z, &x);
    tc_ternary_span *span = DISPATCH(__func__, tc_select_scalar_table, z.dtype);
    uint64_t scalar = 0;
    tc_element_set(&scalar, z.dtype, 0, y);
    tc_run_ternary_span_with(span, &z, &condition, &x, &scalar);
}

static void apply_bits(const char *caller, tc_span_table table, const tc_tile *z, const tc_tile *x,
                       int64_t y)
{
    uint64_t scalar = 0;
    tc_element_set_int(&scalar, z->dtype, 0, y);
    tc_apply_any_with(caller, table, *z, *x, &scalar);
}

/* `scalar` is an expression in y. */
#define BITWISE(name, EACH, scalar_t, scalar)                                                      \
    TYPED_TABLE(tc_span, name, EACH);                                                              \
    void tc_##name(tc_tile z, tc_tile x, tc_tile y)                                                \
    {                                                                                              \
        tc_apply_any(__func__, tc_##name##_table, z, x, y);                                        \
    }                                                                                              \
    TYPED_TABLE(tc_span, name##_scalar, EACH);                                                     \
    void tc_##name##_scalar(tc_tile z, tc_tile x, scalar_t y)                                      \
    {                                                                                              \
        apply_bits(__func__, tc_##name##_scalar_table, &z, &x, scalar);                            \
    }

BITWISE(and, EACH_BITS, int64_t, y)
BITWISE(or, EACH_BITS, int64_t, y)
BITWISE(xor, EACH_BITS, int64_t, y)
BITWISE(shift_left, EACH_SIGNLESS, unsigned, y < 64 ? y : 64)
BITWISE(shift_right, EACH_INTEGER, unsigned, y < 64 ? y : 64)

void tc_not(tc_tile z, tc_tile x)
{
    apply_bits(__func__, tc_xor_scalar_table, &z, &x, -1);
}
