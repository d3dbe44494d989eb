/* Stacks of products that are one register wide, and so short that starting a register tile would
 * take as long as its terms. Part of family.h. The sums have the bits of a register tile's.
 *
 * A tile of rows goes down all of the stack, so its pointers only ever move on. Each term is a load
 * and a short multiplication for each row, which leaves no room to hide other work. So the terms go
 * in runs, whose scalars lie at constant offsets. */

enum { NARROW_ROWS = 8, TERMS_IN_A_RUN = 4 };

INLINE void narrow_terms(sum_vec *const sum[], int height, const elem_t *a[], const char **b,
                         ptrdiff_t b_step, int terms, size_t vl)
{
    operand_vec b0, b1, b2, b3, *const row[TERMS_IN_A_RUN] = {&b0, &b1, &b2, &b3};
    elem_t scalar[NARROW_ROWS];
    UNROLL(t, terms, {
        *row[t] = vec_load((const elem_t *)*b, vl);
        *b += b_step;
    });
    UNROLL(t, terms, {
        UNROLL(r, height, scalar[r] = a[r][t]);
        UNROLL(r, height, *sum[r] = MULTIPLY_ADD(*sum[r], scalar[r], *row[t], vl));
    });
    UNROLL(r, height, a[r] += terms);
}

INLINE void narrow_rows(const tc_product *p, const tc_stack *stack, int height, size_t row)
{
    const size_t vl = vec_length(p->cols), depth = p->depth;
    const ptrdiff_t b_step = p->b.row_step, y_step = p->y.row_step;
    const ptrdiff_t a_rest = stack->a_step - (ptrdiff_t)(depth * sizeof(elem_t));
    const ptrdiff_t b_rest = stack->b_step - (ptrdiff_t)depth * b_step;
    const ptrdiff_t y_rest = stack->y_step - height * y_step;
    const elem_t *a[NARROW_ROWS];
    UNROLL(r, height, a[r] = (const elem_t *)tc_grid_from(p->a, row + r, 0).start);
    const char *b = p->b.start;
    char *y = tc_grid_from(p->y, row, 0).start;
    for (size_t products = stack->count; products > 0; products--, b += b_rest, y += y_rest) {
        sum_vec s0, s1, s2, s3, s4, s5, s6, s7;
        sum_vec *const sum[NARROW_ROWS] = {&s0, &s1, &s2, &s3, &s4, &s5, &s6, &s7};
        UNROLL(r, height, *sum[r] = sum_zeros(vl));
        size_t left = depth;
        for (; left >= TERMS_IN_A_RUN; left -= TERMS_IN_A_RUN)
            narrow_terms(sum, height, a, &b, b_step, TERMS_IN_A_RUN, vl);
        for (; left > 0; left--)
            narrow_terms(sum, height, a, &b, b_step, 1, vl);
        UNROLL(r, height, {
            vec_store((elem_t *)y, NARROW(*sum[r], vl), vl);
            y += y_step;
            a[r] = (const elem_t *)((const char *)a[r] + a_rest);
        });
    }
}

/* The tiles have one height. So the last may start higher than it need, and compute some rows
 * again. */
static void narrow_stack(const tc_product *p, const tc_stack *stack)
{
    const size_t height = howmany(p->rows, howmany(p->rows, NARROW_ROWS));
    for (size_t row = 0; row < p->rows; row += height) {
        const size_t first = MIN(row, p->rows - height);
        UNROLL(more, NARROW_ROWS - TC_LEAST_NARROW_ROWS + 1, {
            if (height == (size_t)(TC_LEAST_NARROW_ROWS + more))
                narrow_rows(p, stack, TC_LEAST_NARROW_ROWS + more, first);
        });
    }
}

#undef SUM_LMUL
