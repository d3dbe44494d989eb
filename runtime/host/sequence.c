/* Sequences. A plan is mostly zeros and small numbers, and one layer's is much like the last one's.
 * So there is a single tc_plan, which a patch turns into each call's, from the plan before or else
 * from zeros. A sequence's room holds its patches, one after another. */
#include <string.h>
#include <tilecore/sequence.h>

#include "runtime/host/patch.h"
#include "runtime/host/scheduler.h"

typedef uint16_t __attribute__((may_alias)) halfword;
enum { ARENA_ALIGN = 16 };

_Static_assert(sizeof(tc_planned) <= TC_PATCH_WORDS * 4, "a short entry must reach every word");

/* It belongs to the task that holds the device. A plan points into itself, so it has to be run
 * where it was made; and a small stack has no room for it beside an operator's planning. */
static tc_plan plan;
#define planned ((const tc_planned *)&plan)
static const tc_patch *patched_up_to; /* the end of the patch that made it; null if none did */

static tc_status require_plan_is_free(void)
{
    if (tc_this_thread.block || tc_this_thread.planner.name)
        return tc_fail(TC_ERROR_KERNEL, "an operator cannot plan or run a sequence");
    return TC_OK;
}

static tc_status plan_call(const tc_sequence *sequence, size_t index, tc_binder *bind)
{
    tc_args args = {0};
    const tc_op *op = sequence->call(index, &args);
    patched_up_to = NULL;
    return tc_make_plan_by(bind, &plan, op, &args);
}

static __attribute__((noinline)) void replay(tc_plan *into, const tc_sequence *sequence,
                                             const tc_patch *end)
{
    for (const tc_patch *patch = (const tc_patch *)sequence->room; patch != end;)
        patch = tc_apply_patch(into, sizeof(tc_planned), patch);
}

/* Finds the plan's halfwords that differ from those of `before`, or from zeros if that is null.
 * Gives the bytes of their patch, and sets its head. It `writes` the entries after a head that an
 * earlier call has set. */
static size_t list_changes(const halfword *before, tc_patch *patch, bool writes)
{
    const halfword *now = (const halfword *)&plan;
    size_t shorts = 0, longs = 0;
    for (size_t i = 0; i < sizeof(tc_planned) / sizeof *now; i++) {
        if (now[i] == (before ? before[i] : 0))
            continue;
        const bool is_short = i % 2 == 0 && now[i] >> TC_PATCH_VALUE_BITS == 0;
        if (writes && is_short) {
            patch->entries[shorts] = (uint16_t)(i / 2 << TC_PATCH_VALUE_BITS | now[i]);
        } else if (writes) {
            patch->entries[patch->shorts + longs] = (uint16_t)(i * sizeof *now);
            patch->entries[patch->shorts + patch->longs + longs] = now[i];
        }
        shorts += is_short;
        longs += !is_short;
    }
    *patch = (tc_patch){(uint16_t)shorts, (uint16_t)longs, !before};
    return sizeof *patch + (shorts + 2 * longs) * sizeof *patch->entries;
}

/* Keeps the plan if it fits, and all before it did. The one before is rebuilt in a frame that is
 * not on the stack while an operator plans. */
static __attribute__((noinline)) void keep(tc_sequence *sequence, size_t index)
{
    tc_patch *end = (tc_patch *)((uintptr_t)sequence->room + sequence->plan_bytes), head;
    const halfword *before = NULL;
    tc_plan last;
    if (index > 0 && index == sequence->kept) {
        replay(&last, sequence, end);
        if (list_changes((const halfword *)&last, &head, false) < list_changes(NULL, &head, false))
            before = (const halfword *)&last;
    }
    sequence->plan_bytes += list_changes(before, &head, false);
    if (sequence->plan_bytes > sequence->room_bytes)
        return;
    *end = head;
    list_changes(before, end, true);
    sequence->kept++;
}

static tc_status init(tc_sequence *sequence, tc_binder *bind)
{
    TC_HOLD_DEVICE();
    TC_TRY(require_plan_is_free());
    if (!sequence || !sequence->call || (sequence->room_bytes && !sequence->room))
        return tc_fail(TC_ERROR_ARGUMENT, "the sequence, its call or its room is null");
    if (sequence->ready)
        return TC_OK;
    sequence->plan_bytes = sequence->workspace_bytes = sequence->kept = 0;
    for (size_t i = 0; i < sequence->count; i++) {
        TC_TRY(plan_call(sequence, i, bind));
        if (planned->workspace_bytes > sequence->workspace_bytes)
            sequence->workspace_bytes = planned->workspace_bytes;
        keep(sequence, i);
    }
    TC_PUBLISH(sequence->ready, true);
    return TC_OK;
}

