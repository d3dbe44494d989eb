/* SiFive's platform DMA controller. */
#include <tilecore/board.h>

typedef volatile struct registers {
    uint32_t control, configuration;
    uint64_t bytes, to, from;
} registers;

enum { CHANNEL_STEP = 0x1000 };
enum { CLAIM = 1, RUN = 2 };
#define ERROR (UINT32_C(1) << 31)
/* Reads and writes of up to 2^6 bytes, in any order, with no repeat. */
#define CONFIGURATION (UINT32_C(6) << 28 | UINT32_C(6) << 24)

static registers *channel_at(uintptr_t address, unsigned channel)
{
    return (registers *)(address + channel * CHANNEL_STEP);
}

static void start(uintptr_t address, unsigned channel, void *to, const void *from, size_t bytes)
{
    registers *dma = channel_at(address, channel);
    /* A claim resets the other registers, and must come before the write that sets RUN. */
    if (!(dma->control & CLAIM)) {
        dma->control = CLAIM;
        dma->configuration = CONFIGURATION;
    }
    dma->bytes = bytes;
    dma->to = (uintptr_t)to;
    dma->from = (uintptr_t)from;
    __asm__ volatile("fence o, o" ::: "memory");
    dma->control = CLAIM | RUN;
}

static tc_dma_state poll(uintptr_t address, unsigned channel)
{
    registers *dma = channel_at(address, channel);
    uint32_t control = dma->control;
    if (!(control & ERROR))
        return control & RUN ? TC_DMA_BUSY : TC_DMA_DONE;
    dma->control = CLAIM; /* An error may leave RUN set, and only a stopped channel is released. */
    dma->control = 0;
    return TC_DMA_FAILED;
}

const tc_dma_driver tc_dma_sifive = {.start = start, .poll = poll};
