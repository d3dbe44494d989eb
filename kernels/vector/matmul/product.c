/* Covering a product with register tiles. */
#include "kernels/vector/matmul/product.h"

#include <sys/param.h>

#include "kernels/vector/dispatch.h"
#include "runtime/device/worker.h"

const tc_product_kernels *tc_product_kernels_for(tc_dtype dtype, bool f16_sums)
{
    (void)f16_sums;
    switch (dtype) {
        IF_F16(case TC_F16 : return f16_sums ? &tc_product_f16 : &tc_widening_product_f16;)
        IF_F32(case TC_F32 : return &tc_product_f32;)
        IF_F64(case TC_F64 : return &tc_product_f64;)
    default:
        return NULL;
    }
}

/* Rough cycles: for a group of four registers of a dot product, for the slow reduction that ends
 * it, and for a term of a register tile that is one register wide. */
enum { PER_PIECE = 10, PER_REDUCTION = 32, PER_NARROW_TERM = 2, PER_NARROW_ROW = 8 };

size_t tc_dot_cycles(const tc_product_kernels *kernels, size_t depth)
{
    return howmany(depth, 4 * tc_sums_per_register(kernels)) * PER_PIECE + PER_REDUCTION;
}

bool tc_suits_dots(const tc_product_kernels *kernels, size_t cols, size_t depth)
{
    return cols <= TC_TILE_ROWS && depth > PER_REDUCTION / PER_NARROW_TERM &&
           (uint64_t)cols * tc_dot_cycles(kernels, depth) <=
               (uint64_t)depth * PER_NARROW_TERM + PER_NARROW_ROW;
}

void tc_transpose_product(tc_product *p)
{
    tc_grid a = p->a;
    size_t rows = p->rows;
    p->a = tc_grid_transposed(p->b);
    p->b = tc_grid_transposed(a);
    p->y = tc_grid_transposed(p->y);
    p->c = tc_grid_transposed(p->c);
    p->begun = tc_grid_transposed(p->begun);
    p->rows = p->cols;
    p->cols = rows;
}

static bool column_is_contiguous(const tc_grid *grid)
{
    return !grid->start || grid->row_step == grid->col_step;
}

void tc_choose_form(const tc_product_kernels *kernels, tc_product *p)
{
    ptrdiff_t size = 1 << kernels->element_shift;
    if (p->a.col_step == size && p->b.row_step == size) {
        p->by_dots = tc_suits_dots(kernels, MIN(p->rows, p->cols), p->depth);
        if (p->by_dots && p->rows < p->cols)
            tc_transpose_product(p);
    } else if (p->cols == 1 && p->a.row_step == size && column_is_contiguous(&p->y) &&
               column_is_contiguous(&p->c) && column_is_contiguous(&p->begun)) {
        tc_transpose_product(p);
    }
}

/* Heights differ by one at most: a low tile would leave the multipliers waiting for b. */
static __attribute__((noinline)) void cover_tall(tc_microkernel *const *by_height, size_t tiles,
                                                 const tc_product *p, size_t col, size_t end_col)
{
    size_t height = p->rows / tiles, in_taller = (p->rows - height * tiles) * (height + 1);
    if (in_taller)
        by_height[height](p, 0, in_taller, col, end_col);
    by_height[height - 1](p, in_taller, p->rows, col, end_col);
}

static inline void cover(const tc_product_kernels *kernels, tc_tile_width width,
                         const tc_product *p, size_t col, size_t end_col)
{
    size_t rows = p->rows;
    if (rows <= (width == TC_WIDTH_8 ? TC_WIDEST_TILE_ROWS : TC_TILE_ROWS))
        kernels->tile[width][rows - 1](p, 0, rows, col, end_col);
    else
        cover_tall(kernels->tile[width],
                   width == TC_WIDTH_8 ? howmany(rows, TC_WIDEST_TILE_ROWS)
                                       : howmany(rows, TC_TILE_ROWS),
                   p, col, end_col);
}

/* The widest tile spreads the loop's cost best, but loads b once for every two rows. That is no
 * loss if there are no more. Cores with long vectors load as fast as they multiply, and can afford
 * a second pass, or any number if b is half as wide as the sums. */
static tc_tile_width widest_tile(const tc_product_kernels *kernels, size_t rows)
{
    bool affordable =
        tc_this_device.vlen >= 512 &&
        (rows <= 2 * TC_WIDEST_TILE_ROWS || kernels->element_shift + 1 == kernels->sum_shift);
    return rows <= TC_WIDEST_TILE_ROWS || affordable ? TC_WIDTH_8 : TC_WIDTH_4;
}

/* Each width leaves to the next the columns that would not fill half of it. */
static inline size_t end_of_tiles(size_t cols, size_t tile_cols)
{
    const size_t ragged = cols & (tile_cols - 1);
    return ragged > tile_cols / 2 ? cols : cols - ragged;
}

