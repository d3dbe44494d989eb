/* Choosing a case, and those that show the machine or end badly. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cases.h"

static tc_status accept_all(const tc_call *call)
{
    (void)call;
    return TC_OK;
}

static tc_status on_every_worker(const tc_call *call, tc_tiling *tiling)
{
    (void)call;
    tiling->blocks = tc_device()->workers;
    return TC_OK;
}

void task_plan(task *t, tc_kernel *kernel, int number)
{
    *t = (task){.number = number};
    t->op = (tc_op){.name = "Task",
                    .infer = accept_all,
                    .tiling = on_every_worker,
                    .kernel = kernel,
                    .data = t};
    REQUIRE(tc_plan_init(&t->plan, &t->op, &(tc_args){0}, NULL) == TC_OK);
}

static int number; /* the program's second argument */

static void run(tc_kernel *kernel)
{
    task t;
    task_plan(&t, kernel, number);
    TC_MUST(tc_launch(&t.plan, NULL, NULL, 0));
    TC_MUST(tc_synchronize(NULL));
}

static unsigned workers_before_main;
static __attribute__((constructor(101))) void look_early(void)
{
    workers_before_main = tc_device()->workers;
}

static void device(void)
{
    const tc_device_info *d = tc_device();
    REQUIRE(workers_before_main == d->workers);
    printf("board=%s\nworkers=%u\nvlen=%zu\nlocal=%zu\ncopy=%s\nf16=%d\ncaches=%zu %u %zu\n",
           d->board, d->workers, d->vlen, d->local_bytes, d->copy_engine, tc_device_has(TC_F16),
           d->caches.l1_bytes, d->caches.l1_ways, d->caches.l2_bytes);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void meet(const tc_block *block)
{
    (void)block;
    tc_barrier();
}

/* Sleeps and launches give Linux its chances to move the thread. */
static void clock_readings(void)
{
    const double start = seconds();
    const tc_time first = tc_clock();
    tc_time last = first;
    for (int i = 0; i < 50; i++) {
        usleep(1000);
        run(meet);
        const tc_time now = tc_clock();
        REQUIRE(now.hz == first.hz && now.ticks > last.ticks &&
                now.ticks - last.ticks < 1ULL << 40);
        last = now;
    }
    const double outside = seconds() - start;
    cpu_set_t cpus;
    REQUIRE(sched_getaffinity(0, sizeof cpus, &cpus) == 0);
    printf("hz=%llu\nticks=%llu\nseconds=%.9f\ncpus=%d\n", (unsigned long long)first.hz,
           (unsigned long long)(last.ticks - first.ticks), outside, CPU_COUNT(&cpus));
}

static void store_to_nowhere(const tc_block *block)
{
    static volatile int *volatile nowhere = (int *)8;
    if ((int)block->index == number) {
        printf("last words");
        *nowhere = 1;
    }
}

static void crash(void)
{
    run(store_to_nowhere);
}

static tc_status plan_illegally(const tc_call *call)
{
    (void)call;
    __asm__ volatile("unimp");
    return TC_OK;
}

static void crash_planning(void)
{
    TC_MUST(tc_run(&(tc_op){.name = "Planner", .infer = plan_illegally}, &(tc_args){0}));
}

static __attribute__((noinline)) int descend(int kib) // NOLINT(misc-no-recursion)
{
    volatile char frame[1 << 10];
    frame[0] = 1;
    return kib == 1 ? frame[0] : descend(kib - 1) + frame[0];
}

static void use_12_mib(const tc_block *block)
{
    if ((int)block->index == number)
        printf("%d frames\n", descend(12 << 10));
}

static void deep(void)
{
    run(use_12_mib);
}

static void *call_deep(void *unused)
{
    deep();
    return unused;
}

static void deep_in_thread(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, &attributes, call_deep, NULL) == 0);
    pthread_join(thread, NULL);
}

static void must(void)
{
    TC_MUST(tc_synchronize((tc_stream *)&number));
}

static void leave(void)
{
    exit(number);
}

static void hang(void)
{
    (void)signal(SIGTERM, SIG_IGN);
    puts("hanging");
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
#define CASE(name)                                                                                 \
    {                                                                                              \
        #name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(device),      CASE(clock_readings), CASE(crash),  CASE(crash_planning),
                 CASE(deep),        CASE(deep_in_thread), CASE(must),   CASE(leave),
                 CASE(abort),       CASE(hang),           CASE(rivals), CASE(kept_message),
                 CASE(thread_exit), CASE(forks),          CASE(signals)};
    REQUIRE(argc > 1);
    number = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    size_t i = 0;
    while (strcmp(cases[i].name, argv[1]) != 0)
        REQUIRE(++i < sizeof cases / sizeof *cases);
    cases[i].run();
    puts("done");
    return 0;
}
