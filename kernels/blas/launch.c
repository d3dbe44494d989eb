/* Handing a CBLAS call to the workers. */
#include <malloc.h>
#include <stdlib.h>

#include "kernels/blas/blas.h"
#include "runtime/host/scheduler.h"

tc_status tc_blas_infer(const tc_call *call)
{
    (void)call;
    return TC_OK;
}

bool tc_blas_launch(const tc_op *op, const tc_args *args)
{
    TC_TRY_TO_HOLD(held);
    /* The failure of an earlier launch is left for the program to collect. */
    if (!held || tc_this_thread.block || tc_finish_all_jobs() != TC_OK ||
        tc_default_stream.status != TC_OK)
        return false;
    tc_plan plan;
    size_t bytes = 0;
    if (tc_make_plan(&plan, op, args, &bytes) != TC_OK)
        return false;
    void *workspace = bytes ? memalign(TC_WORKSPACE_ALIGN, bytes) : NULL;
    bool launched = tc_submit(&plan, NULL, workspace, bytes, NULL) == TC_OK;
    /* A fault of the copy engine leaves the result part written, and BLAS has no way to say so. */
    if (launched)
        TC_MUST(tc_wait_for_stream(NULL));
    free(workspace);
    return launched;
}
