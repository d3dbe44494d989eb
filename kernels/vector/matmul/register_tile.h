/* The microkernel. A tile of sums, up to six rows of one vector, stays in registers for the whole
 * depth. Term k adds row k of b to each row, times a scalar from column k of a:
 *
 *     [ sum[0] ]  +=  a[0][k]  *  [ row k of b ]
 *     [ sum[1] ]  +=  a[1][k]  *  [ row k of b ]  ...
 *
 * family.h includes this once for each width, with WIDTH naming the functions, SUM_LMUL the
 * registers in a row of sums, and LMUL those in a row of b. `height` is always a constant. */

/* An in-order core hides a pointer's addition behind a long vector instruction. Behind a short one,
 * or one whose result is late, it stalls, so a term's additions are then made together, early. */
#define HIDES_ADDITIONS (WIDTH == TC_WIDTH_4 && SEW < 64)
#define EARLY_ANYWAY    2 /* rows; on the X60's model, one costs 12% more and three 2% */

INLINE stored_vec NAMED(load_b)(const cursor *at, size_t vl)
{
    const elem_t *b = (const elem_t *)at->b;
    return WIDTH == TC_WIDTH_STRIDED ? vec_load_strided(b, at->b_col_step, vl) : vec_load(b, vl);
}

/* Adds the term of `b` and loads the next, whose row of b it returns. The next scalars lie `ahead`
 * of a's pointers, once those have made a `move`. */
INLINE operand_vec NAMED(add_term)(sum_vec *const sum[], int height, cursor *at, operand_vec b,
                                   ptrdiff_t move, ptrdiff_t ahead, size_t vl)
{
#if !IS_FLOAT
    /* Widening the bytes would stall behind their load, so the multiplications lie between. The
     * additions hide behind the widening, and b's pointer is always a term ahead. */
    const stored_vec bytes = NAMED(load_b)(at, vl);
    UNROLL(r, height, {
        *sum[r] = MULTIPLY_ADD(*sum[r], at->scalar[r], b, vl);
        at->scalar[r] = *(const elem_t *)(at->a[r] + move + ahead);
    });
    const operand_vec next = AS_OPERAND(bytes, vl);
    at->b += at->b_row_step;
    UNROLL(r, height, at->a[r] += move);
#else
    const int early_moves = HIDES_ADDITIONS ? MIN(EARLY_ANYWAY, height) : height;
    at->b += at->b_row_step;
    at->b_steps += LISTED;
    UNROLL(r, early_moves, at->a[r] += move);
    operand_vec next = height == 1 ? NAMED(load_b)(at, vl) : b;
    UNROLL(r, height, {
        if (r >= early_moves)
            at->a[r] += move;
        *sum[r] = MULTIPLY_ADD(*sum[r], at->scalar[r], b, vl);
        at->scalar[r] = *(const elem_t *)(at->a[r] + ahead);
        if (r == 0 && height > 1)
            next = NAMED(load_b)(at, vl);
        if (LISTED && r == MIN(1, height - 1))
            at->b_row_step = *at->b_steps;
    });
#endif
    return next;
}

/* Terms go in pairs, so that two groups of registers take turns to hold b. If the elements in a row
 * of a are `adjacent`, a constant, a pair moves a's pointers only once. */
INLINE void NAMED(add_terms)(sum_vec *const sum[], int height, const tc_product *p, bool adjacent,
                             const char *a, const char *b, size_t vl)
{
    const ptrdiff_t step = adjacent ? (ptrdiff_t)sizeof(elem_t) : p->a.col_step;
    /* The first term's move, left to the second; or for integers the second's, made early. */
    const ptrdiff_t put_off = !adjacent ? 0 : IS_FLOAT ? step : -step;
    cursor at = {.b = b, .b_row_step = p->b.row_step, .b_col_step = p->b.col_step};
    if (LISTED)
        at.b_row_step = *(at.b_steps = p->b_steps);
    size_t pairs = (p->depth - 1) / 2;
    const char *a_end = a + 2 * pairs * sizeof(elem_t);
    UNROLL(r, height, at.a[r] = r == 0 ? a : at.a[r - 1] + p->a.row_step);
    UNROLL(r, height, at.scalar[r] = *(const elem_t *)at.a[r]);
    operand_vec even = AS_OPERAND(NAMED(load_b)(&at, vl), vl);
    at.b += IS_FLOAT ? 0 : at.b_row_step;
    for (; adjacent ? at.a[0] != a_end : pairs > 0; pairs--) {
        operand_vec odd = NAMED(add_term)(sum, height, &at, even, step - put_off, put_off, vl);
        even = NAMED(add_term)(sum, height, &at, odd, step + put_off, 0, vl);
    }
    if (p->depth % 2 == 0)
        even = NAMED(add_term)(sum, height, &at, even, step - put_off, put_off, vl);
    /* The last term has no next one to load. */
    UNROLL(r, height, *sum[r] = MULTIPLY_ADD(*sum[r], at.scalar[r], even, vl));
}

