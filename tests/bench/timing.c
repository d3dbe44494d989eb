/* Timing the workloads by the board's own clock. scripts/tilecore/timings.py reads the table. */
#include "timing.h"

#include <stdio.h>
#include <stdlib.h>

enum { FORMAT_VERSION = 1 };
/* The median of these is untouched by two that the system interrupts. */
enum { RUNS = 5 };
/* Additions to time for the core's speed: milliseconds, which any timer can measure. */
enum { CHAIN_ADDS = 256, CHAINS = 16384 };
/* Looks at the clock before it counts as stopped: a timer of 32 kHz ticks within far fewer. */
enum { MOST_LOOKS = 1 << 20 };

tc_time bench_began, bench_ended;

static uint64_t overhead; /* of reading the clock */
static uint64_t hz;

static int ascending(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static uint64_t median_ticks(void (*run)(const void *parameters), const void *parameters)
{
    uint64_t ticks[RUNS];
    for (int i = 0; i < RUNS; i++) {
        run(parameters);
        test_release();
        ticks[i] = bench_ended.ticks - bench_began.ticks;
    }
    qsort(ticks, RUNS, sizeof *ticks, ascending);
    return ticks[RUNS / 2] > overhead ? ticks[RUNS / 2] - overhead : 0;
}

static void do_nothing(const void *parameters)
{
    (void)parameters;
    BENCH_TWICE((void)0);
}

/* Each addition needs the one before, and so takes one cycle however wide the core is. */
static void add_in_a_chain(const void *parameters)
{
    uintptr_t sum = (uintptr_t)parameters;
    BENCH_BEGIN();
    for (int i = 0; i < CHAINS; i++)
        __asm__ volatile(".rept %1\nadd %0, %0, %0\n.endr" : "+r"(sum) : "i"(CHAIN_ADDS));
    BENCH_END();
}

/* The least that the clock is seen to advance by; 0 if it stands still. */
static uint64_t clock_step(void)
{
    uint64_t least = 0, last = tc_clock().ticks;
    for (int looks = 0, steps = 0; looks < MOST_LOOKS && steps < RUNS; looks++) {
        const uint64_t now = tc_clock().ticks;
        steps += now != last;
        if (now != last && (!least || now - last < least))
            least = now - last;
        last = now;
    }
    return least;
}

static const char *unit(void)
{
    return hz ? "ns" : "cycles";
}

static double in_units(uint64_t ticks)
{
    return hz ? (double)ticks * 1e9 / (double)hz : (double)ticks;
}

bool timing_begin(void)
{
    const tc_device_info *device = tc_device();
    const uint64_t step = clock_step();
    if (!step) {
        printf("%s has neither a cycle counter nor a timer that runs\n", device->board);
        return false;
    }
    hz = tc_clock().hz;
    overhead = median_ticks(do_nothing, NULL);
    printf("tilecore timings %d: VLEN %zu, %s copies, %zu KiB local, on %s\n", FORMAT_VERSION,
           device->vlen, device->copy_engine, device->local_bytes >> 10, device->board);
    if (hz)
        printf("The timer steps by %.0f ns, and the core runs at about %.0f MHz.\n", in_units(step),
               1e3 * CHAIN_ADDS * CHAINS / in_units(median_ticks(add_in_a_chain, NULL)));
    if (device->emulated)
        puts("This is an emulator, so these times mean nothing.");
    return true;
}

void timing_print_row(const workload *timed, unsigned steps)
{
    if (timed->harts > 1 && tc_use_workers(timed->harts) != TC_OK)
        test_skip("the device has too few workers");
    CHECK_OK(tc_use_workers(timed->harts));
    const uint64_t ticks = median_ticks(timed->run, timed->parameters);
    printf("%-44s %12.0f %s\n", timed->name, in_units(ticks) / steps, unit());
}

void timing_end(unsigned timed, unsigned failed)
{
    printf("end of timings: %u timed, %u failed\n", timed, failed);
}
