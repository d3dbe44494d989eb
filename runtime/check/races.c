/* Which block touched which global bytes.
 *
 * A block logs its accesses, and commits them at each barrier and at its end: first it compares
 * them all with the maps of what other blocks have committed since the last barrier, and then it
 * adds them. So a race shows whatever the timing, and even if the blocks share a hart. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/check/launch.h"
#include "runtime/check/notes.h"

/* Committed entries serve only to name the other block, so a long log may drop them. */
enum { MOST_KEPT = 4096, LOOK_BACK = 4 };

static _Thread_local unsigned barriers;

static tc_access_log *own_log(void)
{
    return &tc_this_worker.job->audit->logs[tc_this_hart.worker];
}

void tc_races_enter(void)
{
    barriers = 0;
}

void tc_races_pass_barrier(void)
{
    barriers++;
}

static void make_room(tc_access_log *log)
{
    tc_lock *lock = &tc_this_worker.job->audit->lock;
    tc_lock_take(lock);
    if (log->committed >= MOST_KEPT) {
        log->count -= log->committed;
        memmove(log->entries, log->entries + log->committed, log->count * sizeof(tc_access));
        log->committed = 0;
    } else {
        log->capacity = 2 * log->capacity + 2;
        log->entries = tc_needed(realloc(log->entries, log->capacity * sizeof(tc_access)));
    }
    tc_lock_release(lock);
}

static bool same_calls(const tc_trace *a, const tc_trace *b)
{
    uint32_t difference = 0;
    for (unsigned i = 0; i < TC_TRACE_DEPTH; i++)
        difference |= a->pc[i] ^ b->pc[i];
    return !difference;
}

void tc_races_log(tc_area *area, const tc_region *bytes, tc_use use)
{
    tc_access_log *log = own_log();
    tc_trace at;
    tc_trace_here(&at);
    for (size_t i = log->count; i > log->committed && i + LOOK_BACK > log->count; i--) {
        tc_access *earlier = &log->entries[i - 1];
        if (earlier->area == area && earlier->use == use && same_calls(&earlier->at, &at) &&
            tc_region_extend(&earlier->bytes, bytes))
            return;
    }
    if (log->count == log->capacity)
        make_room(log);
    log->entries[log->count++] =
        (tc_access){*bytes, area, use, barriers, *tc_this_thread.block, at};
}

#define EACH_COMMITTED(audit, entry)                                                               \
    for (unsigned worker_ = 0; worker_ < (audit)->job->plan->workers; worker_++)                   \
        for (size_t i_ = 0; i_ < (audit)->logs[worker_].committed; i_++)                           \
            for (const tc_access *entry = &(audit)->logs[worker_].entries[i_]; entry; entry = NULL)

static __attribute__((noreturn)) void report_race(const tc_audit *audit, const tc_access *mine,
                                                  tc_use theirs, tc_bounds shared)
{
    bool reads = mine->use == TC_USE_READ || theirs == TC_USE_READ;
    tc_finding finding = {reads ? TC_FAULT_READ_RACE : TC_FAULT_WRITE_RACE,
                          tc_area_place(mine->area, shared), .at = &mine->at};
    EACH_COMMITTED (audit, other) {
        if (other->area != mine->area || other->use != theirs || other->barriers != barriers ||
            !tc_regions_meet(&mine->bytes, &other->bytes, &shared))
            continue;
        tc_source source = tc_source_of(&other->at);
        finding.place = tc_area_place(mine->area, shared);
        tc_report(&finding, "%s bytes that block %zu %s at %s:%u, with no barrier between",
                  tc_use_verb(mine->use), other->block, tc_use_verb(theirs), source.file,
                  source.line);
    }
    tc_report(&finding, "%s bytes that another block %s, with no barrier between",
              tc_use_verb(mine->use), tc_use_verb(theirs));
}

