/* QEMU's virt machine with the controller of timed.h. */
#include <string.h>

#include "timed.h"

void timed_accept_row(void *to, const void *from, size_t bytes)
{
    (void)from;
    *(char *)to = ((char *)to)[bytes - 1] = (char)0xff; /* A row in flight holds no old data. */
}

void timed_move_row(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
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
};
