/* A row moves at the first poll after its time has passed. A call that breaks the driver's contract
 * ends the run. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "timed.h"

enum { MOST_TRANSFERS = 1024 };

static const struct limits {
    size_t transfers, rows;
    bool backwards;
} limits[TIMED_KINDS] = {
    [TIMED_QUEUE] = {64, SIZE_MAX, false}, [TIMED_CHAIN] = {MOST_TRANSFERS, 1024, true},
    [TIMED_CRAMPED] = {5, 5, true},        [TIMED_ONE_2D] = {1, SIZE_MAX, true},
    [TIMED_ONE_RUN] = {1, 1, false},
};

typedef struct transfer {
    tc_dma_rows rest;
    size_t rows;
    uint64_t next_row_starts, row_ticks;
} transfer;

static struct channel {
    transfer queue[MOST_TRANSFERS];
    unsigned added, reported, failing; /* counts of transfers; `failing` is zero for none */
    size_t rows;                       /* in the transfers not yet reported */
    uint64_t idle_at, bytes;
    uint64_t unseen_ticks; /* those that the simulation took, or that came before the reset */
    bool stopped;
} channels[TIMED_CHANNELS];

static timed_kind kinds[TIMED_CHANNELS] = {TIMED_QUEUE, TIMED_CHAIN};
static unsigned rate = 128; /* ticks for each KiB */
uint8_t timed_resets = 1;

void timed_refuse(const char *caller, const char *condition)
{
    printf("timed: in %s: %s is false\n", caller, condition);
    _exit(1);
}

static uint64_t now(const struct channel *c)
{
    uint64_t retired;
    __asm__ volatile("csrr %0, minstret" : "=r"(retired)::"memory");
    return retired - c->unseen_ticks;
}

static void turn_clock_back(struct channel *c, uint64_t time)
{
    c->unseen_ticks += now(c) - time;
}

static size_t append(uintptr_t address, unsigned channel, const tc_dma_rows *offer)
{
    REQUIRE(address == 1 && channel < TIMED_CHANNELS);
    struct channel *c = &channels[channel];
    uint64_t time = now(c);
    REQUIRE(!c->stopped && offer->rows > 0 && offer->bytes > 0);
    REQUIRE(offer->rows == 1 || (size_t)labs(offer->to_step) >= offer->bytes);
    const struct limits *most = &limits[kinds[channel]];
    bool steps_fit = most->backwards || (offer->to_step >= 0 && offer->from_step >= 0);
    size_t rows = MIN(steps_fit ? offer->rows : 1, most->rows - c->rows);
    if (c->added - c->reported == most->transfers)
        rows = 0;
    if (rows) {
        transfer *t = &c->queue[c->added++ % MOST_TRANSFERS];
        *t = (transfer){*offer, rows, MAX(time, c->idle_at), howmany(offer->bytes * rate, 1024)};
        t->rest.rows = rows;
        c->rows += rows;
        c->idle_at = t->next_row_starts + rows * t->row_ticks;
    }
    for (ptrdiff_t row = 0; row < (ptrdiff_t)rows; row++)
        timed_accept_row((char *)offer->to + row * offer->to_step,
                         (const char *)offer->from + row * offer->from_step, offer->bytes);
    turn_clock_back(c, time);
    return rows;
}

static void start(uintptr_t address, unsigned channel, void *to, const void *from, size_t bytes)
{
    REQUIRE(append(address, channel, &(tc_dma_rows){to, from, bytes, 1, 0, 0}) == 1);
}

static tc_dma_state run_oldest(struct channel *c, uint64_t time)
{
    transfer *t = &c->queue[c->reported % MOST_TRANSFERS];
    for (tc_dma_rows *rest = &t->rest; rest->rows; rest->rows--) {
        if (!c->stopped && time < t->next_row_starts + t->row_ticks)
            return TC_DMA_BUSY;
        if (c->stopped || c->reported + 1 == c->failing)
            return TC_DMA_FAILED;
        timed_move_row(rest->to, rest->from, rest->bytes);
        rest->to = (char *)rest->to + rest->to_step;
        rest->from = (const char *)rest->from + rest->from_step;
        t->next_row_starts += t->row_ticks;
        c->bytes += rest->bytes;
    }
    return TC_DMA_DONE;
}

static tc_dma_state poll(uintptr_t address, unsigned channel)
{
    REQUIRE(address == 1 && channel < TIMED_CHANNELS);
    struct channel *c = &channels[channel];
    uint64_t time = now(c);
    REQUIRE(c->reported != c->added);
    tc_dma_state state = run_oldest(c, time);
    if (state != TC_DMA_BUSY) {
        c->rows -= c->queue[c->reported++ % MOST_TRANSFERS].rows;
        c->stopped = state == TC_DMA_FAILED && c->reported != c->added;
    }
    turn_clock_back(c, time);
    return state;
}

tc_dma_driver timed_driver = {NULL, poll, append};

void timed_reset(timed_kind kind, unsigned ticks_per_kib)
{
    timed_driver = kind == TIMED_ONE_RUN ? (tc_dma_driver){start, poll, NULL}
                                         : (tc_dma_driver){NULL, poll, append};
    rate = ticks_per_kib;
    timed_resets = timed_resets % UINT8_MAX + 1;
    for (struct channel *c = channels; c < channels + TIMED_CHANNELS; c++) {
        REQUIRE(c->reported == c->added);
        kinds[c - channels] = kind;
        c->idle_at = c->bytes = c->failing = 0;
        turn_clock_back(c, 0);
    }
}

void timed_fail(unsigned transfer)
{
    channels[0].failing = channels[0].added + transfer;
}

timed_totals timed_read(void)
{
    return (timed_totals){now(channels), channels->bytes, channels->added - channels->reported};
}

__attribute__((destructor)) static void report(void)
{
    for (unsigned i = 0; i < TIMED_CHANNELS; i++) {
        REQUIRE(channels[i].reported == channels[i].added);
        printf("channel %u made %u transfers\n", i, channels[i].added);
    }
}
