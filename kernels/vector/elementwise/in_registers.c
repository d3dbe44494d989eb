#include "kernels/vector/elementwise/in_registers.h"

#include <stdbool.h>

#include "kernels/vector/intrinsics.h"

#if __riscv_v_elen_fp >= 32

/* Finding a move takes about as long as making it, so where there are two vectors it is made for
 * both. `pair` is a constant. In the statement, v is each vector and `at` its place. */
#define EACH(...)                                                                                  \
    UNROLL(i, 1 + pair, {                                                                          \
        vfloat32m8_t v = *vectors[i];                                                              \
        float *at = row + i * vl;                                                                  \
        (void)at;                                                                                  \
        *vectors[i] = (__VA_ARGS__);                                                               \
    });                                                                                            \
    return
#define OPERAND __riscv_vle32_v_f32m8(at, vl)
/* vfmin and vfmax drop NaN, so they are masked off where there is one. */
#define NUMBERS __riscv_vmfeq(v, v, vl)

INLINE vfloat32m8_t clipped(vfloat32m8_t v, const float *ends, size_t vl)
{
    const vbool4_t numbers = NUMBERS;
    v = __riscv_vfmax_mu(numbers, v, v, ends[0], vl);
    return __riscv_vfmin_mu(numbers, v, v, ends[1], vl);
}

INLINE void make_move(const tc_register_move *move, vfloat32m8_t *const vectors[], bool pair,
                      size_t col, size_t vl)
{
    const float *scalar = move->row;
    float *row = move->row + col;
    switch (move->kind) {
    case TC_LOAD:
        EACH((void)v, OPERAND);
    case TC_STORE:
        EACH(__riscv_vse32(at, v, vl), v);
    case TC_ADD:
        EACH(__riscv_vfadd(v, OPERAND, vl));
    case TC_SUB:
        EACH(__riscv_vfsub(v, OPERAND, vl));
    case TC_SUB_FROM:
        EACH(__riscv_vfsub(OPERAND, v, vl));
    case TC_MUL:
        EACH(__riscv_vfmul(v, OPERAND, vl));
    case TC_DIV:
        EACH(__riscv_vfdiv(v, OPERAND, vl));
    case TC_DIV_INTO:
        EACH(__riscv_vfdiv(OPERAND, v, vl));
    case TC_ADD_SCALAR:
        EACH(__riscv_vfadd(v, *scalar, vl));
    case TC_SUB_SCALAR:
        EACH(__riscv_vfsub(v, *scalar, vl));
    case TC_MUL_SCALAR:
        EACH(__riscv_vfmul(v, *scalar, vl));
    case TC_DIV_SCALAR:
        EACH(__riscv_vfdiv(v, *scalar, vl));
    case TC_MAX_SCALAR:
        EACH(__riscv_vfmax_mu(NUMBERS, v, v, *scalar, vl));
    case TC_MIN_SCALAR:
        EACH(__riscv_vfmin_mu(NUMBERS, v, v, *scalar, vl));
    case TC_CLIP_SCALARS:
        EACH(clipped(v, scalar, vl));
    case TC_LEAKY_RELU_SCALAR:
        EACH(__riscv_vfmul_mu(__riscv_vmflt(v, 0, vl), v, v, *scalar, vl));
    case TC_RELU:
        EACH(__riscv_vfmerge(v, 0, __riscv_vmfle(v, 0, vl), vl));
    case TC_NEG:
        EACH(__riscv_vfneg(v, vl));
    case TC_ABS:
        EACH(__riscv_vfabs(v, vl));
    default:
        __builtin_unreachable();
    }
}

INLINE void make_moves(const tc_register_move *move, const tc_register_move *last, bool pair,
                       size_t col, size_t vl)
{
    vfloat32m8_t a, b, *const vectors[] = {&a, &b};
    UNROLL(i, 1 + pair, *vectors[i] = __riscv_vle32_v_f32m8(move->row + col + i * vl, vl));
    move++;
    do
        make_move(move, vectors, pair, col, vl);
    while (++move != last);
    UNROLL(i, 1 + pair, __riscv_vse32(last->row + col + i * vl, *vectors[i], vl));
}

void tc_run_in_registers(tc_register_move *moves, tc_register_move *last, size_t rows, size_t cols)
{
    const size_t whole = __riscv_vsetvlmax_e32m8();
    for (;;) {
        size_t col = 0;
        for (; cols - col >= 2 * whole; col += 2 * whole)
            make_moves(moves, last, true, col, whole);
        for (size_t vl; col < cols; col += vl)
            make_moves(moves, last, false, col, vl = __riscv_vsetvl_e32m8(cols - col));
        if (--rows == 0)
            return;
        for (tc_register_move *move = moves; move <= last; move++)
            move->row += move->pitch;
    }
}

#endif
