/* From reset to main(). */
#define MSTATUS_MIE        0x8
#define MSTATUS_VS_INITIAL 0x200
#define MSTATUS_FS_INITIAL 0x2000

    .section .text.reset, "ax"
    .globl reset
reset:
    .option push
    .option norelax
    la gp, __global_pointer$
    .option pop
    la t0, trap_entry
    csrw mtvec, t0
    li t0, MSTATUS_VS_INITIAL | MSTATUS_FS_INITIAL
    csrs mstatus, t0
#ifdef __riscv_flen
    fscsr zero
#endif
    csrr a0, mhartid
    beqz a0, 1f
    tail other_hart

1:  la sp, stack_top
    la tp, thread_locals
    la a0, zeroed_start
    li a1, 0
    la a2, zeroed_end
    sub a2, a2, a0
    call memset
    la t0, task_contexts /* main() has the first */
    csrw mscratch, t0
    csrsi mstatus, MSTATUS_MIE

    la s0, constructors_start
    la s1, constructors_end
2:  beq s0, s1, 3f
#if __riscv_xlen == 64
    ld t1, (s0)
#else
    lw t1, (s0)
#endif
    jalr t1
    addi s0, s0, __riscv_xlen / 8
    j 2b

3:  li a0, 0
    li a1, 0
    call main
    tail _exit

    .weak other_hart
other_hart:
    wfi
    j other_hart
