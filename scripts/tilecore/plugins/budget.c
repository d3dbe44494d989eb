/* A QEMU plugin that ends the run when the harts have executed too many instructions between them.
 * Load it with -plugin budget.so,instructions=COUNT. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qemu_plugin.h"

#define OPTION "instructions="

int qemu_plugin_version = PLUGIN_API;

static unsigned long long budget;
static _Atomic unsigned long long executed;

static void count(unsigned hart, void *data)
{
    (void)hart, (void)data;
    if (executed++ != budget)
        return;
    fprintf(stderr, "the run is over %llu instructions long\n", budget);
    _Exit(1);
}

void translate(uint64_t id, struct block *block)
{
    (void)id;
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++)
        qemu_plugin_register_vcpu_insn_exec_cb(qemu_plugin_tb_get_insn(block, i), count, 0, NULL);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info;
    if (argc != 1 || strncmp(argv[0], OPTION, strlen(OPTION)) != 0) {
        fputs("budget: expected " OPTION "COUNT\n", stderr);
        return 1;
    }
    budget = strtoull(argv[0] + strlen(OPTION), NULL, 10);
    watch_translation(id);
    return 0;
}
