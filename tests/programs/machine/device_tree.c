/* Device trees with what real boards have and QEMU's lack, and damaged ones. */
#include <string.h>
#include <tilecore/board.h>

#include "boot/machine.h"
#include "harness.h"

enum { BEGIN_NODE = 1, END_NODE = 2, PROPERTY = 3, NOP = 4, END = 9, MIB = 1 << 20 };
enum { RESERVATIONS_AT = 40, STRUCTURE_AT = 88, STRINGS_AT = 1024 };
/* The header's cells. */
enum { TOTAL = 1, STRUCTURE, STRINGS, RESERVATIONS, STRINGS_SIZE = 8, STRUCTURE_SIZE };

static uint32_t tree[512];
static size_t cells, string_bytes;

static void cell(uint32_t value)
{
    tree[cells++] = __builtin_bswap32(value);
}

static void text(const char *value)
{
    memcpy(&tree[cells], value, strlen(value) + 1);
    cells += strlen(value) / 4 + 1;
}

static void begin(const char *name)
{
    cell(BEGIN_NODE);
    text(name);
}

static void property(const char *name, size_t bytes)
{
    cell(PROPERTY);
    cell(bytes);
    cell(string_bytes);
    memcpy((char *)tree + STRINGS_AT + string_bytes, name, strlen(name) + 1);
    string_bytes += strlen(name) + 1;
}

static void region(const char *name, uint32_t start, uint32_t bytes)
{
    begin(name);
    property("reg", 12); /* The cells are the default: 2 for an address, and 1 for a size. */
    cell(0);
    cell(start);
    cell(bytes);
    cell(END_NODE);
}

static void cpu(uint32_t id, const char *status)
{
    begin("cpu@n");
    property("reg", 4);
    cell(id);
    property("status", strlen(status) + 1);
    text(status);
    begin("interrupt-controller");
    cell(END_NODE);
    cell(END_NODE);
}

static void number_property(const char *name, uint32_t value)
{
    property(name, 4);
    cell(value);
}

/* Writes the header and one /memreserve/, and opens the root. */
static void begin_tree(uint32_t reserved, uint32_t reserved_bytes)
{
    memset(tree, 0, sizeof tree);
    cells = string_bytes = 0;
    const uint32_t header[] = {0xd00dfeed,
                               sizeof tree,
                               STRUCTURE_AT,
                               STRINGS_AT,
                               RESERVATIONS_AT,
                               17,
                               16,
                               0,
                               sizeof tree - STRINGS_AT,
                               STRINGS_AT - STRUCTURE_AT,
                               0,
                               reserved,
                               0,
                               reserved_bytes};
    for (size_t i = 0; i < sizeof header / sizeof *header; i++)
        cell(header[i]);
    cells = STRUCTURE_AT / 4;
    begin("");
}

static void end_tree(void)
{
    cell(END_NODE);
    cell(END);
}

static tc_board_facts probed(void)
{
    tc_board_facts facts = {0};
    tc_probe_device_tree(&facts, tree);
    return facts;
}

TEST(a_device_tree_with_disabled_harts_and_reserved_memory)
{
    uint32_t heap = tc_heap_bounds().start;
    begin_tree(0, 0);
    begin("reserved-memory");
    region("below", heap - 2 * MIB, MIB);
    region("near", heap + 5 * MIB, MIB);
    region("far", heap + 7 * MIB, MIB);
    cell(END_NODE);
    cell(NOP);
    region("memory@ours", heap - 4 * MIB, 16 * MIB);
    region("memory@other", MIB, MIB);
    region("device", heap + MIB, MIB);
    begin("cpus");
    cpu(0, "disabled");
    cpu(1, "okay");
    cpu(4, "okay");
    cpu(33, "okay");
    cell(END_NODE);
    end_tree();

    tc_board_facts facts = probed();
    CHECK_INT(0, 0x12, facts.harts);
    CHECK_INT(0, heap + 5 * MIB, facts.memory_end);
    CHECK(!facts.command_line);
}

TEST(the_heap_stops_at_a_memreserve)
{
    uint32_t heap = tc_heap_bounds().start;
    const struct {
        uint32_t start, bytes, bank_bytes, end;
    } cases[] = {
        {heap + 3 * MIB, MIB, 8 * MIB, heap + 3 * MIB},
        {heap + 3 * MIB, MIB, 0, heap + 3 * MIB}, /* The tree gives no memory. */
        {heap + 3 * MIB, 0, 8 * MIB, heap + 8 * MIB},
        {heap + 9 * MIB, MIB, 8 * MIB, heap + 8 * MIB},
        {heap - MIB, MIB, 8 * MIB, heap + 8 * MIB},
        {heap - MIB, 2 * MIB, 8 * MIB, heap},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        begin_tree(cases[i].start, cases[i].bytes);
        region("memory", heap, cases[i].bank_bytes);
        end_tree();
        CHECK_INT(i, cases[i].end, probed().memory_end);
    }
}

TEST(reserved_memory_has_its_own_cell_counts)
{
    uint32_t heap = tc_heap_bounds().start;
    begin_tree(0, 0);
    region("memory", heap, 8 * MIB);
    begin("reserved-memory");
    number_property("#address-cells", 1);
    begin("firmware");
    property("reg", 8);
    cell(heap + 2 * MIB);
    cell(MIB);
    cell(END_NODE);
    cell(END_NODE);
    end_tree();
    CHECK_INT(0, heap + 2 * MIB, probed().memory_end);
}

TEST(a_damaged_device_tree_gives_no_facts)
{
    /* The root's first property follows its token and its empty name. */
    enum { FIRST = STRUCTURE_AT / 4 + 2, LENGTH, NAME, VALUE };
    const struct {
        uint32_t cell, value;
    } damage[] = {
        {TOTAL, 8},
        {TOTAL, STRINGS_AT},
        {TOTAL, UINT32_MAX},
        {STRUCTURE, 0x7ffffff0},
        {STRINGS, 0x7ffffff0},
        {RESERVATIONS, sizeof tree - 8},
        {STRINGS_SIZE, 3},
        {STRUCTURE_SIZE, 64},
        {STRUCTURE_SIZE, UINT32_MAX},
        {FIRST, 7},
        {FIRST, END},
        {FIRST, END_NODE},
        {LENGTH, UINT32_MAX},
        {LENGTH, sizeof tree},
        {NAME, 0x7ffffff0},
        {VALUE, 0},
        {VALUE, UINT32_MAX},
    };
    for (size_t i = 0; i < sizeof damage / sizeof *damage; i++) {
        begin_tree(0, 0);
        number_property("#address-cells", 2);
        begin("cpus");
        cpu(1, "okay");
        cell(END_NODE);
        region("memory", tc_heap_bounds().start, MIB);
        end_tree();
        CHECK_INT(i, 2, probed().harts);
        tree[damage[i].cell] = __builtin_bswap32(damage[i].value);
        tc_board_facts facts = probed();
        CHECK_INT(i, 0, facts.harts);
        CHECK_INT(i, 0, facts.memory_end);
    }
}
