#include "runtime/host/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <tilecore/block.h>

#include "runtime/host/hooks.h"
#include "runtime/host/platform.h"

TC_PER_WORKER tc_thread tc_threads[TC_COPIES];

const char *tc_status_name(tc_status status)
{
#define NAME(status) [status] = #status
    static const char *const names[] = {
        NAME(TC_OK),           NAME(TC_ERROR_ARGUMENT),     NAME(TC_ERROR_SHAPE),
        NAME(TC_ERROR_TYPE),   NAME(TC_ERROR_ATTRIBUTE),    NAME(TC_ERROR_WORKSPACE),
        NAME(TC_ERROR_MEMORY), NAME(TC_ERROR_LOCAL_MEMORY), NAME(TC_ERROR_UNSUPPORTED),
        NAME(TC_ERROR_KERNEL), NAME(TC_ERROR_COPY),         NAME(TC_ERROR_LEAK),
        NAME(TC_ERROR_BUSY),
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}

const char *tc_last_error(void)
{
    return tc_this_thread.message;
}

tc_status tc_relay_error(tc_status status, const char *message)
{
    snprintf(tc_this_thread.message, TC_MESSAGE_BYTES, "%s", message);
    return status;
}

/* Null if there is none, or if the block is itself planning. */
static const size_t *current_block(const tc_thread *thread)
{
    return thread->block == thread->planner.block ? NULL : thread->block;
}

const char *tc_running_operator(size_t *block)
{
    const tc_thread *thread = &tc_this_thread;
    const size_t *index = current_block(thread);
    *block = index ? *index : SIZE_MAX;
    return index ? thread->running : thread->planner.name;
}

static void set_message(const char *format, va_list values)
{
    TC_TRY_TO_HOLD(held);        /* Or it could be led by the operator of another task. */
    char text[TC_MESSAGE_BYTES]; /* The values may include the last message. */
    size_t block;
    const char *name = tc_running_operator(&block);
    const int lead =
        !name ? 0
              : snprintf(text, sizeof text,
                         block == SIZE_MAX ? "%.64s: " : "%.64s: block %zu: ", name, block);
    vsnprintf(text + lead, sizeof text - (size_t)lead, format, values);
    tc_relay_error(TC_OK, text);
}

static __attribute__((noreturn, format(printf, 1, 2))) void give_up(const char *format, ...)
{
    char text[2 * TC_MESSAGE_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (tc_this_platform.fatal)
        tc_this_platform.fatal(text);
    __builtin_trap();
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
    tc_thread *thread = &tc_this_thread;
    TC_CHECKED(tc_check_append_source(thread->message, sizeof thread->message));
    tc_escape *escape = current_block(thread) ? &thread->block_escape : thread->planner.escape;
    if (escape)
        tc_throw(escape, status == TC_OK ? TC_ERROR_KERNEL : status);
    give_up("%s outside an operator: %s", tc_status_name(status), thread->message);
}

void tc_exit_on_error(tc_status status, const char *file, int line)
{
    if (status != TC_OK)
        give_up("%s:%d: %s: %s", file, line, tc_status_name(status), tc_last_error());
}
