/* What the int8 loops share. Each works on groups of four registers of 32-bit sums, which narrow
 * to one register of bytes. */
#ifndef KERNELS_VECTOR_INT8_LANES_H
#define KERNELS_VECTOR_INT8_LANES_H

/* The loops are written in the order that suits in-order cores, and fill the register file. */
#ifndef __clang__
#pragma GCC optimize("no-schedule-insns", "no-schedule-insns2", "no-ivopts", "no-tree-ter")
#pragma GCC optimize("no-tree-sink", "no-tree-reassoc", "no-tree-scev-cprop", "no-tree-pre",       \
                     "no-code-hoisting")
#endif

#include <sys/param.h>

#include "kernels/vector/int8/rescale.h"
#include "kernels/vector/intrinsics.h"

enum { TIES_UP = __RISCV_VXRM_RNU };

INLINE size_t lanes(void)
{
    return __riscv_vsetvlmax_e32m4();
}

/* GCC would give a widening add a new register, and copy the sum there first. */
#define ADD_WIDENED(sum, narrow, vl) __riscv_vwmacc(sum, OPAQUE(1L), narrow, vl)

/* Vector shifts round ties up. Adding this first makes a negative tie go away from zero instead.
 * It may come from the value before its multiplier, so that the two are computed side by side. */
INLINE vint32m4_t minus_one_if_negative(vint32m4_t value, size_t vl)
{
    return __riscv_vmulh(value, OPAQUE(1), vl);
}

/* All of a rescaling but its last shift, which the caller may fold into a narrowing. */
INLINE vint32m4_t multiply(vint32m4_t value, tc_rescale by, bool exact_negatives, size_t vl)
{
    if (exact_negatives && by.shift > 0) {
        vint32m4_t nudge = minus_one_if_negative(value, vl);
        return __riscv_vadd(__riscv_vsmul(value, by.multiplier, TIES_UP, vl), nudge, vl);
    }
    if (by.shift < 0)
        value = __riscv_vsll(value, (size_t)-by.shift, vl);
    return __riscv_vsmul(value, by.multiplier, TIES_UP, vl);
}

INLINE size_t last_shift(tc_rescale by)
{
    return (size_t)MAX(by.shift, 0);
}

INLINE vint8m1_t clamp(vint8m1_t value, tc_int8_range range, size_t vl)
{
    return __riscv_vmin(__riscv_vmax(value, (int8_t)range.min, vl), (int8_t)range.max, vl);
}

INLINE vint8m1_t requantize(vint32m4_t sum, tc_rescale by, tc_int8_range range, size_t vl)
{
    sum = multiply(sum, by, tc_keeps_negatives(range), vl);
    vint16m2_t half = __riscv_vnclip(sum, last_shift(by), TIES_UP, vl);
    half = __riscv_vsadd(half, (int16_t)range.zero_point, vl);
    vint8m1_t byte = __riscv_vnclip(half, 0, TIES_UP, vl);
    return tc_narrower_than_int8(range) ? clamp(byte, range, vl) : byte;
}

#endif
