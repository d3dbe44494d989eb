/* The shape of an elementwise result. */
#include <stdio.h>
#include <tilecore/elementwise.h>

typedef struct input_name {
    char text[48];
} input_name;

static input_name name_of(const tc_call *call, unsigned port, size_t item)
{
    const tc_port *declared = &call->op->inputs[port];
    input_name name;
    snprintf(name.text, sizeof name.text, "%s[%zu]", declared->name, item);
    if (!(declared->flags & TC_DYNAMIC))
        snprintf(name.text, sizeof name.text, "%s", declared->name);
    return name;
}

/* Names the earlier input that a shape clashes with. */
static tc_status refuse_shape(const tc_call *call, unsigned port, size_t index)
{
    const tc_shape *shape = &call->args.in[port][index].shape;
    for (unsigned earlier = 0; earlier <= port; earlier++) {
        for (size_t item = 0; item < call->args.in_count[earlier]; item++) {
            const tc_shape *other = &call->args.in[earlier][item].shape;
            tc_shape trial = *shape;
            if (!tc_shape_broadcast(&trial, other))
                return tc_fail(TC_ERROR_SHAPE, "%s has shape %s, %s has %s",
                               name_of(call, port, index).text, tc_shape_format(shape).text,
                               name_of(call, earlier, item).text, tc_shape_format(other).text);
        }
    }
    return TC_ERROR_SHAPE;
}

tc_status tc_elementwise_infer(const tc_call *call)
{
    const tc_args *args = &call->args;
    tc_shape shape = {0};
    for (unsigned port = 0; port < TC_MAX_INPUTS; port++)
        for (size_t item = 0; item < args->in_count[port]; item++)
            if (!tc_shape_broadcast(&shape, &args->in[port][item].shape))
                return refuse_shape(call, port, item);
    for (unsigned port = 0; port < TC_MAX_OUTPUTS; port++)
        for (size_t item = 0; item < args->out_count[port]; item++)
            TC_TRY(tc_set_output_item(call, port, item, tc_output_type(call, port), &shape));
    return TC_OK;
}
