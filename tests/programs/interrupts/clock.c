/* tc_clock on the boot code. It picks its source once, so each case needs a run of its own. */
#include "common.h"

enum { STOPS_CYCLES = 1 };

static void check_timer(void)
{
    const uint64_t before = tc_mode_time();
    const tc_time time = tc_clock();
    CHECK_INT(0, tc_this_board.timer_hz, time.hz);
    CHECK(before <= time.ticks && time.ticks <= tc_mode_time());
    pause_for(1000);
    CHECK(tc_clock().ticks - time.ticks >= ticks_in(1000));
}

static tc_time first_reading;

static void read_clock(void *counter)
{
    first_reading = tc_clock();
    count(counter);
}

TEST(clock_of_cycles)
{
    static volatile unsigned rings;
    const uint64_t before = tc_cycles();
    CHECK_OK(tc_alarm_start(0, 0, read_clock, (void *)&rings)); /* The probe is a handler's. */
    while (!rings)
        tc_interrupt_wait();
    const tc_time time = tc_clock();
    CHECK(!first_reading.hz && !time.hz);
    CHECK(before < first_reading.ticks && first_reading.ticks < time.ticks &&
          time.ticks < tc_cycles());
}

TEST(clock_whose_cycles_stand_still)
{
    CSR_SET(mcountinhibit, STOPS_CYCLES);
    check_timer();
}

/* The host's test runs this under firmware/strict_sbi.S. */
TEST(clock_without_cycles)
{
    check_timer();
}

TEST(clock_across_a_carry)
{
    enum { CLINT_TIME = 0xbff8, ROUNDS = 300, RUN_UP = 100 };
    volatile uint32_t *time = (volatile uint32_t *)(tc_this_board.clint + CLINT_TIME);
    CSR_SET(mcountinhibit, STOPS_CYCLES);
    for (uint32_t high = 0; high < ROUNDS; high++) {
        time[0] = 0;
        time[1] = high;
        time[0] = -(uint32_t)RUN_UP;
        const uint64_t start = (uint64_t)high << 32 | -(uint32_t)RUN_UP;
        uint64_t last = start;
        do {
            const uint64_t now = tc_clock().ticks;
            CHECK(now >= last && now - last < UINT32_MAX / 2); /* A torn one is 2^32 out. */
            last = now;
        } while (last < start + 2 * (uint64_t)RUN_UP);
    }
}
