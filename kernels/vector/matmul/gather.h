/* Packing a transposed b: each column is loaded as a vector, and stored with a stride. */

static void gather(void *rows, size_t pitch, const char *from, ptrdiff_t col_step, size_t depth,
                   size_t cols)
{
    elem_t *panel = rows;
    const ptrdiff_t step = (ptrdiff_t)(pitch * sizeof *panel);
    /* A strided store costs by its register group, so an end short of four goes one at a time. */
    const size_t ragged = 3 * JOIN(__riscv_vsetvlmax_e, SEW, m1, )();
    for (size_t vl; depth > 0; depth -= vl, from += vl * sizeof *panel, panel += vl * pitch) {
        const char *column = from;
        vl = depth > ragged ? vec_length_as(m4)(depth) : vec_length_as(m1)(depth);
        if (depth > ragged)
            for (elem_t *to = panel; to != panel + cols; to++, column += col_step)
                vec_store_strided(to, step, vec_load_as(m4)((const elem_t *)column, vl), vl);
        else
            for (elem_t *to = panel; to != panel + cols; to++, column += col_step)
                vec_store_strided(to, step, vec_load_as(m1)((const elem_t *)column, vl), vl);
    }
}
