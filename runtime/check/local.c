/* What each byte of local memory holds.
 *
 * The checker gives the workers local buffers of its own, on the heap and a little larger. Kernels
 * can take no more than usual, but each piece that they take is followed by a canary, and PMP keeps
 * them out of each other's buffers along with the rest of the heap. */
#include <stdio.h>
#include <unistd.h>

#include "runtime/check/check.h"

enum { MOST_PIECES = 256, CANARY_BYTES = TC_LOCAL_ALIGN, CANARY = 0xa5, PAGE = 4096 };

/* Fills a tile before the kernel gets a pointer to it. NaN in every float type. */
static const uint32_t untouched = 0x7ff77fa5;

/* A queue buffer, or a scratch tile. */
typedef struct piece {
    uintptr_t start;
    size_t bytes;   /* of the tile that it now holds */
    size_t offset;  /* where it would be without the canaries */
    unsigned lane;  /* 0 for scratch */
    uint32_t uses;  /* the count in its tile's owner */
    bool tracked;   /* a tile was made of it, so the map knows its bytes */
    bool shared;    /* holds all that was taken once the pieces ran out */
    bool exposed;   /* the kernel has had a pointer for writing */
    tc_trace since; /* where it was exposed, or else allocated */
} piece;

typedef struct local_state {
    tc_bounds memory;
    tc_bitmap written;
    unsigned count;
    piece pieces[MOST_PIECES];
} local_state;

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

__attribute__((constructor(101))) static void make_local_buffers(void)
{
    bytes_each = tc_round_up(tc_machine.local_bytes + MOST_PIECES * CANARY_BYTES, PAGE);
    size_t bytes = bytes_each * tc_machine.workers;
    uintptr_t start = (uintptr_t)reserve(bytes, PAGE);
    all_memory = (tc_bounds){start, start + bytes};
    tc_bitmap written = {reserve(bytes / 8, 16), start};
    states = reserve(tc_machine.workers * sizeof *states, 16);
    for (unsigned worker = 0; worker < tc_machine.workers; worker++, start += bytes_each) {
        states[worker].memory = (tc_bounds){start, start + bytes_each};
        states[worker].written = written;
    }
}

void tc_local_enter(void)
{
    own = &states[tc_this_hart.worker];
    own->count = 0;
    tc_this_worker.local = (char *)own->memory.start;
    tc_guard_allow_local((tc_bounds){own->memory.start, own->memory.start});
}

bool tc_local_is_own(uintptr_t address)
{
    return tc_this_hart.block && tc_bounds_hold(own->memory, address);
}

/* The last piece that starts at or before an address of this worker's. */
static piece *piece_at(uintptr_t address)
{
    piece *p = own->pieces + own->count;
    while (p > own->pieces && p[-1].start > address)
        p--;
    return p > own->pieces ? p - 1 : NULL;
}

static tc_location place_in(const piece *p, tc_bounds bytes)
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
    const piece *p = tc_local_is_own(bytes.start) ? piece_at(bytes.start) : NULL;
    if (p) {
        *place = place_in(p, bytes);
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
    const piece *p = tc_local_is_own((uintptr_t)address) ? piece_at((uintptr_t)address) : NULL;
    return p ? p->offset + ((uintptr_t)address - p->start) : SIZE_MAX;
}

#define FAULT_IN(p, fault_id, bytes) (&(tc_finding){fault_id, place_in(p, bytes), .at = NULL})

static void check_canary(const piece *p)
{
    uintptr_t end = p->start + p->bytes;
    const uint8_t *canary = (const uint8_t *)end;
    size_t first = tc_bytes_span(canary, CANARY_BYTES, CANARY), last = CANARY_BYTES;
    if (first == CANARY_BYTES)
        return;
    while (canary[last - 1] == CANARY)
        last--;
    tc_report(&(tc_finding){TC_FAULT_TILE_BOUNDS, place_in(p, (tc_bounds){end + first, end + last}),
                            .at = &p->since},
              "something wrote past the end of the tile that was %s here",
              p->exposed ? "turned into a pointer" : "allocated");
}

