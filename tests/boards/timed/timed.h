/* A made-up DMA controller that takes time. Its clock ticks once for each instruction that the
 * harts retire outside the simulation, so every run gives the same figures. */
#ifndef TESTS_TIMED_H
#define TESTS_TIMED_H

#include <tilecore/board.h>

enum { TIMED_CHANNELS = 2 };

typedef enum timed_kind {
    TIMED_QUEUE,   /* a queue of 64 2-D transfers, whose steps cannot be negative */
    TIMED_CHAIN,   /* a chain of 1024 descriptors, one for each row */
    TIMED_CRAMPED, /* a chain of 5 */
    TIMED_ONE_2D,  /* one 2-D transfer at a time */
    TIMED_ONE_RUN, /* a driver with no `append` */
    TIMED_KINDS,
} timed_kind;

typedef struct timed_totals {
    uint64_t ticks, bytes;
    unsigned unreported; /* transfers */
} timed_totals;

/* Makes the idle controller another kind, and zeroes the totals. Until the first call, channel 0 is
 * a TIMED_QUEUE and channel 1 a TIMED_CHAIN. */
void timed_reset(timed_kind kind, unsigned ticks_per_kib);
/* Has a later transfer of channel 0 fail, 1 being the next. Those behind it are dropped. */
void timed_fail(unsigned transfer);
/* Of channel 0. */
timed_totals timed_read(void);

/* For the boards, which define the last two. */
extern tc_dma_driver timed_driver;
extern uint8_t timed_resets;
void timed_refuse(const char *caller, const char *condition) __attribute__((noreturn));
#define REQUIRE(condition) ((condition) ? (void)0 : timed_refuse(__func__, #condition))
void timed_accept_row(void *to, const void *from, size_t bytes);
void timed_move_row(void *to, const void *from, size_t bytes);

#endif
