/* A model of the SpacemiT K1's data caches, and of the cycles that their misses add.
 *
 * Both levels replace the line that was used longest ago, and allocate on a write. The L2 sees only
 * what misses an L1. Misses do not overlap, and write-backs and coherence cost nothing.
 * docs/performance.md gives the sources of the sizes and the costs. */
#ifndef CACHES_H
#define CACHES_H

#include <pthread.h>

#include "qemu_plugin.h"

enum { LINE_BYTES = 64 };
enum { L1_WAYS = 4, L1_SETS = (32 << 10) / LINE_BYTES / L1_WAYS };
enum { L2_WAYS = 16, L2_SETS = (512 << 10) / LINE_BYTES / L2_WAYS };
enum { HARTS_PER_L2 = 4, MOST_HARTS = 512 };
/* A miss is sequential if it continues one of this many runs of misses, as a prefetcher would see.
 */
enum { RUNS_FOLLOWED = 8 };

typedef struct misses {
    uint64_t l1, l2, cycles;
} misses;

/* Each list holds the numbers of lines, with the latest first. */
static struct level_1 {
    uint64_t sets[L1_SETS][L1_WAYS], run_ends[RUNS_FOLLOWED];
} level_1[MOST_HARTS];
static uint64_t level_2[MOST_HARTS / HARTS_PER_L2][L2_SETS][L2_WAYS];
static pthread_mutex_t level_2_lock = PTHREAD_MUTEX_INITIALIZER;

/* Puts `line` at the front, pushing back all that came before `sought`, which drops out. If that is
 * absent the oldest drops out instead, and the result is false. */
static inline bool replace(uint64_t *list, size_t length, uint64_t sought, uint64_t line)
{
    for (size_t i = 0; i < length; i++) {
        uint64_t pushed = list[i];
        list[i] = line;
        if (pushed == sought)
            return true;
        line = pushed;
    }
    return false;
}

static inline void use_line(unsigned hart, uint64_t line, bool is_store, misses *total)
{
    static const struct price {
        unsigned l1, l2; /* cycles; a line that misses both pays both */
    } sequential_read = {6, 14}, sequential_write = {2, 8}, scattered = {15, 85};

    struct level_1 *own = &level_1[hart];
    if (replace(own->sets[line % L1_SETS], L1_WAYS, line, line))
        return;
    bool is_sequential = replace(own->run_ends, RUNS_FOLLOWED, line - 1, line);
    struct price price = !is_sequential ? scattered : is_store ? sequential_write : sequential_read;
    total->l1++;
    total->cycles += price.l1;

    pthread_mutex_lock(&level_2_lock);
    bool in_level_2 = replace(level_2[hart / HARTS_PER_L2][line % L2_SETS], L2_WAYS, line, line);
    pthread_mutex_unlock(&level_2_lock);
    if (!in_level_2) {
        total->l2++;
        total->cycles += price.l2;
    }
}

/* Adds to `total` what one access costs. The other arguments are those of QEMU's callback. */
static inline void use_memory(unsigned hart, uint32_t access, uint64_t address, misses *total)
{
    uint64_t last = address + (1U << qemu_plugin_mem_size_shift(access)) - 1;
    for (uint64_t line = address / LINE_BYTES; line <= last / LINE_BYTES; line++)
        if (level_1[hart].sets[line % L1_SETS][0] != line) /* as it mostly is */
            use_line(hart, line, qemu_plugin_mem_is_store(access), total);
}

#endif
