/* The first instructions of every hart. Base ISA only. */
#include "boot/csr.h"

.macro number register, symbol /* A constant of the linker's, which is no address. */
    lui \register, %hi(\symbol)
    addi \register, \register, %lo(\symbol)
.endm

/* Runs an instruction that the core may lack, as UNTIL_TRAP does. tp must be zero. */
.macro try instruction:vararg
    lla t0, .Ltried\@
    \instruction
.Ltried\@:
.endm

/* Both modes leave the hart's id in a0, what the loader passed in a1, and its kind in a2. */
    .section .text.reset, "ax"
    .globl _start
_start:
#if TC_SUPERVISOR
    /* The header of a RISC-V Linux image, for U-Boot's booti. */
    .option push
    .option norvc
    .option norelax
    j 1f
    .word 0
    .dword 0x200000 /* where it runs, from the start of RAM */
    .word __image_bytes, 0
    .dword 0
    .word 2, 0      /* the header's version */
    .dword 0
    .ascii "RISCV\0\0\0RSC\x05"
    .word 0
    .option pop

1:  li a2, ENTRY_FIRST
    beqz a1, 2f
    lbu t0, 0(a1)
    addi t0, t0, -0xd0
    lbu t1, 1(a1)
    addi t1, t1, -0x0d
    or t0, t0, t1
    beqz t0, 2f
    /* No device tree starts so. It is the argv of U-Boot's go, which keeps the hart's id in tp. */
    mv a0, tp
    li a2, ENTRY_FIRST_BY_GO
    j 2f

    .globl tc_later_hart_entry
tc_later_hart_entry:
    li a2, ENTRY_LATER
2:
#endif
    .option push
    .option norelax /* gp is not set yet */
    csrci MODE(status), STATUS_INTERRUPTS_ON
    lla t0, tc_trap_entry
    csrw MODE(tvec), t0
    lla gp, __global_pointer$
#if !TC_SUPERVISOR
    li tp, 0
    /* With Smdbltrp, a hart leaves reset as if in a trap, and one more would stop it. So return. */
    li t0, STATUS_MPRV | STATUS_MPIE
    csrc mstatus, t0
    li t0, STATUS_MPP
    csrs mstatus, t0
    lla t0, 1f
    csrw mepc, t0
    mret
    /* With Smrnmi, traps go elsewhere, and interrupts and MPRV are off, until this bit is set. */
1:  try csrsi MNSTATUS, MNSTATUS_NMIE
    try csrw satp, zero /* Reset leaves it unspecified, and under MPRV it would translate. */

    csrr a0, mhartid
    li a2, ENTRY_FIRST
    beqz a0, 2f
    li a2, ENTRY_LATER
    /* Memory means nothing until hart 0 has set it up, so wait on the interrupt alone. */
    csrwi mie, SOFTWARE_INTERRUPT
1:  wfi
    csrr t0, mip
    andi t0, t0, SOFTWARE_INTERRUPT
    beqz t0, 1b
    fence
2:
#endif
    csrw MODE(ie), zero
    .option pop
    number t0, __max_harts
    bgeu a0, t0, tc_hart_park

    /* Each hart's area holds its stack, with its thread-local data on top. */
    number t0, __hart_bytes
    mul t0, t0, a0
    la sp, __harts_start
    add sp, sp, t0
    number t0, __stack_bytes
    add sp, sp, t0
    mv tp, sp
    csrw MODE(scratch), sp
    tail tc_hart_start

    .globl tc_hart_park
tc_hart_park:
    csrw MODE(ie), zero
    wfi
    j tc_hart_park
