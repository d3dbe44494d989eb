/* The checks of a call's arguments. */
#ifndef RUNTIME_HOST_VALIDATE_H
#define RUNTIME_HOST_VALIDATE_H

#include <tilecore/operator.h>

/* The ports that share memory with another: bit i is input i, bit TC_MAX_INPUTS + i output i. */
typedef uint32_t tc_aliases;

static inline unsigned tc_port_count(const tc_port *ports)
{
    unsigned count = 0;
    while (ports && ports[count].name)
        count++;
    return count;
}

/* Fills `call`, with a count for each port. Fails if a port is missing or there is one too many. */
tc_status tc_validate_ports(tc_call *call, const tc_op *op, const tc_args *args);

/* A tensor's type, rank and size; not its data. */
tc_status tc_validate_description(const char *name, const tc_tensor *tensor);

/* The descriptions of the inputs, and the data of those that are read when planning. */
tc_status tc_validate_inputs(const tc_call *call);

tc_status tc_validate_attributes(const tc_call *call);

tc_status tc_validate_device_has(const char *name, tc_dtype dtype);

/* The types of the inputs, and of the outputs too if those are known. */
tc_status tc_validate_types(const tc_call *call, bool with_outputs);

/* Pointers, alignment, strides and overlap. */
tc_status tc_validate_memory(const tc_call *call, tc_aliases *aliases);

#endif
