/* QEMU's virt machine, started from flash. With no -kernel there is no -append either, so the
 * command line comes as a file of QEMU's firmware configuration device. */
#include <stdlib.h>
#include <string.h>
#include <tilecore/board.h>

#define CONFIG_DATA   ((volatile uint8_t *)0x10100000)
#define CONFIG_SELECT ((volatile uint16_t *)0x10100008)
enum { CONFIG_DIRECTORY = 0x19 };

/* The device's numbers are big-endian. */
typedef struct config_file {
    uint32_t bytes;
    uint16_t selector, reserved;
    char name[56];
} config_file;

static void config_read(void *to, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        ((uint8_t *)to)[i] = *CONFIG_DATA;
}

static const char *config_text(const char *name)
{
    uint32_t files;
    *CONFIG_SELECT = __builtin_bswap16(CONFIG_DIRECTORY);
    config_read(&files, sizeof files);
    for (files = __builtin_bswap32(files); files > 0; files--) {
        config_file file;
        config_read(&file, sizeof file);
        size_t bytes = __builtin_bswap32(file.bytes);
        char *text = strcmp(file.name, name) == 0 ? calloc(bytes + 1, 1) : NULL;
        if (text) {
            *CONFIG_SELECT = file.selector;
            config_read(text, bytes);
            return text;
        }
    }
    return NULL;
}

static void probe(tc_board_facts *facts, const void *loader_data)
{
    tc_probe_device_tree(facts, loader_data);
    facts->command_line = config_text("opt/tilecore/arguments");
}

const tc_board tc_this_board = {
    .name = TC_BOARD_NAME,
    .emulated = true,
    .probe = probe,
    .exit = tc_exit_qemu_virt,
    .console = &tc_console_16550,
    .console_address = 0x10000000,
    .clint = 0x2000000,
    .timer_hz = 10000000,
    .plic = 0xc000000,
    .plic_sources = 95,
};
