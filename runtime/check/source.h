/* From a point in the run to a file and line of kernel or program code. */
#ifndef RUNTIME_CHECK_SOURCE_H
#define RUNTIME_CHECK_SOURCE_H

#include "runtime/check/line_table.h"
#include "runtime/host/hooks.h"

/* As tc_trace_here, for interrupted code, from its registers. */
void tc_trace_from(tc_trace *trace, uintptr_t pc, uintptr_t return_address, uintptr_t frame);

const tc_line_table *tc_source_table(void);

/* False inside the runtime, the primitives and libc, whose lines would not help. */
bool tc_source_at(uint32_t pc, tc_source *source);

/* The innermost line of a trace that is known; "?" and 0 if none is. */
tc_source tc_source_of(const tc_trace *trace);

#endif
