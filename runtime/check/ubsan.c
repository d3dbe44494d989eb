/* picolibc's UBSan handlers all end in __ubsan_error. Its own knows nothing of operators or blocks.
 */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "runtime/check/check.h"

enum { HANDLER_FRAME_WORDS = 128 };

typedef struct ubsan_location {
    const char *file;
    uint32_t line, column;
} ubsan_location;

/* The handlers keep no frame pointer, so their return address is found by the line that it is on.
 * The location's own file name is the build's link to the file, not the user's name for it. */
static bool find_call(const ubsan_location *location, const uintptr_t *stack, tc_trace *at)
{
    const uintptr_t *top = __builtin_thread_pointer();
    for (unsigned i = 0; i < HANDLER_FRAME_WORDS && stack + i < top; i++) {
        tc_source source;
        *at = (tc_trace){{(uint32_t)stack[i] - 1}};
        if (tc_source_at(at->pc[0], &source) &&
            (source.line == location->line || strstr(location->file, "include/tilecore/")))
            return true;
    }
    return false;
}

void __ubsan_error(const ubsan_location *location, const char *kind, const char *format, ...)
{
    char operands[128];
    va_list values;
    va_start(values, format);
    vsnprintf(operands, sizeof operands, format, values);
    va_end(values);
    operands[strcspn(operands, "\n")] = '\0';
    tc_trace at;
    if (find_call(location, __builtin_frame_address(0), &at))
        tc_report(&(tc_finding){TC_FAULT_UNDEFINED, .at = &at}, "UBSan: %s: %s", kind, operands);
    tc_report(&(tc_finding){.fault = TC_FAULT_UNDEFINED}, "UBSan: %s: %s, in %s:%lu", kind,
              operands, location->file, (unsigned long)location->line);
}

/* What the compiler knows of a pointer that is null, misaligned, or to too small an object. */
typedef struct ubsan_pointer_use {
    ubsan_location location;
    const void *type;
    uint8_t log_alignment;
} ubsan_pointer_use;

/* In place of picolibc's, so that a misaligned element is named as it would be in a vector. */
void __ubsan_handle_type_mismatch_v1(const ubsan_pointer_use *use, uintptr_t pointer)
{
    const size_t alignment = (size_t)1 << use->log_alignment;
    tc_finding finding = {.fault = TC_FAULT_MISALIGNED};
    if (pointer % alignment == 0)
        tc_report(&(tc_finding){.fault = TC_FAULT_UNDEFINED}, "UBSan: type_mismatch: %s",
                  pointer ? "the object is too small for the pointer's type" : "a null pointer");
    tc_guard_leave();
    tc_local_place((tc_bounds){pointer, pointer + alignment}, &finding.place);
    tc_report(&finding, "a pointer to %p is used as a type that is aligned to %zu bytes",
              (void *)pointer, alignment);
}
