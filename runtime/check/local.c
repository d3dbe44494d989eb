/* The layout of local memory, and which of it the kernel holds.
 *
 * The checker gives the workers local buffers of its own, on the heap. Kernels can take no more
 * than usual, but each piece that they take has twice the room, so that its rows can be spread, and
 * then a canary. PMP keeps them out of each other's buffers along with the rest of the heap. */
#include "runtime/check/local.h"

#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "runtime/check/watch.h"

enum { MOST_PIECES = 256, SPREAD = 2, CANARY_BYTES = TC_LOCAL_ALIGN, CANARY = 0xa5, PAGE = 4096 };

typedef struct local_state {
    tc_bounds memory;
    unsigned count;
    uint16_t scratch_tiles; /* so far; it tells a stale one from the next in its place */
    tc_piece pieces[MOST_PIECES];
} local_state;

tc_bitmap tc_local_written;
static tc_bounds all_memory;
static size_t bytes_each;
static local_state *states;
static _Thread_local local_state *own;

/* For good, and without the clearing that malloc does. */
static void *reserve(size_t bytes, size_t alignment)
{
    void *start = sbrk((ptrdiff_t)(bytes + alignment));
    tc_needed(start == (void *)-1 ? NULL : start);
    return (void *)tc_round_up((uintptr_t)start, alignment);
}

tc_bounds tc_local_reserve(void)
{
    bytes_each =
        tc_round_up(SPREAD * tc_this_device.local_bytes + MOST_PIECES * CANARY_BYTES, PAGE);
    size_t bytes = bytes_each * tc_machine.workers;
    uintptr_t start = (uintptr_t)reserve(bytes, PAGE);
    all_memory = (tc_bounds){start, start + bytes};
    tc_local_written = (tc_bitmap){reserve(bytes / 8, 16), start};
    states = reserve(tc_machine.workers * sizeof *states, 16);
    for (unsigned worker = 0; worker < tc_machine.workers; worker++, start += bytes_each)
        states[worker].memory = (tc_bounds){start, start + bytes_each};
    return all_memory;
}

tc_bounds tc_local_enter(void)
{
    own = &states[tc_this_hart.worker];
    own->count = own->scratch_tiles = 0;
    tc_this_worker.local = (char *)own->memory.start;
    tc_guard_allow_local((tc_bounds){own->memory.start, own->memory.start});
    return own->memory;
}

bool tc_local_is_own(uintptr_t address)
{
    return tc_this_thread.block && tc_bounds_hold(own->memory, address);
}

/* The last piece that starts at or before an address of this worker's. */
static tc_piece *piece_at(uintptr_t address)
{
    tc_piece *p = own->pieces + own->count;
    while (p > own->pieces && p[-1].start > address)
        p--;
    return p > own->pieces ? p - 1 : NULL;
}

tc_location tc_piece_place(const tc_piece *p, tc_bounds bytes)
{
    tc_location place = {.first = (ptrdiff_t)(bytes.start - p->start),
                         .end = (ptrdiff_t)(bytes.end - p->start)};
    int length = p->tracked ? tc_describe_buffer(place.buffer, sizeof place.buffer, p->lane)
                            : snprintf(place.buffer, sizeof place.buffer, "local memory");
    snprintf(place.buffer + length, sizeof place.buffer - (size_t)length,
             " (%zu bytes at local offset %zu)", p->bytes, p->offset);
    return place;
}

bool tc_local_place(tc_bounds bytes, tc_location *place)
{
    if (!tc_bounds_hold(all_memory, bytes.start))
        return false;
    const tc_piece *p = tc_local_is_own(bytes.start) ? piece_at(bytes.start) : NULL;
    if (p) {
        *place = tc_piece_place(p, bytes);
        return true;
    }
    size_t worker = (bytes.start - all_memory.start) / bytes_each;
    snprintf(place->buffer, sizeof place->buffer, "the local buffer of hart %u",
             tc_machine.worker_hart[worker]);
    place->first = (ptrdiff_t)(bytes.start - states[worker].memory.start);
    place->end = place->first + (ptrdiff_t)(bytes.end - bytes.start);
    return true;
}

size_t tc_check_local_offset(const void *address)
{
    TC_REACHES_GLOBAL_MEMORY();
    const tc_piece *p = tc_local_is_own((uintptr_t)address) ? piece_at((uintptr_t)address) : NULL;
    return p ? p->offset + ((uintptr_t)address - p->start) : SIZE_MAX;
}

#define FAULT_IN(p, fault_id, bytes) (&(tc_finding){fault_id, tc_piece_place(p, bytes), .at = NULL})

