/* Acting on the firmware's notes. */
#include "check.h"

/* A launch's areas change only while none of its blocks is running. */
static struct launch {
    LIST(tc_noted_area) areas;
} launches[TC_NOTE_LAUNCHES];

const tc_noted_area *area_at(uint64_t launch, uint64_t address)
{
    const struct launch *l = &launches[launch % TC_NOTE_LAUNCHES];
    for (size_t i = 0; i < l->areas.count; i++)
        if (holds(l->areas.items[i].extent, address))
            return &l->areas.items[i];
    return NULL;
}

static void note_image(const tc_noted_image *noted)
{
    tc_line_table *table = sparse_zeros(sizeof *table);
    read_guest(table, noted->line_table, sizeof *table);
    image = *noted;
    lines = table;
    follow_start();
    access_start();
    defined_start();
    races_start();
}

static void note_area(const tc_noted_area *area)
{
    APPEND(launches[area->launch % TC_NOTE_LAUNCHES].areas, *area);
    if (area->role == TC_ROLE_WORKSPACE)
        set_cells(area->extent.start, area->extent.end - area->extent.start, FRESH);
    else if (area->role == TC_ROLE_OUTPUT)
        mark_fresh_words(area->extent);
}

/* The firmware takes a view as written once there is a pointer to it. */
static void require_overwritten(const tc_noted_area *area)
{
    const size_t bytes = area->extent.end - area->extent.start;
    const cell *cells = cells_of(area->extent.start, bytes);
    if (!cells || worst_of(cells, bytes) == DEFINED)
        return;
    size_t first = 0, end;
    while (cells[first] == DEFINED)
        first++;
    for (end = first; end < bytes && cells[end] != DEFINED; end++) {}
    const bounds missing = {area->extent.start + first, area->extent.start + end};
    for (const hart *h = harts; h < harts + hart_count; h++) {
        const grant *g = latest_grant_over(h, area->launch, missing.start);
        if (g)
            report(h, &(finding){TC_FAULT_UNWRITTEN, in_area(area, missing), .at = g->taken},
                   "the pointer that was taken here never wrote these bytes");
    }
}

static void note_retirement(const tc_noted_retirement *retirement)
{
    struct launch *l = &launches[retirement->launch % TC_NOTE_LAUNCHES];
    report_kept(retirement->launch);
    for (size_t i = 0; i < l->areas.count; i++) {
        const tc_noted_area *area = &l->areas.items[i];
        if (area->is_overwritten && retirement->succeeded)
            require_overwritten(area);
        if (area->role != TC_ROLE_INPUT)
            set_cells(area->extent.start, area->extent.end - area->extent.start, DEFINED);
    }
    l->areas.count = 0;
}

static void begin_block(hart *h, const tc_noted_block *block)
{
    enum { SPARE_FRAMES = 4 }; /* for the returns from the firmware's call that sends this */
    if (!h->grants) {
        h->grants = sparse_zeros(GRANTS * sizeof *h->grants);
        h->lanes = sparse_zeros(32 * image.register_bytes * 8 * sizeof *h->lanes);
    }
    h->block = *block;
    h->in_block = true;
    h->in_trap = false;
    h->depth = SPARE_FRAMES;
    h->barriers = h->summarised = h->source = h->rounded_at = 0;
    memset(h->frames, 0, (SPARE_FRAMES + 1) * sizeof *h->frames);
    memset(h->tags, 0, sizeof h->tags);
    h->events.latest = h->events.acquired = 0;
    races_begin_stretch(h);
}

static void give_back(hart *h, uint64_t offset)
{
    size_t kept = 0;
    for (size_t i = 0; i < h->pieces.count; i++) {
        piece *p = h->pieces.items[i];
        if (p->tile.offset < offset) {
            h->pieces.items[kept++] = p;
        } else {
            p->hold = TC_HOLD_GIVEN_BACK;
            set_cells(p->tile.address, p->tile.bytes, DEFINED);
        }
    }
    h->pieces.count = kept;
}

