/* What the checker's parts share.
 *
 *   block.c     a block's life, which drives the rest    guard.c     PMP and the stack
 *   local.c     the layout of local memory               watchdog.c  kernels that never return
 *   contents.c  which local bytes were written           freed.c     fresh, freed and leaked memory
 *   copies.c    copies in flight                         report.c    the report
 *   launch.c    the tensors of a launch, and bounds      source.c    files and lines
 *   races.c     which block touched which global bytes   notes.h     what QEMU's plugin is told
 *   streams.c   which launches may run at once
 *
 * All this sees calls. The plugin, in scripts/tilecore/plugins/check, sees loads and stores. */
#ifndef RUNTIME_CHECK_CHECK_H
#define RUNTIME_CHECK_CHECK_H

#include "runtime/check/faults.h"
#include "runtime/check/region.h"
#include "runtime/check/source.h"
#include "runtime/device/worker.h"

/* Bytes of a named buffer, counted from its start. They may lie outside it. */
typedef struct tc_location {
    char buffer[96];
    ptrdiff_t first, end;
} tc_location;

typedef struct tc_finding {
    tc_fault fault;
    tc_location place;   /* with no name if there is none */
    const tc_trace *at;  /* null for the caller */
    const char *op;      /* null for the one that is running, if any */
    const size_t *block; /* likewise */
    void (*add_lines)(void);
} tc_finding;

/* Prints the report and ends the program. */
void tc_report(const tc_finding *finding, const char *format, ...)
    __attribute__((format(printf, 2, 3), noreturn, cold));

/* Returns `memory`, unless the checker's request for it failed. */
void *tc_needed(void *memory);

/* block.c */
void tc_block_check_rounding(void);

/* local.c */
/* These return the local memory of every worker, and of this one. */
tc_bounds tc_local_reserve(void);
tc_bounds tc_local_enter(void);
void tc_local_finish(void);
/* Whether the kernel has had a pointer through which it could change the byte. */
bool tc_local_is_exposed(uintptr_t address);
/* False if the bytes start in no worker's local buffer. */
bool tc_local_place(tc_bounds bytes, tc_location *place);
bool tc_local_is_own(uintptr_t address);

/* copies.c */
void tc_copies_forget(void);
/* Checks and records a use of a tile that is a view of global memory. */
void tc_copies_use_view(const tc_tile *view, const tc_region *bytes, tc_use use);
void tc_copies_check_local(const tc_region *bytes, tc_use use);

/* guard.c */
extern uint32_t tc_stack_room; /* the bytes that a kernel may use */
/* Sets up this hart's PMP, once. */
void tc_guard_prepare(void);
void tc_guard_enter(void);
void tc_guard_leave(void);
void tc_guard_allow_local(tc_bounds bytes);
/* Reports bytes that lie in the heap. */
void tc_guard_check_address(tc_bounds bytes);

/* watchdog.c */
typedef enum tc_activity { TC_IDLE, TC_IN_KERNEL, TC_AT_BARRIER } tc_activity;
void tc_watchdog_note(tc_activity activity);
extern _Thread_local unsigned tc_quiet_ticks; /* since the block last made a runtime call */

/* `unit` is a power of two. */
static inline uintptr_t tc_round_down(uintptr_t value, uintptr_t unit)
{
    return value & -unit;
}

static inline uintptr_t tc_round_up(uintptr_t value, uintptr_t unit)
{
    return tc_round_down(value + unit - 1, unit);
}

static inline bool tc_bounds_hold(tc_bounds bounds, uintptr_t address)
{
    return address >= bounds.start && address < bounds.end;
}

static inline bool tc_bounds_meet(tc_bounds a, tc_bounds b)
{
    return a.start < b.end && b.start < a.end;
}

#endif
