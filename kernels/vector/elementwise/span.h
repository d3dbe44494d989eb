/* Running spans over tiles. tilecore/detail/span.h says what a span is. */
#ifndef KERNELS_VECTOR_ELEMENTWISE_SPAN_H
#define KERNELS_VECTOR_ELEMENTWISE_SPAN_H

#include <tilecore/vector/arithmetic.h>
#include <tilecore/vector/math.h>

typedef void tc_ternary_span(void *z, const void *x, const void *y, const void *w, size_t n);

/* The tables that inline primitives do not already name. */
#define BOTH_FORMS(name) tc_##name##_table, tc_##name##_scalar_table
extern tc_span_table BOTH_FORMS(equal), BOTH_FORMS(not_equal), BOTH_FORMS(less),
    BOTH_FORMS(less_equal), BOTH_FORMS(greater), BOTH_FORMS(greater_equal), BOTH_FORMS(and),
    BOTH_FORMS(or), BOTH_FORMS(xor), BOTH_FORMS(shift_left),
    BOTH_FORMS(shift_right), tc_clip_table, tc_fmod_table;
extern tc_ternary_span *const tc_select_table[TC_DTYPE_COUNT],
    *const tc_select_scalar_table[TC_DTYPE_COUNT];

/* Run a span over each row, with no checks. y may have one column: a scalar for each row. */
void tc_run_span(tc_span *span, const tc_tile *z, const tc_tile *x, const tc_tile *y);
void tc_run_span_with(tc_span *span, const tc_tile *z, const tc_tile *x, const void *constants);
void tc_run_ternary_span(tc_ternary_span *span, const tc_tile *z, const tc_tile *x,
                         const tc_tile *y, const tc_tile *w);
/* The span's last operand is one element of z's type. */
void tc_run_ternary_span_with(tc_ternary_span *span, const tc_tile *z, const tc_tile *x,
                              const tc_tile *y, const void *scalar);

/* Ends the block unless `tile` has the type, and the shape of `model`. */
void tc_require_shaped_like(const char *caller, const tc_tile *tile, tc_dtype dtype,
                            const tc_tile *model);

#endif
