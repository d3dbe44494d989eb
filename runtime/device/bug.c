/* What a kernel, or a layer under it, may tell the checker. */
#include <stdarg.h>
#include <stdio.h>
#include <tilecore/debug.h>

#include "runtime/device/worker.h"

void tc_tile_excuse(tc_tile tile __attribute__((unused)))
{
    TC_CHECKED(tc_check_write(&tile));
}

void tc_excuse_races(void)
{
    TC_CHECKED(tc_check_excuse_races());
}

void tc_report_bug(const tc_bug *bug, const char *format, ...)
{
    char text[TC_MESSAGE_BYTES];
    va_list values;
    va_start(values, format);
    TC_CHECKED(tc_check_bug(bug, format, values));
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    tc_abort(TC_ERROR_KERNEL, "%s. %s", text, bug->advice);
}
