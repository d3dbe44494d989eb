/* The trap vector: saves the running task, and resumes the one that on_trap chooses. Between traps,
 * mscratch points to the running task's context. */
#include "context.h"

#if __riscv_xlen == 64
#define LOAD  ld
#define STORE sd
#else
#define LOAD  lw
#define STORE sw
#endif
#if __riscv_flen == 64
#define LOAD_FLOAT  fld
#define STORE_FLOAT fsd
#else
#define LOAD_FLOAT  flw
#define STORE_FLOAT fsw
#endif

/* Each takes the context in t6, which is x31. */
.macro integers move
    .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
    \move x\n, AT_X(\n)(t6)
    .endr
.endm

.macro floats move
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \move f\n, AT_FLOATS + 8 * \n(t6)
    .endr
.endm

/* Whole-register moves ignore vl and vtype, but not vstart. */
.macro vectors move
    csrr t1, vlenb
    slli t1, t1, 3
    addi t0, t6, AT_VECTORS
    .irp n, 0, 8, 16, 24
    \move v\n, (t0)
    add t0, t0, t1
    .endr
.endm

.macro save name, place
    csrr t0, \name
    STORE t0, \place(t6)
.endm

.macro restore name, place
    LOAD t0, \place(t6)
    csrw \name, t0
.endm

    .text
    .balign 4
    .globl trap_entry
trap_entry:
    csrrw t6, mscratch, t6
    integers STORE
    save mscratch, AT_X(31)
    save mepc, AT_PC
#ifdef __riscv_flen
    save fcsr, AT_FCSR
    floats STORE_FLOAT
#endif
    /* First: a core may stop within a vector instruction, and the next one would start there. */
    csrrw t0, vstart, zero
    STORE t0, AT_VSTART(t6)
    save vcsr, AT_VCSR
    save vl, AT_VL
    save vtype, AT_VTYPE
    vectors vs8r.v

    mv a0, t6
    csrw mscratch, t6
    call on_trap
    mv t6, a0
    csrw mscratch, t6

    vectors vl8re8.v
    LOAD t0, AT_VL(t6)
    LOAD t1, AT_VTYPE(t6)
    vsetvl zero, t0, t1
    restore vcsr, AT_VCSR
    restore vstart, AT_VSTART /* Last: every vector instruction clears it. */
#ifdef __riscv_flen
    floats LOAD_FLOAT
    restore fcsr, AT_FCSR
#endif
    restore mepc, AT_PC
    integers LOAD
    LOAD t6, AT_X(31)(t6)
    mret
