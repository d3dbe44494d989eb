/* What a core may do that QEMU does not. The host's tests pick cases by name. */
#include <stdlib.h>

#include "../../selftest/runtime/probe.h"
#include "boot/csr.h"
#include "boot/machine.h"

/* QEMU gives all harts one VLEN, so this one claims another. */
enum { UNLIKE_HART = 3 };

unsigned __real_tc_features_vlen(void);
unsigned __wrap_tc_features_vlen(void)
{
    return __real_tc_features_vlen() * (tc_this_hart.id == UNLIKE_HART ? 2 : 1);
}

static volatile unsigned ticks;

static void tick(const tc_trap *interrupted)
{
    (void)interrupted;
    ticks++;
}

TEST(sound_vectors_suit_ibex)
{
    CHECK_INT(0, 0, CSR_READ(mtvec) % 256);
    CHECK(tc_timer_start(1, tick));
    CHECK_INT(0, 0, CSR_READ(mtvec) % 256);
    CSR_SET(mtvec, 1); /* The vectored mode, which is Ibex's only one. */
    for (ticks = 0; ticks < 3;)
        tc_worker_sleep();
    tc_timer_stop();
}

TEST(sound_probes_return)
{
    for (int i = 0; i < 2; i++)
        CHECK(!EXECUTES("unimp") && EXECUTES("nop"));
}

static _Thread_local _Alignas(256) char given[8] = {7};
static _Thread_local _Alignas(8192) char zeroed[8];
static volatile uintptr_t faults[TC_MAX_HARTS];

static void look_at_thread_locals(const tc_block *block)
{
    char *volatile first = given, *volatile second = zeroed;
    faults[block->index] =
        (uintptr_t)first % 256 + (uintptr_t)second % 8192 + (first[0]++ != 7) + (second[0]++ != 0);
}

TEST(sound_thread_locals_are_aligned)
{
    CHECK_OK(probe_run(look_at_thread_locals, tc_machine.workers, NO_ARGS));
    for (unsigned worker = 0; worker < tc_machine.workers; worker++)
        CHECK_INT(worker, 0, faults[worker]);
}

static volatile char *heap_byte;

static void write_to_the_heap(const tc_block *block)
{
    if (block->index == block->count - 1)
        *heap_byte = 1;
}

TEST(raw_pointer)
{
    char *room = malloc(1 << 16); /* Its middle is far from any that a coarse PMP leaves open. */
    heap_byte = room + (1 << 15);
    tc_status status = probe_run(write_to_the_heap, tc_machine.workers, NO_ARGS);
    free(room);
    CHECK_OK(status);
}
