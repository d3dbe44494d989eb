/* void tc_call_keeping_vectors(tc_handler *handler, void *argument)
 *
 * No handler can be trusted to leave the vector unit alone, as GCC clears even a small struct with
 * it. The unit is off before and after. An instruction that was stopped goes on from vstart. */
#include "boot/csr.h"

#define FRAME (8 * WORD) /* six words, rounded up to keep the stack aligned */

/* Whole registers, whatever vl and vtype are, to or from the stack. */
.macro each_group move
    csrr t1, vlenb
    slli t1, t1, 3
    mv t0, sp
    .irp group, v0, v8, v16, v24
    \move \group, (t0)
    add t0, t0, t1
    .endr
.endm

    .section .text.tc_call_keeping_vectors, "ax"
    .option arch, +zve32x
    .globl tc_call_keeping_vectors
tc_call_keeping_vectors:
    addi sp, sp, -FRAME
    SAVE ra, FRAME - WORD(sp)
    SAVE s0, FRAME - 2 * WORD(sp)
    addi s0, sp, FRAME
    li t0, STATUS_VECTOR_ON
    csrs MODE(status), t0
    .set place, 0
    .irp register, vstart, vcsr, vl, vtype
    csrr t0, \register
    SAVE t0, place(sp)
    .set place, place + WORD
    .endr
    csrwi vstart, 0
    csrr t0, vlenb
    slli t0, t0, 5
    sub sp, sp, t0
    each_group vs8r.v

    mv t1, a0
    mv a0, a1
    jalr t1

    each_group vl8re8.v
    addi sp, s0, -FRAME
    LOAD t0, 2 * WORD(sp)
    LOAD t1, 3 * WORD(sp)
    vsetvl zero, t0, t1
    LOAD t0, WORD(sp)
    csrw vcsr, t0
    LOAD t0, 0(sp)
    csrw vstart, t0 /* Last, as each vector instruction clears it. */
    li t0, STATUS_VECTOR
    csrc MODE(status), t0
    LOAD ra, FRAME - WORD(sp)
    LOAD s0, FRAME - 2 * WORD(sp)
    addi sp, sp, FRAME
    ret
