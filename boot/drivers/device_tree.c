/* The facts in a flattened device tree, whose layout is chapter 5 of the Devicetree Specification.
 * Every offset and length in it is checked before it is followed. */
#include <stdio.h>
#include <string.h>
#include <tilecore/board.h>

#include "boot/bootargs.h"
#include "boot/machine.h"

#define MAGIC 0xd00dfeedU
enum { TOTAL_BYTES = 1, STRUCTURE_AT, STRINGS_AT, RESERVATIONS_AT, VERSION };
enum { STRINGS_BYTES = 8, STRUCTURE_BYTES, HEADER_CELLS };
enum { BEGIN_NODE = 1, END_NODE, PROPERTY, NOP, END = 9 };
enum { VERSION_WITH_SIZES = 17 };
/* Nothing but the tree says how long it is. Real ones stay far below this. */
enum { MOST_BYTES = 2 << 20 };
/* The root is at depth 1, and all that we read lies within /cpus/cpu or /reserved-memory/NAME. */
enum { DEEPEST = 3 };

typedef struct span {
    const char *at;
    uint32_t bytes;
} span;

typedef struct node {
    const char *name;
    span reg;
    uint32_t address_cells, size_cells; /* of its children */
    bool disabled;
} node;

typedef struct reader {
    span strings;
    unsigned depth;
    node path[DEEPEST + 1]; /* by depth */
    uint32_t harts;
    const char *bootargs;
    uintptr_t heap, bank_end, next_reserved;
} reader;

static uint32_t cell(const char *cells, unsigned index)
{
    const uint8_t *byte = (const uint8_t *)cells + 4 * (size_t)index;
    return (uint32_t)byte[0] << 24 | (uint32_t)byte[1] << 16 | (uint32_t)byte[2] << 8 | byte[3];
}

/* Removes `bytes`, and the padding to a whole cell, from the front. Null if they are not there. */
static const char *take(span *from, uint32_t bytes)
{
    uint32_t padded = (bytes + 3) & ~3U;
    if (bytes > from->bytes || padded > from->bytes)
        return NULL;
    from->at += padded;
    from->bytes -= padded;
    return from->at - padded;
}

/* Removes a number of one or two cells. One too large for an address becomes the largest. */
static uintptr_t take_number(span *from, unsigned cells)
{
    const char *at = take(from, 4 * cells);
    uint64_t number = cells == 2 ? (uint64_t)cell(at, 0) << 32 | cell(at, 1) : cell(at, 0);
    return number < UINTPTR_MAX ? (uintptr_t)number : UINTPTR_MAX;
}

static span from_offset(span whole, uint32_t offset)
{
    return offset < whole.bytes ? (span){whole.at + offset, whole.bytes - offset}
                                : (span){whole.at, 0};
}

/* With its terminator, and so more than the span has if that is missing. */
static uint32_t text_bytes(span text)
{
    uint32_t length = 0;
    while (length < text.bytes && text.at[length])
        length++;
    return length + 1;
}

static bool is_named(const node *n, const char *name)
{
    size_t length = strlen(name);
    return !strncmp(n->name, name, length) && (!n->name[length] || n->name[length] == '@');
}

static void note_range(reader *r, uintptr_t start, uintptr_t bytes, bool reserved)
{
    uintptr_t end = bytes < UINTPTR_MAX - start ? start + bytes : UINTPTR_MAX;
    if (!bytes || end <= r->heap)
        return;
    if (reserved && start < r->next_reserved)
        r->next_reserved = start;
    if (!reserved && start <= r->heap)
        r->bank_end = end;
}

static bool read_ranges(reader *r, span reg, const node *parent, bool reserved)
{
    while (reg.bytes) {
        if (parent->address_cells - 1 > 1 || parent->size_cells - 1 > 1 ||
            reg.bytes < 4 * (parent->address_cells + parent->size_cells))
            return false;
        uintptr_t start = take_number(&reg, parent->address_cells);
        note_range(r, start, take_number(&reg, parent->size_cells), reserved);
    }
    return true;
}

/* The list that /memreserve/ makes, which ends with an entry of zeros. */
static bool read_reservations(reader *r, span list)
{
    while (list.bytes >= 2 * sizeof(uint64_t)) {
        uintptr_t start = take_number(&list, 2), bytes = take_number(&list, 2);
        if (!start && !bytes)
            return true;
        note_range(r, start, bytes, true);
    }
    return false;
}

static bool begin_node(reader *r, span *rest)
{
    const char *name = take(rest, text_bytes(*rest));
    if (++r->depth <= DEEPEST)
        r->path[r->depth] = (node){.name = name, .address_cells = 2, .size_cells = 1};
    return name;
}

