/* Two tasks that preempt each other, each running a model. LOCK=0 gives tilecore no lock. */
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <tilecore/platform.h>
#include <unistd.h>

#include "models.h"
#include "tasks.h"
#include "witness.h"

#ifndef LOCK
#define LOCK 1
#endif

enum {
    ROUNDS = 20,
    SLICE = 1000 /* 0.1 ms of virt's timer, which is far less than a layer takes */
};

typedef struct job {
    const model *model;
    void *workspace, *expected;
    size_t workspace_bytes;
    unsigned right, wrong, busy;
} job;

static void fatal(const char *message)
{
    puts(message);
    _exit(1);
}

static void start_tilecore(void)
{
    static _Alignas(64) char local[16 << 10];
    TC_MUST(tc_platform_start(&(tc_platform){
        .local = local,
        .local_bytes = sizeof local,
        .lock = LOCK ? tasks_lock : NULL,
        .unlock = LOCK ? tasks_unlock : NULL,
        .fatal = fatal,
    }));
}

static tc_status infer(const job *job)
{
    const model *model = job->model;
    /* Also before another try, since the layers that did run may have overwritten it. */
    memcpy(model->input->data, model->sample, tc_tensor_bytes(model->input));
    return model->run(job->workspace, job->workspace_bytes);
}

/* Plans the model, and runs it once with nothing to disturb it. */
static void prepare(job *job)
{
    const model *model = job->model;
    const size_t bytes = tc_tensor_bytes(model->output);
    TC_MUST(model->init(&job->workspace_bytes));
    job->workspace = memalign(16, job->workspace_bytes);
    job->expected = malloc(bytes);
    if (!job->expected)
        fatal("out of memory");
    TC_MUST(infer(job));
    memcpy(job->expected, model->output->data, bytes);
    printf("%s gives ", model->name);
    for (size_t i = 0; i < bytes; i++)
        printf("%02x", ((const unsigned char *)job->expected)[i]);
    putchar('\n');
}

static void run_rounds(void *argument)
{
    job *job = argument;
    const tc_tensor *output = job->model->output;
    for (; job->right + job->wrong < ROUNDS; tasks_yield()) {
        const tc_status status = infer(job);
        if (status == TC_ERROR_BUSY) {
            job->busy++;
            continue;
        }
        TC_MUST(status);
        if (memcmp(output->data, job->expected, tc_tensor_bytes(output)) == 0)
            job->right++;
        else
            job->wrong++;
    }
}

int main(void)
{
    start_tilecore();
    static job jobs[MODELS] = {{.model = &models[0]}, {.model = &models[1]}};
    for (int i = 0; i < MODELS; i++)
        prepare(&jobs[i]);

    const task tasks[] = {
        {run_rounds, &jobs[0]}, {run_rounds, &jobs[1]}, {witness_spoil_vectors, NULL}};
    tasks_run(tasks, sizeof tasks / sizeof *tasks, SLICE, witness_switch);

    for (int i = 0; i < MODELS; i++)
        printf("%s: %u right, %u wrong, %u busy\n", models[i].name, jobs[i].right, jobs[i].wrong,
               jobs[i].busy);
    printf("%u preemptions inside kernels\n", witness_kernel_preemptions);
    return jobs[0].wrong || jobs[1].wrong;
}
