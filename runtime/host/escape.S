/* tc_catch and tc_throw of thread.h. They keep what the ABI has a function preserve. */
#define WORD (__riscv_xlen / 8)

.macro each_register integer, float
    .set place, 0
    .irp register, ra, sp, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    \integer \register, place(a0)
    .set place, place + WORD
    .endr
#ifdef __riscv_flen
    .irp register, fs0, fs1, fs2, fs3, fs4, fs5, fs6, fs7, fs8, fs9, fs10, fs11
    \float \register, place(a0)
    .set place, place + 8
    .endr
#endif
.endm

#if __riscv_xlen == 64
#define INTEGERS(verb) verb##d
#else
#define INTEGERS(verb) verb##w
#endif
#if __riscv_flen == 64
#define FLOATS(verb) f##verb##d
#else
#define FLOATS(verb) f##verb##w
#endif

    .section .text.tc_catch, "ax"
    .globl tc_catch
    .type tc_catch, @function
tc_catch:
    each_register INTEGERS(s), FLOATS(s)
    li a0, 0
    ret
    .size tc_catch, . - tc_catch

    .section .text.tc_throw, "ax"
    .globl tc_throw
    .type tc_throw, @function
tc_throw:
    each_register INTEGERS(l), FLOATS(l)
    mv a0, a1
    ret
    .size tc_throw, . - tc_throw

    .section .note.GNU-stack, "", @progbits
