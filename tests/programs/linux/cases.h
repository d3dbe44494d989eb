/* A program for BOARD=linux, whose argument names a case. tests/host/on_linux.py runs them. */
#ifndef TESTS_PROGRAMS_LINUX_CASES_H
#define TESTS_PROGRAMS_LINUX_CASES_H

#include <stdio.h>
#include <tilecore/block.h>
#include <tilecore/launch.h>
#include <unistd.h>

/* The harness's checks are for one thread. */
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : (printf("%s:%d: %s is false; the last error is: %s\n", __FILE__, __LINE__,      \
                           #condition, tc_last_error()),                                           \
                    _exit(2)))

/* A launch of any kernel, with a block for each worker. */
typedef struct task {
    tc_op op;
    tc_plan plan;
    int number;
    int marks[32];
} task;
void task_plan(task *t, tc_kernel *kernel, int number);
static inline task *task_of(const tc_block *block)
{
    return (task *)block->call->op->data;
}

void rivals(void);
void kept_message(void);
void thread_exit(void);
void forks(void);
void signals(void);

#endif
