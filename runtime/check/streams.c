/* Launches on different streams that use the same bytes, with no event between them.
 *
 * A launch is taken to use all of its tensors and its workspace, and the order is what the API
 * promises, so a race shows whatever the timing. */
#include <stdlib.h>

#include "runtime/check/launch.h"
#include "runtime/check/notes.h"

_Static_assert((int)TC_JOB_RING == TC_NOTE_LAUNCHES,
               "the plugin keeps as many launches as are queued");

void tc_check_follow(tc_ticket *later, const tc_ticket *earlier)
{
    for (unsigned slot = 0; slot < TC_JOB_RING; slot++)
        later[slot] = later[slot] < earlier[slot] ? earlier[slot] : later[slot];
}

static bool is_gap(const tc_area *area, tc_bitmap gaps, uintptr_t address)
{
    size_t bit = address - area->extent.start;
    return gaps.bits && gaps.bits[bit / 8] >> bit % 8 & 1;
}

/* Whether they share a byte, and the first run of those that they do. */
static bool areas_meet(const tc_area *a, const tc_area *b, tc_bounds *shared)
{
    uintptr_t at = a->extent.start > b->extent.start ? a->extent.start : b->extent.start;
    const uintptr_t end = a->extent.end < b->extent.end ? a->extent.end : b->extent.end;
    if (at >= end)
        return false;
    const tc_bitmap a_gaps = tc_area_map_gaps(a), b_gaps = tc_area_map_gaps(b);
    while (at < end && (is_gap(a, a_gaps, at) || is_gap(b, b_gaps, at)))
        at++;
    shared->start = at;
    while (at < end && !is_gap(a, a_gaps, at) && !is_gap(b, b_gaps, at))
        at++;
    shared->end = at;
    free(a_gaps.bits);
    free(b_gaps.bits);
    return shared->start < shared->end;
}

static __attribute__((noreturn)) void report(const tc_audit *audit, const tc_area *area)
{
    const tc_rival *rival = &area->rival;
    tc_report(&(tc_finding){TC_FAULT_STREAM_RACE, tc_area_place(area, rival->bytes),
                            &audit->launched, .op = audit->job->binding->call.op->name},
              "%s bytes that %s, launched on another stream at %s:%u, %s",
              area->is_input ? "reads" : "writes", rival->op, rival->launched.file,
              rival->launched.line, rival->only_reads ? "reads" : "writes");
}

/* An input that is an output too is compared as that. */
static bool stands_for_itself(const tc_area *area)
{
    return !area->is_input || !area->changes;
}

static void compare(const tc_audit *audit, tc_area *mine, const tc_audit *other)
{
    for (const tc_area *theirs = other->areas; theirs < other->areas + other->area_count;
         theirs++) {
        tc_bounds shared;
        if (!stands_for_itself(theirs) || (mine->is_input && theirs->is_input) ||
            !areas_meet(mine, theirs, &shared))
            continue;
        mine->rival = (tc_rival){shared, other->job->binding->call.op->name,
                                 tc_source_of(&other->launched), theirs->is_input};
        /* In place, both may only add to them, which shows once they have run. */
        if (!mine->in_place || !theirs->in_place)
            report(audit, mine);
    }
}

void tc_streams_check_launch(tc_audit *audit)
{
    tc_ticket *follows = audit->job->stream->follows;
    for (const tc_audit *other = tc_queued_audits; other; other = other->next) {
        if (follows[other->number % TC_JOB_RING] > other->number)
            continue;
        audit->rivals |= 1U << (audit->number - other->number - 1);
        for (tc_area *mine = audit->areas; mine < audit->areas + audit->area_count; mine++)
            if (stands_for_itself(mine))
                compare(audit, mine, other);
    }
    follows[audit->number % TC_JOB_RING] = audit->number + 1;
}

/* A launch that did more than add has raced with its rivals, before it or after. */
void tc_streams_check_retire(const tc_audit *audit)
{
    for (const tc_area *area = audit->areas; area < audit->areas + audit->area_count; area++) {
        if (!area->in_place || !area->not_only_added)
            continue;
        if (area->rival.op)
            report(audit, area);
        for (const tc_audit *later = tc_queued_audits; later != audit; later = later->next)
            for (const tc_area *theirs = later->areas; theirs < later->areas + later->area_count;
                 theirs++)
                if (later->rivals >> (later->number - audit->number - 1) & 1 &&
                    tc_bounds_meet(theirs->rival.bytes, area->extent))
                    report(later, theirs);
    }
}
