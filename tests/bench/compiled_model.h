/* Workloads for what `tilecore model` emits. `make bench` compiles the models and registers them.
 */
#ifndef TESTS_BENCH_COMPILED_MODEL_H
#define TESTS_BENCH_COMPILED_MODEL_H

#include "bench.h"

typedef struct compiled_model {
    tc_status (*init)(size_t *workspace_bytes);
    tc_status (*run)(void *workspace, size_t workspace_bytes);
    size_t input_count;
    const tc_tensor *inputs, *output;
    const char *sample, *expected;
} compiled_model;

/* Measures the second of two inferences of a compiled_model, and checks its result. */
void bench_run_model(const void *parameters);

#endif
