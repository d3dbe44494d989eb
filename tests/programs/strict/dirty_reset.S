/* Comes first in the image, and leaves satp as a reset may: paging on, with no tables. */
#include "boot/csr.h"

    .section .text.reset, "ax"
    .globl dirty_reset
    .option norelax /* gp is not set yet */
dirty_reset:
    csrr t0, misa
    slli t0, t0, __riscv_xlen - 1 - ('S' - 'A')
    bgez t0, 1f
    li t0, 1 << (__riscv_xlen - 1) /* Sv32 or Sv39 */
    csrw satp, t0
1:  tail _start
