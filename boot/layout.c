/* Where linker/sections.ld put each worker's memory. */
#include "boot/boot.h"

extern char __max_harts[], __hart_bytes[], __stack_bytes[], __local_bytes[], __local_start[];
extern char __harts_start[];

const struct tc_layout tc_layout = {(uintptr_t)__max_harts, (uintptr_t)__hart_bytes,
                                    (uintptr_t)__stack_bytes, (uintptr_t)__local_bytes,
                                    (uintptr_t)__local_start};

tc_bounds tc_stack_bounds(unsigned worker)
{
    uintptr_t start =
        (uintptr_t)__harts_start + tc_machine.worker_hart[worker] * tc_layout.hart_bytes;
    return (tc_bounds){start, start + tc_layout.stack_bytes};
}

tc_bounds tc_local_bounds(unsigned worker)
{
    uintptr_t start = tc_layout.local_start + worker * tc_layout.local_bytes;
    return (tc_bounds){start, start + tc_layout.local_bytes};
}
