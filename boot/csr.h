/* Control registers, for C and assembly. MODE(status) is mstatus or sstatus, as the board runs. */
#ifndef BOOT_CSR_H
#define BOOT_CSR_H

#if TC_SUPERVISOR
#define MODE(name)           s##name
#define STATUS_INTERRUPTS_ON 0x2
#define SOFTWARE_INTERRUPT   0x2 /* in the ie and ip registers */
#define TIMER_INTERRUPT      0x20
#define STATUS_WERE_ON       0x20 /* the interrupts, before the trap */
#else
#define MODE(name)           m##name
#define STATUS_INTERRUPTS_ON 0x8
#define SOFTWARE_INTERRUPT   0x8
#define TIMER_INTERRUPT      0x80
#define STATUS_WERE_ON       0x80
#endif
#define VLENB            0xc22 /* by number, since the base ISA lacks the name */
#define STATUS_VECTOR    0x600
#define STATUS_VECTOR_ON 0x200  /* VS = initial */
#define STATUS_FPU_ON    0x2000 /* FS = initial */
#define STATUS_MPIE      0x80
#define STATUS_MPP       0x1800
#define STATUS_MPRV      0x20000
#define MNSTATUS         0x744 /* of Smrnmi */
#define MNSTATUS_NMIE    0x8
#define CAUSE_INTERRUPT  (1UL << (__riscv_xlen - 1))
#define VECTOR_MODE      0x3 /* in tvec: 0 for direct, 1 for vectored */

/* The bits of a PMP entry's byte in pmpcfg. */
#define PMP_READ         0x01
#define PMP_WRITE        0x02
#define PMP_EXECUTE      0x04
#define PMP_TOP_OF_RANGE 0x08
#define PMP_POWER_OF_TWO 0x18
#define PMP_LOCKED       0x80
#define PMP_EACH(bits)   (~0UL / 0xff * (bits))

/* How a hart came to reset.S. */
#define ENTRY_LATER       0
#define ENTRY_FIRST       1
#define ENTRY_FIRST_BY_GO 2

#ifdef __ASSEMBLER__
#define WORD (__riscv_xlen / 8)
#if __riscv_xlen == 64
#define SAVE sd
#define LOAD ld
#else
#define SAVE sw
#define LOAD lw
#endif
#endif

#define TEXT_(words) #words
#define TEXT(words)  TEXT_(words)

#define CSR_READ(name)                                                                             \
    ({                                                                                             \
        unsigned long csr_value;                                                                   \
        __asm__ volatile("csrr %0, " TEXT(name) : "=r"(csr_value) : : "memory");                   \
        csr_value;                                                                                 \
    })
#define CSR_CHANGE(instruction, name, bits)                                                        \
    __asm__ volatile(instruction " " TEXT(name) ", %0" : : "r"((unsigned long)(bits)) : "memory")
#define CSR_WRITE(name, bits) CSR_CHANGE("csrw", name, bits)
#define CSR_SET(name, bits)   CSR_CHANGE("csrs", name, bits)
#define CSR_CLEAR(name, bits) CSR_CHANGE("csrc", name, bits)

/* Joins the halves of a running counter, again if the high one moved meanwhile. */
#define READ_HALVES(read_high, read_low)                                                           \
    ({                                                                                             \
        uint32_t high_half, low_half;                                                              \
        do {                                                                                       \
            high_half = (read_high);                                                               \
            low_half = (read_low);                                                                 \
        } while (high_half != (read_high));                                                        \
        (uint64_t)high_half << 32 | low_half;                                                      \
    })
#if __riscv_xlen == 32
#define CSR_READ_COUNTER(name) READ_HALVES(CSR_READ(name##h), CSR_READ(name))
#else
#define CSR_READ_COUNTER(name) CSR_READ(name)
#endif

/* Assembly that sets %0 to whether the instructions ran without a trap, and spoils t0. They must
 * not use t0 or tp: while tp is zero, the trap vectors return from a fault to the address in t0. */
/* clang-format off */
#define UNTIL_TRAP(instructions)                                                                   \
    "li %0, 0\n lla t0, 1f\n li tp, 0\n"                                                           \
    instructions "\n li %0, 1\n"                                                                   \
    "1: csrr tp, " TEXT(MODE(scratch))

/* The same as an expression. The instructions may use t1. */
#define EXECUTES(instructions)                                                                     \
    ({                                                                                             \
        unsigned survived;                                                                         \
        __asm__ volatile(UNTIL_TRAP(instructions) : "=&r"(survived) : : "t0", "t1", "memory");     \
        survived;                                                                                  \
    })
/* clang-format on */

#endif
