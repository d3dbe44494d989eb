/* Adding an outer product to a matrix.
 * Compiled for: f32 f64 */
#include <sys/param.h>

#define LMUL m4
#include "kernels/vector/matmul/level1_strided.h"

/* Rows that share each load of y. They are read side by side, so more would be more streams than a
 * prefetcher follows. */
enum { BAND_ROWS = 4 };

/* Up to this many columns, strided vectors down them beat mostly empty ones along the rows. Rows
 * further apart than CLOSE_BYTES could push one another out of the cache between two columns. */
enum { FEW_COLUMNS = 8, CLOSE_BYTES = 256 };

/* `height` is a constant. */
INLINE void add_to_band(const tc_outer_product *p, size_t row, int height)
{
    elem_t factor[BAND_ROWS];
    bool adds[BAND_ROWS];
    UNROLL(r, height, {
        elem_t x = *(const elem_t *)(p->x.first + (ptrdiff_t)(row + r) * p->x.step);
        factor[r] = (elem_t)p->alpha * x;
        adds[r] = x != 0;
    });
    const tc_grid from = tc_grid_from(p->from, row, 0), to = tc_grid_from(p->to, row, 0);
    tc_strided y = p->y;
    for (size_t col = 0, cols = p->cols, vl; col < cols; col += vl) {
        vl = vec_length(cols - col);
        vec_t terms = take(&y, vl), s0, s1, s2, s3, *const sum[BAND_ROWS] = {&s0, &s1, &s2, &s3};
        UNROLL(r, height,
               *sum[r] = vec_load((const elem_t *)(from.start + r * from.row_step) + col, vl));
        UNROLL(r, height, if (adds[r]) * sum[r] = __riscv_vfmacc(*sum[r], factor[r], terms, vl));
        UNROLL(r, height, vec_store((elem_t *)(to.start + r * to.row_step) + col, *sum[r], vl));
    }
}

static void add_down_columns(const tc_outer_product *p)
{
    tc_strided x = p->x;
    for (size_t row = 0, vl; row < p->rows; row += vl) {
        vl = vec_length(p->rows - row);
        vec_t factors = take(&x, vl);
        __auto_type adds = __riscv_vmfne(factors, 0, vl);
        factors = __riscv_vfmul(factors, (elem_t)p->alpha, vl);
        for (size_t col = 0; col < p->cols; col++) {
            tc_strided from = {tc_grid_from(p->from, row, col).start, p->from.row_step};
            tc_strided to = {tc_grid_from(p->to, row, col).start, p->to.row_step};
            elem_t y = *(const elem_t *)(p->y.first + (ptrdiff_t)col * p->y.step);
            put(&to, __riscv_vfmacc_mu(adds, take(&from, vl), y, factors, vl), vl);
        }
    }
}

void TYPED(add_outer)(const tc_outer_product *given)
{
    const tc_outer_product p = *given; /* which no store can change */
    if (p.cols <= FEW_COLUMNS && p.cols < p.rows && (p.cols == 1 || p.to.row_step <= CLOSE_BYTES)) {
        add_down_columns(&p);
        return;
    }
    size_t row = 0;
    for (; row + BAND_ROWS <= p.rows; row += BAND_ROWS)
        add_to_band(&p, row, BAND_ROWS);
    for (; row < p.rows; row++)
        add_to_band(&p, row, 1);
}
