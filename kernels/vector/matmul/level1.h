/* BLAS's loops over vectors, on memory that the hart may address. */
#ifndef KERNELS_VECTOR_MATMUL_LEVEL1_H
#define KERNELS_VECTOR_MATMUL_LEVEL1_H

#include <tilecore/detail/grid.h>

typedef struct tc_strided {
    char *first;    /* null if the vector is absent */
    ptrdiff_t step; /* in bytes; may be negative or zero */
} tc_strided;

/* A loop reads x and y, and writes z and w, each of which may be x or y. If one that it writes has
 * a step of zero, it takes the elements one by one, in order. */
typedef struct tc_vectors {
    tc_strided x, y, z, w;
    double alpha, beta;
    size_t count; /* not zero */
} tc_vectors;

typedef struct tc_finding {
    double value;
    size_t position;
} tc_finding;

typedef void tc_vector_update(const tc_vectors *v);
typedef tc_finding tc_vector_reduction(const tc_vectors *v);

/* z = alpha x + y, or alpha x if y is absent. */
tc_vector_update tc_axpy_f32, tc_axpy_f64;
/* z = x, bit for bit; and w = y, unless y is absent. */
tc_vector_update tc_assign_f32, tc_assign_f64;
/* z = alpha x + beta y, and w = alpha y - beta x. */
tc_vector_update tc_rotate_f32, tc_rotate_f64;

/* The sum of x y, where alpha must be 1; or if y is absent, of the squares of alpha x. */
tc_vector_reduction tc_dot_f32, tc_dot_f64;
/* The sum of |x|. */
tc_vector_reduction tc_asum_f32, tc_asum_f64;
/* The largest |x| that is not NaN, and the first position that has it; -1 if all are NaN. */
tc_vector_reduction tc_amax_f32, tc_amax_f64;

/* Row i of `to` is that of `from`, plus (alpha x[i]) y unless x[i] is zero. The elements in a row
 * are adjacent, and `to` may be `from`. */
typedef struct tc_outer_product {
    tc_grid to, from;
    tc_strided x, y;
    size_t rows, cols;
    double alpha;
} tc_outer_product;

typedef void tc_matrix_update(const tc_outer_product *p);
tc_matrix_update tc_add_outer_f32, tc_add_outer_f64;

#endif
