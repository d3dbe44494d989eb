/* What the boot layer offers the checker and the profiler, on whichever board this runs. */
#include <stdlib.h>

#include "boot/machine.h"
#include "harness.h"

static volatile unsigned ticks;
static volatile uintptr_t tick_pc;

/* Spoils what a C function may spoil. */
static void tick(const tc_trap *interrupted)
{
    tick_pc = interrupted->pc;
    ticks++;
    __asm__ volatile("li t0, -1\n li t1, -1\n li a5, -1" ::: "t0", "t1", "a5");
#ifdef __riscv_flen
    __asm__ volatile("fmv.w.x ft0, zero\n fsflagsi 31" ::: "ft0");
#endif
}

TEST(a_tick_leaves_the_interrupted_code_intact)
{
    ticks = 0;
    uintptr_t loop, sum;
    CHECK(tc_timer_start(1, tick));
    __asm__ volatile("vsetivli zero, 1, e32, m1, ta, ma\n vmv.v.i v1, 1\n"
                     "li t0, 2\n li t1, 4\n li a5, 8\n li %1, 16\n"
#ifdef __riscv_flen
                     "fmv.w.x ft0, %1\n fsflagsi 0\n"
#endif
                     "lla %0, 1f\n 1: lw %1, 0(%2)\n sltiu %1, %1, 3\n bnez %1, 1b\n"
#ifdef __riscv_flen
                     "fmv.x.w %1, ft0\n frflags t2\n sub %1, %1, t2\n addi %1, %1, -16\n"
#endif
                     "vmv.x.s t2, v1\n add %1, %1, t2\n"
                     "add %1, %1, t0\n add %1, %1, t1\n add %1, %1, a5"
                     : "=&r"(loop), "=&r"(sum)
                     : "r"(&ticks)
                     : "t0", "t1", "t2", "a5", "v1", "memory");
    tc_timer_stop();
    CHECK_INT(0, 15, sum);
    CHECK(tick_pc - loop + 4096 < 8192);
}

TEST(a_tick_reaches_a_sleeper_and_a_wake_up_is_no_trap)
{
    ticks = 0;
    CHECK(tc_timer_start(1, tick));
    tc_worker_wake(0);
    while (ticks < 3)
        tc_worker_sleep();
    tc_timer_stop();
}

static bool holds(tc_bounds bounds, const void *address)
{
    return bounds.start <= (uintptr_t)address && (uintptr_t)address < bounds.end;
}

TEST(bounds_hold_what_they_name)
{
    void *block = malloc(1);
    bool in_heap = holds(tc_heap_bounds(), block);
    free(block);
    CHECK(in_heap && !holds(tc_heap_bounds(), &in_heap));
    CHECK(holds(tc_stack_bounds(0), &in_heap));
    CHECK(tc_local_bounds(0).end - tc_local_bounds(0).start == tc_device()->local_bytes);
    CHECK(tc_stack_bounds(tc_machine.workers - 1).end <= tc_heap_bounds().start);
}

TEST(cycles_advance)
{
    uint64_t before = tc_cycles();
    test_random_tensor(TC_I8, TC_SHAPE(16), 0, 1);
    CHECK(tc_cycles() > before);
}
