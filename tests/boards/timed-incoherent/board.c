/* The timed board, with caches that the controller does not see. The first invalidation of a line
 * loses what it held, and the controller's data shows only after the second. */
#include <string.h>

#include "../timed/timed.h"

enum { LINE = 64, LINES = (16 << 20) / LINE };
#define RAM UINT32_C(0x80000000)

static struct line {
    enum __attribute__((packed)) { CACHED, DROPPED, STALE } state;
    uint8_t cleaned_at; /* a value of timed_resets */
} lines[LINES];

static struct line *line_at(uintptr_t address)
{
    REQUIRE((address - RAM) / LINE < LINES);
    return &lines[(address - RAM) / LINE];
}

static void invert(uintptr_t line)
{
    for (size_t i = 0; i < LINE / sizeof(uint64_t); i++)
        ((uint64_t *)line)[i] ^= UINT64_MAX;
}

static void clean(uintptr_t start, size_t bytes)
{
    REQUIRE(start % LINE == 0 && bytes % LINE == 0);
    for (uintptr_t at = start; at < start + bytes; at += LINE)
        line_at(at)->cleaned_at = timed_resets;
}

static void invalidate(uintptr_t start, size_t bytes)
{
    REQUIRE(start % LINE == 0 && bytes % LINE == 0);
    for (uintptr_t at = start; at < start + bytes; at += LINE) {
        struct line *line = line_at(at);
        if (line->state == STALE)
            invert(at);
        else
            memset((void *)at, 0xff, LINE);
        line->state = line->state == STALE ? CACHED : DROPPED;
    }
}

void timed_accept_row(void *to, const void *from, size_t bytes)
{
    REQUIRE((uintptr_t)to % LINE == 0 && bytes % LINE == 0);
    for (size_t i = 0; i < bytes; i += LINE) {
        REQUIRE(line_at((uintptr_t)to + i)->state == DROPPED);
        REQUIRE(line_at((uintptr_t)from + i)->cleaned_at == timed_resets);
    }
    REQUIRE(line_at((uintptr_t)from + bytes - 1)->cleaned_at == timed_resets);
}

void timed_move_row(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
    for (uintptr_t at = (uintptr_t)to; at < (uintptr_t)to + bytes; at += LINE) {
        invert(at);
        line_at(at)->state = STALE;
    }
}

const tc_board tc_this_board = {
    .name = TC_BOARD_NAME,
    .probe = tc_probe_device_tree,
    .exit = tc_exit_qemu_virt,
    .console = &tc_console_16550,
    .console_address = 0x10000000,
    .clint = 0x2000000,
    .dma = &timed_driver,
    .dma_address = 1,
    .dma_channels = TIMED_CHANNELS,
    .cache_line_bytes = LINE,
    .cache_clean = clean,
    .cache_invalidate = invalidate,
};
