#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"
#include "llama/transformer.h"

enum { STEPS = 32, FIRST_TOKEN = 1 };

/* The path of one of the model's files, until the next call. Skips the workload if it is absent. */
static const char *path_of(const char *name)
{
    static char path[1024];
    if (!bench_models) /* On a board, even to look for a file would trap. */
        test_skip("needs --models");
    snprintf(path, sizeof path, "%s/tinyllama/%s", bench_models, name);
    if (close(open(path, O_RDONLY)) != 0)
        test_skip("MODELS lacks the checkpoint, or the tokens to expect of it");
    return path;
}

/* What the reference implementation generates with no prompt. */
static void read_expected(size_t tokens[STEPS])
{
    char text[4096] = "";
    int file = open(path_of("expected_0.json"), O_RDONLY);
    CHECK(read(file, text, sizeof text - 1) > 0);
    close(file);
    char *next = strstr(text, "\"generated_ids\"");
    CHECK(next);
    for (int step = 0; step < STEPS; step++)
        tokens[step] = strtoul(next + strcspn(next, "0123456789"), &next, 10);
}

static void generate(const checkpoint *model, const size_t expected[STEPS], bool is_measured)
{
    transformer *net;
    CHECK_OK(transformer_create(&net, model, STEPS));
    tc_status status = TC_OK;
    size_t tokens[1 + STEPS] = {FIRST_TOKEN};
    if (is_measured)
        BENCH_BEGIN();
    for (int step = 0; step < STEPS && status == TC_OK; step++)
        status = transformer_step(net, tokens[step], &tokens[step + 1]);
    if (is_measured)
        BENCH_END();
    CHECK_OK(status);
    transformer_destroy(net);
    for (size_t step = 0; step < STEPS; step++)
        CHECK_INT(step, expected[step], tokens[step + 1]);
}

static void run_llama(const void *name)
{
    size_t expected[STEPS];
    read_expected(expected);
    const char *path = path_of(name);
    checkpoint model = {0};
    CHECK_OK(tc_context_create(&model.context));
    CHECK_OK(checkpoint_load(&model, path));
    generate(&model, expected, false);
    generate(&model, expected, true);
    checkpoint_free(&model);
    CHECK_OK(tc_context_destroy(model.context));
}

WORKLOADS(llama)
{
    bench_register_mean((workload){"llama_260k_token", 1, run_llama, "stories260K.bin"}, STEPS);
}
