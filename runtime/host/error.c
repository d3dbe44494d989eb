#include "runtime/host/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tilecore/block.h>

#include "boot/machine.h"
#include "runtime/host/hooks.h"

_Thread_local jmp_buf *tc_abort_target;
_Thread_local tc_planner *tc_current_planner;
static _Thread_local char last_error[TC_MESSAGE_BYTES];

const char *tc_status_name(tc_status status)
{
#define NAME(status) [status] = #status
    static const char *const names[] = {
        NAME(TC_OK),           NAME(TC_ERROR_ARGUMENT),     NAME(TC_ERROR_SHAPE),
        NAME(TC_ERROR_TYPE),   NAME(TC_ERROR_ATTRIBUTE),    NAME(TC_ERROR_WORKSPACE),
        NAME(TC_ERROR_MEMORY), NAME(TC_ERROR_LOCAL_MEMORY), NAME(TC_ERROR_UNSUPPORTED),
        NAME(TC_ERROR_KERNEL), NAME(TC_ERROR_COPY),         NAME(TC_ERROR_LEAK),
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}

const char *tc_last_error(void)
{
    return last_error;
}

tc_status tc_relay_error(tc_status status, const char *message)
{
    strlcpy(last_error, message, sizeof last_error);
    return status;
}

static void set_message(const char *format, va_list values)
{
    char text[TC_MESSAGE_BYTES]; /* The values may include the last message. */
    int lead = 0;
    if (tc_this_hart.block)
        lead = snprintf(text, sizeof text, "%.64s: block %zu: ", tc_this_hart.running,
                        *tc_this_hart.block);
    else if (tc_current_planner)
        lead = snprintf(text, sizeof text, "%.64s: ", tc_current_planner->name);
    vsnprintf(text + lead, sizeof text - (size_t)lead, format, values);
    tc_relay_error(TC_OK, text);
}

tc_status tc_fail(tc_status status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    set_message(format, values);
    va_end(values);
    return status;
}

void tc_abort(tc_status status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    set_message(format, values);
    va_end(values);
    TC_CHECKED(tc_check_append_source(last_error, sizeof last_error));
    const int failure = status == TC_OK ? TC_ERROR_KERNEL : (int)status;
    if (tc_this_hart.running)
        longjmp(*tc_abort_target, failure);
    if (tc_current_planner)
        longjmp(tc_current_planner->target, failure);
    printf("%s outside an operator: %s\n", tc_status_name(status), last_error);
    exit(1);
}

void tc_exit_on_error(tc_status status, const char *file, int line)
{
    if (status == TC_OK)
        return;
    printf("%s:%d: %s: %s\n", file, line, tc_status_name(status), last_error);
    exit(1);
}
