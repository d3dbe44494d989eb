/* A QEMU plugin that records what each hart executes between the events of a profiled image.
 *
 * A segment, from one event to the next, is cut into chunks, and equal chunks are stored once. Load
 * it with -plugin segments.so,dir=DIR. The files there hold 32-bit words in the host's order:
 *
 *   chunks   for each: a count, then that many pairs of pc and opcode. The first pair is the vector
 *            setting in force, with a pc of 0
 *   H        for hart H, pairs of a chunk's number and its instructions; END_OF_SEGMENT after each
 *            segment, and NOT_STORED for a chunk that was only counted
 *
 * It also models the caches, from reset. H.misses holds hart H's struct tally for each instruction
 * that missed in a segment, perhaps in several parts. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "caches.h"

enum { END_MARK = 0x00302013, START_MARK = 0x00402013, NOP = 0x13 }; /* slti x0, x0, 3 and 4 */
enum { END_OF_SEGMENT = -1, NOT_STORED = -2 };
enum { CHUNK = 5000, SLOTS = 1 << 20, MOST_TALLIES = 1024 };
/* Past this many instructions, only one new chunk in SAMPLE is stored. */
enum { STORE_ALL_UP_TO = 4 << 20, SAMPLE = 64 };

int qemu_plugin_version = PLUGIN_API;

typedef struct instruction {
    uint32_t pc, opcode;
} instruction;

typedef struct tally {
    uint64_t segment, pc; /* Segment N follows the hart's event N. */
    misses counted;
} tally;

static struct hart {
    FILE *file, *misses_file;
    bool recording;
    uint32_t setting, count, events, tally_count;
    instruction *chunk;
    tally *tallies;
} harts[MOST_HARTS];

static const char *folder;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *chunks;
static uint64_t stored_instructions, passed_over;
static int32_t stored_chunks;
static struct slot {
    uint64_t hash;
    int32_t number;
} slots[SLOTS];

static FILE *create(const char *name, const char *suffix)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s%s", folder, name, suffix);
    FILE *file = fopen(path, "wb");
    if (!file) {
        perror(path);
        exit(1);
    }
    return file;
}

static int32_t store(const instruction *chunk, uint32_t count)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++) {
        hash = (hash ^ ((uint64_t)chunk[i].pc << 32 | chunk[i].opcode)) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    pthread_mutex_lock(&lock);
    struct slot *slot = &slots[hash % SLOTS]; /* A clash only stores a chunk twice. */
    if (slot->hash != hash &&
        (stored_instructions < STORE_ALL_UP_TO || passed_over++ % SAMPLE == 0)) {
        *slot = (struct slot){hash, stored_chunks++};
        stored_instructions += count;
        fwrite(&count, sizeof count, 1, chunks);
        fwrite(chunk, sizeof *chunk, count, chunks);
    }
    int32_t number = slot->hash == hash ? slot->number : NOT_STORED;
    pthread_mutex_unlock(&lock);
    return number;
}

static void put(struct hart *hart, int32_t number, uint32_t instructions)
{
    fwrite((uint32_t[]){(uint32_t)number, instructions}, sizeof(uint32_t), 2, hart->file);
}

static void finish_chunk(struct hart *hart)
{
    if (hart->count > 1)
        put(hart, store(hart->chunk, hart->count), hart->count - 1);
    hart->chunk[0] = (instruction){0, hart->setting};
    hart->count = 1;
}

static void record(unsigned index, void *data)
{
    struct hart *hart = &harts[index];
    if (!hart->recording)
        return;
    instruction executed = {(uint32_t)((uintptr_t)data >> 32), (uint32_t)(uintptr_t)data};
    if ((executed.opcode & 0x707f) == 0x7057) /* vsetvli or vsetivli */
        hart->setting = executed.opcode;
    hart->chunk[hart->count++] = executed;
    if (hart->count == CHUNK)
        finish_chunk(hart);
}

static void write_tallies(struct hart *hart)
{
    fwrite(hart->tallies, sizeof(tally), hart->tally_count, hart->misses_file);
    hart->tally_count = 0;
}

static void count_misses(unsigned index, uint32_t access, uint64_t address, void *pc)
{
    struct hart *hart = &harts[index];
    misses added = {0};
    use_memory(index, access, address, &added);
    if (!added.l1 || !hart->recording)
        return;
    if (hart->tally_count == MOST_TALLIES)
        write_tallies(hart);
    tally *own = hart->tallies, *end = own + hart->tally_count;
    while (own < end && own->pc != (uintptr_t)pc)
        own++;
    if (own == end)
        hart->tallies[hart->tally_count++] = (tally){hart->events - 1, (uintptr_t)pc, {0}};
    own->counted.l1 += added.l1;
    own->counted.l2 += added.l2;
    own->counted.cycles += added.cycles;
}

static void mark(unsigned index, void *data)
{
    struct hart *hart = &harts[index];
    if (!hart->file) {
        char name[16];
        snprintf(name, sizeof name, "%u", index);
        *hart = (struct hart){create(name, ""), create(name, ".misses"),
                              .chunk = malloc(CHUNK * sizeof(instruction)),
                              .tallies = malloc(MOST_TALLIES * sizeof(tally))};
    }
    hart->recording = (uint32_t)(uintptr_t)data == START_MARK;
    hart->setting = NOP; /* No setting outlives a call, and each event is one. */
    finish_chunk(hart);
    if (!hart->recording) {
        put(hart, END_OF_SEGMENT, 0);
        write_tallies(hart);
        hart->events++;
    }
}

void translate(uint64_t id, struct block *block)
{
    (void)id;
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
        struct insn *insn = qemu_plugin_tb_get_insn(block, i);
        const uint32_t opcode = opcode_of(insn);
        uint32_t pc = (uint32_t)qemu_plugin_insn_vaddr(insn);
        qemu_plugin_register_vcpu_insn_exec_cb(
            insn, opcode == END_MARK || opcode == START_MARK ? mark : record, 0,
            (void *)(uintptr_t)((uint64_t)pc << 32 | opcode));
        qemu_plugin_register_vcpu_mem_cb(insn, count_misses, 0, LOADS_AND_STORES,
                                         (void *)(uintptr_t)pc);
    }
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info;
    folder = folder_argument("segments", argc, argv);
    if (!folder)
        return 1;
    chunks = create("chunks", "");
    watch_translation(id);
    return 0;
}