static void end_block(hart *h)
{
    give_back(h, 0);
    end_flights(h, TC_NOTE_EVERY_LANE);
    for (unsigned reg = 0; h->tainted; reg++)
        finish_group(h, reg, (unsigned)image.register_bytes * 8, 0, false);
    if (h->stack_is_tainted)
        set_cells(h->block.stack.start, h->block.stack.end - h->block.stack.start, DEFINED);
    h->in_block = h->stack_is_tainted = h->has_unnoted_tiles = false;
}

static void note_tile(hart *h, const tc_noted_tile *tile)
{
    piece *p = piece_starting_at(tile->address);
    if (p->life == 0 || p->hold == TC_HOLD_GIVEN_BACK)
        APPEND(h->pieces, p);
    else
        set_cells(p->tile.address, p->tile.bytes, DEFINED);
    *p = (piece){*tile, p->life + 1, TC_HOLD_MUTABLE};
    set_cells(tile->address, tile->bytes, FRESH);
}

static void note_state(const tc_noted_state *state)
{
    piece *p = piece_starting_at(state->address);
    if (p && p->hold != TC_HOLD_GIVEN_BACK)
        p->hold = (tc_noted_hold)state->hold;
}

static void note_copy(hart *h, const tc_noted_copy *copy)
{
    const tc_noted_matrix window = {copy->tile.rows, copy->tile.cols, copy->window};
    if (copy->inward) {
        carry_cells(h, &(tc_noted_write){copy->tile, 1, false, {copy->window}});
    } else {
        require_defined(h, &copy->tile, "copies out");
        if (copy->adds)
            require_defined(h, &window, "adds to");
        carry_cells(h, &(tc_noted_write){.to = window});
    }
    start_flight(h, copy);
}

/* Reads the note's struct, and gives its address. */
#define NOTED(type) ((const type *)noted(&(type){0}, sizeof(type), value))
static const void *noted(void *to, size_t bytes, uint64_t address)
{
    read_guest(to, address, bytes);
    return to;
}

static void take_note_in_block(hart *h, tc_note_kind kind, uint64_t value)
{
    switch (kind) {
    case TC_NOTE_TILE:
        return note_tile(h, NOTED(tc_noted_tile));
    case TC_NOTE_STATE:
        return note_state(NOTED(tc_noted_state));
    case TC_NOTE_POINTER:
        return give_grant(h, NOTED(tc_noted_pointer));
    case TC_NOTE_READ:
        return require_defined(h, NOTED(tc_noted_matrix), "reads");
    case TC_NOTE_WRITE:
        return carry_cells(h, NOTED(tc_noted_write));
    case TC_NOTE_COPY:
        return note_copy(h, NOTED(tc_noted_copy));
    case TC_NOTE_GIVE_BACK:
        return give_back(h, value);
    case TC_NOTE_WAIT:
        return end_flights(h, (unsigned)value);
    case TC_NOTE_UNNOTED:
        h->has_unnoted_tiles = true;
        return;
    case TC_NOTE_BARRIER:
        h->barriers++;
        return races_begin_stretch(h);
    case TC_NOTE_FLAG:
        return races_synchronise(h);
    case TC_NOTE_ROUNDING:
        return report(h, &(finding){TC_FAULT_ROUNDING, .at = h->rounded_at},
                      "changes the rounding mode, and leaves it so");
    case TC_NOTE_BLOCK_END:
        return end_block(h);
    default:
        return;
    }
}

void take_note(hart *h, tc_note_kind kind, unsigned from_register)
{
    const uint64_t value = integer_register(from_register);
    if (kind == TC_NOTE_IMAGE)
        note_image(NOTED(tc_noted_image));
    else if (kind == TC_NOTE_AREA)
        note_area(NOTED(tc_noted_area));
    else if (kind == TC_NOTE_RETIRE)
        note_retirement(NOTED(tc_noted_retirement));
    else if (kind == TC_NOTE_BLOCK)
        begin_block(h, NOTED(tc_noted_block));
    else if (kind == TC_NOTE_REPORT)
        leave_reports_to_firmware();
    else if (kind == TC_NOTE_RESULT && h->in_block)
        h->tags[from_register] = h->grants[(h->grant_count - 1) % GRANTS].tag;
    else if (h->in_block)
        take_note_in_block(h, kind, value);
}
