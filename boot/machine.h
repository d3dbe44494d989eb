/* What the boot code knows of the machine. The runtime sees only boot/platform.c's tc_platform; the
 * checker, the profiler and the link server, which need this boot code, also see this. */
#ifndef BOOT_MACHINE_H
#define BOOT_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tilecore/detail/ordering.h>

#ifdef __riscv_atomic
#define TC_MAX_HARTS 32
#else
#define TC_MAX_HARTS 1
#endif

typedef struct tc_machine_info {
    unsigned workers;
    uint8_t worker_hart[TC_MAX_HARTS];
    size_t vlen;
    bool vector_f16;
} tc_machine_info;
extern tc_machine_info tc_machine;

struct tc_lock;
typedef struct tc_hart {
    unsigned id;
    unsigned worker;                         /* 0 is the host */
    void (*take_lock)(struct tc_lock *lock); /* stands in for tc_lock_take while a handler runs */
} tc_hart;
extern _Thread_local tc_hart tc_this_hart;

/* A wake-up is kept until the next sleep, so `while (!ready) tc_worker_sleep();` loses none.
 * The sleeper then sees all that was stored before the wake-up. */
void tc_worker_wake(unsigned worker);
void tc_worker_sleep(void);

/* A spin lock that its holder may take again. Zero is unlocked. */
typedef struct tc_lock {
    unsigned holder; /* hart id + 1 */
    unsigned depth;
} tc_lock;
void tc_lock_take(tc_lock *lock);
void tc_lock_release(tc_lock *lock);

/* The CRC-32 of zlib. It uses no variables, so it works before memory is set up. */
uint32_t tc_crc32(const void *data, size_t size);

/* For the checker and the profiler. A program that calls none of this links none of it. */

typedef struct tc_bounds {
    uintptr_t start, end;
} tc_bounds;
tc_bounds tc_heap_bounds(void); /* all that malloc may ever hand out */
/* The hart's thread-locals lie just above `end`. Both bounds are multiples of 64. */
tc_bounds tc_stack_bounds(unsigned worker);
tc_bounds tc_local_bounds(unsigned worker); /* worker + 1's follows at once */

/* This hart's cycle counter. */
uint64_t tc_cycles(void);

/* Whether this hart is in machine mode and has 8 or more PMP entries. Ask before using them. */
bool tc_has_pmp(void);

/* The state of the code that a trap stopped. `frame` is its s0. */
typedef struct tc_trap {
    unsigned long cause, pc, address, return_address, stack, frame;
} tc_trap;

/* Interrupts this hart, asleep or not, each `milliseconds` to call `tick`. The code then resumes
 * with its registers intact, but for mstatus.MPP, which mret sets to U. `tick` runs on the same
 * stack, free of MPRV, with the vector unit off. It may print only if it does not return.
 * The program's alarm goes on beside it. A start with the last period keeps the last schedule, so
 * it is cheap, and the first tick may come at once. Returns false on a board with no timer. */
bool tc_timer_start(unsigned milliseconds, void (*tick)(const tc_trap *interrupted));
/* Returns false if the program was seen to take the vector or the timer meanwhile. */
bool tc_timer_stop(void);
/* Notes how the workers' timers stand, before the program runs. */
void tc_timer_survey(void);
/* What the program has set up by itself on this hart, that a tick would upset; null if nothing. */
const char *tc_timer_taken(void);

/* This hart's mtvec or stvec, and where all the traps of a hart that takes interrupts come to. */
uintptr_t tc_trap_vector(void);
void tc_interrupt_entry(void);

/* The program's interrupt handler, while one runs on this hart. */
extern _Thread_local void (*tc_running_handler)(void *argument);
/* Frees it of its rules, so that a report may be printed. */
void tc_handler_abandon(void);

/* If defined, sees each fatal trap first: holding the console, free of MPRV, and with the stack
 * reset to its top. It exits to replace the usual report, or returns to let that follow. */
void tc_trap_explain(const tc_trap *trap);

#endif
