/* QEMU's virt machine, in machine mode. The 32-bit boards share this file. */
#include <tilecore/board.h>

const tc_board tc_this_board = {
    .name = TC_BOARD_NAME,
    .emulated = true,
    .probe = tc_probe_device_tree,
    .exit = tc_exit_qemu_virt,
    .console = &tc_console_16550,
    .console_address = 0x10000000,
    .clint = 0x2000000,
    .timer_hz = 10000000,
    .plic = 0xc000000,
    .plic_sources = 95,
    /* QEMU has none. These are the SpacemiT K1's, which the benchmarks simulate. */
    .caches = {.l1_bytes = 32 << 10, .l2_bytes = 512 << 10, .l1_ways = 4},
};
