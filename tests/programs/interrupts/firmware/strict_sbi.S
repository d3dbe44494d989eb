/* The least firmware that runs a virt-sbi image on one hart, and denies it the cycle counter, which
 * OpenSBI never does. The build defines ALLOWED for mcounteren and STOPPED for mcountinhibit. */
#define CONSOLE_EXTENSION   0x4442434e
#define UART                0x10000000
#define ILLEGAL_INSTRUCTION 2
#define MPP_SUPERVISOR      0x800

    .globl _start
_start:
    lla t0, call
    csrw mtvec, t0
    li t0, -1 /* All of memory is open. */
    csrw pmpaddr0, t0
    csrwi pmpcfg0, 0x1f
    csrwi medeleg, 1 << ILLEGAL_INSTRUCTION
    csrwi mcounteren, ALLOWED
    csrwi mcountinhibit, STOPPED
    li t0, MPP_SUPERVISOR
    csrs mstatus, t0
    li t0, 0x80200000
    csrw mepc, t0
    mret

    .balign 4
call: /* It writes a byte to the console, and takes any other call for done. */
    li a1, CONSOLE_EXTENSION
    bne a7, a1, 1f
    li a1, UART
    sb a0, 0(a1)
1:  csrr a1, mepc
    addi a1, a1, 4
    csrw mepc, a1
    li a0, 0
    mret
