/* A QEMU plugin that counts cache misses in each region, for a machine with one hart.
 *
 * The caches are live from reset, so a region finds in them what came before it. Each adds a line
 * to DIR/misses: L1 misses, L2 misses, and their cycles. Load it with -plugin misses.so,dir=DIR. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "caches.h"

int qemu_plugin_version = PLUGIN_API;

static FILE *results;
static misses counted;

static void count(unsigned hart, uint32_t access, uint64_t address, void *data)
{
    (void)data;
    use_memory(hart, access, address, &counted);
}

static void begin(unsigned hart, void *data)
{
    (void)hart, (void)data;
    counted = (misses){0};
}

static void end(unsigned hart, void *data)
{
    (void)hart, (void)data;
    fprintf(results, "%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", counted.l1, counted.l2,
            counted.cycles);
}

void translate(uint64_t id, struct block *block)
{
    (void)id;
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
        struct insn *insn = qemu_plugin_tb_get_insn(block, i);
        const uint32_t opcode = opcode_of(insn);
        if (opcode == BEGIN || opcode == END)
            qemu_plugin_register_vcpu_insn_exec_cb(insn, opcode == BEGIN ? begin : end, 0, NULL);
        else
            qemu_plugin_register_vcpu_mem_cb(insn, count, 0, LOADS_AND_STORES, NULL);
    }
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info;
    const char *folder = folder_argument("misses", argc, argv);
    if (!folder)
        return 1;
    char path[4096];
    snprintf(path, sizeof path, "%s/misses", folder);
    if (!(results = fopen(path, "w"))) {
        perror(path);
        return 1;
    }
    watch_translation(id);
    return 0;
}
