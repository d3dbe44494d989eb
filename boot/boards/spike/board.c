/* Spike's machine, and QEMU's model of it. */
#include <tilecore/board.h>

const tc_board tc_this_board = {
    .name = TC_BOARD_NAME,
    .probe = tc_probe_device_tree,
    .exit = tc_exit_htif,
    .console = &tc_console_htif,
    .clint = 0x2000000,
    .timer_hz = 10000000,
};
