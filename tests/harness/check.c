/* Running one case, and the checks that can end it. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "harness.h"

static const char *current;
static jmp_buf end_of_case;
static char note[160];

void test_note(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(note, sizeof note, format, values);
    va_end(values);
}

void test_fail(const char *file, int line, const char *format, ...)
{
    printf("FAIL %s\n  %s:%d: ", current, file, line);
    va_list values;
    va_start(values, format);
    vprintf(format, values);
    va_end(values);
    printf(*note ? " (%s)\n" : "%s\n", note);
    longjmp(end_of_case, TEST_FAILED);
}

void test_skip(const char *reason)
{
    printf("SKIP %s: %s\n", current, reason);
    longjmp(end_of_case, TEST_SKIPPED);
}

void test_needs(tc_dtype dtype)
{
    char reason[32];
    snprintf(reason, sizeof reason, "the device has no %s", tc_dtype_name(dtype));
    if (!tc_device_has(dtype))
        test_skip(reason);
}

void test_status(const char *file, int line, tc_status actual, tc_status expected, const char *text)
{
    if (actual != expected || !strstr(tc_last_error(), text))
        test_fail(file, line, "expected %s \"%s\", actual %s \"%s\"", tc_status_name(expected),
                  text, tc_status_name(actual), actual == TC_OK ? "" : tc_last_error());
}

void test_integer(const char *file, int line, size_t index, long long expected, long long actual)
{
    if (expected != actual)
        test_fail(file, line, "index %zu: expected %lld, actual %lld", index, expected, actual);
}

void test_real(const char *file, int line, size_t index, double expected, double actual,
               double tolerance)
{
    bool same = expected == actual && !signbit(expected) == !signbit(actual);
    if (same || (isnan(expected) && isnan(actual)) ||
        (tolerance > 0 && isfinite(expected) && fabs(expected - actual) <= tolerance))
        return;
    test_fail(file, line, "index %zu: expected %.17g, actual %.17g", index, expected, actual);
}

test_outcome test_run_quietly(const char *name, void (*run)(void))
{
    current = name;
    *note = 0;
    test_seed(name);
    test_outcome outcome = (test_outcome)setjmp(end_of_case);
    if (outcome == TEST_PASSED)
        run();
    else
        tc_synchronize(NULL);
    test_release();
    return outcome;
}

test_outcome test_run(const char *name, void (*run)(void))
{
    const test_outcome outcome = test_run_quietly(name, run);
    if (outcome == TEST_PASSED)
        printf("PASS %s\n", name);
    return outcome;
}