static void compare(const tc_audit *audit, const tc_access *mine)
{
    tc_bounds shared;
    for (tc_use theirs = 0; theirs < TC_USES; theirs++)
        if (mine->area->used[theirs].bits && tc_uses_clash(mine->use, theirs) &&
            tc_bitmap_find(mine->area->used[theirs], &mine->bytes, true, &shared))
            report_race(audit, mine, theirs, shared);
}

static void mark(const tc_access *access, tc_bitmap *map)
{
    if (!map->bits)
        tc_area_make_map(access->area, map, false);
    tc_bitmap_fill(*map, &access->bytes, true);
}

/* Every block committed before it reached the barrier, so the first one past it starts afresh. */
static void start_afresh(tc_audit *audit)
{
    audit->barriers = barriers;
    for (tc_area *area = audit->areas; area < audit->areas + audit->area_count; area++) {
        tc_region all = tc_region_of_run(area->extent.start, area->extent.end - area->extent.start);
        for (tc_use use = 0; use < TC_USES; use++)
            if (area->used[use].bits)
                tc_bitmap_fill(area->used[use], &all, false);
    }
}

void tc_races_commit(bool excused)
{
    tc_audit *audit = tc_this_worker.job->audit;
    tc_access_log *log = own_log();
    bool alone = audit->job->plan->blocks == 1;
    tc_lock_take(&audit->lock);
    if (audit->barriers < barriers)
        start_afresh(audit);
    for (size_t i = log->committed; i < log->count && !alone; i++)
        compare(audit, &log->entries[i]);
    for (; log->committed < log->count; log->committed++) {
        const tc_access *access = &log->entries[log->committed];
        access->area->not_only_added |= access->use != TC_USE_ADD;
        if (!alone && !excused)
            mark(access, &access->area->used[access->use]);
        if (access->use != TC_USE_READ && access->area->tensor)
            mark(access, &access->area->written);
    }
    tc_lock_release(&audit->lock);
}

/* Narrows `bytes` to their first run that no call of the launch wrote. */
static bool find_unwritten(const tc_area *area, tc_bounds *bytes)
{
    const tc_region all = tc_region_of_run(bytes->start, bytes->end - bytes->start);
    return all.run && (!area->written.bits || tc_bitmap_find(area->written, &all, false, bytes));
}

/* The same, of whole words that are still as tc_malloc left them. Stores through pointers are not
 * logged, so only that tells that there were none. */
static bool find_still_fresh(const tc_area *area, tc_bounds *bytes)
{
    for (; find_unwritten(area, bytes); *bytes = (tc_bounds){bytes->end, area->extent.end}) {
        const uint32_t *first = (const uint32_t *)tc_round_up(bytes->start, sizeof *first), *after;
        const uint32_t *end = (const uint32_t *)tc_round_down(bytes->end, sizeof *first);
        while (first < end && *first != TC_FRESH_WORD)
            first++;
        for (after = first; after < end && *after == TC_FRESH_WORD; after++) {}
        if (first < after) {
            *bytes = (tc_bounds){(uintptr_t)first, (uintptr_t)after};
            return true;
        }
    }
    return false;
}

void tc_races_check_written(const tc_audit *audit, const tc_area *area)
{
    tc_bounds missing = area->extent;
    if (!(audit->job->binding->call.op->by_address ? find_still_fresh : find_unwritten)(area,
                                                                                        &missing))
        return;
    tc_trace kernel = {{(uint32_t)(uintptr_t)audit->job->plan->kernel}};
    tc_finding finding = {TC_FAULT_UNWRITTEN, tc_area_place(area, missing), &kernel,
                          .op = audit->job->binding->call.op->name};
    /* The likeliest culprit is the write that stopped just short. */
    tc_region before = tc_region_of_run(missing.start - 1, 1);
    EACH_COMMITTED (audit, other) {
        if (other->area == area && other->use != TC_USE_READ &&
            tc_regions_meet(&before, &other->bytes, &missing)) {
            finding.at = &other->at;
            finding.block = &other->block;
            tc_report(&finding,
                      "no block wrote these bytes; the write below ends just before them");
        }
    }
    tc_report(&finding, "no block wrote these bytes");
}
