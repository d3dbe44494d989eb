#include "kernels/vector/elementwise/in_registers.h"

#include "kernels/vector/intrinsics.h"

#if __riscv_v_elen_fp >= 32

#define OPERAND __riscv_vle32_v_f32m8(move->row + col, vl)
/* vfmin and vfmax drop NaN, so they are masked off where there is one. */
#define UNLESS_NAN(intrinsic) intrinsic(__riscv_vmfeq(a, a, vl), a, a, *move->row, vl)

INLINE vfloat32m8_t make_move(const tc_register_move *move, vfloat32m8_t a, size_t col, size_t vl)
{
    switch (move->kind) {
    case TC_LOAD: return OPERAND;
    case TC_STORE: __riscv_vse32(move->row + col, a, vl); return a;
    case TC_ADD: return __riscv_vfadd(a, OPERAND, vl);
    case TC_SUB: return __riscv_vfsub(a, OPERAND, vl);
    case TC_SUB_FROM: return __riscv_vfsub(OPERAND, a, vl);
    case TC_MUL: return __riscv_vfmul(a, OPERAND, vl);
    case TC_DIV: return __riscv_vfdiv(a, OPERAND, vl);
    case TC_DIV_INTO: return __riscv_vfdiv(OPERAND, a, vl);
    case TC_ADD_SCALAR: return __riscv_vfadd(a, *move->row, vl);
    case TC_SUB_SCALAR: return __riscv_vfsub(a, *move->row, vl);
    case TC_MUL_SCALAR: return __riscv_vfmul(a, *move->row, vl);
    case TC_DIV_SCALAR: return __riscv_vfdiv(a, *move->row, vl);
    case TC_MAX_SCALAR: return UNLESS_NAN(__riscv_vfmax_mu);
    case TC_MIN_SCALAR: return UNLESS_NAN(__riscv_vfmin_mu);
    case TC_LEAKY_RELU_SCALAR: return __riscv_vfmul_mu(__riscv_vmflt(a, 0, vl), a, a, *move->row, vl);
    case TC_RELU: return __riscv_vfmerge(a, 0, __riscv_vmfle(a, 0, vl), vl);
    case TC_NEG: return __riscv_vfneg(a, vl);
    case TC_ABS: return __riscv_vfabs(a, vl);
    default: __builtin_unreachable();
    }
}

void tc_run_in_registers(tc_register_move *moves, tc_register_move *last, size_t rows, size_t cols)
{
    for (;;) {
        for (size_t col = 0, vl; col < cols; col += vl) {
            vl = __riscv_vsetvl_e32m8(cols - col);
            vfloat32m8_t a = __riscv_vle32_v_f32m8(moves->row + col, vl);
            const tc_register_move *move = moves + 1;
            do
                a = make_move(move, a, col, vl);
            while (++move != last);
            __riscv_vse32(last->row + col, a, vl);
        }
        if (--rows == 0)
            return;
        for (tc_register_move *move = moves; move <= last; move++)
            move->row += move->pitch;
    }
}

#endif
