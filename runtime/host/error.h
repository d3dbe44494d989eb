/* Leaving an operator's function early, for tc_abort. */
#ifndef RUNTIME_HOST_ERROR_H
#define RUNTIME_HOST_ERROR_H

#include <setjmp.h>
#include <tilecore/status.h>

/* Whoever calls into an operator points this at a setjmp, which then returns the status. */
extern _Thread_local jmp_buf *tc_abort_target;

/* The innermost inference or tiling on this hart, or null. If that waits for a launch, the hart
 * runs blocks, and is left with no running operator and their tc_abort_target. This outlasts them,
 * so that a launch has nothing to save. */
typedef struct tc_planner {
    const char *name;
    jmp_buf target;
} tc_planner;
extern _Thread_local tc_planner *tc_current_planner;

enum { TC_MESSAGE_BYTES = 256 };

/* Hands this hart a message that another has written. Returns `status`. */
tc_status tc_relay_error(tc_status status, const char *message);

#endif
