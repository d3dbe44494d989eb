/* Programs that keep the rules. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common.h"

static volatile unsigned rings;
static volatile uint64_t rang_at;

static void note_time(void *counter)
{
    rang_at = tc_mode_time();
    count(counter);
}

TEST(sound_one_shot)
{
    rings = 0;
    const uint64_t before = tc_mode_time();
    CHECK_OK(tc_alarm_start(3000, 0, note_time, (void *)&rings));
    while (!rings)
        tc_interrupt_wait();
    CHECK(rang_at - before >= ticks_in(3000));
    pause_for(10000);
    CHECK_INT(0, 1, rings);
}

TEST(sound_wait_misses_no_handler)
{
    rings = 0;
    CHECK_OK(tc_alarm_start(0, 0, count, (void *)&rings));
    while (!rings) {}
    tc_interrupt_wait(); /* As if the handler had come between a test and the call. */
    CHECK_INT(0, 1, rings);
}

static void stop_at_the_fifth(void *counter)
{
    note_time(counter);
    if (rings == 5)
        tc_alarm_stop();
}

static void start_again(void *counter)
{
    TC_MUST(tc_alarm_start(2000, 2000, stop_at_the_fifth, counter));
}

TEST(sound_handlers_restart_and_stop_the_alarm)
{
    rings = 0;
    const uint64_t before = tc_mode_time();
    CHECK_OK(tc_alarm_start(1000, 10, start_again, (void *)&rings));
    while (rings < 5)
        tc_interrupt_wait();
    CHECK(rang_at - before >= ticks_in(1000 + 5 * 2000));
    pause_for(10000);
    CHECK_INT(0, 5, rings);
}

TEST(sound_holds_nest_and_missed_periods_are_dropped)
{
    needs_machine_mode();
    enum { PERIOD = 1237 };
    rings = 0;
    tc_interrupts_hold();
    tc_interrupts_hold();
    CHECK_OK(tc_alarm_start(0, PERIOD, count, (void *)&rings));
    const uint64_t first = tc_mode_due(tc_this_hart.id);
    tc_interrupts_release();
    pause_for(10 * PERIOD);
    const unsigned while_held = rings;
    while (!rings)
        tc_interrupt_wait();
    const uint64_t next = tc_mode_due(tc_this_hart.id);
    tc_alarm_stop();
    tc_interrupts_release();
    CHECK_INT(0, 0, while_held);
    CHECK(next - first > ticks_in(10 * PERIOD));
    CHECK_INT(0, 0, (next - first) % ticks_in(PERIOD));
}

static volatile unsigned handler_rounding;

static void spoil_registers(void *counter)
{
    __asm__ volatile(".irp r, t0, t1, t2, t3, t4, t5, t6, a1, a2, a3, a4, a5, a6, a7\n"
                     "li \\r, -1\n .endr" ::
                         : "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a1", "a2", "a3", "a4", "a5",
                           "a6", "a7");
    __asm__ volatile("vsetvli t0, zero, e32, m8, ta, ma\n csrwi vcsr, 2\n"
                     ".irp r, v0, v8, v16, v24\n vmv.v.i \\r, -1\n .endr" ::
                         : "t0", "vl", "vtype");
#ifdef __riscv_flen
    handler_rounding |= CSR_READ(frm);
    __asm__ volatile("fmv.w.x ft0, zero\n fmv.w.x fa7, zero\n fsflagsi 31\n fsrmi 1" ::
                         : "ft0", "fa7");
#endif
    count(counter);
}

