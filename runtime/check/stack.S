/* Kernel and program code is compiled so that each function calls this once it has made its
 * frame. That catches a frame large enough to step over the PMP's guard, and works without PMP.
 * It must not touch the stack, and traps to get a fresh one for the report. */
    .section .text._mcount, "ax"
    .globl _mcount, __cyg_profile_func_enter_bare
_mcount: /* GCC calls it this, and Clang the next. */
__cyg_profile_func_enter_bare:
    sub t0, tp, sp /* The thread-locals start at the top of the stack. */
    lw t1, tc_stack_room
    bgtu t0, t1, 1f
    ret
1:  lui t1, %tprel_hi(tc_running_handler)
    add t1, t1, tp, %tprel_add(tc_running_handler)
    lw t1, %tprel_lo(tc_running_handler)(t1) /* The low half tells whether there is one. */
    beqz t1, 2f
    lw t1, tc_handler_stack_room
    bgtu t0, t1, 2f
    ret
2:  unimp
