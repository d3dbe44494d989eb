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

const tc_board tc_this_board = {
    .name = TC_BOARD_NAME,
    .emulated = true,
    .start = start,
    .probe = tc_probe_device_tree,
    .console = &tc_console_sifive,
    .console_address = (uintptr_t)UART,
    .clint = 0x2000000,
    .timer_hz = 1000000,
    .dma = &tc_dma_sifive,
    .dma_address = 0x3000000,
    .dma_channels = 4,
};
