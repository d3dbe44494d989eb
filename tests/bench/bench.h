/* Benchmark workloads. The image's arguments:
 *
 *     [--models DIR] [PART...]   times those whose names hold a part; by default all but the sweeps
 *     --list                     lists them all
 *     --once DIR NAME...         runs each once, for the QEMU plugins to record */
#ifndef TESTS_BENCH_H
#define TESTS_BENCH_H

#include "harness.h"
#include "marks.h"

typedef struct workload {
    const char *name;
    /* With more than one, the figures are the busiest hart's. */
    unsigned harts;
    /* Sets up, and measures exactly one region. */
    void (*run)(const void *parameters);
    const void *parameters;
} workload;

/* The workload is copied; what it points to must stay. */
void bench_register(workload added);
/* For a region of several steps, whose figures are the mean of one. */
void bench_register_mean(workload added, unsigned steps);

/* True on the X60 with the `direct` engine: the only place for the seeded sweeps, which look for
 * slow shapes, and for long workloads that are there for their cached cycles. */
bool bench_sweeps(void);
/* Adds a shape, named sweep_FAMILY_SHAPE, whose cycles should be in proportion to `work`. The
 * name and `bytes` of parameters are copied. */
void bench_register_shape(const char *family, const char *shape, uint64_t work,
                          void (*run)(const void *parameters), const void *parameters,
                          size_t bytes);

/* The folder of outside models, on QEMU's host or under Linux; null if none was given. */
extern const char *bench_models;

/* Defines a function that registers workloads at start-up. */
#define WORKLOADS(name) __attribute__((constructor)) static void name(void)

/* Around a region lie its markers, and around those the readings of the clock. */
extern tc_time bench_began, bench_ended;
#define BENCH_BEGIN()                                                                              \
    ({                                                                                             \
        bench_began = tc_clock();                                                                  \
        BENCH_MARK(1);                                                                             \
    })
#define BENCH_END()                                                                                \
    ({                                                                                             \
        BENCH_MARK(2);                                                                             \
        bench_ended = tc_clock();                                                                  \
    })

/* Runs a statement once to fill the caches, and measures it the second time. */
#define BENCH_TWICE(...)                                                                           \
    do {                                                                                           \
        __VA_ARGS__;                                                                               \
        BENCH_BEGIN();                                                                             \
        __VA_ARGS__;                                                                               \
        BENCH_END();                                                                               \
    } while (0)

/* Plans, launches once to fill the caches, and measures a second launch through to synchronise. */
void bench_launch(const tc_op *op, const tc_args *args);
/* The same for two calls, of which the second may read the first's results. */
void bench_launch_pair(const tc_op *const ops[2], const tc_args args[2]);

/* The run of a workload whose parameters are an operator: z = x / y, in f16 on [8,2048]. */
void bench_div(const void *op);

/* Floats uniform in [-4, 4]. */
static inline tc_tensor bench_tensor(tc_dtype dtype, tc_shape shape)
{
    return test_random_tensor(dtype, shape, -4, 4);
}

#endif