/* QEMU never stops within an instruction, so this sets vstart as a core that did would leave it. */
TEST(sound_state_in_the_middle_of_a_vector_load)
{
    const uint8_t source[4] = {1, 2, 3, 4};
    uint8_t loaded[8] = {0};
    unsigned long integers, floats = 0, vector_control;
    rings = 0;
    CHECK_OK(tc_alarm_start(FAST, FAST, spoil_registers, (void *)&rings));
    __asm__ volatile(
        "vsetivli zero, 4, e8, m1, tu, mu\n vmv.v.i v31, 9\n csrwi vcsr, 5\n csrwi vstart, 2\n"
        "li t0, 1\n li t6, 2\n li a7, 4\n"
#ifdef __riscv_flen
        "fmv.w.x ft0, t6\n fmv.w.x fa7, a7\n fsflagsi 1\n fsrmi 2\n"
#endif
        "lw t1, 0(%[rings])\n 1: lw t2, 0(%[rings])\n sub t2, t2, t1\n sltiu t2, t2, 3\n"
        "bnez t2, 1b\n"
        "vle8.v v31, (%[source])\n vse8.v v31, (%[loaded])\n csrr %[control], vcsr\n"
#ifdef __riscv_flen
        "fmv.x.w t1, ft0\n fmv.x.w t2, fa7\n add t1, t1, t2\n fscsr t2, zero\n"
        "add %[floats], t1, t2\n"
#endif
        "add t0, t0, t6\n add %[integers], t0, a7"
        : [integers] "=&r"(integers), [floats] "+&r"(floats), [control] "=&r"(vector_control),
          "=m"(loaded)
        : [rings] "r"(&rings), [source] "r"(source), [loaded] "r"(loaded)
        : "t0", "t1", "t2", "t6", "a7", "v31", "vl", "vtype",
#ifdef __riscv_flen
          "ft0", "fa7",
#endif
          "memory");
    tc_alarm_stop();
    CHECK(memcmp(loaded, (const uint8_t[8]){9, 9, 3, 4}, sizeof loaded) == 0);
    CHECK_INT(0, 5, vector_control);
    CHECK_INT(0, 1 + 2 + 4, integers);
#ifdef __riscv_flen
    CHECK_INT(0, 2 + 4 + (2 << 5 | 1), floats);
#endif
    CHECK_INT(0, 0, handler_rounding);
}

/* As EXECUTES, in either mode. Once `*counter` has moved, it meets an illegal instruction. */
static bool probe_traps_after(const volatile unsigned *counter, unsigned before)
{
    unsigned trapped;
    __asm__ volatile("mv t2, tp\n lla t0, 2f\n li tp, 0\n li %0, 1\n"
                     "1: lw t1, 0(%1)\n beq t1, %2, 1b\n unimp\n li %0, 0\n 2: mv tp, t2"
                     : "=&r"(trapped)
                     : "r"(counter), "r"(before)
                     : "t0", "t1", "t2", "memory");
    return trapped;
}

static _Thread_local volatile unsigned own_rings;

static void probe_too(void *counter)
{
    own_rings += probe_traps_after(counter, rings + 1);
    count(counter);
}

TEST(sound_interrupts_in_probes_and_probes_in_handlers)
{
    rings = own_rings = 0;
    CHECK_OK(tc_alarm_start(FAST, FAST, probe_too, (void *)&rings));
    unsigned trapped = 0;
    for (unsigned i = 0; i < 5; i++)
        trapped += probe_traps_after(&rings, rings);
    tc_alarm_stop();
    CHECK_INT(0, 5, trapped);
    CHECK(rings >= 5 && own_rings == rings);
}

static char shared_text[64], *heap_text;
static volatile unsigned shared_rings;

/* All of it would be a fault in a kernel. */
static void use_shared_memory(void *counter)
{
    char frame[512];
    memset(frame, 'x', sizeof frame - shared_rings % 2);
    memcpy(shared_text, frame, sizeof shared_text - shared_rings % 2);
    memcpy(heap_text, shared_text, sizeof shared_text - shared_rings % 2);
    shared_rings++;
    spoil_registers(counter);
}

static void start_own_alarm(const tc_block *block)
{
    (void)block;
    own_rings = 0;
    TC_MUST(tc_alarm_start(FAST, 2 * FAST, use_shared_memory, (void *)&own_rings));
    spin_for(&own_rings, 2);
}

static void stop_own_alarm(const tc_block *block)
{
    (void)block;
    tc_alarm_stop();
}

