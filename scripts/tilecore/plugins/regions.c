/* A QEMU plugin that records the opcodes which every hart executes while a region is open.
 *
 * Hart H's part of region R goes to DIR/R.H, as little-endian 32-bit words. A hart that waits is in
 * wfi, so its waiting leaves next to no trace. Load it with -plugin regions.so,dir=DIR. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qemu_plugin.h"

enum { MOST_HARTS = 512 };
enum { LONGEST_REGION = 1 << 27 }; /* Or a workload that hangs would fill the disk. */

int qemu_plugin_version = PLUGIN_API;

static const char *folder;
static unsigned regions;
static _Atomic unsigned open_region; /* counted from 1; 0 between regions */
static struct {
    unsigned region, instructions;
    FILE *file;
} harts[MOST_HARTS];

static void start_file(unsigned hart, unsigned region)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%u.%u", folder, region - 1, hart);
    if ((harts[hart].file && fclose(harts[hart].file)) || !(harts[hart].file = fopen(path, "wb"))) {
        perror(path);
        exit(1);
    }
    harts[hart].region = region;
    harts[hart].instructions = 0;
}

static void record(unsigned hart, void *data)
{
    unsigned region = open_region;
    uint32_t opcode = (uint32_t)(uintptr_t)data;
    if (!region)
        return;
    if (harts[hart].region != region)
        start_file(hart, region);
    if (harts[hart].instructions++ == LONGEST_REGION) {
        fprintf(stderr, "a region is over %d instructions long; does it hang?\n", LONGEST_REGION);
        _Exit(1);
    }
    fwrite_unlocked(&opcode, sizeof opcode, 1, harts[hart].file);
}

static void mark(unsigned hart, void *data)
{
    (void)hart;
    open_region = (uintptr_t)data == BEGIN ? ++regions : 0;
}

void translate(uint64_t id, struct block *block)
{
    (void)id;
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
        struct insn *insn = qemu_plugin_tb_get_insn(block, i);
        const uint32_t opcode = opcode_of(insn);
        qemu_plugin_register_vcpu_insn_exec_cb(
            insn, opcode == BEGIN || opcode == END ? mark : record, 0, (void *)(uintptr_t)opcode);
    }
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info;
    folder = folder_argument("regions", argc, argv);
    if (!folder)
        return 1;
    watch_translation(id);
    return 0;
}