static bool read_property(reader *r, span *rest)
{
    const char *head = take(rest, 8);
    if (!head || !r->depth)
        return false;
    span value = {take(rest, cell(head, 0)), cell(head, 0)};
    span name = from_offset(r->strings, cell(head, 1));
    if (!value.at || text_bytes(name) > name.bytes)
        return false;
    if (r->depth > DEEPEST || !value.bytes)
        return true;
    node *n = &r->path[r->depth];
    bool is_text = text_bytes(value) <= value.bytes;
    if (!strcmp(name.at, "#address-cells")) {
        n->address_cells = cell(value.at, 0);
    } else if (!strcmp(name.at, "#size-cells")) {
        n->size_cells = cell(value.at, 0);
    } else if (!strcmp(name.at, "reg")) {
        n->reg = value;
    } else if (!strcmp(name.at, "status")) {
        n->disabled = strncmp(value.at, "ok", 2) != 0;
    } else if (r->depth == 2 && is_named(n, "chosen") && !strcmp(name.at, "bootargs")) {
        r->bootargs = value.at;
        return is_text;
    }
    return true;
}

/* A node counts only here, since its status may come after its reg. */
static bool end_node(reader *r)
{
    if (!r->depth)
        return false;
    unsigned depth = r->depth--;
    if (depth > DEEPEST || r->path[depth].disabled)
        return true;
    node *n = &r->path[depth], *parent = n - 1;
    if (depth == 2 && is_named(n, "memory"))
        return read_ranges(r, n->reg, parent, false);
    if (depth == 3 && is_named(parent, "reserved-memory"))
        return read_ranges(r, n->reg, parent, true);
    if (depth == 3 && is_named(parent, "cpus") && is_named(n, "cpu") && n->reg.bytes >= 4) {
        uintptr_t hart = take_number(&n->reg, n->reg.bytes == 8 ? 2 : 1);
        r->harts |= hart < 32 ? 1U << hart : 0;
    }
    return true;
}

static bool read_structure(reader *r, span rest)
{
    for (const char *at; (at = take(&rest, 4));) {
        uint32_t token = cell(at, 0);
        if (token == END)
            return !r->depth;
        if (!(token == BEGIN_NODE ? begin_node(r, &rest)
              : token == PROPERTY ? read_property(r, &rest)
              : token == END_NODE ? end_node(r)
                                  : token == NOP))
            break;
    }
    return false;
}

/* One of the tree's blocks. It is empty if it does not lie within the tree. */
static span block(span tree, unsigned offset_cell, unsigned bytes_cell)
{
    span rest = from_offset(tree, cell(tree.at, offset_cell));
    if (cell(tree.at, VERSION) >= VERSION_WITH_SIZES)
        rest.bytes = cell(tree.at, bytes_cell) <= rest.bytes ? cell(tree.at, bytes_cell) : 0;
    return rest;
}

static bool read_tree(reader *r, const char *header)
{
    span tree = {header, cell(header, TOTAL_BYTES)};
    if (tree.bytes < 4 * HEADER_CELLS || tree.bytes > MOST_BYTES)
        return false;
    uint32_t reservations = cell(header, RESERVATIONS_AT);
    r->strings = block(tree, STRINGS_AT, STRINGS_BYTES);
    return (!reservations || read_reservations(r, from_offset(tree, reservations))) &&
           read_structure(r, block(tree, STRUCTURE_AT, STRUCTURE_BYTES));
}

/* The heap is one run: to the end of its bank, or to the first reserved byte. */
static uintptr_t heap_end(const reader *r)
{
    uintptr_t end = r->bank_end ? r->bank_end : tc_heap_bounds().end;
    if (r->next_reserved <= r->heap) {
        puts("tilecore: the device tree reserves the start of the heap, so there is no heap");
        return r->heap;
    }
    if (end > r->next_reserved)
        end = r->next_reserved;
    return end - r->heap > PTRDIFF_MAX ? r->heap + PTRDIFF_MAX : end; /* sbrk's sizes are signed */
}

void tc_probe_device_tree(tc_board_facts *facts, const void *tree)
{
    if (!tree || cell(tree, 0) != MAGIC)
        return;
    reader r = {.heap = tc_heap_bounds().start, .next_reserved = UINTPTR_MAX};
    if (!read_tree(&r, tree)) {
        puts("tilecore: the device tree is damaged, and is ignored");
        return;
    }
    facts->harts |= r.harts;
    facts->memory_end = heap_end(&r);
    if (r.bootargs)
        facts->command_line = tc_bootargs_ours(r.bootargs);
}
