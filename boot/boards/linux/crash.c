/* The report of a crash, with the status that a trap has on other boards. A program may set
 * handlers of its own in place of these. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "linux.h"

enum {
    TRAP_EXIT_STATUS = 70,
    /* For snprintf, and the kernel's copy of the vector registers: 16 KiB at VLEN 4096. */
    HANDLER_STACK_BYTES = 64 << 10,
};

static _Thread_local struct {
    unsigned worker;
    uintptr_t stack_top; /* or some frame near it */
    void *handler_stack;
} own;

/* How a ucontext_t's uc_mcontext begins. */
typedef struct registers {
    unsigned long pc, ra, sp;
} registers;

static const char *cause(int number, uintptr_t address, const registers *at)
{
    switch (number) {
    case SIGSEGV: /* All between the pointer and the top is stack, unless the pointer has left it.
                   */
        return address >= at->sp && address < own.stack_top
                   ? "stack overflow (raise STACK_KIB, or keep large arrays off the stack)"
                   : "access fault (SIGSEGV)";
    case SIGBUS:
        return "misaligned or failed access (SIGBUS)";
    case SIGILL:
        return "illegal instruction (SIGILL)";
    default:
        return "breakpoint (SIGTRAP)";
    }
}

static void report(int number, siginfo_t *info, void *context)
{
    static bool reporting;
    while (__atomic_exchange_n(&reporting, true, __ATOMIC_ACQUIRE)) /* The first one ends us all. */
        pause();
    registers at;
    memcpy(&at, &((const ucontext_t *)context)->uc_mcontext, sizeof at);
    const uintptr_t address = (uintptr_t)info->si_addr;
    size_t block;
    const char *name = tc_running_operator(&block);

    char text[512]; /* Not by stderr, whose lock another thread may hold. */
    int length = snprintf(text, sizeof text,
                          "TRAP on worker %u: %s at pc 0x%lx, address 0x%lx, ra 0x%lx, sp 0x%lx\n",
                          own.worker, cause(number, address, &at), at.pc, address, at.ra, at.sp);
    if (name)
        length += snprintf(text + length, sizeof text - (size_t)length,
                           block == SIZE_MAX ? "  while planning operator %.64s\n"
                                             : "  in operator %.64s, block %zu\n",
                           name, block);
    if (ftrylockfile(stdout) == 0) /* for an unfinished line */
        (void)fflush(stdout);
    (void)!write(STDERR_FILENO, text, (size_t)length);
    _exit(TRAP_EXIT_STATUS);
}

void tc_linux_report_crashes(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP};
    struct sigaction action = {.sa_sigaction = report, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(
        &action.sa_mask); /* So a fault in the report ends the program, and cannot hang it. */
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigaction(faults[i], &action, NULL);
    tc_linux_watch_stack(0);
}

void tc_linux_watch_stack(unsigned worker)
{
    own.worker = worker;
    if (!own.stack_top)
        own.stack_top = (uintptr_t)__builtin_frame_address(0);
    stack_t present;
    if (sigaltstack(NULL, &present) != 0 || !(present.ss_flags & SS_DISABLE))
        return;
    own.handler_stack = malloc(HANDLER_STACK_BYTES);
    if (own.handler_stack)
        sigaltstack(&(stack_t){.ss_sp = own.handler_stack, .ss_size = HANDLER_STACK_BYTES}, NULL);
}

void tc_linux_unwatch_stack(void)
{
    if (own.handler_stack && sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0) {
        free(own.handler_stack);
        own.handler_stack = NULL;
    }
}
