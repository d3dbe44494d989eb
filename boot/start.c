/* From reset to main(). The first hart sets up memory and takes a roll call of the others; the
 * lowest hart with a vector unit then becomes the host, the rest with one like it are workers, and
 * the others park. */
#include <picolibc.h>
#include <picotls.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tilecore/board.h>

#include "boot/boot.h"
#include "boot/csr.h"
#include "boot/features.h"
#include "boot/mode.h"
#include "boot/steps.h"

#pragma weak tc_image_verify

extern char __data_start[], __data_end[], __data_source[], __bss_start[], __bss_end[];
void __libc_init_array(void);
int main(int argc, char **argv);

enum { ANSWERED = 1 << 30 };
enum { SEVERAL_HARTS = TC_MAX_HARTS > 1 }; /* If not, a small ROM is spared the code for them. */
/* A hart answers within microseconds, but a busy host may keep an emulated one waiting for seconds.
 * Where there is no timer, the looks take about as long at 1 GHz. */
enum { PATIENCE_SECONDS = 5, PATIENCE_LOOKS = 1 << 29 };

tc_machine_info tc_machine;
_Thread_local tc_hart tc_this_hart;
static unsigned hart_features[TC_MAX_HARTS];
static unsigned hart_vlen[TC_MAX_HARTS];
static unsigned first_hart, roles_known;
static uint32_t silent_harts, unlike_harts;

static __attribute__((noinline)) void step(tc_step name, unsigned hart)
{
    if (tc_boot_step)
        tc_boot_step(name, hart);
}

static void set_up_memory(void)
{
    if (&__data_source[0] != &__data_start[0])
        memcpy(__data_start, __data_source, (uintptr_t)__data_end - (uintptr_t)__data_start);
    memset(__bss_start, 0, (uintptr_t)__bss_end - (uintptr_t)__bss_start);
}

/* Takes what the loader tells, and returns the harts to call. */
static uint32_t probe(const void *loader_data, unsigned entry)
{
    tc_board_facts facts = {0};
    if (TC_SUPERVISOR && entry == ENTRY_FIRST_BY_GO) {
        tc_arguments_keep_words((char *const *)loader_data + 1);
        loader_data = NULL;
    }
    if (tc_this_board.probe)
        tc_this_board.probe(&facts, loader_data);
    if (facts.memory_end)
        tc_heap_set_end(facts.memory_end);
    if (facts.command_line)
        tc_arguments_keep(facts.command_line);
    return (facts.harts ? facts.harts : tc_this_board.harts) &
           UINT32_MAX >> (32 - tc_layout.max_harts);
}

static bool answers_in_time(unsigned id, uint64_t deadline)
{
    for (unsigned looks = 0; !TC_OBSERVE(hart_features[id]); looks++) {
        if (tc_has_timer() ? tc_mode_time() >= deadline : looks == PATIENCE_LOOKS)
            return false;
        if (tc_has_timer())
            tc_worker_sleep();
    }
    return true;
}

static void call_the_roll(uint32_t harts)
{
    harts &= ~(1U << first_hart);
    if (!SEVERAL_HARTS || !harts)
        return;
    __asm__ volatile("fence iorw, iorw" ::: "memory"); /* They must find memory set up. */
    for (unsigned id = 0; id < TC_MAX_HARTS; id++) {
        if (!(harts >> id & 1))
            continue;
        step(STEP_START_HART, id);
        if (!tc_mode_start_hart(id))
            harts &= ~(1U << id);
    }

    uint64_t deadline = 0;
    if (tc_has_timer()) {
        uint64_t patience = (uint64_t)tc_this_board.timer_hz * PATIENCE_SECONDS;
        deadline = tc_mode_time() + patience;
        tc_mode_set_due(deadline);
        CSR_SET(MODE(ie), TIMER_INTERRUPT); /* It ends a sleep; with interrupts off, no more. */
    }
    for (unsigned id = 0; id < TC_MAX_HARTS; id++) {
        if (!(harts >> id & 1))
            continue;
        step(STEP_AWAIT_HART, id);
        if (!answers_in_time(id, deadline))
            silent_harts |= 1U << id;
    }
    CSR_CLEAR(MODE(ie), TIMER_INTERRUPT);
}

