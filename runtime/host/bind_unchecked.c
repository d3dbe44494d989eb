/* Binding a call that is known to be right, without the code that checks one. */
#include "runtime/host/plan.h"

/* An input that is in place starts where its output does, and a right call has no other overlap. */
static tc_aliases aliases_of(const tc_args *args, unsigned input)
{
    tc_aliases aliases = 0;
    for (size_t item = 0; item < args->in_count[input]; item++)
        for (unsigned output = 0; output < TC_MAX_OUTPUTS; output++)
            for (size_t other = 0; other < args->out_count[output]; other++)
                if (args->in[input][item].data == args->out[output][other].data)
                    aliases |= 1U << input | 1U << (TC_MAX_INPUTS + output);
    return aliases;
}

static __attribute__((noinline)) tc_status bind_port(const tc_port *port, const tc_tensor *tensors,
                                                     uint32_t *count)
{
    *count += !*count;
    return tc_validate_device_has(port->name, tensors->dtype);
}

tc_status tc_bind_unchecked(tc_binding *binding, const tc_op *op, const tc_args *args)
{
    tc_args *bound = &binding->call.args;
    binding->call.op = op;
    *bound = *args;
    for (unsigned i = 0; i < TC_MAX_OUTPUTS; i++)
        if (args->out[i])
            TC_TRY(bind_port(&op->outputs[i], args->out[i], &bound->out_count[i]));
    for (unsigned i = 0; i < TC_MAX_INPUTS; i++) {
        if (args->in[i])
            TC_TRY(bind_port(&op->inputs[i], args->in[i], &bound->in_count[i]));
        if (op->in_place >> i & 1)
            binding->aliases |= aliases_of(bound, i);
    }
    return TC_OK;
}
