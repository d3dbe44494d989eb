/* What ACL's runtime shares with its two ways of launching. */
#ifndef RUNTIME_ASCENDC_ACL_RUNTIME_H
#define RUNTIME_ASCENDC_ACL_RUNTIME_H

#include <acl/acl.h>
#include <tilecore/launch.h>

namespace tc_ascend
{

/* Prints the last message, and gives `error`. */
aclError refuse(const char *call, aclError error);

/* ACL's launches run no inference: outputs are as the caller made them. */
inline tc_status accept_outputs(const tc_call *)
{
    return TC_OK;
}

/* Runs a plan to its end, unless the stream has failed. Only a launch that is refused gives an
 * error. */
aclError run_on(aclrtStream stream, const char *call, const tc_plan *plan, void *workspace,
                size_t workspace_bytes);

} // namespace tc_ascend

#endif