static void check_canary(const tc_piece *p)
{
    uintptr_t end = p->start + p->bytes;
    const uint8_t *canary = (const uint8_t *)end;
    size_t first = tc_bytes_span(canary, CANARY_BYTES, CANARY), last = CANARY_BYTES;
    if (first == CANARY_BYTES)
        return;
    while (canary[last - 1] == CANARY)
        last--;
    tc_report(&(tc_finding){TC_FAULT_TILE_BOUNDS,
                            tc_piece_place(p, (tc_bounds){end + first, end + last}),
                            .at = &p->since},
              "something wrote past the end of the tile that was %s here",
              p->exposed ? "turned into a pointer" : "allocated");
}

static void resize(tc_piece *p, size_t bytes)
{
    p->bytes = bytes;
    tc_bytes_fill((uint8_t *)p->start + bytes, CANARY_BYTES, CANARY);
}

void *tc_check_take(size_t offset, size_t bytes)
{
    TC_REACHES_GLOBAL_MEMORY();
    if (bytes == 0)
        return (char *)own->memory.end - TC_LOCAL_ALIGN;
    /* Forget the pieces that were given back. */
    for (; own->count > 0 && own->pieces[own->count - 1].offset >= offset; own->count--)
        check_canary(&own->pieces[own->count - 1]);
    bool room = own->count < MOST_PIECES;
    own->count += room;
    if (!room)
        TC_NOTE(TC_NOTE_UNNOTED, 0);
    tc_piece *p = &own->pieces[own->count - 1];
    uintptr_t start = own->memory.start + SPREAD * offset + (own->count - 1) * CANARY_BYTES;
    *p = room ? (tc_piece){start, .offset = offset}
              : (tc_piece){p->start, .offset = p->offset, .shared = true};
    tc_trace_here(&p->since);
    resize(p, start + bytes - p->start);
    tc_guard_allow_local(
        (tc_bounds){own->memory.start, tc_round_up(start + SPREAD * bytes + CANARY_BYTES, PAGE)});
    return (void *)start;
}

static void note_tile(const tc_piece *p)
{
    tc_noted_tile note = {p->start, p->bytes, p->offset, -1, -1, -1};
    if (p->lane > TC_QUEUE_LANES) {
        note.operand = p->lane / 2 - TC_QUEUE_LANES;
    } else if (p->lane) {
        const tc_buffer *buffer = &tc_buffers[p->lane];
        note.queue = buffer->queue - tc_queues;
        for (note.buffer = 0; buffer[-1].queue == buffer->queue; buffer--)
            note.buffer++;
    }
    TC_NOTE(TC_NOTE_TILE, &note);
}

/* The piece that a new tile starts, unless the pieces had run out. */
static tc_piece *piece_for(const tc_tile *tile)
{
    tc_piece *p = piece_at((uintptr_t)tile->address);
    return p && !p->shared && p->start == (uintptr_t)tile->address ? p : NULL;
}

static void renew(tc_piece *p, size_t bytes)
{
    const tc_region all = tc_region_of_run(p->start, bytes);
    p->exposed = false;
    p->cause.line = 0;
    resize(p, bytes);
    tc_bitmap_fill(tc_local_written, &all, false);
    note_tile(p);
}

void tc_check_new_tile(tc_tile *tile)
{
    TC_REACHES_GLOBAL_MEMORY();
    tc_piece *p = piece_for(tile);
    if (!p)
        return;
    p->lane = tc_lane(tile);
    if (!p->lane)
        tile->owner = (own->scratch_tiles++ % UINT16_MAX + 1U) * TC_OWNER_USE;
    p->uses = tile->owner / TC_OWNER_USE;
    p->tracked = true;
    tc_trace_here(&p->since);
    renew(p, tc_region_of_tile(tile).run);
}

void tc_check_spread(tc_tile *tile)
{
    TC_REACHES_GLOBAL_MEMORY();
    tc_piece *p = piece_for(tile);
    if (!p || tile->rows < 2 || tile->cols == 0)
        return;
    /* Rows keep what alignment they had, up to the widest type that they may be taken as. */
    const unsigned shift = tc_dtype_shift(tile->dtype);
    tile->pitch = tile->cols + MIN(tile->cols & -tile->cols, sizeof(uint64_t) >> shift);
    renew(p, ((tile->rows - 1) * tile->pitch + tile->cols) << shift);
    tc_words_fill(tile->address, p->bytes, TC_FRESH_WORD);
}

void tc_check_buffer(const tc_buffer *buffer)
{
    const tc_noted_hold hold = buffer->state == TC_BUFFER_FREE       ? TC_HOLD_FREED
                               : buffer->state == TC_BUFFER_ENQUEUED ? TC_HOLD_ENQUEUED
                               : buffer->const_bit                   ? TC_HOLD_CONST
                                                                     : TC_HOLD_MUTABLE;
    TC_NOTE(TC_NOTE_STATE, &(tc_noted_state){(uintptr_t)buffer->memory, hold});
}

