/* Benchmark workloads. With no arguments the image lists them; given the MODELS folder and names,
 * it runs those. */
#ifndef TESTS_BENCH_H
#define TESTS_BENCH_H

#include "harness.h"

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

/* The folder of outside models, on QEMU's host. */
extern const char *bench_models;

/* Defines a function that registers workloads at start-up. */
#define WORKLOADS(name) __attribute__((constructor)) static void name(void)

/* The markers that the QEMU plugin looks for; both are hints that do nothing. */
#define BENCH_BEGIN() __asm__ volatile("slti x0, x0, 1" ::: "memory")
#define BENCH_END()   __asm__ volatile("slti x0, x0, 2" ::: "memory")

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

/* Floats uniform in [-4, 4]. */
static inline tc_tensor bench_tensor(tc_dtype dtype, tc_shape shape)
{
    return test_random_tensor(dtype, shape, -4, 4);
}

#endif
