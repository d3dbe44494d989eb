/* Programs that must end with a report. */
#include <stdio.h>
#include <stdlib.h>

#include "common.h"

static volatile unsigned rings;
static tc_handler *chosen;

static void ring_on_the_last_worker(const tc_block *block)
{
    if (block->index != block->count - 1)
        return;
    TC_MUST(tc_alarm_start(0, 0, chosen, NULL));
    pause_for(2000000);
}

/* Defines a handler, and cases that run it in main() and in a worker's kernel. */
#define HANDLER(name)                                                                              \
    static void name(void *unused);                                                                \
    TEST(host_##name)                                                                              \
    {                                                                                              \
        CHECK_OK(tc_alarm_start(0, 0, name, NULL));                                                \
        pause_for(2000000);                                                                        \
    }                                                                                              \
    TEST(worker_##name)                                                                            \
    {                                                                                              \
        chosen = name;                                                                             \
        CHECK_OK(probe_run(ring_on_the_last_worker, tc_machine.workers, NO_ARGS));                 \
    }                                                                                              \
    static void name(__attribute__((unused)) void *unused)

HANDLER(faults)
{
    rings = *(volatile unsigned *)(uintptr_t)(rings + 16);
}

HANDLER(synchronizes)
{
    (void)tc_synchronize(NULL);
}

HANDLER(aborts)
{
    tc_abort(TC_ERROR_KERNEL, "this must not leave through the kernel's escape");
}

HANDLER(meets_a_barrier)
{
    tc_barrier();
}

HANDLER(takes_a_tile)
{
    (void)tc_scratch(TC_I8, 1, 1);
}

HANDLER(allocates)
{
    static void *volatile memory;
    memory = malloc(1);
    free(memory);
}

HANDLER(waits)
{
    tc_interrupt_wait();
}

HANDLER(keeps_a_hold)
{
    tc_interrupts_hold();
}

HANDLER(releases)
{
    tc_interrupts_release();
}

HANDLER(exits)
{
    exit(3);
}

static __attribute__((noinline)) unsigned recurse(unsigned depth)
{
    volatile unsigned frame[16] = {depth};
    return rings ? 0 : recurse(depth + 1) + frame[0];
}

HANDLER(overflows)
{
    rings = recurse(0);
}

static void print(void *unused)
{
    (void)unused;
    puts("tick");
}

TEST(prints_within_a_line)
{
    CHECK_OK(tc_alarm_start(1000000, 0, print, NULL));
    printf("half a line");
    CHECK_OK(tc_alarm_start(0, 0, print, NULL));
    pause_for(2000000);
}

TEST(fault_outside_a_handler)
{
    CHECK_OK(tc_alarm_start(FAST, FAST, count, (void *)&rings));
    spin_for(&rings, 2);
    __asm__ volatile("unimp");
}

TEST(unhandled_cause)
{
    CHECK_OK(tc_alarm_start(FAST, FAST, count, (void *)&rings));
    CSR_SET(mie, 1 << SUPERVISOR_SOFTWARE);
    CSR_SET(mip, 1 << SUPERVISOR_SOFTWARE);
}

TEST(unhandled_source)
{
    enum { ENABLES = 0x2000 }; /* of context 0 */
    CHECK_OK(tc_plic_attach(uart_source(), count, (void *)&rings));
    CHECK_OK(tc_plic_attach(uart_source(), NULL, NULL));
    *(volatile uint32_t *)(tc_this_board.plic + ENABLES) = 1U << uart_source();
    uart_interrupts(true);
    pause_for(2000000);
}

/* The rest are for the checked build. */

static void hang(const tc_block *block)
{
    (void)block;
    for (;;)
        __asm__ volatile("");
}

TEST(hang_with_an_alarm)
{
    CHECK_OK(tc_alarm_start(FAST, FAST, count, (void *)&rings));
    CHECK_OK(probe_run(hang, 1, NO_ARGS));
}

static void start_a_storm(const tc_block *block)
{
    CSR_SET(mip, 1 << SUPERVISOR_SOFTWARE);
    hang(block);
}

TEST(hang_in_a_storm)
{
    CHECK_OK(tc_interrupt_attach(SUPERVISOR_SOFTWARE, count, (void *)&rings));
    CHECK_OK(probe_run(start_a_storm, 1, NO_ARGS));
}

static volatile char *heap_byte;

static void write_to_the_heap(const tc_block *block)
{
    (void)block;
    spin_for(&rings, 3);
    *heap_byte = 1;
}

TEST(raw_pointer_after_interrupts)
{
    heap_byte = malloc(1 << 16);
    heap_byte += 1 << 15;
    CHECK_OK(tc_alarm_start(FAST, FAST, count, (void *)&rings));
    CHECK_OK(probe_run(write_to_the_heap, 1, NO_ARGS));
}

/* Only the pointer's history tells that it has strayed, as it lands in the next tile. */
static void write_past_a_tile(const tc_block *block)
{
    (void)block;
    volatile int8_t *first = tc_tile_mutable_data(tc_scratch(TC_I8, 1, 64));
    volatile int8_t *second = tc_tile_mutable_data(tc_scratch(TC_I8, 1, 64));
    static volatile uint16_t distance;
    distance = (uint16_t)(second - first);
    spin_for(&rings, 3);
    first[distance] = 1;
}

TEST(stray_pointer_after_interrupts)
{
    CHECK_OK(tc_alarm_start(FAST, FAST, count, (void *)&rings));
    CHECK_OK(probe_run(write_past_a_tile, 1, NO_ARGS));
}
