/* A matrix product on one hart, on memory that the hart may address. */
#ifndef KERNELS_VECTOR_MATMUL_PRODUCT_H
#define KERNELS_VECTOR_MATMUL_PRODUCT_H

#include <tilecore/detail/grid.h>

/* A factor, in the type that sums are kept in; f16 sums take the float. */
typedef union tc_factor {
    float f32;
    double f64;
} tc_factor;

/* y = alpha * (begun + a * b) + beta * c, where a is rows x depth and b is depth x cols.
 *
 * Register tiles add an element's terms in order, so a product that is cut along its depth and
 * resumed through `begun` has the same bits. They need adjacent elements in the rows of y, c and
 * begun; dot products need them in the rows of a and the columns of b. c or begun may be y. */
typedef struct tc_product {
    tc_grid y, a, b;
    tc_grid c, begun; /* each absent if its start is null; begun has the type of the sums */
    size_t rows, cols, depth;
    tc_factor alpha, beta;
    bool scaled; /* alpha is not 1 */
    bool wide_y; /* y has the type of the sums, not that of the operands */
    bool by_dots;
    /* Only for the listed kernels, which take the bytes from row k of b to the next from here. It
     * has `depth` entries. They also repeat one value of `begun` along each row if its col_step is
     * 0. */
    const int32_t *b_steps;
} tc_product;

/* Covers rows [row, end_row), a multiple of its height, and columns [col, end_col). */
typedef void tc_microkernel(const tc_product *p, size_t row, size_t end_row, size_t col,
                            size_t end_col);

/* A register tile's width: the registers in a row of sums. */
typedef enum tc_tile_width {
    TC_WIDTH_1,
    TC_WIDTH_2,
    TC_WIDTH_4,
    TC_WIDTH_8,
    TC_WIDTH_STRIDED, /* two, and the elements in a row of b need not be adjacent */
    TC_WIDTHS
} tc_tile_width;

/* Two rows of b are in registers too: (6 + 2) x 4 and (2 + 2) x 8 fill all 32. */
enum { TC_TILE_ROWS = 6, TC_WIDEST_TILE_ROWS = 2 };

/* Dot products that share each load of b. An even number, as two buffers of a take turns. */
enum { TC_DOT_ROWS = 4, TC_DOT_REGISTERS = 4 /* that hold the sums of each */ };

/* Products of one shape, with no c, and with nothing begun but perhaps a wide y. The steps from
 * each to the next are in bytes. */
typedef struct tc_stack {
    size_t count;
    ptrdiff_t a_step, b_step, y_step;
} tc_stack;
enum { TC_LEAST_NARROW_ROWS = 4 };

/* The kernels for one type of operands and one of sums. */
typedef struct tc_product_kernels {
    uint8_t element_shift, sum_shift;              /* log2 of their bytes */
    tc_microkernel *tile[TC_WIDTHS][TC_TILE_ROWS]; /* by height - 1 */
    /* For one register of columns, adjacent elements in the rows of a and b, and an alpha of 1. */
    void (*narrow_stack)(const tc_product *p, const tc_stack *stack);
    void (*dots)(const tc_product *p);
    /* Dot products that are cut along their depth, with the bits of whole ones. Between stretches,
     * `lanes` holds TC_DOT_REGISTERS of sums for each result; only the `last` writes y. All but
     * that have a depth that is a multiple of the sums in those registers. */
    void (*stretch_of_dots)(const tc_product *p, void *lanes, bool first, bool last);
    /* Of integers: covers the first `cols` with the widest tiles, faster, unless it returns false.
     */
    bool (*by_pairs)(const tc_product *p, size_t cols);
} tc_product_kernels;

extern const tc_product_kernels tc_product_f16, tc_product_f32, tc_product_f64,
    tc_widening_product_f16;
/* It has no dot products or stacks, and takes neither an alpha nor a c. */
extern const tc_product_kernels tc_widening_product_i8;
/* For tc_multiply alone, with adjacent elements in the rows of b. */
extern const tc_product_kernels tc_listed_product_f16, tc_listed_product_f32, tc_listed_product_f64;

/* Null if the library was built without such floats. */
const tc_product_kernels *tc_product_kernels_for(tc_dtype dtype, bool f16_sums);

/* The sums in one register. */
static inline size_t tc_sums_per_register(const tc_product_kernels *kernels)
{
    return tc_this_device.vlen >> (3 + kernels->sum_shift);
}

/* Rough cycles for one dot product. */
size_t tc_dot_cycles(const tc_product_kernels *kernels, size_t depth);

/* Whether dot products beat register tiles on a result of so few columns. */
bool tc_suits_dots(const tc_product_kernels *kernels, size_t cols, size_t depth);

/* Makes it the product of b' and a', which is y'. */
void tc_transpose_product(tc_product *p);

/* For a product whose y and c suit register tiles: picks the fastest form that needs no copy. */
void tc_choose_form(const tc_product_kernels *kernels, tc_product *p);

/* `rows` and `cols` are not zero. */
void tc_multiply(const tc_product_kernels *kernels, const tc_product *p);

/* `p` is the first, and is left spoilt. */
void tc_multiply_stack(const tc_product_kernels *kernels, tc_product *p, const tc_stack *stack);

/* As tc_multiply, after gathering b in what is free of the local buffer if that pays and fits. */
void tc_pack_and_multiply(const tc_product_kernels *kernels, const tc_product *p);

static inline tc_factor tc_factor_for(const tc_product_kernels *kernels, double value)
{
    return kernels->sum_shift == 3 ? (tc_factor){.f64 = value} : (tc_factor){.f32 = (float)value};
}

#endif
