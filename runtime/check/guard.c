/* Hardware's part: PMP keeps kernel code out of the heap, and off the end of its stack.
 *
 * Kernels run in machine mode, which PMP ignores, but with mstatus.MPRV set, which makes their
 * loads and stores a user's. The first entry that matches an address decides:
 *
 *   0        the foot of the stack                      denied
 *   1, 2     as much of the local buffer as is taken    read, write
 *   3 ...    pairs: what describes the call             read; with views, its tensors too, and
 * write last 3   the heap, local buffers included           denied; then all else is allowed */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "boot/csr.h"
#include "runtime/check/launch.h"

enum { STACK_ENTRY = 0, LOCAL_ENTRY = 1, WINDOW_ENTRY = 3, FIXED_ENTRIES = 6, MOST_ENTRIES = 16 };
enum { LOAD_FAULT = 5, STORE_FAULT = 7 };

_Thread_local unsigned long tc_guard_bit;
/* For stack.S. A handler may stop a kernel that is at its limit, and is free of the guard. */
uint32_t tc_stack_room = UINT32_MAX, tc_handler_stack_room;

static size_t stack_foot_bytes;
static unsigned host_entries;          /* for which windows are chosen */
static _Thread_local unsigned entries; /* 0 on a hart that goes unguarded */
static _Thread_local uintptr_t grain;
static _Thread_local bool surveyed, caches_rights;
static _Thread_local unsigned windows_open;