static __attribute__((noinline)) void cover_by_widths(const tc_product_kernels *kernels,
                                                      const tc_product *p)
{
    const size_t cols = p->cols;
    tc_tile_width width = widest_tile(kernels, p->rows);
    size_t col = 0;
    if (kernels->by_pairs) {
        const size_t end = end_of_tiles(cols, tc_sums_per_register(kernels) << TC_WIDTH_8);
        col = end && kernels->by_pairs(p, end) ? end : 0;
    }
    for (size_t tile_cols = tc_sums_per_register(kernels) << width; col < cols;
         width--, tile_cols /= 2) {
        size_t end_col = width == TC_WIDTH_1 ? cols : end_of_tiles(cols, tile_cols);
        if (col < end_col)
            cover(kernels, width, p, col, end_col);
        col = end_col;
    }
}

void tc_multiply(const tc_product_kernels *kernels, const tc_product *p)
{
    const size_t cols = p->cols;
    if (p->by_dots)
        kernels->dots(p);
    else if (p->b.col_step != 1 << kernels->element_shift && cols > 1)
        cover(kernels, TC_WIDTH_STRIDED, p, 0, cols);
    else if (cols <= tc_sums_per_register(kernels))
        cover(kernels, TC_WIDTH_1, p, 0, cols);
    else
        cover_by_widths(kernels, p);
}

/* Few enough products that their b stays in a cache for the next tile of rows. */
enum { NARROW_AT_ONCE = 16 };

static inline void step_on(tc_product *p, const tc_stack *stack, size_t products)
{
    p->a.start += (ptrdiff_t)products * stack->a_step;
    p->b.start += (ptrdiff_t)products * stack->b_step;
    p->y.start += (ptrdiff_t)products * stack->y_step;
}

void tc_multiply_stack(const tc_product_kernels *kernels, tc_product *p, const tc_stack *stack)
{
    const ptrdiff_t size = 1 << kernels->element_shift;
    const bool narrow = !p->wide_y && p->cols <= tc_sums_per_register(kernels) &&
                        p->rows >= TC_LEAST_NARROW_ROWS && p->a.col_step == size &&
                        p->b.col_step == size && !p->by_dots && !p->scaled;
    tc_stack some = *stack;
    for (size_t left = narrow ? stack->count : 0; left > 0; left -= some.count) {
        some.count = MIN(left, NARROW_AT_ONCE);
        kernels->narrow_stack(p, &some);
        step_on(p, stack, some.count);
    }
    for (size_t left = narrow ? 0 : stack->count; left > 0; left--) {
        tc_multiply(kernels, p);
        step_on(p, stack, 1);
        p->begun.start = p->begun.start ? p->y.start : NULL;
    }
}

static void multiply_by_panels(const tc_product_kernels *kernels, const tc_product *p, char *panel,
                               size_t panel_cols)
{
    size_t size = (size_t)1 << kernels->element_shift;
    tc_product part = *p;
    part.b = (tc_grid){panel, (ptrdiff_t)(panel_cols * size), (ptrdiff_t)size};
    for (size_t col = 0; col < p->cols; col += panel_cols) {
        part.cols = MIN(panel_cols, p->cols - col);
        part.y = tc_grid_from(p->y, 0, col);
        part.c = tc_grid_from(p->c, 0, p->c.start ? col : 0);
        part.begun = tc_grid_from(p->begun, 0, p->begun.start ? col : 0);
        tc_move(&(tc_transfer){part.b, tc_grid_from(p->b, 0, col), p->depth, part.cols, size});
        tc_multiply(kernels, &part);
    }
}

/* Gathering b repays only if its rows are strided, and read often enough. */
static bool is_worth_packing(const tc_product_kernels *kernels, const tc_product *p)
{
    return p->b.col_step != 1 << kernels->element_shift && !p->by_dots && p->cols != 1 &&
           p->rows > TC_TILE_ROWS && p->depth != 0;
}

/* The columns of b to gather at a time: whole register tiles, all of them, or none. */
static size_t panel_cols_for(const tc_product_kernels *kernels, const tc_product *p)
{
    size_t bytes = tc_this_worker.call ? tc_free_local() : tc_this_device.local_bytes;
    size_t fit = (bytes >> kernels->element_shift) / p->depth;
    return fit >= p->cols ? p->cols : fit & -(4 * tc_sums_per_register(kernels));
}

void tc_pack_and_multiply(const tc_product_kernels *kernels, const tc_product *p)
{
    if (!is_worth_packing(kernels, p)) {
        tc_multiply(kernels, p);
        return;
    }
    TC_TRY_TO_HOLD(held); /* CBLAS comes from outside kernels too, and borrows worker 0's buffer. */
    size_t panel_cols = held ? panel_cols_for(kernels, p) : 0;
    if (panel_cols == 0) {
        tc_multiply(kernels, p);
    } else if (tc_this_worker.call) {
        tc_holdings before = tc_this_worker.held;
        multiply_by_panels(
            kernels, p, tc_take_local(p->depth * panel_cols << kernels->element_shift), panel_cols);
        tc_give_back(before);
    } else {
        multiply_by_panels(kernels, p, tc_local_buffer(), panel_cols);
    }
}
