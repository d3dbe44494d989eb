#include "runtime/check/source.h"

#include <stdio.h>
#include <string.h>

#include "runtime/check/check.h"

const tc_line_table *tc_source_table(void)
{
    static const tc_line_table blank = {"tilecore-lines2", TC_LINE_TABLE_BYTES, 0, 0, {{0}}};
    const tc_line_table *table = &blank;
    __asm__("" : "+r"(table)); /* The compiler must not assume that it is still blank. */
    return table;
}

bool tc_source_at(uint32_t pc, tc_source *source)
{
    const tc_source_id id = tc_lines_find(tc_source_table(), pc);
    if (id)
        *source = tc_lines_source(tc_source_table(), id);
    return id;
}

tc_source tc_source_of(const tc_trace *trace)
{
    tc_source source = {"?", 0};
    for (unsigned i = 0; i < TC_TRACE_DEPTH && !tc_source_at(trace->pc[i], &source); i++) {}
    return source;
}

/* The two words below a frame pointer are the caller's frame pointer and the return address. libc
 * keeps no frame pointer, so each link must be seen to lead up this hart's stack. */
static void follow_frames(tc_trace *trace, unsigned depth, uintptr_t frame, uintptr_t floor)
{
    uintptr_t top = (uintptr_t)__builtin_thread_pointer();
    for (; depth < TC_TRACE_DEPTH && frame > floor && frame <= top && frame % 16 == 0; depth++) {
        trace->pc[depth] = (uint32_t)((const uintptr_t *)frame)[-1] - 1;
        floor = frame;
        frame = ((const uintptr_t *)frame)[-2];
    }
    for (; depth < TC_TRACE_DEPTH; depth++)
        trace->pc[depth] = 0;
}

__attribute__((noinline)) void tc_trace_here(tc_trace *trace)
{
    follow_frames(trace, 0, ((const uintptr_t *)__builtin_frame_address(0))[-2], 0);
}

void tc_trace_from(tc_trace *trace, uintptr_t pc, uintptr_t return_address, uintptr_t frame)
{
    tc_source source;
    unsigned depth = 0;
    trace->pc[depth++] = (uint32_t)pc;
    /* Only code that is not ours can be without a frame, and need the register. */
    if (!tc_source_at((uint32_t)pc, &source))
        trace->pc[depth++] = (uint32_t)return_address - 1;
    follow_frames(trace, depth, frame, tc_stack_bounds(tc_this_hart.worker).start);
}

void tc_check_append_source(char *message, size_t capacity)
{
    if (!tc_this_thread.block)
        return;
    tc_trace trace;
    tc_trace_here(&trace);
    tc_source source = tc_source_of(&trace);
    size_t length = strlen(message);
    if (source.line)
        snprintf(message + length, capacity - length, " (at %s:%u)", source.file, source.line);
}
