/* Products with few columns, whose vectors run along the depth instead. Part of family.h.
 *
 *     [ sum[0] ]  +=  [ piece of row 0 of a ]  *  [ piece of a column of b ]
 *     [ sum[1] ]  +=  [ piece of row 1 of a ]  *  [ the same ]  ...
 *
 * At the end, the lanes of each sum are added up. `height`, the number of rows, is a constant. */

#define PART(lmul, sums, index) JOIN(__riscv_vget_f, SUM_SEW, lmul, )(sums, index)
#define FOLD(lmul, sums, vl)    __riscv_vfadd(PART(lmul, sums, 0), PART(lmul, sums, 1), vl)
typedef JOIN(vfloat, SUM_SEW, m1_t, ) one_register;
typedef JOIN(vfloat, SUM_SEW, m2_t, ) two_registers;

/* The first piece starts a sum. A ragged last one must leave the lanes past it as they are. */
typedef enum piece_kind { FIRST, WHOLE, RAGGED } piece_kind;

INLINE void add_piece(sum_vec *sum, piece_kind kind, operand_vec a, operand_vec b, size_t vl)
{
    *sum = kind == FIRST   ? MULTIPLY(a, b, vl)
           : kind == WHOLE ? MULTIPLY_ADD(*sum, a, b, vl)
                           : JOIN(MULTIPLY_ADD, _tu, , )(*sum, a, b, vl);
}

/* Given row 0's `piece`, adds each row's while the next row's loads. So the last row's is left
 * over, and is returned for the caller to add behind its next load. */
INLINE operand_vec add_pieces(sum_vec *const sum[], int height, piece_kind kind, operand_vec piece,
                              const char *a, ptrdiff_t a_step, operand_vec b, size_t vl)
{
    UNROLL(r, height - 1, {
        operand_vec next = vec_load((const elem_t *)(a + (r + 1) * a_step), vl);
        add_piece(sum[r], kind, piece, b, vl);
        piece = next;
    });
    return piece;
}

/* A reduction holds the vector unit until it is done. So full vectors are halved instead, from four
 * registers down to one lane, where the steps of several rows overlap. */
INLINE void add_lanes(one_register *const total[], sum_vec *const sum[], int height, size_t lanes)
{
    if (lanes != vec_max_length()) {
        one_register zero = JOIN(__riscv_vfmv_s_f_f, SUM_SEW, m1, )(0, 1);
        UNROLL(r, height, *total[r] = __riscv_vfredusum(*sum[r], zero, lanes));
        return;
    }
    two_registers h0, h1, h2, h3, *const half[TC_DOT_ROWS] = {&h0, &h1, &h2, &h3};
    one_register u0, u1, u2, u3, *const upper[TC_DOT_ROWS] = {&u0, &u1, &u2, &u3};
    UNROLL(r, height, *half[r] = FOLD(m2, *sum[r], lanes / 2));
    UNROLL(r, height, *total[r] = FOLD(m1, *half[r], lanes / 4));
    for (size_t left = lanes / 8; left > 0; left /= 2) {
        UNROLL(r, height, *upper[r] = __riscv_vslidedown(*total[r], left, lanes / 4));
        UNROLL(r, height, *total[r] = __riscv_vfadd(*total[r], *upper[r], lanes / 4));
    }
}

INLINE void some_dots(sum_t *totals, size_t apart, int height, const char *a, ptrdiff_t a_step,
                      const elem_t *b, size_t depth, size_t lanes)
{
    sum_vec s0, s1, s2, s3, *const sum[TC_DOT_ROWS] = {&s0, &s1, &s2, &s3};
    *sum[height - 1] = sum_zeros(lanes); /* Its first piece is added as a WHOLE one. */
    operand_vec top = vec_load((const elem_t *)a, lanes), column = vec_load(b, lanes);
    operand_vec bottom = add_pieces(sum, height, FIRST, top, a, a_step, column, lanes);
    a += lanes * sizeof *b, b += lanes;
    for (depth -= lanes; depth >= lanes; depth -= lanes) {
        top = vec_load((const elem_t *)a, lanes);
        add_piece(sum[height - 1], WHOLE, bottom, column, lanes);
        column = vec_load(b, lanes);
        bottom = add_pieces(sum, height, WHOLE, top, a, a_step, column, lanes);
        a += lanes * sizeof *b, b += lanes;
    }
    add_piece(sum[height - 1], WHOLE, bottom, column, lanes);
    if (depth > 0) {
        top = vec_load((const elem_t *)a, depth), column = vec_load(b, depth);
        bottom = add_pieces(sum, height, RAGGED, top, a, a_step, column, depth);
        add_piece(sum[height - 1], RAGGED, bottom, column, depth);
    }
    one_register t0, t1, t2, t3, *const total[TC_DOT_ROWS] = {&t0, &t1, &t2, &t3};
    add_lanes(total, sum, height, lanes);
    UNROLL(r, height, sum_store(totals + r * apart, *total[r], 1));
}

