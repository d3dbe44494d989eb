/* Operators that are one span: of x and constants, or of x and y. */
#ifndef KERNELS_OPS_ELEMENTWISE_SPAN_OPERATOR_H
#define KERNELS_OPS_ELEMENTWISE_SPAN_OPERATOR_H

#include <tilecore/ops/elementwise.h>

#include "kernels/ops/elementwise/driver.h"

typedef struct tc_binary_spans {
    tc_span *const *vectors, *const *scalar_y;
    tc_span *const *scalar_x; /* takes y first; may be null */
} tc_binary_spans;
#define ORDERED(name)     (&(const tc_binary_spans){BOTH_FORMS(name), NULL})
#define COMMUTATIVE(name) (&(const tc_binary_spans){BOTH_FORMS(name), tc_##name##_scalar_table})

static inline tc_elementwise_plan *tc_data_of(const tc_tiling *tiling)
{
    return tiling->data;
}

/* The span's constants are those that the caller left in the tiling's `constants`. */
tc_status tc_tile_unary(const tc_call *call, tc_tiling *tiling, tc_span *span);

/* Tiling functions. The operator's `data` is a table of spans, or a tc_binary_spans. */
tc_status tc_unary_tiling(const tc_call *call, tc_tiling *tiling);
tc_status tc_binary_tiling(const tc_call *call, tc_tiling *tiling);

/* For a compute function: the spans that tc_binary_tiling would run. x or y may be narrow. */
void tc_run_binary(const tc_elementwise_plan *t, const tc_tile *z, const tc_tile *x,
                   const tc_tile *y);

/* The rest of a definition, after its name, ports and attributes. */
#define INFERRED_AND_TILED_BY(inference, function)                                                 \
    .strided = true, .in_place = UINT32_MAX, .infer = (inference), .tiling = (function)
#define TILED_BY(function, its_data)                                                               \
    INFERRED_AND_TILED_BY(tc_elementwise_infer, function), .data = (its_data)

extern const tc_port tc_only_z[];

#endif
