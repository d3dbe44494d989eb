/* A bounded buffer of events for each worker. scripts/tilecore/profiler/log.py reads the output. */
#include "runtime/profile/events.h"

#include <stdio.h>
#include <stdlib.h>
#include <tilecore/context.h>

#include "boot/machine.h"
#include "runtime/host/device.h"

enum { FORMAT_VERSION = 1 };

/* Hints that do nothing. They tell scripts/tilecore/plugins/segments.c what to record. */
#define END_SEGMENT()   __asm__ volatile("slti x0, x0, 3" ::: "memory")
#define START_SEGMENT() __asm__ volatile("slti x0, x0, 4" ::: "memory")

typedef struct event {
    uint64_t cycle;
    uintptr_t first, second;
    tc_event_kind kind;
} event;

/* The linker's number, through data because it lies too far from the pc. */
extern char __profile_events[];
static const char *volatile const wanted = __profile_events;

static event *events;
static size_t capacity; /* for each worker */
static struct {
    size_t seen;
} __attribute__((aligned(64))) workers[TC_MAX_HARTS];

void tc_profile_record(tc_event_kind kind, uintptr_t first, uintptr_t second)
{
    END_SEGMENT();
    size_t *seen = &workers[tc_this_hart.worker].seen, number = *seen;
    if (number < capacity)
        events[tc_this_hart.worker * capacity + number] = (event){tc_cycles(), first, second, kind};
    TC_PUBLISH(*seen, number + 1);
    if (number < capacity && kind != TC_EVENT_LAUNCH_END)
        START_SEGMENT();
}

static void print_worker(unsigned worker)
{
    size_t seen = TC_OBSERVE(workers[worker].seen), kept = seen < capacity ? seen : capacity;
    printf("#tc hart %u events %zu dropped %zu\n", tc_machine.worker_hart[worker], kept,
           seen - kept);
    const event *e = events + worker * capacity;
    for (uint64_t last = 0; kept > 0; kept--, last = e++->cycle) {
        printf("#tc %c %llu", e->kind, (unsigned long long)(e->cycle - last));
        if (e->kind == TC_EVENT_LAUNCH)
            printf(" %zu %s", (size_t)e->second, (const char *)e->first);
        else if (e->first || e->second)
            printf(" %zu %zu", (size_t)e->first, (size_t)e->second);
        putchar('\n');
    }
}

void tc_profile_print(void)
{
    printf("\n#tc profile %d workers %u vlen %zu local %zu copy %s\n", FORMAT_VERSION,
           tc_machine.workers, tc_machine.vlen, tc_device()->local_bytes, tc_engine_name);
    for (unsigned worker = 0; worker < tc_machine.workers; worker++)
        print_worker(worker);
}

void tc_profile_start(void)
{
    static bool started;
    if (started)
        return;
    started = true;
    /* The program keeps most of its heap, however small that is. */
    tc_bounds heap = tc_heap_bounds();
    size_t most = (heap.end - heap.start) / 4 / sizeof(event) / tc_machine.workers;
    capacity = (size_t)wanted < most ? (size_t)wanted : most;
    while (capacity && !(events = malloc(capacity * tc_machine.workers * sizeof(event))))
        capacity /= 2;
}
