/* tc_malloc and tc_free, for a caller that holds the device. */
#ifndef RUNTIME_HOST_CONTEXT_H
#define RUNTIME_HOST_CONTEXT_H

#include <tilecore/context.h>

tc_status tc_take_memory(tc_context *context, void **pointer, size_t bytes);
tc_status tc_return_memory(tc_context *context, void *pointer);

#endif
