/* The host-target interface of Spike and Chipyard. The simulator finds two words by their names in
 * the ELF: it takes a request from one, which it then zeroes, and may answer in the other.
 *
 * RV32 stores a word in halves, and Spike may look between the two: it would take the low half of a
 * console write for an exit or a system call. So every request made there has one half zero. */
#include "boot/drivers/htif.h"

#include <tilecore/board.h>

#include "boot/console.h"
#include "boot/csr.h"

/* A page of their own: QEMU is slow at all else that shares one with a device. */
__asm__(".pushsection .data.htif, \"aw\"\n"
        ".globl tohost, fromhost\n"
        ".balign 4096\n tohost: .dword 0\n .size tohost, 8\n"
        ".balign 64\n fromhost: .dword 0\n .size fromhost, 8\n"
        ".balign 4096\n"
        ".popsection");
typedef volatile union htif_word {
    uint64_t whole;
    uint32_t half[2];
} htif_word;
extern htif_word tohost, fromhost;
enum { LOW, HIGH };

/* The top byte is the device, and the next its command. Device 0 exits or makes a system call. */
#define CONSOLE_READ  (UINT64_C(0x0100) << 48)
#define CONSOLE_WRITE (UINT64_C(0x0101) << 48)
enum { HAS_BYTE = 0x100 };
enum { STANDARD_OUTPUT = 1 };
enum { SEMIHOSTING_READ_BYTE = 7 };

static void request(uint64_t word)
{
#if __riscv_xlen == 32
    tohost.half[LOW] = (uint32_t)word;
    tohost.half[HIGH] = (uint32_t)(word >> 32); /* QEMU acts on this store, so it comes last. */
#else
    tohost.whole = word;
#endif
    while (tohost.whole) {}
}

intptr_t tc_htif_call(uint64_t call[HTIF_CALL_WORDS])
{
    __asm__ volatile("fence" ::: "memory"); /* The host must find the call written. */
    request((uintptr_t)call);
    /* An answer with a high half is the console's, for a hart that waits in get(). */
    while (!fromhost.half[LOW] || fromhost.half[HIGH]) {}
    fromhost.half[LOW] = 0;
    __asm__ volatile("fence" ::: "memory"); /* Its results are there only once it has answered. */
    return (intptr_t)call[0];
}

/* Spike does not answer a console write. QEMU does, but overwrites the answer with the next, so it
 * is left: zeroing it could wipe a byte that has just come. */
static void put(uintptr_t address, uint8_t byte)
{
    (void)address;
    if (__riscv_xlen == 32)
        tc_htif_call(
            (uint64_t[HTIF_CALL_WORDS]){HTIF_CALL_WRITE, STANDARD_OUTPUT, (uintptr_t)&byte, 1});
    else
        request(CONSOLE_WRITE | byte);
}

bool tc_try_semihosting(uintptr_t operation, uintptr_t parameter, uintptr_t *result)
{
    unsigned long status = CSR_READ(MODE(status)), served;
    CSR_CLEAR(MODE(status), STATUS_INTERRUPTS_ON);
    __asm__ volatile(UNTIL_TRAP("mv a0, %1\n mv a1, %2\n"
                                ".balign 16\n .4byte 0x01f01013, 0x00100073, 0x40705013\n"
                                "mv %1, a0")
                     : "=&r"(served), "+&r"(operation)
                     : "r"(parameter)
                     : "t0", "t1", "a0", "a1", "memory");
    CSR_WRITE(MODE(status), status);
    *result = operation;
    return served;
}

static uint8_t get(uintptr_t address)
{
    (void)address;
    /* QEMU's HTIF drops what comes faster than it is read, and its semihosting does not. */
    uintptr_t byte;
    if (tc_try_semihosting(SEMIHOSTING_READ_BYTE, 0, &byte))
        return (uint8_t)byte;
    tc_lock_take(&tc_console_lock);
    request(CONSOLE_READ);
    tc_lock_release(&tc_console_lock);
    /* The word may change between the two halves of a load, so one look is not enough. */
    uint64_t answer;
    do
        answer = fromhost.whole;
    while (!(answer & HAS_BYTE) || answer >> 48 != CONSOLE_READ >> 48 || answer != fromhost.whole);
    fromhost.whole = 0;
    return (uint8_t)answer;
}

const tc_console_driver tc_console_htif = {put, get};

void tc_exit_htif(int status)
{
    request((uint64_t)status << 1 | 1);
}
