/* Vector loads and stores. Their addresses are worked out from the registers, by the V extension's
 * manual: that is quicker than a callback for each element, and tells which lane each one is. */
#include "check.h"

enum { UNIT_STRIDE, INDEXED, STRIDED, INDEXED_IN_ORDER };
enum { WHOLE_REGISTERS = 0x08, MASK = 0x0b, FAULT_ONLY_FIRST = 0x10 };
enum { MOST_GROUP_BYTES = 8 * 1024 / 8 };

typedef struct transfer {
    vector_state v;
    bool stores, watched, indexed, stops_at_fault;
    tag pointer;
    uint64_t base, stride;
    unsigned data, fields, element_bytes, alignment, index_bytes;
    unsigned registers; /* of each field */
    uint8_t indices[MOST_GROUP_BYTES];
} transfer;

vector_state read_vector_state(bool masked)
{
    const uint32_t type = (uint32_t)csr_value(VTYPE);
    const unsigned grouping = field(type, 0, 3), register_bits = (unsigned)image.register_bytes * 8;
    vector_state v = {(unsigned)csr_value(VL),
                      8U << field(type, 3, 3),
                      grouping < 4 ? register_bits << grouping : register_bits >> (8 - grouping),
                      !field(type, 6, 1),
                      !field(type, 7, 1),
                      {0}};
    if (masked)
        memcpy(v.mask, vector_register(0), image.register_bytes);
    else
        memset(v.mask, 0xff, sizeof v.mask);
    return v;
}

static void describe_transfer(transfer *t, const hart *h, uint32_t insn)
{
    const unsigned mode = field(insn, 26, 2), variant = field(insn, 20, 5);
    const unsigned width = field(insn, 12, 3), coded_bytes = width ? 1U << (width - 4) : 1;
    const unsigned register_bytes = (unsigned)image.register_bytes;
    t->v = read_vector_state(!field(insn, 25, 1));
    t->stores = field(insn, 5, 1);
    t->pointer = h->tags[field(insn, 15, 5)];
    t->watched = is_watched(h, t->pointer);
    t->base = integer_register(field(insn, 15, 5));
    t->data = field(insn, 7, 5);
    t->fields = field(insn, 29, 3) + 1;
    t->indexed = mode == INDEXED || mode == INDEXED_IN_ORDER;
    t->stops_at_fault = mode == UNIT_STRIDE && variant == FAULT_ONLY_FIRST;
    t->index_bytes = coded_bytes;
    t->element_bytes = t->indexed ? t->v.element_bits / 8 : coded_bytes;
    t->alignment = t->element_bytes;
    t->registers =
        (t->v.group_bits / t->v.element_bits * t->element_bytes - 1) / register_bytes + 1;
    if (mode == UNIT_STRIDE && variant == WHOLE_REGISTERS) {
        t->registers = t->fields;
        t->fields = 1;
        t->element_bytes = 1; /* Whatever they hold, which need not be of the coded size. */
        t->v.length = t->registers * register_bytes;
    } else if (mode == UNIT_STRIDE && variant == MASK) {
        t->registers = 1;
        t->v.length = (t->v.length + 7) / 8;
        t->v.keeps_tail = false;
    }
    t->stride =
        mode == STRIDED ? integer_register(variant) : (uint64_t)t->fields * t->element_bytes;
    for (unsigned done = 0; t->indexed && done < t->v.length * t->index_bytes;
         done += register_bytes)
        memcpy(t->indices + done, vector_register(variant + done / register_bytes), register_bytes);
}

static uint64_t address_of(const transfer *t, size_t lane)
{
    uint64_t offset = t->indexed ? 0 : lane * t->stride;
    if (t->indexed)
        memcpy(&offset, t->indices + lane * t->index_bytes, t->index_bytes);
    return word_bytes == 4 ? (uint32_t)(t->base + offset) : t->base + offset;
}

static void check_span(hart *h, const transfer *t, uint64_t address, uint64_t bytes)
{
    check_access(h, &(access){t->pointer, address, bytes, t->alignment, t->stores, false});
}

/* `fresh` is what FRESH bytes become, or DEFINED until that is known. */
static void move_cell(hart *h, const transfer *t, unsigned reg, size_t lane, bounds element,
                      cell *fresh)
{
    const unsigned bits = t->element_bytes * 8;
    if (!t->watched && !in_own_stack(h, element.start)) {
        if (!t->stores)
            set_lane_cell(h, reg, lane, bits, DEFINED);
    } else if (t->stores) {
        /* A byte may hold the mask bits of both real lanes and padding, and then counts as written.
         */
        cell value = lane_cell(h, reg, lane, bits);
        for (unsigned bit = 0; bits == 8 && bit < bits && value != DEFINED; bit++)
            value = lane_cell(h, reg, 8 * lane + bit, 1);
        store_cell(h, element.start, t->element_bytes, value);
    } else {
        const cell value = worst_of(cells_of(element.start, t->element_bytes), t->element_bytes);
        if (value == FRESH && *fresh == DEFINED)
            *fresh = origin_of(h, element, false);
        set_lane_cell(h, reg, lane, bits, value == FRESH ? *fresh : value);
    }
}

static void follow_lanes(hart *h, const transfer *t, bool checked, cell fresh)
{
    const unsigned segment_bytes = t->fields * t->element_bytes;
    for (size_t lane = 0; lane < t->v.length; lane++) {
        const bool active = is_active(&t->v, lane);
        const uint64_t start = address_of(t, lane);
        if (active && t->watched && !checked && !(t->stops_at_fault && lane > 0))
            check_span(h, t, start, segment_bytes);
        for (unsigned i = 0; i < t->fields; i++) {
            const uint64_t at = start + (uint64_t)i * t->element_bytes;
            const unsigned reg = t->data + i * t->registers;
            if (active)
                move_cell(h, t, reg, lane, (bounds){at, at + t->element_bytes}, &fresh);
            else if (!t->stores && !t->v.keeps_masked)
                set_lane_cell(h, reg, lane, t->element_bytes * 8, DEFINED);
        }
    }
}

void follow_vector_access(hart *h, uint32_t insn)
{
    transfer t;
    describe_transfer(&t, h, insn);
    if (t.v.length == 0)
        return;
    const uint64_t bytes = (uint64_t)t.v.length * t.fields * t.element_bytes;
    const bool one_run = field(insn, 25, 1) && !t.indexed && !t.stops_at_fault &&
                         t.stride == (uint64_t)t.fields * t.element_bytes;
    cell fresh = DEFINED;
    if (one_run && t.watched) {
        check_span(h, &t, t.base, bytes);
        const bool reads_undefined = !t.stores && worst_of(cells_of(t.base, bytes), bytes);
        if (!h->tainted && !reads_undefined) {
            set_cells(t.base, t.stores ? bytes : 0, DEFINED);
            return;
        }
        if (reads_undefined && !in_own_stack(h, t.base))
            fresh = origin_of(h, (bounds){t.base, t.base + bytes}, false);
    }
    follow_lanes(h, &t, one_run, fresh);
    for (unsigned i = 0; i < t.fields && !t.stores && h->tainted; i++)
        finish_group(h, t.data + i * t.registers, t.registers * (unsigned)image.register_bytes * 8,
                     (size_t)t.v.length * t.element_bytes * 8, t.v.keeps_tail);
}