TEST(sound_operators_on_workers_that_all_have_alarms)
{
    enum { COUNT = 3000 };
    const tc_tensor x = test_random_tensor(TC_I32, TC_SHAPE(COUNT), -1000, 1000),
                    y = test_random_tensor(TC_I32, TC_SHAPE(COUNT), -1000, 1000);
    tc_tensor z = test_tensor(TC_I32, TC_SHAPE(COUNT));
    heap_text = malloc(sizeof shared_text);
    CHECK_OK(probe_run(start_own_alarm, tc_machine.workers, NO_ARGS));
    for (const unsigned before = own_rings; own_rings - before < 30;) {
        memset(z.data, 0, COUNT * sizeof(int32_t));
        CHECK_OK(tc_run(&tc_op_mul, &(tc_args){.in = {&x, &y}, .out = {&z}}));
        for (size_t i = 0; i < COUNT; i++)
            if (((int32_t *)z.data)[i] != ((int32_t *)x.data)[i] * ((int32_t *)y.data)[i])
                FAIL("element %zu is wrong", i);
    }
    CHECK_OK(probe_run(stop_own_alarm, tc_machine.workers, NO_ARGS));
    CHECK(heap_text[0] == 'x');
    free(heap_text);
}

static void outlast_the_host(const tc_block *block)
{
    if (block->index == block->count - 1)
        spin_for(&rings, 10);
}

TEST(sound_host_serves_interrupts_while_it_waits_for_workers)
{
    CHECK_OK(tc_alarm_start(FAST, FAST, count, (void *)&rings));
    CHECK_OK(probe_run(outlast_the_host, tc_machine.workers, NO_ARGS));
    tc_alarm_stop();
}

/* A kernel at the checker's limit of 29/32, where a handler must still find room. */
static __attribute__((noinline)) unsigned descend(uintptr_t floor)
{
    volatile unsigned frame[8] = {0};
    if ((uintptr_t)frame > floor)
        return descend(floor) + frame[0];
    spin_for(&own_rings, 2);
    return 0;
}

static void fill_the_stack(const tc_block *block)
{
    (void)block;
    const tc_bounds stack = tc_stack_bounds(tc_this_hart.worker);
    const size_t handler_bytes = 4 * tc_machine.vlen + 1536; /* with use_shared_memory's frame */
    descend(stack.start + MAX((stack.end - stack.start) * 3 / 32, handler_bytes) + 256);
}

TEST(sound_handler_below_a_deep_kernel)
{
    heap_text = malloc(sizeof shared_text);
    CHECK_OK(tc_alarm_start(FAST, FAST, use_shared_memory, (void *)&own_rings));
    CHECK_OK(probe_run(fill_the_stack, 1, NO_ARGS));
    tc_alarm_stop();
    free(heap_text);
}

static void quieten_uart(void *counter)
{
    uart_interrupts(false);
    count(counter);
}

static void quieten_and_detach(void *counter)
{
    quieten_uart(counter);
    TC_MUST(tc_plic_attach(uart_source(), NULL, NULL));
}

static void take_the_uart(const tc_block *block)
{
    if (block->index != block->count - 1)
        return;
    own_rings = 0;
    /* Each round works only if the one before was completed. */
    for (unsigned round = 0; round < 4; round++) {
        TC_MUST(tc_plic_attach(uart_source(), round % 2 ? quieten_and_detach : quieten_uart,
                               (void *)&own_rings));
        const unsigned before = own_rings;
        uart_interrupts(true);
        while (own_rings == before) {}
    }
}

TEST(sound_device_on_the_host_and_on_a_worker)
{
    CHECK_OK(probe_run(take_the_uart, 1, NO_ARGS));
    CHECK(own_rings >= 4);
    CHECK_OK(probe_run(take_the_uart, tc_machine.workers, NO_ARGS));
}

static void lower(void *bit)
{
    CSR_CLEAR(mip, bit);
    rings += (uintptr_t)bit % 251; /* It tells which handler has run. */
}

