/* Blocks that use the same bytes through pointers of their own, such as a static variable's.
 *
 * Each byte remembers its last write and two reads. Two accesses race unless the API orders them,
 * so a race shows whatever the timing, and even if the blocks share a hart. */
#include <inttypes.h>
#include <pthread.h>

#include "check.h"

/* What one line of one block does between two barriers or atomic operations. */
typedef struct event {
    uint64_t launch, rivals, op_name, block;
    unsigned barriers;
    tc_source_id source;
    uint64_t previous; /* the block's event before it, if that is not yet released */
    uint64_t released; /* the time of the block's next atomic operation; 0 if none has come */
} event;

/* Events are numbered from 1. Two readers are enough: any writer is not both of them. */
typedef struct history {
    uint64_t writer, readers[2];
} history;

enum { KEPT_EVENTS = 1 << 20 }; /* Older ones are taken to be ordered. */

static history *histories;
static event *events;
static uint64_t event_count, atomic_time;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void races_start(void)
{
    histories = sparse_zeros((image.data.end - image.data.start) * sizeof *histories);
    events = sparse_zeros(KEPT_EVENTS * sizeof *events);
}

static event *kept_event(uint64_t number)
{
    return number && event_count - number < KEPT_EVENTS ? &events[number % KEPT_EVENTS] : NULL;
}

void races_begin_stretch(hart *h)
{
    memset(h->events.recent, 0, sizeof h->events.recent);
}

/* A lock or a counter of the kernel's own making. What any block did before such an operation is
 * taken to come before what any does after a later one, whichever words the two used. */
void races_synchronise(hart *h)
{
    pthread_mutex_lock(&lock);
    h->events.acquired = ++atomic_time;
    for (event *e = kept_event(h->events.latest); e; e = kept_event(e->previous))
        e->released = atomic_time;
    h->events.latest = 0;
    pthread_mutex_unlock(&lock);
    races_begin_stretch(h);
}

static uint64_t current_event(hart *h)
{
    uint64_t *recent = &h->events.recent[h->source % RECENT_EVENTS];
    const event *known = kept_event(*recent);
    if (!known || known->source != h->source) {
        const tc_noted_block *b = &h->block;
        *recent = ++event_count;
        events[*recent % KEPT_EVENTS] = (event){b->launch,   b->rivals, b->op_name,       b->index,
                                                h->barriers, h->source, h->events.latest, 0};
        h->events.latest = *recent;
    }
    return *recent;
}

/* The event, if nothing orders it before what the hart does now. */
static const event *unordered(const hart *h, uint64_t number)
{
    const event *e = kept_event(number);
    const tc_noted_block *b = &h->block;
    if (!e || (e->released && e->released <= h->events.acquired))
        return NULL;
    if (e->launch == b->launch)
        return e->block != b->index && e->barriers == h->barriers ? e : NULL;
    const bool is_later = e->launch > b->launch;
    const uint64_t apart = is_later ? e->launch - b->launch : b->launch - e->launch;
    return apart < TC_NOTE_LAUNCHES && (is_later ? e->rivals : b->rivals) >> (apart - 1) & 1 ? e
                                                                                             : NULL;
}

static void report_race(const hart *h, const access *a, uint64_t address, const event *other,
                        bool other_writes)
{
    const char *mine = a->stores ? "writes" : "reads", *theirs = other_writes ? "writes" : "reads";
    finding found = {a->stores && other_writes ? TC_FAULT_WRITE_RACE : TC_FAULT_READ_RACE,
                     .place = locate(h, (bounds){address, a->address + a->bytes})};
    if (other->launch == h->block.launch) {
        report(h, &found, "%s bytes that block %" PRIu64 " %s at %s, with no barrier between", mine,
               other->block, theirs, describe(other->source).text);
        return;
    }
    char name[64];
    read_guest_text(name, sizeof name, other->op_name);
    found.fault = TC_FAULT_STREAM_RACE;
    report(h, &found, "%s bytes that %s, on another stream, %s at %s", mine, name, theirs,
           describe(other->source).text);
}

void check_race(hart *h, const access *a)
{
    if (a->atomic || !cells_of(a->address, a->bytes))
        return;
    history *first = &histories[a->address - image.data.start];
    pthread_mutex_lock(&lock);
    const uint64_t mine = current_event(h);
    for (history *byte = first; byte < first + a->bytes; byte++) {
        const event *other = unordered(h, byte->writer), *writer = other;
        for (unsigned i = 0; i < 2 && a->stores && !other; i++)
            other = unordered(h, byte->readers[i]);
        if (other)
            report_race(h, a, a->address + (uint64_t)(byte - first), other, writer);
        if (a->stores)
            byte->writer = mine;
        else if (byte->readers[0] != mine && byte->readers[1] != mine)
            byte->readers[unordered(h, byte->readers[0]) != NULL] = mine;
    }
    pthread_mutex_unlock(&lock);
}
