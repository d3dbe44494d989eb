/* Cases that end badly on purpose; the host's tests pick one at a time and read the result. */
#include <stdlib.h>

#include "../../selftest/runtime/probe.h"

TEST(wrong_value)
{
    CHECK_EXACT(5, 1.5, 2.5);
}

TEST(broken_guard)
{
    ((char *)test_tensor(TC_U8, TC_SHAPE(3)).data)[3] = 0;
}

static void trap_in_last_block(const tc_block *block)
{
    if (block->index == block->count - 1)
        *(volatile int *)(block->count * 8) = 1;
}

TEST(trap_in_kernel)
{
    CHECK_OK(probe_run(trap_in_last_block, 3, NO_ARGS));
}

static volatile size_t overflow_bytes;

/* Fills its frame from the lowest address up, and so starts far beyond the stack's foot. */
static __attribute__((noinline)) void fill_a_frame(void)
{
    volatile uint32_t words[overflow_bytes / 4];
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = (uint32_t)i;
}

static void fill_in_last_block(const tc_block *block)
{
    if (block->index == block->count - 1)
        fill_a_frame();
}

TEST(frame_of_160_kib_in_kernel)
{
    overflow_bytes = 160 << 10;
    CHECK_OK(probe_run(fill_in_last_block, 3, NO_ARGS));
}

TEST(frame_of_2_mib_on_host)
{
    overflow_bytes = 2 << 20;
    fill_a_frame();
}

TEST(frame_from_below_the_code)
{
    extern char _start[];
    overflow_bytes = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)_start + 4096;
    fill_a_frame();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static unsigned descend(volatile unsigned *depth)
{
    volatile unsigned deeper = *depth + 1;
    return deeper ? descend(&deeper) + deeper : 0;
}

static void descend_in_last_block(const tc_block *block)
{
    if (block->index == block->count - 1)
        descend(&(unsigned){0});
}

TEST(endless_recursion_in_kernel)
{
    CHECK_OK(probe_run(descend_in_last_block, 3, NO_ARGS));
}

TEST(never_ends)
{
    for (;;)
        __asm__ volatile("wfi");
}

TEST(status_256)
{
    exit(256);
}
