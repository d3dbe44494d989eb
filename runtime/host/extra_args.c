#include <string.h>

#include "runtime/host/context.h"
#include "runtime/host/ledger.h"
#include "runtime/host/scheduler.h"

struct tc_extra_args {
    tc_context *context;
    void *arrays[TC_DTYPE_COUNT]; /* each made when it is first asked for */
    size_t count;
    double values[];
};

tc_status tc_extra_args_create(tc_context *context, tc_extra_args **extra, const double *values,
                               size_t count)
{
    TC_HOLD_DEVICE();
    TC_TRY(tc_object_check(__func__, context, TC_OBJECT_CONTEXT));
    if (!extra || (count && !values))
        return tc_fail(TC_ERROR_ARGUMENT, "%s: %s is null", __func__, extra ? "values" : "extra");
    if (count > PTRDIFF_MAX / sizeof *values)
        return tc_fail(TC_ERROR_SHAPE, "%s: the size of %zu values overflows", __func__, count);
    size_t bytes = count * sizeof *values;
    TC_TRY(tc_object_create(context, TC_OBJECT_EXTRA_ARGS, sizeof **extra + bytes, (void **)extra));
    (*extra)->context = context;
    (*extra)->count = count;
    if (count)
        memcpy((*extra)->values, values, bytes);
    return TC_OK;
}

tc_status tc_extra_args_as(tc_extra_args *extra, tc_dtype dtype, void **array)
{
    TC_HOLD_DEVICE();
    TC_TRY(tc_object_check(__func__, extra, TC_OBJECT_EXTRA_ARGS));
    if (!array)
        return tc_fail(TC_ERROR_ARGUMENT, "%s: the place for the array is null", __func__);
    if (dtype == TC_NO_TYPE || (unsigned)dtype >= TC_DTYPE_COUNT)
        return tc_fail(TC_ERROR_TYPE, "%s: %d is no element type", __func__, (int)dtype);
    void **typed = &extra->arrays[dtype];
    if (!*typed) {
        TC_TRY(tc_take_memory(extra->context, typed, extra->count * tc_dtype_size(dtype)));
        for (size_t i = 0; i < extra->count; i++)
            tc_element_set(*typed, dtype, (ptrdiff_t)i, extra->values[i]);
    }
    *array = *typed;
    return TC_OK;
}

tc_status tc_extra_args_destroy(tc_extra_args *extra)
{
    TC_HOLD_DEVICE();
    TC_TRY(tc_object_check(__func__, extra, TC_OBJECT_EXTRA_ARGS));
    TC_TRY(tc_finish_all_jobs());
    tc_status status = TC_OK;
    for (int dtype = 0; dtype < TC_DTYPE_COUNT; dtype++)
        if (tc_return_memory(extra->context, extra->arrays[dtype]) != TC_OK)
            status = TC_ERROR_ARGUMENT;
    tc_object_destroy(extra);
    return status;
}