tc_status tc_sequence_init(tc_sequence *sequence)
{
    return init(sequence, tc_bind);
}

tc_status tc_sequence_init_unchecked(tc_sequence *sequence)
{
    return init(sequence, tc_bind_unchecked);
}

typedef struct run {
    void *workspace;
    size_t workspace_bytes;
    uintptr_t planned_arena, arena; /* for launch_moved */
    size_t arena_bytes;
} run;

static inline tc_status launch_bound(const run *how, const tc_binding *binding)
{
    TC_TRY(tc_submit(&plan, NULL, how->workspace, how->workspace_bytes, binding));
    return tc_wait_for_stream(NULL);
}

static inline tc_status launch_as_planned(const run *how)
{
    return launch_bound(how, NULL);
}

/* Moving a whole arena keeps its tensors' alignment and overlaps, so nothing needs checking. */
static __attribute__((noinline)) tc_status launch_moved(const run *how)
{
    tc_binding binding = planned->binding;
    tc_args *args = &binding.call.args;
    size_t count = 1; /* An array may not be empty. */
    for (unsigned port = 0; port < TC_MAX_INPUTS; port++)
        count += args->in_count[port] + (port < TC_MAX_OUTPUTS ? args->out_count[port] : 0);
    tc_tensor moved[count], *next = moved;
    for (unsigned port = 0; port < TC_MAX_INPUTS; next += args->in_count[port++])
        if (args->in[port])
            args->in[port] = memcpy(next, args->in[port], args->in_count[port] * sizeof *next);
    for (unsigned port = 0; port < TC_MAX_OUTPUTS; next += args->out_count[port++])
        if (args->out[port])
            args->out[port] = memcpy(next, args->out[port], args->out_count[port] * sizeof *next);
    for (tc_tensor *tensor = moved; tensor != next; tensor++) {
        const uintptr_t offset = (uintptr_t)tensor->data - how->planned_arena;
        if (offset < how->arena_bytes)
            tensor->data = (void *)(how->arena + offset);
    }
    return launch_bound(how, &binding);
}

/* The device is held for a launch at a time, so that another task waits for no more than that. */
static inline __attribute__((always_inline)) tc_status
run_calls(const tc_sequence *sequence, tc_status (*launch)(const run *how), const run *how)
{
    if (!sequence || !TC_OBSERVE(sequence->ready))
        return tc_fail(TC_ERROR_ARGUMENT, "the sequence is null, or its init has not succeeded");
    const tc_patch *patch = (const tc_patch *)sequence->room;
    for (size_t i = 0; i < sequence->count; i++) {
        TC_HOLD_DEVICE();
        TC_TRY(require_plan_is_free());
        if (TC_UNLIKELY(i >= sequence->kept)) {
            TC_TRY(plan_call(sequence, i, tc_bind_unchecked));
        } else {
            if (TC_UNLIKELY(patched_up_to != patch)) /* Another run has had the plan meanwhile. */
                replay(&plan, sequence, patch);
            patched_up_to = patch = tc_apply_patch(&plan, sizeof(tc_planned), patch);
        }
        TC_TRY(launch(how));
    }
    return TC_OK;
}

tc_status tc_sequence_run(const tc_sequence *sequence, void *workspace, size_t workspace_bytes)
{
    return run_calls(sequence, launch_as_planned, &(run){workspace, workspace_bytes, 0, 0, 0});
}

tc_status tc_sequence_run_in(const tc_sequence *sequence, const void *planned_arena, void *arena,
                             size_t bytes, void *workspace, size_t workspace_bytes)
{
    const run how = {workspace, workspace_bytes, (uintptr_t)planned_arena, (uintptr_t)arena, bytes};
    if (!arena || (how.planned_arena | how.arena) % ARENA_ALIGN)
        return tc_fail(TC_ERROR_ARGUMENT, "the arena at %p is null, or not aligned to %d bytes",
                       how.planned_arena % ARENA_ALIGN ? planned_arena : arena, ARENA_ALIGN);
    return run_calls(sequence, launch_moved, &how);
}
