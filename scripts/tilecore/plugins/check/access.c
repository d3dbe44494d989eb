/* Whether a load or a store may happen: by the tile that its pointer came from if that is known,
 * and otherwise by what lies at its address. */
#include <inttypes.h>

#include "check.h"

enum { PIECE_ALIGN = 16, ARRIVING = 1, LEAVING = 2 };

static piece *pieces;      /* by the address at which each starts */
static uint8_t *in_flight; /* for each byte of local memory */

void access_start(void)
{
    const size_t bytes = image.local.end - image.local.start;
    pieces = sparse_zeros(bytes / PIECE_ALIGN * sizeof *pieces);
    in_flight = sparse_zeros(bytes);
}

piece *piece_starting_at(uint64_t address)
{
    return holds(image.local, address) ? &pieces[(address - image.local.start) / PIECE_ALIGN]
                                       : NULL;
}

piece *piece_holding(const hart *h, uint64_t address)
{
    piece *nearest = NULL;
    for (size_t i = 0; i < h->pieces.count; i++) {
        piece *p = h->pieces.items[i];
        if (p->tile.address <= address && (!nearest || p->tile.address > nearest->tile.address))
            nearest = p;
    }
    return holds(h->block.local, address) ? nearest : NULL;
}

/* Its low bits are its place among the grants. The rest is SplitMix64's hash of the count, which
 * must not be linear, or a sum of some tags would be another. */
