/* Global memory that is fresh, or was freed too early, or never. */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/check/launch.h"
#include "runtime/check/notes.h"
#include "runtime/host/ledger.h"

/* The latest allocations to be freed stay out of the heap, so that no new one has their address. */
enum { MOST_KEPT = 16, MOST_KEPT_BYTES = 8 << 20 };

static struct freed {
    tc_bounds bytes;
    tc_trace at;
} kept[MOST_KEPT];
static unsigned oldest, count;
static size_t kept_bytes;

static tc_bounds bounds_of(const tc_object *object)
{
    return (tc_bounds){(uintptr_t)object->start, (uintptr_t)object->start + object->bytes};
}

/* Whether a launch needs any of the bytes, and as what. */
static bool find_use(const tc_audit *audit, tc_bounds bytes, tc_finding *finding)
{
    bool describes = tc_bounds_hold(bytes, (uintptr_t)audit->job->plan);
    const tc_area *area = audit->areas, *end = area + audit->area_count;
    for (; area < end &&
           !(area->extent.start < area->extent.end && tc_bounds_meet(bytes, area->extent));
         area++)
        describes |= tc_bounds_hold(bytes, (uintptr_t)area->tensor);
    if (area == end && !describes)
        return false;
    *finding = (tc_finding){TC_FAULT_FREED_GLOBAL, .op = audit->job->binding->call.op->name};
    finding->place = area < end ? tc_area_place(area, area->extent)
                                : (tc_location){.buffer = "the plan, or a tensor's description"};
    return true;
}

static void release_oldest(void)
{
    tc_bounds bytes = kept[oldest].bytes;
    free((void *)bytes.start);
    kept_bytes -= bytes.end - bytes.start;
    oldest = (oldest + 1) % MOST_KEPT;
    count--;
}

void tc_check_new_object(tc_object *object)
{
    tc_trace_here(&object->made);
    if (object->kind == TC_OBJECT_MEMORY)
        tc_words_fill(object->start, object->bytes, TC_FRESH_WORD);
}

bool tc_check_release_freed(void)
{
    bool any = count > 0;
    while (count > 0)
        release_oldest();
    return any;
}

bool tc_check_keep_freed(const tc_object *object)
{
    if (object->kind != TC_OBJECT_MEMORY)
        return false;
    tc_finding finding;
    for (const tc_audit *audit = tc_queued_audits; audit; audit = audit->next)
        if (find_use(audit, bounds_of(object), &finding))
            tc_report(&finding, "frees memory that a queued launch uses");
    if (object->bytes > MOST_KEPT_BYTES)
        return false;
    while (count == MOST_KEPT || kept_bytes + object->bytes > MOST_KEPT_BYTES)
        release_oldest();
    struct freed *freed = &kept[(oldest + count++) % MOST_KEPT];
    freed->bytes = bounds_of(object);
    tc_trace_here(&freed->at);
    kept_bytes += object->bytes;
    return true;
}

static void check_fits_allocation(const tc_audit *audit, const tc_area *area)
{
    const tc_object *object = tc_object_holding((const void *)area->extent.start);
    if (object && area->extent.end > bounds_of(object).end)
        tc_report(
            &(tc_finding){TC_FAULT_GLOBAL_BOUNDS,
                          tc_area_place(area, (tc_bounds){bounds_of(object).end, area->extent.end}),
                          .op = audit->job->binding->call.op->name},
            "launches with a buffer that reaches past the end of its %zu-byte allocation",
            object->bytes);
}

void tc_freed_check_launch(const tc_audit *audit)
{
    tc_finding finding;
    for (unsigned i = 0; i < count; i++) {
        const struct freed *freed = &kept[(oldest + i) % MOST_KEPT];
        if (find_use(audit, freed->bytes, &finding)) {
            tc_source source = tc_source_of(&freed->at);
            tc_report(&finding, "launches with memory that was freed at %s:%u", source.file,
                      source.line);
        }
    }
    for (size_t i = 0; i < audit->area_count; i++)
        check_fits_allocation(audit, &audit->areas[i]);
}

void tc_check_leaks(const void *context)
{
    size_t object_count;
    const tc_object *objects = tc_objects_list(&object_count), *first = NULL;
    size_t leaks = 0;
    for (const tc_object *object = objects; object < objects + object_count; object++)
        if (object->owner == context && object->kind != TC_OBJECT_CONTEXT && leaks++ == 0)
            first = object;
    if (!first)
        return;
    tc_finding finding = {TC_FAULT_LEAK, {.end = (ptrdiff_t)first->bytes}, .at = &first->made};
    snprintf(finding.place.buffer, sizeof finding.place.buffer, "the %s at %p",
             tc_object_noun(first->kind), (void *)first->start);
    tc_report(&finding, "the context closes with %zu of its objects never freed; one was made here",
              leaks);
}
