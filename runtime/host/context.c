/* Contexts and global memory. */
#include "runtime/host/context.h"

#include <string.h>

#include "runtime/host/ledger.h"
#include "runtime/host/scheduler.h"
#include "runtime/host/validate.h"

struct tc_context {
    tc_memory_usage usage;
};

tc_status tc_context_create(tc_context **context)
{
    TC_HOLD_DEVICE();
    if (!context)
        return tc_fail(TC_ERROR_ARGUMENT, "%s: the place for the context is null", __func__);
    return tc_object_create(NULL, TC_OBJECT_CONTEXT, sizeof **context, (void **)context);
}

tc_status tc_context_destroy(tc_context *context)
{
    TC_HOLD_DEVICE();
    TC_TRY(tc_object_check(__func__, context, TC_OBJECT_CONTEXT));
    TC_TRY(tc_finish_all_jobs());
    TC_CHECKED(tc_check_leaks(context));
    tc_memory_usage usage = context->usage;
    size_t others = tc_objects_destroy_all(context) - 1 - usage.allocations;
    if (usage.allocations || others)
        return tc_fail(TC_ERROR_LEAK,
                       "%s: never freed: %zu allocations of %zu bytes in all, and %zu streams, "
                       "events or lists of extra arguments",
                       __func__, usage.allocations, usage.bytes, others);
    return TC_OK;
}

tc_memory_usage tc_context_usage(const tc_context *context)
{
    TC_TRY_TO_HOLD(held);
    bool live = held && tc_object_check(__func__, context, TC_OBJECT_CONTEXT) == TC_OK;
    return live ? context->usage : (tc_memory_usage){0};
}

tc_status tc_take_memory(tc_context *context, void **pointer, size_t bytes)
{
    TC_TRY(tc_object_check("tc_malloc", context, TC_OBJECT_CONTEXT));
    if (!pointer)
        return tc_fail(TC_ERROR_ARGUMENT, "tc_malloc: the place for the pointer is null");
    if (bytes == 0) {
        *pointer = NULL;
        return TC_OK;
    }
    TC_TRY(tc_object_create(context, TC_OBJECT_MEMORY, bytes, pointer));
    tc_memory_usage *usage = &context->usage;
    usage->allocations++;
    usage->bytes += bytes;
    if (usage->bytes > usage->peak_bytes)
        usage->peak_bytes = usage->bytes;
    return TC_OK;
}

tc_status tc_return_memory(tc_context *context, void *pointer)
{
    TC_TRY(tc_object_check("tc_free", context, TC_OBJECT_CONTEXT));
    if (!pointer)
        return TC_OK;
    TC_TRY(tc_object_check("tc_free", pointer, TC_OBJECT_MEMORY));
    const tc_object *object = tc_object_holding(pointer);
    if (object->owner != context)
        return tc_fail(TC_ERROR_ARGUMENT, "tc_free: %p belongs to another context", pointer);
    context->usage.allocations--;
    context->usage.bytes -= object->bytes;
    tc_object_destroy(pointer);
    return TC_OK;
}

tc_status tc_malloc(tc_context *context, void **pointer, size_t bytes)
{
    TC_HOLD_DEVICE();
    return tc_take_memory(context, pointer, bytes);
}

tc_status tc_free(tc_context *context, void *pointer)
{
    TC_HOLD_DEVICE();
    return tc_return_memory(context, pointer);
}

tc_status tc_tensor_alloc(tc_context *context, tc_tensor *tensor, tc_dtype dtype, tc_shape shape)
{
    if (!tensor)
        return tc_fail(TC_ERROR_ARGUMENT, "%s: the place for the tensor is null", __func__);
    tc_tensor dense = tc_tensor_wrap(NULL, dtype, shape);
    TC_TRY(tc_validate_description("tc_tensor_alloc: the tensor", &dense));
    TC_TRY(tc_malloc(context, &dense.data, tc_tensor_bytes(&dense)));
    *tensor = dense;
    return TC_OK;
}

static tc_status check_side(const char *side, const void *address, size_t bytes, bool on_device)
{
    if (!address)
        return tc_fail(TC_ERROR_ARGUMENT, "tc_memcpy: the %s is null", side);
    const tc_object *object = tc_object_holding(address);
    if (!object || object->kind != TC_OBJECT_MEMORY)
        return on_device ? tc_fail(TC_ERROR_ARGUMENT, "tc_memcpy: the %s %p is not device memory",
                                   side, address)
                         : TC_OK;
    size_t room = (size_t)(object->start + object->bytes - (const char *)address);
    if (bytes > room)
        return tc_fail(TC_ERROR_ARGUMENT, "tc_memcpy: the %s has %zu bytes, not %zu", side, room,
                       bytes);
    return TC_OK;
}

tc_status tc_memcpy(tc_context *context, void *to, const void *from, size_t bytes,
                    tc_direction direction)
{
    TC_HOLD_DEVICE();
    TC_TRY(tc_object_check(__func__, context, TC_OBJECT_CONTEXT));
    if ((unsigned)direction > TC_DEVICE_TO_DEVICE)
        return tc_fail(TC_ERROR_ARGUMENT, "%s: %d is no direction", __func__, (int)direction);
    if (bytes == 0)
        return TC_OK;
    TC_TRY(check_side("destination", to, bytes, direction != TC_DEVICE_TO_HOST));
    TC_TRY(check_side("source", from, bytes, direction != TC_HOST_TO_DEVICE));
    TC_TRY(tc_finish_all_jobs());
    memmove(to, from, bytes);
    return TC_OK;
}