static tag next_tag(const hart *h)
{
    tag t = (h->grant_count << 8 | h->block.hart) + UINT64_C(0x9e3779b97f4a7c15);
    t = (t ^ t >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    t = (t ^ t >> 27) * UINT64_C(0x94d049bb133111eb);
    return (t & -(tag)GRANTS) | h->grant_count % GRANTS;
}

void give_grant(hart *h, const tc_noted_pointer *pointer)
{
    const tc_noted_matrix *tile = &pointer->tile;
    const piece *home = piece_starting_at(pointer->home);
    const tag fresh = next_tag(h);
    h->grants[h->grant_count++ % GRANTS] = (grant){fresh,
                                                   tile->grid.address,
                                                   tile->rows,
                                                   tile->cols,
                                                   tile->cols * tile->grid.element_bytes,
                                                   (uint64_t)tile->grid.row_step,
                                                   pointer->is_const,
                                                   home,
                                                   home ? *home : (piece){0},
                                                   nearest_source(h),
                                                   h->block.launch};
}

const grant *grant_of(const hart *h, tag pointer)
{
    const grant *g = &h->grants[pointer % GRANTS];
    return pointer && g->tag == pointer ? g : NULL;
}

static bounds extent_of(const grant *g)
{
    const uint64_t bytes = g->rows && g->cols ? (g->rows - 1) * g->pitch_bytes + g->row_bytes : 0;
    return (bounds){g->address, g->address + bytes};
}

const grant *latest_grant_over(const hart *h, uint64_t launch, uint64_t address)
{
    for (uint64_t i = h->grant_count; i > 0 && h->grant_count - i < GRANTS; i--) {
        const grant *g = &h->grants[(i - 1) % GRANTS];
        if (g->launch == launch && !g->is_const && holds(extent_of(g), address))
            return g;
    }
    return NULL;
}

static void mark_flight(const tc_noted_copy *copy, uint8_t value)
{
    const tc_noted_matrix *tile = &copy->tile;
    for (int64_t row = 0; row < (int64_t)tile->rows; row++) {
        const uint64_t start = tc_noted_at(&tile->grid, row, 0);
        const uint64_t bytes = tile->cols * tile->grid.element_bytes;
        if (holds(image.local, start) && bytes <= image.local.end - start)
            memset(in_flight + (start - image.local.start), value, bytes);
    }
}

void start_flight(hart *h, const tc_noted_copy *copy)
{
    APPEND(h->flights, ((flight){*copy, nearest_source(h)}));
    mark_flight(copy, copy->inward ? ARRIVING : LEAVING);
}

void end_flights(hart *h, unsigned lane)
{
    size_t kept = 0;
    for (size_t i = 0; i < h->flights.count; i++) {
        const flight *f = &h->flights.items[i];
        if (lane == TC_NOTE_EVERY_LANE || lane == f->copy.lane)
            mark_flight(&f->copy, 0);
        else
            h->flights.items[kept++] = *f;
    }
    h->flights.count = kept;
}

static const char *verb_of(const access *a)
{
    return a->stores ? "a pointer writes" : "a pointer reads";
}

static bounds bytes_of(const access *a)
{
    return (bounds){a->address, a->address + a->bytes};
}

static tc_source_id flight_over(const hart *h, uint64_t address)
{
    for (size_t i = h->flights.count; i-- > 0;) {
        const tc_noted_matrix *tile = &h->flights.items[i].copy.tile;
        for (int64_t row = 0; row < (int64_t)tile->rows; row++)
            if (address - tc_noted_at(&tile->grid, row, 0) < tile->cols * tile->grid.element_bytes)
                return h->flights.items[i].started;
    }
    return 0;
}

static void check_flights(const hart *h, const access *a)
{
    if (!h->flights.count || !holds(h->block.local, a->address))
        return;
    const uint8_t *states = in_flight + (a->address - image.local.start);
    const uint8_t forbidden = a->stores ? ARRIVING | LEAVING : ARRIVING;
    size_t first = 0, end;
    while (first < a->bytes && !(states[first] & forbidden))
        first++;
    for (end = first; end < a->bytes && states[end] & forbidden; end++) {}
    if (first < end)
        report(h,
               &(finding){a->stores ? TC_FAULT_IN_FLIGHT : TC_FAULT_NOT_ARRIVED,
                          .place = locate(h, (bounds){a->address + first, a->address + end})},
               "%s bytes whose copy-%s, started at %s, has not been waited for", verb_of(a),
               states[first] == ARRIVING ? "in" : "out",
               describe(flight_over(h, a->address + first)).text);
}

/* By the tile that the pointer came from, wherever the bytes lie. */
static location in_grant(const hart *h, const grant *g, bounds bytes)
{
    if (g->home && holds(image.local, g->address))
        return in_piece(&g->then, bytes);
    location place = locate(h, (bounds){g->address, g->address});
    place.first += (int64_t)(bytes.start - g->address);
    place.end += (int64_t)(bytes.end - g->address);
    return place;
}

static void check_bounds(const hart *h, const grant *g, const access *a)
{
    const bounds extent = extent_of(g);
    bounds stray = bytes_of(a);
    const char *where;
    if (stray.start < extent.start) {
        where = "before the start";
        stray.end = stray.end < extent.start ? stray.end : extent.start;
    } else if (stray.start > extent.end || a->bytes > extent.end - stray.start) {
        where = "past the end";
        stray.start = stray.start > extent.end ? stray.start : extent.end;
    } else if (g->rows > 1 && g->pitch_bytes > g->row_bytes) {
        const uint64_t row = stray.start - (stray.start - g->address) % g->pitch_bytes;
        if (stray.end <= row + g->row_bytes)
            return;
        where = "in the gap between the rows";
        stray.start = stray.start > row + g->row_bytes ? stray.start : row + g->row_bytes;
        stray.end = stray.end < row + g->pitch_bytes ? stray.end : row + g->pitch_bytes;
    } else {
        return;
    }
    report(h, &(finding){TC_FAULT_TILE_BOUNDS, .place = in_grant(h, g, stray)},
           "%s %s of its tile, [%" PRIu64 ",%" PRIu64 "] with a pitch of %" PRIu64
           "; it was taken at %s",
           verb_of(a), where, g->rows, g->cols,
           g->row_bytes ? g->pitch_bytes * g->cols / g->row_bytes : 0, describe(g->taken).text);
}

static void check_hold(const hart *h, const access *a, tc_noted_hold hold, const grant *g)
{
    static const struct {
        tc_fault fault;
        const char *state;
    } refusals[] = {
        [TC_HOLD_CONST] = {TC_FAULT_CONST_TILE, "that is const"},
        [TC_HOLD_ENQUEUED] = {TC_FAULT_NOT_ARRIVED, "that is still enqueued"},
        [TC_HOLD_FREED] = {TC_FAULT_USE_AFTER_FREE, "that was freed"},
        [TC_HOLD_GIVEN_BACK] = {TC_FAULT_USE_AFTER_FREE,
                                "whose memory was given back, by its loop or a release"},
    };
    if (hold == TC_HOLD_MUTABLE || (hold == TC_HOLD_CONST && !a->stores))
        return;
    const location place = g ? in_grant(h, g, bytes_of(a)) : locate(h, bytes_of(a));
    report(h, &(finding){refusals[hold].fault, .place = place}, "%s a tile %s%s%s", verb_of(a),
           refusals[hold].state, g ? "; it was taken at " : "", g ? describe(g->taken).text : "");
}

static tc_noted_hold hold_of(const grant *g)
{
    if (g->home && g->home->life != g->then.life)
        return g->then.tile.queue >= 0 ? TC_HOLD_FREED : TC_HOLD_GIVEN_BACK;
    const tc_noted_hold hold = g->home ? g->home->hold : TC_HOLD_MUTABLE;
    return hold == TC_HOLD_MUTABLE && g->is_const ? TC_HOLD_CONST : hold;
}

/* Without a grant, all that is known of an address in local memory is whose it is. */
static void check_local(const hart *h, const access *a)
{
    if (!holds(h->block.local, a->address))
        report(h, &(finding){TC_FAULT_FOREIGN_LOCAL, .place = locate(h, bytes_of(a))},
               "%s another hart's local buffer", verb_of(a));
    const piece *p = piece_holding(h, a->address);
    if (p && a->address + a->bytes <= p->tile.address + p->tile.bytes)
        check_hold(h, a, p->hold, NULL);
    else if (!h->has_unnoted_tiles)
        report(h, &(finding){TC_FAULT_TILE_BOUNDS, .place = locate(h, bytes_of(a))},
               "%s local memory that is in no tile", verb_of(a));
}

void check_access(hart *h, const access *a)
{
    const grant *g = grant_of(h, a->pointer);
    /* A pointer may reach the runtime in a tile that was made by hand, and that copies at its own
     * times. So only own code is held to a tile's state. */
    if (g && h->source)
        check_hold(h, a, hold_of(g), g);
    if (g)
        check_bounds(h, g, a);
    if (a->address & (a->element_bytes - 1))
        report(h, &(finding){TC_FAULT_MISALIGNED, .place = locate(h, bytes_of(a))},
               "%s an element of %" PRIu64 " bytes at 0x%" PRIx64, verb_of(a), a->element_bytes,
               a->address);
    if (!h->source)
        return;
    if (!g && holds(image.local, a->address))
        check_local(h, a);
    if (holds(image.local, a->address))
        check_flights(h, a);
    /* The firmware has recorded a view of a tensor, as a whole. */
    else if (!in_own_stack(h, a->address) && !holds(h->block.thread_locals, a->address) &&
             !(g && area_at(h->block.launch, a->address)))
        check_race(h, a);
}

void check_stack_pointer(hart *h, uint64_t old, uint64_t new)
{
    const bounds stack = h->block.stack;
    /* A difference, as a large frame may take the pointer below address 0. */
    const int64_t used = word_bytes == 4 ? (int32_t)(stack.end - new) : (int64_t)(stack.end - new);
    if (holds(stack, old) && used > (int64_t)h->block.stack_room && nearest_source(h))
        report(h, &(finding){TC_FAULT_STACK, .place = {.buffer = "the stack"}},
               "needs %" PRId64 " bytes of stack, and a checked kernel may use %" PRIu64
               " of the %" PRIu64,
               used, h->block.stack_room, stack.end - stack.start);
}
