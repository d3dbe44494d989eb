#include "compiled_model.h"

#include <string.h>

static void fill_inputs(const compiled_model *model)
{
    const char *next = model->sample;
    for (size_t i = 0; i < model->input_count; next += tc_tensor_bytes(&model->inputs[i++]))
        memcpy(model->inputs[i].data, next, tc_tensor_bytes(&model->inputs[i]));
}

static void check_output(const compiled_model *model)
{
    const tc_tensor expected = test_tensor(model->output->dtype, model->output->shape);
    memcpy(expected.data, model->expected, tc_tensor_bytes(&expected));
    for (size_t i = 0; i < tc_tensor_count(&expected); i++)
        CHECK_NEAR(i, test_get(&expected, i), test_get(model->output, i), 1e-4);
}

void bench_run_model(const void *parameters)
{
    const compiled_model *model = parameters;
    size_t bytes;
    CHECK_OK(model->init(&bytes));
    void *workspace = test_tensor(TC_U8, TC_SHAPE(bytes)).data;
    fill_inputs(model);
    CHECK_OK(model->run(workspace, bytes));
    /* The layers reuse the inputs' memory. */
    fill_inputs(model);
    BENCH_BEGIN();
    tc_status status = model->run(workspace, bytes);
    BENCH_END();
    CHECK_OK(status);
    check_output(model);
}

void bench_run_decoder(const void *parameters)
{
    const decoder_step *step = parameters;
    size_t bytes;
    CHECK_OK(step->init(&bytes));
    void *workspace = test_tensor(TC_U8, TC_SHAPE(bytes)).data;
    CHECK_OK(step->feed(step->tokens, step->position, 0, workspace, bytes));
    tc_status status;
    BENCH_TWICE(status =
                    step->feed(step->tokens + step->position, 1, step->position, workspace, bytes));
    CHECK_OK(status);
    for (size_t i = 0; i < COUNT_OF(step->expected); i++) /* of about 1, and inputs are rounded */
        CHECK_NEAR(i, step->expected[i], step->logits()[i], 0.05);
}
