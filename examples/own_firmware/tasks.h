/* A stand-in for an RTOS: tasks that take turns on one hart, and one recursive lock. */
#ifndef TASKS_H
#define TASKS_H

#include <stdbool.h>

enum { MOST_TASKS = 3 };

typedef struct task {
    void (*run)(void *argument);
    void *argument;
} task;

/* Returns when all have. The timer ends each turn after one to two times `slice` of its ticks.
 * `on_switch` hears, in the trap handler, whose turn has ended and whether the timer ended it. */
void tasks_run(const task *tasks, unsigned count, unsigned slice,
               void (*on_switch)(unsigned index, bool preempted));
unsigned tasks_unfinished(void);
void tasks_yield(void);

bool tasks_lock(void);
void tasks_unlock(void);

#endif
