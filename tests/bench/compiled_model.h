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

/* One token through a language model that has had those before it. */
typedef struct decoder_step {
    tc_status (*init)(size_t *workspace_bytes);
    tc_status (*feed)(const int32_t *tokens, size_t count, size_t position, void *workspace,
                      size_t workspace_bytes);
    const float *(*logits)(void);
    const int32_t *tokens;
    size_t position;
    float expected[8];
} decoder_step;

void bench_run_decoder(const void *parameters);

#endif
