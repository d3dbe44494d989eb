/* Inference and planning. */
#include "runtime/host/plan.h"

#include "runtime/host/platform.h"

tc_status tc_on_behalf_of(const tc_op *op, tc_status (*step)(void *state), void *state)
{
    tc_escape escape;
    const tc_planner outer = tc_this_thread.planner;
    tc_this_thread.planner = (tc_planner){op->name, &escape, tc_this_thread.block, false};
    tc_status status = tc_catch(&escape);
    if (status == TC_OK)
        status = step(state);
    tc_this_thread.planner = outer;
    return status;
}

tc_status tc_set_output_item(const tc_call *call, unsigned port, size_t index, tc_dtype dtype,
                             const tc_shape *shape)
{
    if (port >= TC_MAX_OUTPUTS || index >= call->args.out_count[port])
        return index == 0 && port < tc_port_count(call->op->outputs)
                   ? TC_OK
                   : tc_fail(TC_ERROR_ARGUMENT, "output %u has no item %zu", port, index);
    tc_tensor *given = &call->args.out[port][index];
    const char *name = call->op->outputs[port].name;
    /* Where the inputs leave the type open, the caller's tensor chooses it. */
    tc_tensor inferred = tc_tensor_wrap(given->data, dtype ? dtype : given->dtype, *shape);
    TC_TRY(tc_validate_description(name, &inferred));
    if (tc_this_thread.planner.fills_outputs)
        *given = inferred;
    if (given->dtype != inferred.dtype)
        return tc_fail(TC_ERROR_TYPE, "%s has type %s, but the result has %s", name,
                       tc_dtype_name(given->dtype), tc_dtype_name(dtype));
    if (!tc_shape_equal(&given->shape, shape))
        return tc_fail(TC_ERROR_SHAPE, "%s has shape %s, but the result has %s", name,
                       tc_shape_format(&given->shape).text, tc_shape_format(shape).text);
    return TC_OK;
}

tc_status tc_set_output(const tc_call *call, unsigned port, tc_dtype dtype, const tc_shape *shape)
{
    return tc_set_output_item(call, port, 0, dtype, shape);
}

tc_status tc_require_same_shape(const tc_call *call, unsigned port, unsigned other_port)
{
    const tc_tensor *a = call->args.in[port], *b = call->args.in[other_port];
    if (!a || !b || tc_shape_equal(&a->shape, &b->shape))
        return TC_OK;
    return tc_fail(TC_ERROR_SHAPE, "%s has shape %s, %s has %s", call->op->inputs[port].name,
                   tc_shape_format(&a->shape).text, call->op->inputs[other_port].name,
                   tc_shape_format(&b->shape).text);
}

static tc_status infer_like_first_input(const tc_call *call)
{
    for (unsigned port = 0; port < TC_MAX_OUTPUTS; port++)
        for (size_t item = 0; call->args.in[0] && item < call->args.out_count[port]; item++)
            TC_TRY(tc_set_output_item(call, port, item, tc_output_type(call, port),
                                      &call->args.in[0]->shape));
    return TC_OK;
}

typedef struct request {
    const tc_op *op;
    const tc_args *args;
    tc_planned *plan; /* null to infer only */
    tc_binder *bind;
} request;

static tc_status infer(tc_call *call, const tc_op *op, const tc_args *args)
{
    TC_TRY(tc_validate_ports(call, op, args));
    TC_TRY(tc_validate_inputs(call));
    TC_TRY(tc_validate_attributes(call));
    TC_TRY(tc_validate_types(call, false));
    TC_TRY(call->op->infer ? call->op->infer(call) : infer_like_first_input(call));
    for (unsigned port = 0; port < TC_MAX_OUTPUTS; port++)
        for (size_t item = 0; item < call->args.out_count[port]; item++)
            TC_TRY(
                tc_validate_description(call->op->outputs[port].name, &call->args.out[port][item]));
    return tc_validate_types(call, true);
}

tc_status tc_bind(tc_binding *binding, const tc_op *op, const tc_args *args)
{
    TC_TRY(infer(&binding->call, op, args));
    return tc_validate_memory(&binding->call, &binding->aliases);
}

static bool has_work(const tc_call *call)
{
    for (unsigned port = 0; port < TC_MAX_OUTPUTS; port++)
        for (size_t item = 0; item < call->args.out_count[port]; item++)
            if (tc_tensor_count(&call->args.out[port][item]))
                return true;
    return tc_port_count(call->op->outputs) == 0;
}

static tc_status infer_step(void *state)
{
    const request *asked = state;
    tc_call call;
    tc_this_thread.planner.fills_outputs = true;
    return infer(&call, asked->op, asked->args);
}

static tc_status plan_step(void *state)
{
    const request *asked = state;
    tc_planned *plan = asked->plan;
    const tc_call *call = &plan->binding.call;
    TC_TRY(asked->bind(&plan->binding, asked->op, asked->args));

    tc_tiling tiling = {.blocks = has_work(call), .kernel = call->op->kernel, .data = plan->tiling};
    if (tiling.blocks && call->op->tiling)
        TC_TRY(call->op->tiling(call, &tiling));
    if (tiling.blocks && !tiling.kernel)
        return tc_fail(TC_ERROR_ARGUMENT, "has no kernel");
    if (tiling.data_bytes + tiling.sweep_bytes > TC_PLAN_ROOM)
        return tc_fail(TC_ERROR_UNSUPPORTED,
                       "has %zu bytes of tiling data, and its sweep leaves room for %zu",
                       tiling.data_bytes, TC_PLAN_ROOM - tiling.sweep_bytes);
    plan->sweep_bytes = tiling.sweep_bytes;
    plan->blocks = tiling.blocks;
    plan->workers =
        tiling.blocks < tc_this_device.workers ? (unsigned)tiling.blocks : tc_this_device.workers;
    plan->workspace_bytes = tiling.workspace_bytes;
    plan->kernel = tiling.kernel;
    plan->ready = TC_PLAN_READY;
    return TC_OK;
}

static tc_status carry_out(tc_status (*step)(void *state), request request)
{
    if (!request.op || !request.op->name || !request.args)
        return tc_fail(TC_ERROR_ARGUMENT, "the %s null",
                       request.args ? "operator or its name is" : "arguments are");
    if (TC_TASKS_SHARE_STATE && !tc_this_device.workers)
        return tc_fail(TC_ERROR_UNSUPPORTED, "there is no device before tc_platform_start");
    return tc_on_behalf_of(request.op, step, &request);
}

tc_status tc_infer(const tc_op *op, const tc_args *args)
{
    TC_HOLD_DEVICE();
    return carry_out(infer_step, (request){op, args, NULL, NULL});
}

tc_status tc_make_plan_by(tc_binder *bind, tc_plan *plan, const tc_op *op, const tc_args *args)
{
    tc_planned *planned = (tc_planned *)plan;
    *planned = (tc_planned){0};
    return carry_out(plan_step, (request){op, args, planned, bind});
}