/* One register tile at (`row`, `col`), where a, b and y start. */
INLINE void NAMED(tile)(const tc_product *p, int height, bool adjacent, const char *a,
                        const char *b, char *y, size_t row, size_t col, size_t vl)
{
    sum_vec s0, s1, s2, s3, s4, s5, *const sum[TC_TILE_ROWS] = {&s0, &s1, &s2, &s3, &s4, &s5};
    if (LISTED && p->begun.start && p->begun.col_step == 0) {
        const char *begun = tc_grid_from(p->begun, row, 0).start;
        UNROLL(r, height, *sum[r] = sum_splat(*(const sum_t *)(begun + r * p->begun.row_step), vl));
    } else if (__builtin_expect(p->begun.start != NULL, false)) {
        const char *begun = tc_grid_from(p->begun, row, col).start;
        UNROLL(r, height, *sum[r] = sum_load((const sum_t *)(begun + r * p->begun.row_step), vl));
    } else {
        UNROLL(r, height, *sum[r] = sum_zeros(vl));
    }
    if (p->depth > 0)
        NAMED(add_terms)(sum, height, p, adjacent, a, b, vl);
#if IS_FLOAT
    if (p->scaled)
        UNROLL(r, height, *sum[r] = __riscv_vfmul(*sum[r], FACTOR(p->alpha), vl));
    if (p->c.start) {
        const char *c = tc_grid_from(p->c, row, col).start;
        UNROLL(r, height, {
            sum_vec added = WIDEN(vec_load((const elem_t *)c, vl), vl);
            *sum[r] = __riscv_vfmacc(*sum[r], FACTOR(p->beta), added, vl);
            c += p->c.row_step;
        });
    }
#endif
    const ptrdiff_t y_step = p->y.row_step;
#if IS_FLOAT
    if (WIDENS && !p->wide_y)
        UNROLL(r, height, vec_store((elem_t *)(y + r * y_step), NARROW(*sum[r], vl), vl));
    else
#endif
        UNROLL(r, height, sum_store((sum_t *)(y + r * y_step), *sum[r], vl));
}

INLINE void NAMED(cover)(const tc_product *p, int height, size_t first_row, size_t end_row,
                         size_t col, size_t end_col)
{
    /* Adjacent elements of a need half the additions. That is worth a second copy of the loop in
     * the tiles that most of a product runs on, unless they hide their additions anyway. */
    const bool has_adjacent_form =
        height == 1 ? WIDTH == TC_WIDTH_4 || WIDTH == TC_WIDTH_8
        : !IS_FLOAT ? height >= TC_TILE_ROWS - 1 && WIDTH == TC_WIDTH_4
                    : height == TC_TILE_ROWS && !HIDES_ADDITIONS && WIDTH != TC_WIDTH_STRIDED;
    do {
        size_t vl = vec_length(MIN(end_col - col, vec_max_length())), row = first_row;
        const char *a = tc_grid_from(p->a, row, 0).start, *b = tc_grid_from(p->b, 0, col).start;
        char *y = tc_grid_from(p->y, row, col).start;
        for (;;) {
            if (has_adjacent_form && p->a.col_step == sizeof(elem_t))
                NAMED(tile)(p, height, true, a, b, y, row, col, vl);
            else
                NAMED(tile)(p, height, false, a, b, y, row, col, vl);
            row += height;
            if (row >= end_row)
                break;
            a += height * p->a.row_step;
            y += height * p->y.row_step;
        }
        col += vl;
    } while (col < end_col);
}

MICROKERNEL(1)
MICROKERNEL(2)
MICROKERNEL(3)
MICROKERNEL(4)
MICROKERNEL(5)
MICROKERNEL(6)

#undef WIDTH
#undef SUM_LMUL