static void resize(piece *p, size_t bytes)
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
    piece *p = &own->pieces[own->count - 1];
    uintptr_t start = own->memory.start + offset + (own->count - 1) * CANARY_BYTES;
    *p = room ? (piece){start, .offset = offset}
              : (piece){p->start, .offset = p->offset, .shared = true};
    tc_trace_here(&p->since);
    resize(p, start + bytes - p->start);
    tc_guard_allow_local(
        (tc_bounds){own->memory.start, tc_round_up(start + bytes + CANARY_BYTES, PAGE)});
    return (void *)start;
}

void tc_check_new_tile(const tc_tile *tile)
{
    TC_REACHES_GLOBAL_MEMORY();
    tc_region bytes = tc_region_of_tile(tile);
    piece *p = piece_at(bytes.extent.start);
    if (!p || p->shared || p->start != bytes.extent.start)
        return;
    p->lane = tc_lane(tile);
    p->uses = tile->owner / TC_OWNER_USE;
    p->tracked = true;
    p->exposed = false;
    tc_trace_here(&p->since);
    resize(p, bytes.run);
    tc_bitmap_fill(own->written, &bytes, false);
}

void tc_check_hand_over(const tc_tile *tile)
{
    TC_REACHES_GLOBAL_MEMORY();
    const piece *p = piece_at((uintptr_t)tc_buffer_of(*tile)->memory);
    if (p)
        check_canary(p);
}

void tc_local_finish(void)
{
    for (const piece *p = own->pieces; p < own->pieces + own->count; p++) {
        check_canary(p);
        tc_buffer_state state = tc_buffer_of((tc_tile){.owner = p->lane})->state;
        if (state > TC_BUFFER_FREE)
            tc_report(&(tc_finding){TC_FAULT_STILL_HELD,
                                    place_in(p, (tc_bounds){p->start, p->start + p->bytes}),
                                    .at = &p->since},
                      "the kernel returned, and this tile was never %s",
                      state == TC_BUFFER_ENQUEUED ? "dequeued" : "freed");
    }
}

static void check_held(const tc_tile *tile, const piece *p, tc_bounds bytes)
{
    const tc_buffer *buffer = tc_buffer_of((tc_tile){.owner = p->lane});
    bool named = tc_lane(tile) != 0 && !p->shared;
    if (p->offset >= tc_this_worker.held.local_bytes || (named && tc_lane(tile) != p->lane))
        tc_report(FAULT_IN(p, TC_FAULT_USE_AFTER_FREE, bytes),
                  "uses a tile whose memory was given back, by its loop or a release");
    if ((buffer->queue && buffer->state == TC_BUFFER_FREE) ||
        (named && tile->owner / TC_OWNER_USE != p->uses))
        tc_report(FAULT_IN(p, TC_FAULT_USE_AFTER_FREE, bytes), "uses a tile that was freed");
    if (buffer->state == TC_BUFFER_ENQUEUED)
        tc_report(FAULT_IN(p, TC_FAULT_NOT_ARRIVED, bytes), "uses a tile that is still enqueued");
    if (named && buffer->tile.owner & ~tile->owner & TC_OWNER_CONST)
        tc_report(FAULT_IN(p, TC_FAULT_NOT_ARRIVED, bytes),
                  "uses the tile that was enqueued, which the direct engine never fills");
}

/* The piece that a tile lies in, once the kernel is seen to have a right to it. Null for a tile
 * that is empty, is a view, or is made by hand on a stack or static array. */
