/* The cycle counter where it works, and otherwise the timer. Since Linux 6.6, reading the counter
 * traps unless kernel.perf_user_access is 2. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "linux.h"

enum { NANOSECONDS = 1000000000 };

static bool has_counter;
static _Thread_local enum { UNREAD, CYCLES, TIMER } source;

static uint64_t read_timer(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS + (uint64_t)now.tv_nsec;
}

/* Firmware may leave the counter readable but stopped. Twice, as a move to another CPU would give
 * another value once. */
static bool try_counter(void)
{
    uint64_t readings[3];
    for (int i = 0; i < 3; i++) {
        readings[i] = tc_linux_cycles();
        read_timer(); /* to take some cycles */
    }
    return readings[0] != readings[1] && readings[1] != readings[2];
}

void tc_linux_choose_clock(void)
{
    const char *choice = getenv("TILECORE_CLOCK");
    if (!choice || !*choice)
        has_counter = tc_linux_try(try_counter);
    else if (strcmp(choice, "timer") != 0)
        tc_linux_refuse("TILECORE_CLOCK is '%s', and must be 'timer' or empty", choice);
}

/* Each CPU has its own counter, so the difference of two CPUs' readings means nothing. */
static bool stay_on_this_cpu(void)
{
    const int cpu = sched_getcpu();
    if (cpu < 0)
        return false;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    return sched_setaffinity(0, sizeof only, &only) == 0;
}

tc_time tc_linux_clock(void)
{
    if (source == UNREAD)
        source = has_counter && stay_on_this_cpu() ? CYCLES : TIMER;
    return source == CYCLES ? (tc_time){tc_linux_cycles(), 0}
                            : (tc_time){read_timer(), NANOSECONDS};
}

bool tc_linux_counts_cycles(void)
{
    return source == CYCLES;
}
