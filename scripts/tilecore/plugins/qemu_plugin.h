/* The few entry points of QEMU's plugin API that are used here, in version 4 (QEMU 9.1 to 11.0) or
 * 7 (from 11.1). A QEMU that accepts neither names the version that it needs.
 * Debian ships no qemu-plugin.h. */
#ifndef QEMU_PLUGIN_H
#define QEMU_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifndef PLUGIN_API
#define PLUGIN_API 4
#endif

struct block;
struct insn;
void qemu_plugin_register_vcpu_insn_exec_cb(struct insn *insn, void (*callback)(unsigned, void *),
                                            int flags, void *data);
size_t qemu_plugin_tb_n_insns(const struct block *block);
struct insn *qemu_plugin_tb_get_insn(const struct block *block, size_t index);
size_t qemu_plugin_insn_data(const struct insn *insn, void *to, size_t bytes);
uint64_t qemu_plugin_insn_vaddr(const struct insn *insn);

enum { READS_REGISTERS = 1 }; /* a callback's flag */
enum { LOADS_AND_STORES = 3 };
void qemu_plugin_register_vcpu_mem_cb(struct insn *insn,
                                      void (*callback)(unsigned, uint32_t, uint64_t, void *),
                                      int flags, int directions, void *data);
unsigned qemu_plugin_mem_size_shift(uint32_t access);
bool qemu_plugin_mem_is_store(uint32_t access);

/* A compressed instruction has zeros in the upper half. */
static inline uint32_t opcode_of(const struct insn *insn)
{
    uint32_t opcode = 0;
    qemu_plugin_insn_data(insn, &opcode, sizeof opcode);
    return opcode;
}

/* The hints about a measured region: slti x0, x0, 1 and 2. */
enum { BEGIN = 0x00102013, END = 0x00202013 };

/* The DIR of a plugin's one argument, dir=DIR; or null, after a message. */
static inline const char *folder_argument(const char *plugin, int argc, char **argv)
{
    if (argc == 1 && strncmp(argv[0], "dir=", 4) == 0)
        return strdup(argv[0] + 4);
    fprintf(stderr, "%s: expected dir=DIR\n", plugin);
    return NULL;
}

/* QEMU gives each block to this once, before it first runs. Every plugin defines it. */
__attribute__((visibility("hidden"))) void translate(uint64_t id, struct block *block);

#if PLUGIN_API >= 7
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*callback)(struct block *, void *),
                                           void *data);

static inline void translate_with_id(struct block *block, void *id)
{
    translate((uintptr_t)id, block);
}

static inline void watch_translation(uint64_t id)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, translate_with_id, (void *)(uintptr_t)id);
}
#else
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*callback)(uint64_t, struct block *));

static inline void watch_translation(uint64_t id)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
}
#endif

#endif
