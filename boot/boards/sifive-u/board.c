/* QEMU's model of the SiFive FU540. Hart 0 is a small core that parks; it has no way to exit. */
#include <tilecore/board.h>

#define UART ((volatile uint32_t *)0x10010000)
enum { TRANSMIT_CONTROL = 2, RECEIVE_CONTROL = 3, ENABLE = 1 };

static void start(unsigned hart)
{
    if (hart == 0) {
        UART[TRANSMIT_CONTROL] = ENABLE;
        UART[RECEIVE_CONTROL] = ENABLE;
    }
}

/* Hart 0 has no supervisor mode, and so only one. */
static unsigned plic_context(unsigned hart)
{
    return hart ? 2 * hart - 1 : 0;
}

const tc_board tc_this_board = {
    .name = TC_BOARD_NAME,
    .emulated = true,
    .start = start,
    .probe = tc_probe_device_tree,
    .console = &tc_console_sifive,
    .console_address = (uintptr_t)UART,
    .clint = 0x2000000,
    .timer_hz = 1000000,
    .plic = 0xc000000,
    .plic_sources = 53,
    .plic_context = plic_context,
    .dma = &tc_dma_sifive,
    .dma_address = 0x3000000,
    .dma_channels = 4,
};
