/* QEMU's virt machine, in supervisor mode under OpenSBI. */
#include <tilecore/board.h>

/* OpenSBI would put a carriage return before a line feed, and so damage binary data. That one byte
 * goes straight to the UART behind SBI's console. */
static void put(uintptr_t address, uint8_t byte)
{
    (byte == '\n' ? &tc_console_16550 : &tc_console_sbi)->put(address, byte);
}

static uint8_t get(uintptr_t address)
{
    return tc_console_sbi.get(address);
}

const tc_board tc_this_board = {
    .name = TC_BOARD_NAME,
    .emulated = true,
    .harts = UINT32_MAX, /* With no device tree, SBI refuses to start those that do not exist. */
    .probe = tc_probe_device_tree,
    .exit = tc_exit_sbi,
    .console = &(const tc_console_driver){put, get},
    .console_address = 0x10000000,
    .timer_hz = 10000000,
    .plic = 0xc000000,
    .plic_sources = 95,
};
