/* What the matrix operators share: the sweep of a batch of products, Y = alpha A B + beta C. */
#ifndef KERNELS_OPS_MATMUL_DRIVER_H
#define KERNELS_OPS_MATMUL_DRIVER_H

#include "kernels/ops/activation.h"
#include "kernels/ops/costs.h"

enum { PORT_A, PORT_B, PORT_C };
/* The sweep's operands, and its axes; those of the batch follow. Planning may swap A with B, and
 * the rows with the columns. */
enum { A, B, Y, C };
enum { DEPTH, ROWS, COLS, FIRST_BATCH_AXIS };

/* The tiling data. An operator fills the first group; tc_plan_products decides the rest. */
typedef struct tc_product_plan {
    const tc_product_kernels *kernels;
    tc_activation *activation;
    tc_factor alpha, beta;
    bool scaled;

    bool by_dots;      /* and so tiles of B hold its transpose */
    bool a_by_columns; /* tiles of A hold its transpose */
    bool sums_apart;   /* between steps the sums wait in scratch, and not in Y's tile */
    bool cuts_dots;    /* between steps the lanes of dot products wait in scratch */
} tc_product_plan;

/* Starts a sweep that is all zeros. The caller then gives each operand its strides. */
tc_product_plan *tc_begin_products(tc_sweep *sweep, const tc_call *call, tc_tiling *tiling,
                                   const tc_product_kernels *kernels, tc_product_size size,
                                   double alpha, double beta);
/* An operand is the last two axes of a tensor. A vector is a row, or a column if `transposed`. */
void tc_take_matrix(tc_sweep *sweep, unsigned operand, const tc_tensor *tensor, bool transposed);
void tc_add_batch_axis(tc_sweep *sweep, size_t length, ptrdiff_t a, ptrdiff_t b, ptrdiff_t y);
tc_status tc_plan_products(tc_sweep *sweep, tc_tiling *tiling);

/* Sets the tiles within the sweep's parts, and where sums wait between steps. */
void tc_choose_product_tile(tc_sweep *sweep, tc_product_plan *plan);

static inline tc_dtype tc_type_of_sums(const tc_product_kernels *kernels)
{
    return kernels->sum_shift == 1 ? TC_F16 : kernels->sum_shift == 2 ? TC_F32 : TC_F64;
}

/* The lanes of sums that one dot product has. */
static inline size_t tc_dot_lanes(const tc_product_kernels *kernels)
{
    return TC_DOT_REGISTERS * tc_sums_per_register(kernels);
}

/* The second is for a depth that is cut into parts, and the third for stacked products. */
tc_kernel tc_product_kernel, tc_deep_product_kernel, tc_stacked_product_kernel;

#endif
