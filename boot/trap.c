/* The report of a fatal trap. */
#include <stdio.h>
#include <tilecore/platform.h>
#include <unistd.h>

#include "boot/boot.h"
#include "boot/csr.h"

#pragma weak tc_trap_explain

static const char *cause_name(unsigned long cause)
{
    static const char *const names[] = {"misaligned instruction", "instruction access fault",
                                        "illegal instruction",    "breakpoint",
                                        "misaligned load",        "load access fault",
                                        "misaligned store",       "store access fault"};
    if (cause & CAUSE_INTERRUPT)
        return "unhandled interrupt";
    return cause < sizeof names / sizeof *names ? names[cause] : "unexpected trap";
}

void tc_trap_report(uintptr_t return_address, uintptr_t stack, uintptr_t frame)
{
    const tc_trap trap = {CSR_READ(MODE(cause)),
                          CSR_READ(MODE(epc)),
                          CSR_READ(MODE(tval)),
                          return_address,
                          stack,
                          frame};
    if (!tc_trap_explain) /* First, as an overflow may have spoilt all that printf needs. */
        tc_stacks_check(stack);
    tc_console_seize();
    if (tc_trap_explain)
        tc_trap_explain(&trap);
    printf("TRAP on hart %u: %s (cause %lu) at pc 0x%lx, address 0x%lx, ra 0x%lx, sp 0x%lx\n",
           tc_this_hart.id, cause_name(trap.cause), trap.cause & ~CAUSE_INTERRUPT, trap.pc,
           trap.address, trap.return_address, trap.stack);
    size_t block;
    const char *name = tc_running_operator(&block);
    if (name)
        printf(block == SIZE_MAX ? "  while planning operator %s\n"
                                 : "  in operator %s, block %zu\n",
               name, block);
    _exit(TC_TRAP_STATUS);
}
