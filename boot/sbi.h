/* Calls to the firmware below supervisor mode, as the RISC-V SBI specification numbers them. */
#ifndef BOOT_SBI_H
#define BOOT_SBI_H

#include <stdint.h>

/* Each is an extension and a function. */
#define SBI_OLD_PUT      0x01, 0
#define SBI_OLD_GET      0x02, 0
#define SBI_ARCHITECTURE 0x10, 5
#define SBI_SET_TIMER    0x54494d45, 0
#define SBI_SEND_IPI     0x735049, 0
#define SBI_HART_START   0x48534d, 0
#define SBI_SYSTEM_RESET 0x53525354, 0
#define SBI_CONSOLE_READ 0x4442434e, 1
#define SBI_CONSOLE_PUT  0x4442434e, 2

enum { SBI_NOT_SUPPORTED = -2 };

typedef struct sbi_result {
    long error, value;
} sbi_result;

static inline sbi_result sbi_call(long extension, long function, uintptr_t first, uintptr_t second,
                                  uintptr_t third)
{
    register uintptr_t a0 __asm__("a0") = first, a1 __asm__("a1") = second;
    register uintptr_t a2 __asm__("a2") = third;
    register long a6 __asm__("a6") = function, a7 __asm__("a7") = extension;
    __asm__ volatile("ecall" : "+r"(a0), "+r"(a1) : "r"(a2), "r"(a6), "r"(a7) : "memory");
    return (sbi_result){(long)a0, (long)a1};
}

#endif
