/* QEMU's virt machine with a made-up DMA controller that is slow, and not coherent. Its data shows
 * only once the destination is invalidated, and any call out of order ends the run. */
#include <stdio.h>
#include <string.h>
#include <tilecore/board.h>
#include <unistd.h>

enum { LINE = 64, CHANNELS = 2, BUSY_POLLS = 5 };
typedef enum stage { IDLE, CLEANED, INVALIDATED, RUNNING, DONE } stage;

static _Thread_local struct {
    stage stage;
    uintptr_t clean_start, clean_end, to;
    const void *from;
    size_t bytes;
    unsigned polls;
} dma;
static unsigned transfers;

#define REQUIRE(condition) require(condition, __func__, #condition)
static void require(bool holds, const char *caller, const char *condition)
{
    if (holds)
        return;
    printf("incoherent: in %s, at stage %d: %s is false\n", caller, (int)dma.stage, condition);
    _exit(1);
}

static void clean(uintptr_t start, size_t bytes)
{
    REQUIRE(dma.stage == IDLE && start % LINE == 0 && bytes % LINE == 0);
    tc_cache_clean_zicbom(start, bytes);
    dma.clean_start = start;
    dma.clean_end = start + bytes;
    dma.stage = CLEANED;
}

static void invalidate(uintptr_t start, size_t bytes)
{
    REQUIRE(start % LINE == 0 && bytes % LINE == 0);
    tc_cache_invalidate_zicbom(start, bytes);
    if (dma.stage == CLEANED) {
        dma.to = start;
        dma.bytes = bytes;
        memset((void *)start, 0xff, bytes); /* What the lines held is lost. */
        dma.stage = INVALIDATED;
        return;
    }
    REQUIRE(dma.stage == DONE && start == dma.to && bytes == dma.bytes);
    memcpy((void *)start, dma.from, bytes);
    dma.stage = IDLE;
    __atomic_fetch_add(&transfers, 1, __ATOMIC_RELAXED);
}

static void start(uintptr_t address, unsigned channel, void *to, const void *from, size_t bytes)
{
    REQUIRE(dma.stage == INVALIDATED && address == 1 && channel < CHANNELS && bytes > 0);
    REQUIRE((uintptr_t)to == dma.to && bytes == dma.bytes);
    REQUIRE(dma.clean_start <= (uintptr_t)from && (uintptr_t)from + bytes <= dma.clean_end);
    dma.from = from;
    dma.polls = 0;
    dma.stage = RUNNING;
}

static tc_dma_state poll(uintptr_t address, unsigned channel)
{
    REQUIRE(dma.stage == RUNNING && address == 1 && channel < CHANNELS);
    if (++dma.polls <= BUSY_POLLS)
        return TC_DMA_BUSY;
    dma.stage = DONE;
    return TC_DMA_DONE;
}

__attribute__((destructor)) static void report(void)
{
    REQUIRE(dma.stage == IDLE);
    printf("%u transfers in order\n", transfers);
}

const tc_board tc_this_board = {
    .name = TC_BOARD_NAME,
    .probe = tc_probe_device_tree,
    .exit = tc_exit_qemu_virt,
    .console = &tc_console_16550,
    .console_address = 0x10000000,
    .clint = 0x2000000,
    /* NOLINTNEXTLINE(clang-diagnostic-missing-field-initializers): as released ports have it */
    .dma = &(const tc_dma_driver){start, poll},
    .dma_address = 1,
    .dma_channels = CHANNELS,
    .cache_line_bytes = LINE,
    .cache_clean = clean,
    .cache_invalidate = invalidate,
};
