/* The SpacemiT K1, as on the Banana Pi F3, under its OpenSBI and U-Boot. The figures are those of
 * Linux's k1.dtsi. It has not run on silicon. */
#include <tilecore/board.h>

/* No `exit`: switching the board off could cut the last line short. */
const tc_board tc_this_board = {
    .name = TC_BOARD_NAME,
    .harts = 0xff,
    .probe = tc_probe_device_tree,
    .console = &tc_console_16550_32,
    .console_address = 0xd4017000,
    .timer_hz = 24000000,
    .plic = 0xe0000000,
    .plic_sources = 159,
    .cache_line_bytes = 64,
    .cache_clean = tc_cache_clean_zicbom,
    .cache_invalidate = tc_cache_invalidate_zicbom,
    .caches = {.l1_bytes = 32 << 10, .l2_bytes = 512 << 10, .l1_ways = 4},
};
