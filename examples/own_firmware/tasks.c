#include "tasks.h"

#include <stdio.h>
#include <unistd.h>

#include "context.h"

#define MTIMECMP        ((volatile uint32_t *)0x2004000)
#define MTIME           ((volatile uint32_t *)0x200bff8)
#define TIMER_INTERRUPT (~(UINTPTR_MAX >> 1) | 7)
enum { ENVIRONMENT_CALL = 11, MSTATUS_MIE = 1 << 3, MIE_TIMER = 1 << 7, STACK_BYTES = 16 << 10 };

#define READ_CSR(name)                                                                             \
    ({                                                                                             \
        uintptr_t value;                                                                           \
        __asm__ volatile("csrr %0, " #name : "=r"(value));                                         \
        value;                                                                                     \
    })
#define SET_CSR(name, bits)   __asm__ volatile("csrs " #name ", %0" : : "r"(bits) : "memory")
#define CLEAR_CSR(name, bits) __asm__ volatile("csrc " #name ", %0" : : "r"(bits) : "memory")

/* Place 0 is main()'s, which has a turn only when no task is left. */
context task_contexts[1 + MOST_TASKS];
static _Alignas(16) char stacks[MOST_TASKS][STACK_BYTES];
static volatile bool alive[1 + MOST_TASKS];
static volatile unsigned current;
static unsigned least_slice;
static void (*observer)(unsigned index, bool preempted);

/* Turns of uneven length end at ever different instructions. */
static void set_timer(void)
{
    static uint32_t noise = 1;
    noise = noise * 1664525 + 1013904223;
    uint32_t high, low;
    do {
        high = MTIME[1];
        low = MTIME[0];
    } while (high != MTIME[1]);
    const uint64_t end = ((uint64_t)high << 32 | low) + least_slice + (noise >> 8) % least_slice;
    MTIMECMP[1] = (uint32_t)(end >> 32);
    MTIMECMP[0] = (uint32_t)end;
}

static unsigned next_turn(void)
{
    for (unsigned step = 0; step < MOST_TASKS; step++) {
        const unsigned place = 1 + (current + step) % MOST_TASKS;
        if (alive[place])
            return place;
    }
    return 0;
}

context *on_trap(context *interrupted)
{
    const uintptr_t cause = READ_CSR(mcause);
    if (cause == ENVIRONMENT_CALL) {
        interrupted->x[PC] += 4;
    } else if (cause != TIMER_INTERRUPT) {
        printf("trap %#lx at %#lx\n", (unsigned long)cause, (unsigned long)interrupted->x[PC]);
        _exit(2);
    }
    if (current && observer)
        observer(current - 1, cause == TIMER_INTERRUPT);
    current = next_turn();
    if (current) {
        set_timer();
        SET_CSR(mie, MIE_TIMER);
    } else {
        CLEAR_CSR(mie, MIE_TIMER);
    }
    return &task_contexts[current];
}

void tasks_yield(void)
{
    __asm__ volatile("ecall" ::: "memory");
}

static void run_and_end(const task *self)
{
    self->run(self->argument);
    alive[current] = false;
    tasks_yield();
}

void tasks_run(const task *tasks, unsigned count, unsigned slice,
               void (*on_switch)(unsigned index, bool preempted))
{
    if (count > MOST_TASKS || !slice || READ_CSR(vlenb) * 8 > MOST_VLEN) {
        puts("too many tasks, no slice, or vectors too long for a context");
        _exit(2);
    }
    uintptr_t globals, thread_locals;
    __asm__("mv %0, gp; mv %1, tp" : "=r"(globals), "=r"(thread_locals));
    for (unsigned i = 0; i < count; i++) {
        task_contexts[1 + i] = (context){.x = {[PC] = (uintptr_t)run_and_end,
                                               [SP] = (uintptr_t)stacks[i] + STACK_BYTES,
                                               [GP] = globals,
                                               [TP] = thread_locals,
                                               [A0] = (uintptr_t)&tasks[i]}};
        alive[1 + i] = true;
    }
    least_slice = slice;
    observer = on_switch;
    tasks_yield();
}

unsigned tasks_unfinished(void)
{
    unsigned count = 0;
    for (unsigned place = 1; place <= MOST_TASKS; place++)
        count += alive[place];
    return count;
}

static volatile unsigned lock_owner, lock_depth;
static volatile bool lock_is_wanted;

bool tasks_lock(void)
{
    for (;; tasks_yield()) {
        CLEAR_CSR(mstatus, MSTATUS_MIE);
        const bool ours = lock_depth == 0 || lock_owner == current;
        if (ours) {
            lock_owner = current;
            lock_depth++;
        } else {
            lock_is_wanted = true;
        }
        SET_CSR(mstatus, MSTATUS_MIE);
        if (ours)
            return true;
    }
}

void tasks_unlock(void)
{
    /* Or this task would take it again before the other had a turn. */
    if (--lock_depth == 0 && lock_is_wanted) {
        lock_is_wanted = false;
        tasks_yield();
    }
}
