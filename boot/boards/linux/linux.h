/* Linux as a platform of the runtime: what its files offer each other. */
#ifndef BOOT_BOARDS_LINUX_H
#define BOOT_BOARDS_LINUX_H

#include <tilecore/platform.h>

enum { TC_LINUX_MOST_WORKERS = 32 };

/* Prints "tilecore: " and the reason, and ends the program with status 1. */
void tc_linux_refuse(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

/* core.c. The first refuses a core that lacks what ARCH needs, and gives the types that it lacks.
 */
tc_types tc_linux_check_core(void);
tc_caches tc_linux_caches(void);
bool tc_linux_is_emulated(void);

/* Runs `trial`, and gives its result, or false if it traps. Only before there are other threads. */
bool tc_linux_try(bool (*trial)(void));

/* The counter itself, which may trap. */
uint64_t tc_linux_cycles(void);
void tc_linux_choose_clock(void);
tc_time tc_linux_clock(void);
/* Whether the clock gives this thread cycles. */
bool tc_linux_counts_cycles(void);

/* crash.c. A thread reports the overflow of its stack only between the last two calls. */
void tc_linux_report_crashes(void);
void tc_linux_watch_stack(unsigned worker);
void tc_linux_unwatch_stack(void);

/* Sets the members for workers and the lock. `stack_bytes` may be 0. */
void tc_linux_use_threads(tc_platform *platform, size_t stack_bytes);

#endif
