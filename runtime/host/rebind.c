/* Launching a plan on other tensors. */
#include "runtime/host/footprint.h"
#include "runtime/host/scheduler.h"

typedef struct rebinding {
    const tc_call *planned;
    const tc_args *args;
    tc_binding *binding;
} rebinding;

static tc_status compare(const tc_port *port, const tc_tensor *given, uint32_t count,
                         const tc_tensor *planned, uint32_t planned_count)
{
    if (count != planned_count)
        return tc_fail(TC_ERROR_ARGUMENT, "%s has %lu tensors, and was planned with %lu",
                       port->name, (unsigned long)count, (unsigned long)planned_count);
    for (; count > 0; count--, given++, planned++) {
        if (given->dtype != planned->dtype)
            return tc_fail(TC_ERROR_TYPE, "%s has type %s, and was planned with %s", port->name,
                           tc_dtype_name(given->dtype), tc_dtype_name(planned->dtype));
        if (!tc_same_layout(given, planned))
            return tc_fail(TC_ERROR_SHAPE, "%s (%s) differs from its plan (%s) in shape or strides",
                           port->name, tc_shape_format(&given->shape).text,
                           tc_shape_format(&planned->shape).text);
        if (port->flags & TC_READ_AT_PLAN && given->data != planned->data)
            return tc_fail(TC_ERROR_ARGUMENT, "%s was read when planning, so it cannot be replaced",
                           port->name);
    }
    return TC_OK;
}

static tc_status rebind(void *state)
{
    const rebinding *r = state;
    const tc_op *op = r->planned->op;
    const tc_args *planned = &r->planned->args;
    tc_args *given = &r->binding->call.args;
    TC_TRY(tc_validate_ports(&r->binding->call, op, r->args));
    if (given->attrs && given->attrs != planned->attrs)
        return tc_fail(TC_ERROR_ATTRIBUTE, "attributes belong to the plan; leave them out");
    given->attrs = planned->attrs;
    for (unsigned i = 0; i < tc_port_count(op->inputs); i++)
        TC_TRY(compare(&op->inputs[i], given->in[i], given->in_count[i], planned->in[i],
                       planned->in_count[i]));
    for (unsigned i = 0; i < tc_port_count(op->outputs); i++)
        TC_TRY(compare(&op->outputs[i], given->out[i], given->out_count[i], planned->out[i],
                       planned->out_count[i]));
    return tc_validate_memory(&r->binding->call, &r->binding->aliases);
}

tc_status tc_launch_with(const tc_plan *plan, const tc_args *args, tc_stream *stream,
                         void *workspace, size_t workspace_bytes)
{
    /* Kept apart from the jobs, so that a program that never rebinds does not pay for them. */
    static tc_binding bindings[TC_JOB_RING];
    const tc_planned *planned = (const tc_planned *)plan;
    TC_HOLD_DEVICE();
    TC_TRY(tc_require_host());
    if (!planned || planned->ready != TC_PLAN_READY || !args)
        return tc_fail(TC_ERROR_ARGUMENT, "%s: needs a ready plan and arguments", __func__);
    rebinding r = {&planned->binding.call, args, &bindings[tc_reserve_job()]};
    TC_TRY(tc_on_behalf_of(r.planned->op, rebind, &r));
    TC_TRY(tc_submit(plan, stream, workspace, workspace_bytes, r.binding));
    return tc_after_launch(stream);
}
