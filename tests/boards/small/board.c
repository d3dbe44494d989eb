/* virt-rv32-int with only the memory of its map: it does not ask the device tree for more. */
#include <tilecore/board.h>

const tc_board tc_this_board = {
    .name = TC_BOARD_NAME,
    .exit = tc_exit_qemu_virt,
    .console = &tc_console_16550,
    .console_address = 0x10000000,
    .clint = 0x2000000,
};
