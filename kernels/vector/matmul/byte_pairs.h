/* Products of bytes that need no widening of b. Two terms are summed in 16 bits, at twice the rate,
 * and then join the sums of 32. Their sum overflows only if all four bytes are -128. */

enum {
    PAIRS_IN_A_TURN = 8,    /* of the loop, whose branch an in-order core waits for */
    LEAST_PAIRED_DEPTH = 16 /* A shorter product would not repay looking for -128. */
};

/* Whether some row holds -128, and holds it `apart` elements later too. */
INLINE bool holds_least(tc_grid x, size_t rows, size_t cols, size_t apart)
{
    const size_t lanes = __riscv_vsetvl_e8m8(cols -= apart);
    vint8m8_t least = __riscv_vmv_v_x_i8m8(0, lanes);
    for (; rows > 0; rows--, x.start += x.row_step) {
        for (size_t at = 0; at < cols; at += lanes) {
            const size_t vl = MIN(cols - at, lanes);
            const int8_t *first = (const int8_t *)x.start + at;
            vint8m8_t some = __riscv_vle8_v_i8m8(first, vl);
            if (apart)
                some = __riscv_vmax(some, __riscv_vle8_v_i8m8(first + apart, vl), vl);
            least = __riscv_vmin_tu(least, least, some, vl);
        }
    }
    return __riscv_vfirst(__riscv_vmseq(least, INT8_MIN, lanes), lanes) >= 0;
}

/* Adds the pair of terms that is loaded. If there are `more`, it loads those `ahead` of a. */
#define ADD_PAIR(more, ahead)                                                                      \
    ({                                                                                             \
        vint16m4_t p0, p1, *const pairs[] = {&p0, &p1};                                            \
        /* Or GCC moves the sums to other registers, by way of memory. */                          \
        __asm__("" : "+vr"(s0), "+vr"(s1));                                                        \
        UNROLL(r, 2, *pairs[r] = __riscv_vwmul(even, x[r][0], vl));                                \
        if (more)                                                                                  \
            even = __riscv_vle8_v_i8m2(b, vl);                                                     \
        UNROLL(r, 2, *pairs[r] = __riscv_vwmacc(*pairs[r], x[r][1], odd, vl));                     \
        b += b_step;                                                                               \
        s0 = __riscv_vwmacc(s0, one, p0, vl);                                                      \
        if (more) {                                                                                \
            odd = __riscv_vle8_v_i8m2(b, vl);                                                      \
            UNROLL(r, 2, UNROLL(k, 2, x[r][k] = a[r][(ahead) + k]));                               \
        }                                                                                          \
        s1 = __riscv_vwmacc(s1, one, p1, vl);                                                      \
        b += b_step;                                                                               \
    })

static void two_rows_by_pairs(const tc_product *p, size_t row, size_t col, size_t vl)
{
    const ptrdiff_t b_step = p->b.row_step;
    const int16_t one =
        (int16_t)OPAQUE(1); /* A widening multiplication is faster than such an addition. */
    const int8_t *a[2], *b = (const int8_t *)tc_grid_from(p->b, 0, col).start;
    vint32m8_t s0, s1, *const sums[] = {&s0, &s1};
    int8_t x[2][2];
    UNROLL(r, 2, a[r] = (const int8_t *)tc_grid_from(p->a, row + r, 0).start);
    UNROLL(r, 2,
           *sums[r] = p->begun.start
                          ? __riscv_vle32_v_i32m8(
                                (const int32_t *)tc_grid_from(p->begun, row + r, col).start, vl)
                          : __riscv_vmv_v_x_i32m8(0, vl));
    /* An odd depth starts with a term of 0. */
    const size_t lacking = p->depth % 2;
    UNROLL(r, 2, x[r][0] = (int8_t)(lacking ? 0 : a[r][0]), x[r][1] = a[r][1 - lacking],
           a[r] += 2 - lacking);
    vint8m2_t even = __riscv_vle8_v_i8m2(b, vl);
    b += lacking ? 0 : b_step;
    vint8m2_t odd = __riscv_vle8_v_i8m2(b, vl);
    b += b_step;
    const size_t left = (p->depth - 1) / 2;
    const int8_t *const end = a[0] + 2 * left;
    for (const int8_t *most = end - 2 * (left % PAIRS_IN_A_TURN); a[0] != most;) {
        UNROLL(i, PAIRS_IN_A_TURN, ADD_PAIR(true, 2 * i));
        UNROLL(r, 2, a[r] += 2 * PAIRS_IN_A_TURN);
    }
    while (a[0] != end) {
        ADD_PAIR(true, 0);
        UNROLL(r, 2, a[r] += 2);
    }
    ADD_PAIR(false, 0);
    UNROLL(r, 2, __riscv_vse32((int32_t *)tc_grid_from(p->y, row + r, col).start, *sums[r], vl));
}

static bool cover_by_pairs(const tc_product *p, size_t cols)
{
    if (p->rows < 2 || p->depth < LEAST_PAIRED_DEPTH || p->a.col_step != 1 ||
        (holds_least(p->a, p->rows, p->depth, 1) && holds_least(p->b, p->depth, cols, 0)))
        return false;
    for (size_t col = 0, vl; col < cols; col += vl) {
        vl = MIN(cols - col, __riscv_vsetvlmax_e32m8());
        for (size_t row = 0; row + 1 < p->rows; row += 2)
            two_rows_by_pairs(p, row, col, vl);
        if (p->rows % 2)
            rows_1_TC_WIDTH_8(p, p->rows - 1, p->rows, col, col + vl);
    }
    return true;
}