/* Turns sums into the part of y's column that starts at `row`. */
static void finish_dots(const tc_product *p, const sum_t *totals, size_t row, size_t col, size_t vl)
{
    /* Starting from 0, as register tiles do, keeps a sum of negative zeros positive. */
    sum_vec begun = p->begun.start
                        ? sum_load_strided((const sum_t *)tc_grid_from(p->begun, row, col).start,
                                           p->begun.row_step, vl)
                        : sum_zeros(vl);
    sum_vec sums = __riscv_vfadd(begun, sum_load(totals, vl), vl);
    if (p->scaled)
        sums = __riscv_vfmul(sums, FACTOR(p->alpha), vl);
    if (p->c.start) {
        const void *c = tc_grid_from(p->c, row, col).start;
        sum_vec added = WIDEN(vec_load_strided(c, p->c.row_step, vl), vl);
        sums = __riscv_vfmacc(sums, FACTOR(p->beta), added, vl);
    }
    char *y = tc_grid_from(p->y, row, col).start;
    if (WIDENS && p->wide_y)
        sum_store_strided((sum_t *)y, p->y.row_step, sums, vl);
    else if (p->y.row_step == sizeof(elem_t))
        vec_store((elem_t *)y, NARROW(sums, vl), vl);
    else
        vec_store_strided((elem_t *)y, p->y.row_step, NARROW(sums, vl), vl);
}

/* The sums of some rows that wait between stretches of the depth, and what to do with them. */
typedef struct waiting {
    sum_t *lanes;
    bool first, last;
} waiting;

INLINE void some_stretches(sum_t *totals, size_t apart, int height, const char *a, ptrdiff_t a_step,
                           const elem_t *b, size_t depth, waiting w)
{
    const size_t lanes = vec_max_length();
    sum_vec s0, s1, s2, s3, *const sum[TC_DOT_ROWS] = {&s0, &s1, &s2, &s3};
    UNROLL(r, height, *sum[r] = w.first ? sum_zeros(lanes) : sum_load(w.lanes + r * lanes, lanes));
    for (size_t vl; depth > 0; depth -= vl, a += vl * sizeof *b, b += vl) {
        vl = MIN(depth, lanes);
        operand_vec top = vec_load((const elem_t *)a, vl), column = vec_load(b, vl);
        operand_vec bottom = add_pieces(sum, height, RAGGED, top, a, a_step, column, vl);
        add_piece(sum[height - 1], RAGGED, bottom, column, vl);
    }
    if (!w.last) {
        UNROLL(r, height, sum_store(w.lanes + r * lanes, *sum[r], lanes));
        return;
    }
    one_register t0, t1, t2, t3, *const total[TC_DOT_ROWS] = {&t0, &t1, &t2, &t3};
    add_lanes(total, sum, height, lanes);
    UNROLL(r, height, sum_store(totals + r * apart, *total[r], 1));
}

INLINE void some_rows(sum_t *totals, size_t apart, int height, const char *a, ptrdiff_t a_step,
                      const elem_t *b, size_t depth, waiting *w)
{
    if (!w) {
        some_dots(totals, apart, height, a, a_step, b, depth, MIN(depth, vec_max_length()));
        return;
    }
    some_stretches(totals, apart, height, a, a_step, b, depth, *w);
    w->lanes += height * vec_max_length();
}

/* `w` is null for whole dot products. */
INLINE void all_rows(const tc_product *p, waiting *w)
{
    enum { MOST_ROWS = 64 }; /* finished in one vector; bounds the stack on very long ones */
    enum { CACHED_BYTES = 16 << 10 }; /* half of a usual L1 */
    sum_t totals[MOST_ROWS];
    const ptrdiff_t a_step = p->a.row_step;
    const size_t depth = p->depth;
    size_t most = MIN(vec_max_length(), MOST_ROWS);
    if (most > TC_DOT_ROWS)
        most -= most % TC_DOT_ROWS;
    /* Each column reads the rows again, so they should be few enough to stay in a cache. */
    while (!w && p->cols > 1 && most >= 2 * TC_DOT_ROWS &&
           most * depth * sizeof(elem_t) > CACHED_BYTES)
        most /= 2;
    for (size_t row = 0; row < p->rows; row += most) {
        size_t rows = MIN(most, p->rows - row);
        for (size_t col = 0; col < p->cols; col++) {
            const char *a = tc_grid_from(p->a, row, 0).start;
            const elem_t *b = (const elem_t *)tc_grid_from(p->b, 0, col).start;
            /* Rows that go together lie `apart`, so that each is followed by the next in memory,
             * and a prefetcher can run on from one into the other. */
            const size_t apart = rows / TC_DOT_ROWS;
            for (size_t i = 0; i < apart; i++, a += a_step)
                some_rows(totals + i, apart, TC_DOT_ROWS, a, (ptrdiff_t)apart * a_step, b, depth,
                          w);
            a += (ptrdiff_t)apart * (TC_DOT_ROWS - 1) * a_step;
            for (size_t i = apart * TC_DOT_ROWS; i < rows; i++, a += a_step)
                some_rows(totals + i, 0, 1, a, a_step, b, depth, w);
            if (!w || w->last)
                finish_dots(p, totals, row, col, rows);
        }
    }
}

static void dots(const tc_product *p)
{
    all_rows(p, NULL);
}

static void stretch_of_dots(const tc_product *p, void *lanes, bool first, bool last)
{
    all_rows(p, &(waiting){lanes, first, last});
}