static void choose_workers(void)
{
    unsigned common = ~0U, fewest_missing = tc_features_needed;
    for (unsigned id = 0; id < TC_MAX_HARTS; id++) {
        unsigned features = silent_harts >> id & 1 ? 0 : TC_OBSERVE(hart_features[id]);
        unsigned missing = tc_features_needed & ~features;
        if (features & FEATURE_VECTOR)
            fewest_missing = missing;
        if (missing)
            continue;
        if (SEVERAL_HARTS && tc_machine.workers && hart_vlen[id] != tc_machine.vlen) {
            unlike_harts |= 1U << id; /* Plans size their tiles and scratch for one VLEN. */
            continue;
        }
        tc_machine.worker_hart[tc_machine.workers++] = (uint8_t)id;
        tc_machine.vlen = hart_vlen[id];
        common &= features;
    }
    if (!tc_machine.workers)
        tc_boot_refuse((const char *const[]){"this image was built for ", TC_ARCH, " and needs ",
                                             tc_feature_name(fewest_missing), ", which no hart has",
                                             silent_harts ? " of those that answered" : "", NULL});
    tc_machine.vector_f16 = common & FEATURE_VECTOR_F16;
}

static void announce_roles(void)
{
    TC_PUBLISH(roles_known, 1);
    for (unsigned id = 0; id < TC_MAX_HARTS; id++)
        if (SEVERAL_HARTS && hart_features[id] && id != first_hart)
            tc_hart_wake(id);
}

static void name_harts_left_out(void)
{
    for (unsigned id = 0; id < TC_MAX_HARTS; id++) {
        if (silent_harts >> id & 1)
            printf("tilecore: hart %u is left out: it did not answer\n", id);
        if (unlike_harts >> id & 1)
            printf("tilecore: hart %u is left out: its VLEN is %u, and the host's %zu\n", id,
                   hart_vlen[id], tc_machine.vlen);
    }
}

static __attribute__((noreturn)) void run_program(void)
{
    step(STEP_CONSTRUCTORS, tc_this_hart.id);
    if (SEVERAL_HARTS)
        name_harts_left_out();
    tc_start_runtime();
    __libc_init_array();
    int argc;
    char **argv = tc_arguments_split(&argc);
    step(STEP_MAIN, tc_this_hart.id);
    exit(main(argc, argv));
}

static __attribute__((noreturn)) void take_role(unsigned id)
{
    for (unsigned worker = 0; worker < tc_machine.workers; worker++) {
        if (tc_machine.worker_hart[worker] != id)
            continue;
        tc_this_hart.worker = worker;
        if (!SEVERAL_HARTS || worker == 0)
            run_program();
        tc_worker_serve();
    }
    tc_hart_park();
}

static void set_up_hart(unsigned id)
{
    _init_tls(__builtin_thread_pointer());
    tc_this_hart.id = id;
    tc_stack_guard(id);
    unsigned features = tc_features_enable();
    hart_vlen[id] = features & FEATURE_VECTOR ? tc_features_vlen() : 0;
    TC_PUBLISH(hart_features[id], features | ANSWERED);
}

static void start_first(unsigned id, const void *loader_data, unsigned entry)
{
    if (tc_image_verify) {
        step(STEP_VERIFY, id);
        tc_image_verify();
    }
    step(STEP_MEMORY, id);
    set_up_memory();
    tc_stacks_mark(); /* Again, as the board may have emptied its caches. */
    first_hart = id;
    step(STEP_EXTENSIONS, id);
    set_up_hart(id);
    step(STEP_PROBE, id);
    call_the_roll(probe(loader_data, entry));
    step(STEP_WORKERS, id);
    choose_workers();
    announce_roles();
}

static void start_later(unsigned id)
{
    if (!SEVERAL_HARTS)
        tc_hart_park();
    set_up_hart(id);
    tc_hart_wake(first_hart);
    while (!TC_OBSERVE(roles_known))
        tc_worker_sleep();
}

void tc_hart_start(unsigned id, const void *loader_data, unsigned entry)
{
    if (entry != ENTRY_LATER)
        tc_stacks_mark(); /* Or an early trap would pass for an overflow. */
    if (tc_this_board.start)
        tc_this_board.start(id);
    if (entry == ENTRY_LATER)
        start_later(id);
    else
        start_first(id, loader_data, entry);
    take_role(id);
}
