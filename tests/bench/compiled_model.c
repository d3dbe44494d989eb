#include "compiled_model.h"

#include <string.h>

void bench_run_model(const void *parameters)
{
    const compiled_model *model = parameters;
    size_t bytes;
    CHECK_OK(model->init(&bytes));
    void *workspace = test_tensor(TC_U8, TC_SHAPE(bytes)).data;
    memcpy(model->input->data, model->sample, tc_tensor_bytes(model->input));
    CHECK_OK(model->run(workspace, bytes));
    /* The layers reuse the input's memory. */
    memcpy(model->input->data, model->sample, tc_tensor_bytes(model->input));
    BENCH_BEGIN();
    tc_status status = model->run(workspace, bytes);
    BENCH_END();
    CHECK_OK(status);
    CHECK(!memcmp(model->output->data, model->expected, tc_tensor_bytes(model->output)));
}
