/* Planning with every check, and the one-line call. */
#include <malloc.h>
#include <stdlib.h>

#include "runtime/host/scheduler.h"

tc_status tc_make_plan(tc_plan *plan, const tc_op *op, const tc_args *args, size_t *workspace_bytes)
{
    TC_TRY(tc_make_plan_by(tc_bind, plan, op, args));
    if (workspace_bytes)
        *workspace_bytes = ((const tc_planned *)plan)->workspace_bytes;
    return TC_OK;
}

tc_status tc_plan_init(tc_plan *plan, const tc_op *op, const tc_args *args, size_t *workspace_bytes)
{
    if (!plan)
        return tc_fail(TC_ERROR_ARGUMENT, "tc_plan_init: the place for the plan is null");
    /* A plan that is refused for want of the device must not pass for ready. */
    ((tc_planned *)plan)->ready = 0;
    TC_HOLD_DEVICE();
    return tc_make_plan(plan, op, args, workspace_bytes);
}

tc_status tc_run(const tc_op *op, const tc_args *args)
{
    TC_HOLD_DEVICE();
    tc_plan plan;
    size_t bytes = 0;
    /* Planning may read an input that an earlier launch is still to write. */
    TC_TRY(tc_wait_for_stream(NULL));
    TC_TRY(tc_make_plan(&plan, op, args, &bytes));
    void *workspace =
        bytes && bytes <= PTRDIFF_MAX / 2 ? memalign(TC_WORKSPACE_ALIGN, bytes) : NULL;
    if (bytes && !workspace)
        return tc_fail(TC_ERROR_MEMORY, "%s: out of global memory for a workspace of %zu bytes",
                       op->name, bytes);
    tc_status status = tc_submit(&plan, NULL, workspace, bytes, NULL);
    if (status == TC_OK)
        status = tc_wait_for_stream(NULL);
    free(workspace);
    return status;
}
