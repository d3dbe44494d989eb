/* What a worker, or a task that calls the library, is doing. */
#ifndef RUNTIME_HOST_THREAD_H
#define RUNTIME_HOST_THREAD_H

#include <tilecore/detail/per_worker.h>

enum { TC_MESSAGE_BYTES = 256 };

/* As setjmp and longjmp, whose buffer and symbols differ from one C library to the next. */
typedef struct tc_escape {
    unsigned long integers[14];
#ifdef __riscv_flen
    double floats[12];
#endif
} tc_escape;
tc_status tc_catch(tc_escape *escape) __attribute__((returns_twice));
void tc_throw(tc_escape *escape, tc_status status) __attribute__((noreturn));

/* An inference or a tiling. If it waits for a launch, its thread runs blocks meanwhile. */
typedef struct tc_planner {
    const char *name; /* of the operator; null if none is planned */
    tc_escape *escape;
    const size_t *block; /* the one that it was begun in; null outside kernels */
    bool fills_outputs;  /* tc_set_output fills the caller's tensors, and does not check them */
} tc_planner;

typedef struct tc_thread {
    unsigned worker;     /* 0 unless it is in tc_platform_serve */
    const char *running; /* the operator whose blocks it runs; null if none */
    const size_t *block; /* that block's index */
    tc_planner planner;  /* the innermost */
    tc_escape block_escape;
    char message[TC_MESSAGE_BYTES];
} TC_KEPT_APART tc_thread;
extern TC_PER_WORKER tc_thread tc_threads[TC_COPIES];
#define tc_this_thread tc_threads[TC_OWN]

#endif
