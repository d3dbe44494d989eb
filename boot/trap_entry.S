/* The trap vectors. The scratch register holds the top of the hart's stack, which is also its tp. */
#include "boot/csr.h"

#define WORD (__riscv_xlen / 8)
#if __riscv_xlen == 64
#define SAVE sd
#define LOAD ld
#else
#define SAVE sw
#define LOAD lw
#endif
#if __riscv_flen == 64
#define SAVE_FLOAT fsd
#define LOAD_FLOAT fld
#else
#define SAVE_FLOAT fsw
#define LOAD_FLOAT flw
#endif

/* Each vector lies at a multiple of 256: Ibex keeps only bits 31:8 of the address, and CV32E40X bits
 * 31:7. The linker script aligns the first, as the assembler would pad its end too. */
    .section ".text.trap-vector", "ax"
    .globl tc_trap_entry
tc_trap_entry:
    bnez tp, 1f
    /* A probe, which goes on at t0. Only a real return ends a trap: with Smdbltrp or Ssdbltrp, the
     * next would otherwise count as a double one. */
    csrw MODE(epc), t0
    MODE(ret)
1:  /* The trap is fatal, so the report may take the stack, which could be the fault. */
    mv a0, ra
    mv a1, sp
    mv a2, s0
    csrr sp, MODE(scratch)
    mv tp, sp
    tail tc_trap_report

/* Moves all that a C function may change to or from the stack. */
#define FRAME (16 * WORD + 20 * 8)
.macro each_register integer, float
    .set place, 0
    .irp register, ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
    \integer \register, place(sp)
    .set place, place + WORD
    .endr
#ifdef __riscv_flen
    .irp register, ft0, ft1, ft2, ft3, ft4, ft5, ft6, ft7, ft8, ft9, ft10, ft11, \
                   fa0, fa1, fa2, fa3, fa4, fa5, fa6, fa7
    \float \register, place(sp)
    .set place, place + 8
    .endr
#endif
.endm

    .section .text.tc_trap_or_tick, "ax"
    .globl tc_trap_or_tick
    .balign 256
tc_trap_or_tick: /* The vector while the timer runs. */
    /* Ibex has only the vectored mode, where interrupt n enters at word n. The timer's is 5 or 7. */
    .rept 7
    .4byte 0x00000013 /* a nop that is never compressed */
    .endr
    beqz tp, 2f
    csrr tp, MODE(cause)
    bltz tp, 1f
    csrr tp, MODE(scratch)
2:  tail tc_trap_entry
1:  csrr tp, MODE(scratch)
    addi sp, sp, -FRAME
    each_register SAVE, SAVE_FLOAT
    mv a0, ra
    addi a1, sp, FRAME
    mv a2, s0
    call tc_timer_interrupt
    each_register LOAD, LOAD_FLOAT
    addi sp, sp, FRAME
    MODE(ret)
