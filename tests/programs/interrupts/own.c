/* Programs that set mtvec or mtimecmp by themselves, which the checker must leave to them. */
#include "common.h"

enum { CLINT_COMPARE = 0x4000 };
enum { LONGER_THAN_A_TICK = 300000 }; /* The watchdog's come 250 ms apart. */

static volatile unsigned rings, early_rings;
static volatile uint64_t due;

static void set_compare(uint64_t time)
{
    volatile uint32_t *compare =
        (volatile uint32_t *)(tc_this_board.clint + CLINT_COMPARE) + 2 * (size_t)tc_this_hart.id;
    compare[0] = UINT32_MAX;
    compare[1] = (uint32_t)(time >> 32);
    compare[0] = (uint32_t)time;
}

static __attribute__((used)) void ring(void)
{
    early_rings += tc_mode_time() < due;
    rings++;
    due = tc_mode_time() + ticks_in(FAST);
    set_compare(due);
}

#if __riscv_xlen == 64
#define EACH_REGISTER(move) EACH_REGISTER_(move "d")
#else
#define EACH_REGISTER(move) EACH_REGISTER_(move "w")
#endif
#define EACH_REGISTER_(instruction)                                                                \
    ".set place, 0\n .irp r, ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, "         \
    "a7\n" instruction " \\r, place(sp)\n .set place, place + 8\n .endr\n"
void own_vector(void);
/* clang-format off */
__asm__(".pushsection .text.own_vector, \"ax\"\n .balign 4\n own_vector:\n"
        "addi sp, sp, -128\n" EACH_REGISTER("s") "call ring\n"
        EACH_REGISTER("l") "addi sp, sp, 128\n mret\n .popsection");
/* clang-format on */

static void take_the_vector(void)
{
    CSR_WRITE(mtvec, own_vector);
    due = tc_mode_time() + ticks_in(FAST);
    set_compare(due);
    CSR_SET(mie, TIMER_INTERRUPT);
    CSR_SET(mstatus, STATUS_INTERRUPTS_ON);
}

static void do_nothing(const tc_block *block)
{
    (void)block;
}

static void await_rings(const tc_block *block)
{
    (void)block;
    spin_for(&rings, 3);
}

static void check_that_it_is_kept(void)
{
    CHECK_OK(probe_run(await_rings, 2 * (size_t)tc_machine.workers, NO_ARGS));
    spin_for(&rings, 3);
    CHECK(CSR_READ(mtvec) == (uintptr_t)own_vector && !early_rings);
    CHECK_FAILS(tc_alarm_start(1, 0, count, NULL), TC_ERROR_UNSUPPORTED, "its own trap vector");
}

TEST(own_vector_first)
{
    take_the_vector();
    check_that_it_is_kept();
}

TEST(own_vector_after_a_launch)
{
    CHECK_OK(probe_run(do_nothing, 1, NO_ARGS));
    CHECK(!CSR_READ(mie) && !(CSR_READ(mstatus) & STATUS_INTERRUPTS_ON));
    take_the_vector();
    check_that_it_is_kept();
}

static void take_it_in_a_kernel(const tc_block *block)
{
    (void)block;
    CSR_CLEAR(mstatus, STATUS_INTERRUPTS_ON);
    take_the_vector();
}

TEST(own_vector_in_a_kernel)
{
    CHECK_OK(probe_run(take_it_in_a_kernel, 1, NO_ARGS));
    spin_for(&rings, 3);
}

static void dawdle(const tc_block *block)
{
    (void)block;
    pause_for(LONGER_THAN_A_TICK);
}

TEST(own_timer_polled)
{
    due = tc_mode_time() + ticks_in(100000000);
    set_compare(due);
    CHECK_OK(probe_run(dawdle, 1, NO_ARGS));
    CHECK(tc_mode_due(tc_this_hart.id) == due && !(CSR_READ(mip) & TIMER_INTERRUPT));
}

static void poll_the_timer(const tc_block *block)
{
    (void)block;
    due = tc_mode_time() + ticks_in(FAST);
    set_compare(due);
    while (!(CSR_READ(mip) & TIMER_INTERRUPT)) {} // NOLINT(bugprone-infinite-loop)
}

TEST(own_timer_in_a_kernel)
{
    CHECK_OK(probe_run(poll_the_timer, 1, NO_ARGS));
    CHECK(tc_mode_due(tc_this_hart.id) == due);
}