void tc_check_give_back(void)
{
    TC_NOTE(TC_NOTE_GIVE_BACK, (uintptr_t)tc_this_worker.held.local_bytes);
}

void tc_check_hand_over(const tc_tile *tile)
{
    TC_REACHES_GLOBAL_MEMORY();
    const tc_piece *p = piece_at((uintptr_t)tc_buffer_of(*tile)->memory);
    if (p)
        check_canary(p);
}

void tc_local_finish(void)
{
    for (const tc_piece *p = own->pieces; p < own->pieces + own->count; p++) {
        check_canary(p);
        tc_buffer_state state = tc_buffer_of((tc_tile){.owner = p->lane})->state;
        if (state > TC_BUFFER_FREE)
            tc_report(&(tc_finding){TC_FAULT_STILL_HELD,
                                    tc_piece_place(p, (tc_bounds){p->start, p->start + p->bytes}),
                                    .at = &p->since},
                      "the kernel returned, and this tile was never %s",
                      state == TC_BUFFER_ENQUEUED ? "dequeued" : "freed");
    }
}

/* What lies there now is another tile, so it is not named. */
static __attribute__((noreturn)) void report_given_back(const tc_tile *tile)
{
    const tc_bounds bytes = tc_region_of_tile(tile).extent;
    tc_finding finding = {
        TC_FAULT_USE_AFTER_FREE, {.end = (ptrdiff_t)(bytes.end - bytes.start)}, .at = NULL};
    snprintf(finding.place.buffer, sizeof finding.place.buffer, "%s, %s[%zu,%zu]",
             tc_lane(tile) ? "a buffer's tile" : "scratch", tc_dtype_name(tile->dtype), tile->rows,
             tile->cols);
    tc_report(&finding, "uses a tile whose memory was given back, by its loop or a release");
}

static void check_held(const tc_tile *tile, const tc_piece *p, tc_bounds bytes)
{
    const tc_buffer *buffer = tc_buffer_of((tc_tile){.owner = p->lane});
    bool named = tc_lane(tile) != 0 && !p->shared;
    /* A tile that was made by hand has no owner. */
    bool stale_scratch = !tc_lane(tile) && tile->owner >= TC_OWNER_USE && !p->shared &&
                         (p->lane || tile->owner / TC_OWNER_USE != p->uses);
    if (p->offset >= tc_this_worker.held.local_bytes || stale_scratch ||
        (named && tc_lane(tile) != p->lane))
        report_given_back(tile);
    if ((buffer->queue && buffer->state == TC_BUFFER_FREE) ||
        (named && tile->owner / TC_OWNER_USE != p->uses))
        tc_report(FAULT_IN(p, TC_FAULT_USE_AFTER_FREE, bytes), "uses a tile that was freed");
    if (buffer->state == TC_BUFFER_ENQUEUED)
        tc_report(FAULT_IN(p, TC_FAULT_NOT_ARRIVED, bytes), "uses a tile that is still enqueued");
    if (named && buffer->tile.owner & ~tile->owner & TC_OWNER_CONST)
        tc_report(FAULT_IN(p, TC_FAULT_NOT_ARRIVED, bytes),
                  "uses the tile that was enqueued, which the direct engine never fills");
}

tc_piece *tc_local_admit(const tc_tile *tile, const tc_region *bytes, tc_use use)
{
    uintptr_t address = (uintptr_t)tile->address;
    tc_quiet_ticks = 0;
    if (!bytes->run || !tc_this_thread.block)
        return NULL;
    if (tile->owner & TC_OWNER_VIEW) {
        if (tc_lane(tile))
            check_held(tile, piece_at((uintptr_t)tc_buffer_of(*tile)->memory), (tc_bounds){0});
        tc_copies_use_view(tile, bytes, use);
        return NULL;
    }
    tc_piece *p = tc_local_is_own(address) ? piece_at(address) : NULL;
    if (!p) {
        tc_guard_check_address(bytes->extent);
        return NULL;
    }
    check_held(tile, p, bytes->extent);
    if (bytes->extent.start < p->start || bytes->extent.end > p->start + p->bytes)
        tc_report(FAULT_IN(p, TC_FAULT_TILE_BOUNDS, bytes->extent),
                  "uses %s[%zu,%zu] with a pitch of %zu, which does not fit its buffer",
                  tc_dtype_name(tile->dtype), tile->rows, tile->cols, tile->pitch);
    if (address & (tc_dtype_size(tile->dtype) - 1))
        tc_report(FAULT_IN(p, TC_FAULT_MISALIGNED, bytes->extent),
                  "uses a tile that is not aligned for %s", tc_dtype_name(tile->dtype));
    return p;
}

bool tc_local_is_exposed(uintptr_t address)
{
    const tc_piece *p = tc_local_is_own(address) ? piece_at(address) : NULL;
    return p && p->exposed;
}