static void set_register(unsigned entry, unsigned long value)
{
#define CASE(n)                                                                                    \
    case n:                                                                                        \
        CSR_WRITE(pmpaddr##n, value);                                                              \
        break;
    /* NOLINTBEGIN(bugprone-branch-clone): each case names another register. */
    /* clang-format off */
    switch (entry) {
        CASE(0) CASE(1) CASE(2)  CASE(3)  CASE(4)  CASE(5)  CASE(6)  CASE(7)
        CASE(8) CASE(9) CASE(10) CASE(11) CASE(12) CASE(13) CASE(14) CASE(15)
    default:
        break;
    }
    /* clang-format on */
    /* NOLINTEND(bugprone-branch-clone) */
}

static void set_address(unsigned entry, uintptr_t address)
{
    set_register(entry, address >> 2);
}

static void set_range(unsigned entry, tc_bounds range)
{
    set_address(entry, tc_round_down(range.start, grain));
    set_address(entry + 1, tc_round_up(range.end, grain));
}

/* A core with paging may keep old rights in its TLB until this. */
static void apply_changes(void)
{
    if (caches_rights)
        __asm__ volatile("sfence.vma" ::: "memory");
}

static void set_rights(const uint8_t rights[MOST_ENTRIES])
{
    unsigned long words[MOST_ENTRIES / sizeof(long)];
    memcpy(words, rights, sizeof words);
    CSR_WRITE(pmpcfg0, words[0]);
#if __riscv_xlen == 32
    CSR_WRITE(pmpcfg1, words[1]);
    if (entries == MOST_ENTRIES)
        CSR_WRITE(pmpcfg3, words[3]);
#endif
    if (entries == MOST_ENTRIES)
        CSR_WRITE(pmpcfg2, words[8 / sizeof(long)]);
}

static tc_bounds stack_foot(void)
{
    uintptr_t start = tc_round_up(tc_stack_bounds(tc_this_hart.worker).start, stack_foot_bytes);
    return (tc_bounds){start, start + stack_foot_bytes};
}

static void program_rights(unsigned windows)
{
    uint8_t rights[MOST_ENTRIES] = {[LOCAL_ENTRY + 1] = PMP_TOP_OF_RANGE | PMP_READ | PMP_WRITE};
    rights[STACK_ENTRY] = stack_foot_bytes >= 2 * grain ? PMP_POWER_OF_TWO : 0;
    for (unsigned i = 0; i < windows; i++)
        rights[WINDOW_ENTRY + 2 * i + 1] =
            PMP_TOP_OF_RANGE | PMP_READ | (tc_engine.views ? PMP_WRITE : 0);
    rights[entries - 2] = PMP_TOP_OF_RANGE;
    rights[entries - 1] = PMP_POWER_OF_TWO | PMP_READ | PMP_WRITE | PMP_EXECUTE;
    set_rights(rights);
    windows_open = windows;
}

static void program_fixed_entries(void)
{
    tc_bounds heap = tc_heap_bounds();
    set_address(STACK_ENTRY, stack_foot().start + stack_foot_bytes / 2 - 1);
    set_range(entries - 3,
              (tc_bounds){tc_round_up(heap.start, grain), tc_round_down(heap.end, grain)});
    set_register(entries - 1, ~0UL); /* All of memory. */
    program_rights(0);
}

/* How many entries this hart has for the guard: 0, 8 or 16. */
static unsigned count_entries(void)
{
    if (!tc_has_pmp())
        return 0;
    return EXECUTES("li t1, -1\n csrw pmpaddr15, t1") && CSR_READ(pmpaddr15) ? MOST_ENTRIES : 8;
}

__attribute__((constructor(101))) static void survey(void)
{
    tc_bounds stack = tc_stack_bounds(0);
    size_t stack_bytes = stack.end - stack.start;
    stack_foot_bytes = (size_t)1 << (31 - __builtin_clz((uint32_t)stack_bytes / 32));
    /* Aligning the foot may lose its size again, and as much is left for the runtime's frames. */
    tc_stack_room = (uint32_t)(stack_bytes - 3 * stack_foot_bytes);
    tc_handler_stack_room = (uint32_t)(stack_bytes - stack_foot_bytes);
    host_entries = count_entries();
    if (!host_entries)
        puts(
            "tilecore: raw pointers go unchecked: that needs machine and user mode, and 8 free PMP "
            "entries");
}

void tc_guard_prepare(void)
{
    if (surveyed || !host_entries)
        return;
    surveyed = true;
    if (count_entries() < host_entries) {
        printf("tilecore: raw pointers go unchecked on hart %u: it has less PMP than the host\n",
               tc_this_hart.id);
        return;
    }
    entries = host_entries;
    caches_rights = EXECUTES("sfence.vma");
    set_rights(
        (const uint8_t[MOST_ENTRIES]){0}); /* The grain shows only in an entry that is off. */
    CSR_WRITE(pmpaddr7, ~0UL);
    grain = (uintptr_t)4 << __builtin_ctzl(CSR_READ(pmpaddr7));
    program_fixed_entries();
}

void tc_guard_enter(void)
{
    if (!entries || tc_this_worker.call->op->by_address)
        return;
    const tc_audit *audit = tc_this_worker.job->audit;
    for (unsigned i = 0; i < audit->window_count; i++)
        set_range(WINDOW_ENTRY + 2 * i, audit->windows[i]);
    if (windows_open != audit->window_count)
        program_rights(audit->window_count);
    apply_changes();
    tc_guard_bit = STATUS_MPRV;
    CSR_CLEAR(mstatus, STATUS_MPP);
    CSR_SET(mstatus, STATUS_MPRV);
}

void tc_guard_leave(void)
{
    tc_guard_lift();
    tc_guard_bit = 0;
}

void tc_guard_allow_local(tc_bounds bytes)
{
    if (!entries)
        return;
    set_range(LOCAL_ENTRY, bytes);
    apply_changes();
}

/* With more windows than entries, the nearest two become one, and the bytes between go unguarded.
 */
static void join_nearest(tc_audit *audit)
{
    tc_bounds *w = audit->windows, *nearest = w, *last = w + --audit->window_count;
    for (; w < last; w++)
        if ((intptr_t)(w[1].start - w->end) < (intptr_t)(nearest[1].start - nearest->end))
            nearest = w;
    nearest->end = MAX(nearest->end, nearest[1].end);
    memmove(nearest + 1, nearest + 2, (size_t)(last - nearest - 1) * sizeof *w);
}

static void add_window(tc_audit *audit, const void *object, size_t bytes)
{
    uintptr_t start = (uintptr_t)object;
    if (!bytes || !tc_bounds_hold(tc_heap_bounds(), start))
        return;
    tc_bounds *w = audit->windows + audit->window_count++;
    for (; w > audit->windows && w[-1].start > start; w--)
        w[0] = w[-1];
    /* libc reads strings by the word. */
    *w = (tc_bounds){tc_round_down(start, 8), tc_round_up(start + bytes, 8)};
    if (audit->window_count > (host_entries - FIXED_ENTRIES) / 2)
        join_nearest(audit);
}

static void add_string(tc_audit *audit, const char *text)
{
    if (text)
        add_window(audit, text, strlen(text) + 1);
}

static void add_attribute(tc_audit *audit, const tc_attr *attr)
{
    static const uint8_t item_bytes[] = {
        [TC_ATTR_BOOL_LIST] = 1,  [TC_ATTR_INT32_LIST] = 4,  [TC_ATTR_INT64_LIST] = 8,
        [TC_ATTR_FLOAT_LIST] = 4, [TC_ATTR_DOUBLE_LIST] = 8, [TC_ATTR_STRING_LIST] = sizeof(char *),
    };
    add_string(audit, attr->name);
    if (attr->type == TC_ATTR_STRING)
        add_string(audit, attr->value.string);
    add_window(audit, attr->value.list, attr->count * item_bytes[attr->type]);
    for (size_t i = 0; attr->type == TC_ATTR_STRING_LIST && i < attr->count; i++)
        add_string(audit, ((const char *const *)attr->value.list)[i]);
}

void tc_guard_find_windows(tc_audit *audit)
{
    if (!host_entries)
        return;
    const tc_call *call = &audit->job->binding->call;
    add_window(audit, audit->job->plan, sizeof(tc_plan));
    add_window(audit, call->op, sizeof *call->op);
    for (const tc_area *area = audit->areas; area < audit->areas + audit->area_count; area++) {
        add_window(audit, area->tensor, sizeof(tc_tensor));
        if (tc_engine.views)
            add_window(audit, (void *)area->extent.start, area->extent.end - area->extent.start);
    }
    const tc_attr *attrs = call->args.attrs;
    size_t count = 0;
    for (; attrs && attrs[count].name; count++)
        add_attribute(audit, &attrs[count]);
    add_window(audit, attrs, (count + 1) * sizeof *attrs);
}

/* Reports an access to the heap, by what it hit. */
static void report_access(tc_bounds bytes, const char *verb, const tc_trace *at)
{
    tc_finding finding = {TC_FAULT_RAW_GLOBAL, {.buffer = "the heap"}, .at = at};
    if (tc_local_place(bytes, &finding.place)) {
        bool own = tc_local_is_own(bytes.start);
        finding.fault = own ? TC_FAULT_TILE_BOUNDS : TC_FAULT_FOREIGN_LOCAL;
        tc_report(&finding, "%s %s", verb,
                  own ? "local memory that the block has not taken"
                      : "another hart's local buffer");
    }
    const tc_audit *audit = tc_this_worker.job->audit;
    for (size_t i = 0; i < audit->area_count; i++)
        if (tc_bounds_hold(audit->areas[i].extent, bytes.start))
            finding.place = tc_area_place(&audit->areas[i], bytes);
    tc_report(&finding, "%s global memory at %p directly", verb, (void *)bytes.start);
}

void tc_guard_check_address(tc_bounds bytes)
{
    if (tc_bounds_hold(tc_heap_bounds(), bytes.start))
        report_access(bytes, "a tile points into", NULL);
}

void tc_trap_explain(const tc_trap *trap)
{
    tc_trace at; /* First, before deeper calls overwrite more of the old stack. */
    tc_trace_from(&at, trap->pc, trap->return_address, trap->frame);
    bool denied = tc_guard_bit && !tc_running_handler &&
                  (trap->cause == LOAD_FAULT || trap->cause == STORE_FAULT);
    tc_guard_leave();
    tc_bounds stack = tc_stack_bounds(tc_this_hart.worker);
    size_t used = stack.end - trap->stack;
    const uint32_t room = tc_running_handler ? tc_handler_stack_room : tc_stack_room;
    if (trap->stack < stack.end && used > room)
        tc_report(&(tc_finding){TC_FAULT_STACK, {.buffer = "the stack"}, .at = &at},
                  "needs %zu bytes of stack, and a checked %s may use %lu of the %zu", used,
                  tc_running_handler ? "handler" : "kernel", (unsigned long)room,
                  (size_t)(stack.end - stack.start));
    if (denied && tc_bounds_hold(tc_heap_bounds(), trap->address))
        report_access((tc_bounds){trap->address, trap->address + 1},
                      trap->cause == LOAD_FAULT ? "a pointer reads" : "a pointer writes", &at);
    tc_source source = tc_source_of(&at);
    if (source.line)
        printf("%s:%u: trapped\n", source.file, source.line);
}
