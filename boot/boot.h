/* Calls among the parts of the boot layer. */
#ifndef BOOT_BOOT_H
#define BOOT_BOOT_H

#include "boot/machine.h"

/* The linker's numbers. Code cannot name them itself, as they lie too far from the pc.
 * `hart_bytes` leads from one hart's area to the next one's, which lies below it. */
extern const struct tc_layout {
    uintptr_t max_harts, hart_bytes, stack_bytes, local_bytes, local_start;
} tc_layout;

/* Between C and assembly. */
void tc_hart_start(unsigned id, const void *loader_data, unsigned entry) __attribute__((noreturn));
void tc_hart_park(void) __attribute__((noreturn));
void tc_trap_report(uintptr_t return_address, uintptr_t stack, uintptr_t frame)
    __attribute__((noreturn));
enum { TC_TRAP_STATUS = 70 };

/* Prints the pieces, up to a null one, and fails. It needs neither variables nor an FPU. */
void tc_boot_refuse(const char *const *reason) __attribute__((noreturn));
void tc_image_verify(void);

/* Marks the foot of every stack. The first hart does it, before the others start. */
void tc_stacks_mark(void);
/* Has PMP, if there is one, stop this hart's overflow before it does harm. */
void tc_stack_guard(unsigned hart);
/* Each ends the program with a report if a stack has overflowed: this hart's, or any. `pointer` is
 * this hart's stack pointer. */
void tc_stack_check_own(void);
void tc_stacks_check(uintptr_t pointer);

void tc_hart_wake(unsigned id);

/* The host starts the runtime, and then the other workers serve it. */
void tc_start_runtime(void);
void tc_worker_serve(void) __attribute__((noreturn));

/* Lets other harts print, even if this one is in the middle of a very long line. */
void tc_console_yield(void);
/* Starts a fresh line, and keeps the console for this hart for good. */
void tc_console_seize(void);

/* Lets the heap grow to `end` instead of the end of the linker's region. */
void tc_heap_set_end(uintptr_t end);

/* Keeps a copy of the command line, and later splits it at spaces, honouring quotes. */
void tc_arguments_keep(const char *line);
void tc_arguments_keep_words(char *const *words); /* up to a null one */
char **tc_arguments_split(int *count);

#endif
