/* A QEMU plugin that ends the run at the first misaligned load or store, scalar or of a vector's
 * element. QEMU carries these out; many cores trap. Load it with -plugin misaligned.so. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "qemu_plugin.h"

int qemu_plugin_version = PLUGIN_API;

static void check(unsigned hart, uint32_t access, uint64_t address, void *pc)
{
    unsigned bytes = 1U << qemu_plugin_mem_size_shift(access);
    if (!(address & (bytes - 1)))
        return;
    fprintf(stderr, "misaligned %s of %u bytes at 0x%" PRIx64 ", by hart %u at pc %p\n",
            qemu_plugin_mem_is_store(access) ? "store" : "load", bytes, address, hart, pc);
    _Exit(1);
}

void translate(uint64_t id, struct block *block)
{
    (void)id;
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
        struct insn *insn = qemu_plugin_tb_get_insn(block, i);
        qemu_plugin_register_vcpu_mem_cb(insn, check, 0, LOADS_AND_STORES,
                                         (void *)(uintptr_t)qemu_plugin_insn_vaddr(insn));
    }
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info, (void)argc, (void)argv;
    watch_translation(id);
    return 0;
}
