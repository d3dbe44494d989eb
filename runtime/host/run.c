/* The one-line call. */
#include <malloc.h>
#include <stdlib.h>

#include "runtime/host/scheduler.h"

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