static piece *admit(const tc_tile *tile, const tc_region *bytes, tc_use use)
{
    uintptr_t address = (uintptr_t)tile->address;
    tc_quiet_ticks = 0;
    if (!bytes->run || !tc_this_hart.block)
        return NULL;
    if (tile->owner & TC_OWNER_VIEW) {
        if (tc_lane(tile))
            check_held(tile, piece_at((uintptr_t)tc_buffer_of(*tile)->memory), (tc_bounds){0});
        tc_copies_use_view(tile, bytes, use);
        return NULL;
    }
    piece *p = tc_local_is_own(address) ? piece_at(address) : NULL;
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

/* Stores through a pointer go unseen, but a loop that stops short leaves the end of a row as is. */
static void check_row_ends(const piece *p, const tc_region *bytes)
{
    TC_EACH_RUN(bytes, at)
    {
        const uint32_t *end = (const uint32_t *)tc_round_down(at + bytes->run, 4), *first = end;
        while ((uintptr_t)(first - 1) >= at && first[-1] == untouched)
            first--;
        tc_bounds skipped = {(uintptr_t)first, (uintptr_t)end};
        if (first < end) {
            tc_source source = tc_source_of(&p->since);
            tc_report(FAULT_IN(p, TC_FAULT_NEVER_WRITTEN, skipped),
                      "reads bytes that the pointer from %s:%u never wrote", source.file,
                      source.line);
        }
    }
}

tc_region tc_local_read(const tc_tile *tile)
{
    tc_region bytes = tc_region_of_tile(tile);
    const piece *p = admit(tile, &bytes, TC_USE_READ);
    tc_copies_check_local(&bytes, TC_USE_READ);
    tc_bounds missing;
    if (p && p->tracked && tc_bitmap_find(own->written, &bytes, false, &missing))
        tc_report(FAULT_IN(p, TC_FAULT_NEVER_WRITTEN, missing),
                  "reads bytes of a tile that nothing has written");
    if (p && p->exposed)
        check_row_ends(p, &bytes);
    return bytes;
}

tc_region tc_local_write(const tc_tile *tile)
{
    tc_region bytes = tc_region_of_tile(tile);
    const piece *p = admit(tile, &bytes, TC_USE_WRITE);
    tc_copies_check_local(&bytes, TC_USE_WRITE);
    if (p)
        tc_bitmap_fill(own->written, &bytes, true);
    return bytes;
}

void tc_check_read(const tc_tile *tile)
{
    TC_REACHES_GLOBAL_MEMORY();
    tc_local_read(tile);
}

void tc_check_write(const tc_tile *tile)
{
    TC_REACHES_GLOBAL_MEMORY();
    tc_local_write(tile);
}

/* The kernel may mean to read only a part, so it is enough that some of the tile is written. */
void tc_check_raw_read(const tc_tile *tile)
{
    TC_REACHES_GLOBAL_MEMORY();
    tc_region bytes = tc_region_of_tile(tile);
    const piece *p = admit(tile, &bytes, TC_USE_READ);
    tc_copies_check_local(&bytes, TC_USE_READ);
    tc_bounds some;
    if (p && p->tracked && !tc_bitmap_find(own->written, &bytes, true, &some))
        tc_report(FAULT_IN(p, TC_FAULT_NEVER_WRITTEN, bytes.extent),
                  "takes a pointer for reading a tile that nothing has written");
}

void tc_check_raw_write(const tc_tile *tile)
{
    TC_REACHES_GLOBAL_MEMORY();
    tc_region bytes = tc_region_of_tile(tile);
    piece *p = admit(tile, &bytes, TC_USE_WRITE);
    if (p && p->tracked && !p->exposed) {
        tc_region whole = tc_region_of_run(p->start, p->bytes);
        tc_bounds some;
        if (p->bytes >= 4 && !tc_bitmap_find(own->written, &whole, true, &some))
            tc_move(&(tc_transfer){
                {(char *)p->start, 0, 4}, {(char *)&untouched, 0, 0}, 1, p->bytes / 4, 4});
        p->exposed = true;
        tc_trace_here(&p->since);
    }
    tc_local_write(tile);
}

bool tc_local_is_exposed(uintptr_t address)
{
    const piece *p = tc_local_is_own(address) ? piece_at(address) : NULL;
    return p && p->exposed;
}
