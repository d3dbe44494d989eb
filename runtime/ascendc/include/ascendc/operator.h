/* What the build's C file for an operator calls, to make it a tc_op and to give it its aclnn calls.
 */
#ifndef ASCENDC_OPERATOR_H
#define ASCENDC_OPERATOR_H

#include <acl/acl.h>
#include <tilecore/tilecore.h>

TC_BEGIN_DECLS

/* It takes an address for each port, then the workspace's and the tiling data's. */
typedef void tc_ascend_entry(uint8_t *const *addresses);

/* One build of the kernel, and the calls that it serves. */
typedef struct tc_ascend_build {
    tc_ascend_entry *entry;
    const tc_dtype *types; /* one for each port; null for any */
    const uint64_t *key;   /* null for any */
} tc_ascend_build;

/* The operator's `data`. */
typedef struct tc_ascend_kernel {
    const tc_ascend_build *builds;
    size_t build_count;
    unsigned ratio; /* blocks to run for each that the host asks for */
} tc_ascend_kernel;

tc_status tc_ascend_infer(const tc_call *call);
tc_status tc_ascend_tiling(const tc_call *call, tc_tiling *tiling);

/* `arguments` has the inputs, the attributes and the outputs. A scalar comes by its address. */
aclnnStatus tc_aclnn_plan(const tc_op *op, const void *const *arguments, uint64_t *workspace_bytes,
                          aclOpExecutor **executor);
aclnnStatus tc_aclnn_run(void *workspace, uint64_t bytes, aclOpExecutor *executor,
                         aclrtStream stream);

/* The main() of a project that has none. */
int tc_ascend_no_program(const char *operators);

TC_END_DECLS
#endif