/* These are causes that QEMU lets machine mode raise. */
TEST(sound_causes_in_direct_and_vectored_mode)
{
    needs_machine_mode();
    static const unsigned causes[] = {SUPERVISOR_SOFTWARE, 5, 9};
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        CHECK_OK(tc_interrupt_attach(causes[i], lower, (void *)(1UL << causes[i])));
    CHECK_INT(0, 0, CSR_READ(mtvec) % 256);
    for (unsigned vectored = 0; vectored < 2; vectored++) {
        CSR_SET(mtvec, vectored); /* It is Ibex's only mode. */
        for (size_t i = 0; i < COUNT_OF(causes); i++) {
            rings = 0;
            CSR_SET(mip, 1UL << causes[i]);
            CHECK_INT(causes[i], (1UL << causes[i]) % 251, rings);
        }
    }
    CHECK_OK(probe_run(take_the_uart, 1, NO_ARGS));
    CSR_CLEAR(mtvec, VECTOR_MODE);
    rings = 0;
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        CHECK_OK(tc_interrupt_attach(causes[i], NULL, NULL));
        CSR_SET(mip, 1UL << causes[i]);
        CSR_CLEAR(mip, 1UL << causes[i]);
    }
    CHECK_INT(0, 0, rings);
}

/* The rest cannot be raised, so read where their words lead, as short forward `jal zero`s. */
TEST(sound_vector_has_a_word_for_every_cause)
{
    CHECK_OK(tc_alarm_start(FAST, 0, count, (void *)&rings));
    tc_alarm_stop();
    const uint32_t *words = (const uint32_t *)tc_trap_vector();
    for (size_t cause = 0; cause < __riscv_xlen; cause++) {
        const uint32_t word = words[cause];
        const bool is_entry = (uintptr_t)&words[cause] == (uintptr_t)tc_interrupt_entry;
        CHECK(is_entry || ((word & 0x801fffff) == 0x6f && (uintptr_t)&words[cause] + (word >> 20) ==
                                                              (uintptr_t)tc_interrupt_entry));
    }
}

static void print(void *counter)
{
    printf("a handler prints %d\n", 7);
    count(counter);
}

TEST(sound_printing)
{
    rings = 0;
    CHECK_OK(tc_alarm_start(0, 0, print, (void *)&rings));
    while (!rings)
        tc_interrupt_wait();
}

TEST(sound_refusals)
{
    const unsigned timer = in_machine_mode() ? 7 : 5, software = in_machine_mode() ? 3 : 1;
    CHECK_FAILS(tc_alarm_start(1, 1, NULL, NULL), TC_ERROR_ARGUMENT, "the handler is null");
    CHECK_FAILS(tc_interrupt_attach(timer, count, NULL), TC_ERROR_ARGUMENT, "use tc_alarm_start");
    CHECK_FAILS(tc_interrupt_attach(software, count, NULL), TC_ERROR_ARGUMENT, "wakes");
    CHECK_FAILS(tc_interrupt_attach(__riscv_xlen, count, NULL), TC_ERROR_ARGUMENT, "must be below");
    CHECK_FAILS(tc_interrupt_attach(4, count, NULL), TC_ERROR_UNSUPPORTED, "with cause 4");
    CHECK_FAILS(tc_plic_attach(0, count, NULL), TC_ERROR_ARGUMENT, "must be from 1 to");
    CHECK_FAILS(tc_plic_attach(96, count, NULL), TC_ERROR_ARGUMENT, "the source is 96");
    enum { FIRST = 12, MOST = 16 }; /* sources with no device that is at work */
    for (unsigned i = 0; i < MOST; i++)
        CHECK_OK(tc_plic_attach(FIRST + i, count, (void *)&rings));
    CHECK_FAILS(tc_plic_attach(FIRST + MOST, count, NULL), TC_ERROR_UNSUPPORTED, "16 sources");
    for (unsigned i = 0; i <= MOST; i++)
        CHECK_OK(tc_plic_attach(FIRST + i, NULL, NULL));
}
