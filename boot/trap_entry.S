/* The trap vectors. The scratch register holds the top of the hart's stack, which is also its tp. */
#include "boot/csr.h"

#if __riscv_flen == 64
#define SAVE_FLOAT fsd
#define LOAD_FLOAT fld
#else
#define SAVE_FLOAT fsw
#define LOAD_FLOAT flw
#endif

/* A probe goes on at t0. Only a real return ends a trap: with Smdbltrp or Ssdbltrp, the next would
 * otherwise count as a double one. */
.macro end_probe
    csrw MODE(epc), t0
    MODE(ret)
.endm

/* The report may take the stack, which could be the fault. */
.macro fatal report
    mv a0, ra
    mv a1, sp
    mv a2, s0
    csrr sp, MODE(scratch)
    mv tp, sp
    tail \report
.endm

/* Each vector lies at a multiple of 256: Ibex keeps only bits 31:8 of the address, and CV32E40X bits
 * 31:7. The linker script aligns the first, as the assembler would pad its end too. */
    .section ".text.trap-vector", "ax"
    .globl tc_trap_entry
tc_trap_entry:
    bnez tp, 1f
    end_probe
1:  fatal tc_trap_report

/* Moves tp, and all that a C function may change, to or from the stack. */
#ifdef __riscv_flen
#define FRAME (20 * WORD + 20 * 8) /* 17 words, rounded up to keep the stack aligned */
#else
#define FRAME (20 * WORD)
#endif
.macro each_register integer, float
    .set place, 0
    .irp register, ra, tp, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
    \integer \register, place(sp)
    .set place, place + WORD
    .endr
#ifdef __riscv_flen
    .set place, 20 * WORD
    .irp register, ft0, ft1, ft2, ft3, ft4, ft5, ft6, ft7, ft8, ft9, ft10, ft11, \
                   fa0, fa1, fa2, fa3, fa4, fa5, fa6, fa7
    \float \register, place(sp)
    .set place, place + 8
    .endr
#endif
.endm

    .section .text.tc_interrupt_vector, "ax"
    .globl tc_interrupt_vector, tc_interrupt_entry
    .balign 256
tc_interrupt_vector: /* The vector of a hart that takes interrupts. */
    /* Ibex has only the vectored mode, where interrupt n enters at word n. */
    .option push
    .option norvc
    .option norelax
    .rept __riscv_xlen - 1
    j tc_interrupt_entry
    .endr
    .option pop
tc_interrupt_entry: /* Only tp is free, as it is either the scratch register's value or zero. */
    beqz tp, 1f
    csrr tp, MODE(cause)
    bltz tp, 2f
    fatal tc_interrupt_fault
1:  csrr tp, MODE(cause) /* in a probe */
    srli tp, tp, __riscv_xlen - 1
    addi tp, tp, -1
    beqz tp, 3f
    li tp, 0
    end_probe
2:  csrr tp, MODE(scratch)
3:  addi sp, sp, -FRAME
    each_register SAVE, SAVE_FLOAT
    csrr tp, MODE(scratch)
    mv a0, ra
    addi a1, sp, FRAME
    mv a2, s0
    call tc_interrupt_serve
    each_register LOAD, LOAD_FLOAT
    addi sp, sp, FRAME
    MODE(ret)
