#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "timing.h"

enum { MOST_WORKLOADS = 1024 };
static workload workloads[MOST_WORKLOADS];
static unsigned step_counts[MOST_WORKLOADS];
static uint64_t works[MOST_WORKLOADS];
static size_t count;
const char *bench_models;

void bench_register_mean(workload added, unsigned steps)
{
    if (count == MOST_WORKLOADS) {
        puts("too many workloads");
        exit(1);
    }
    step_counts[count] = steps;
    workloads[count++] = added;
}

void bench_register(workload added)
{
    bench_register_mean(added, 1);
}

bool bench_sweeps(void)
{
    return tc_device()->vlen == 256 && !strcmp(tc_device()->copy_engine, "direct");
}

void bench_register_shape(const char *family, const char *shape, uint64_t work,
                          void (*run)(const void *parameters), const void *parameters, size_t bytes)
{
    char *name = malloc(strlen(family) + strlen(shape) + sizeof "sweep__");
    sprintf(name, "sweep_%s_%s", family, shape);
    bench_register((workload){name, 1, run, memcpy(malloc(bytes), parameters, bytes)});
    works[count - 1] = work;
}

static tc_status launch_all(const tc_plan *plans, size_t count, void *workspace, size_t bytes)
{
    for (size_t i = 0; i < count; i++)
        TC_TRY(tc_launch(&plans[i], NULL, workspace, bytes));
    return tc_synchronize(NULL);
}

void bench_launch_pair(const tc_op *const ops[2], const tc_args args[2])
{
    static tc_plan plans[2];
    size_t first_bytes, bytes;
    test_needs(args[0].in[0]->dtype);
    CHECK_OK(tc_plan_init(&plans[0], ops[0], &args[0], &first_bytes));
    CHECK_OK(tc_plan_init(&plans[1], ops[1], &args[1], &bytes));
    bytes = first_bytes > bytes ? first_bytes : bytes;
    void *workspace = test_tensor(TC_U8, TC_SHAPE(bytes)).data;
    tc_status status;
    BENCH_TWICE(status = launch_all(plans, 2, workspace, bytes));
    CHECK_OK(status);
}

void bench_launch(const tc_op *op, const tc_args *args)
{
    test_needs(args->in[0]->dtype);
    test_needs(args->out[0]->dtype);
    tc_plan plan;
    size_t bytes;
    CHECK_OK(tc_plan_init(&plan, op, args, &bytes));
    void *workspace = test_tensor(TC_U8, TC_SHAPE(bytes)).data;
    CHECK_OK(tc_launch(&plan, NULL, workspace, bytes));
    CHECK_OK(tc_synchronize(NULL));
    BENCH_BEGIN();
    tc_status launched = tc_launch(&plan, NULL, workspace, bytes);
    tc_status finished = tc_synchronize(NULL);
    BENCH_END();
    CHECK_OK(launched);
    CHECK_OK(finished);
}

void bench_div(const void *op)
{
    tc_tensor x = bench_tensor(TC_F16, TC_SHAPE(8, 2048)), y = bench_tensor(TC_F16, x.shape);
    tc_tensor z = test_tensor(TC_F16, x.shape), rounded = test_tensor(TC_F16, TC_SHAPE(1));
    bench_launch(op, &(tc_args){.in = {&x, &y}, .out = {&z}});
    for (int sample = 0; sample < 32; sample++) {
        size_t at = test_between(0, tc_tensor_count(&z) - 1);
        test_set(&rounded, 0, test_get(&x, at) / test_get(&y, at));
        CHECK_EXACT(at, test_get(&rounded, 0), test_get(&z, at));
    }
}

static const workload *current;

static void run_current(void)
{
    current->run(current->parameters);
}

static void time_current(void)
{
    timing_print_row(current, step_counts[current - workloads]);
}

static int list(void)
{
    for (size_t i = 0; i < count; i++)
        printf("%s %u %u %llu\n", workloads[i].name, workloads[i].harts, step_counts[i],
               (unsigned long long)works[i]);
    return 0;
}

static int run_once(char **names)
{
    int failed = 0;
    for (; *names; names++)
        for (current = workloads; current < workloads + count; current++)
            if (!strcmp(current->name, *names))
                failed += test_run(current->name, run_current) == TEST_FAILED;
    return failed != 0;
}

static bool is_wanted(size_t index, char **parts)
{
    if (!*parts)
        return !works[index];
    for (; *parts; parts++)
        if (strstr(workloads[index].name, *parts) && (!works[index] || strstr(*parts, "sweep")))
            return true;
    return false;
}

static int time_all(char **parts)
{
    for (char **part = parts; *part; part++) {
        size_t i = 0;
        while (i < count && !is_wanted(i, (char *[]){*part, NULL}))
            i++;
        if (i == count) {
            printf("no workload's name holds '%s'\n", *part);
            return 1;
        }
    }
    if (!timing_begin())
        return 1;
    unsigned outcomes[TEST_OUTCOMES] = {0};
    for (current = workloads; current < workloads + count; current++)
        if (is_wanted((size_t)(current - workloads), parts))
            outcomes[test_run_quietly(current->name, time_current)]++;
    timing_end(outcomes[TEST_PASSED], outcomes[TEST_FAILED]);
    return outcomes[TEST_FAILED] != 0;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    const bool once = !strcmp(mode, "--once");
    if (!strcmp(mode, "--list"))
        return list();
    if (argc < 3 || !(once || !strcmp(mode, "--models")))
        return time_all(argv + (argc > 0));
    bench_models = argv[2];
    return once ? run_once(argv + 3) : time_all(argv + 3);
}
