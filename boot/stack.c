/* Stack overflows, found with no instruction added to a function or a launch.
 *
 *   code | variables | local buffers | guard | ... hart 2 | hart 1 | hart 0 | heap
 *   ^^^^                               ^^^^^^^^^^^^^^^^^^ what PMP forbids hart 1 to write
 *
 * A frame that reaches past all the stacks below may spoil variables before it traps, so the report
 * uses none. Without PMP, a mark at the foot of each stack tells afterwards. */
#include <tilecore/platform.h>

#include "boot/boot.h"
#include "boot/mode.h"
#include "boot/steps.h"

extern char __code_start[], __code_end[], __data_start[], __data_source[];
extern char __guard_start[], __harts_start[], __stack_guard[];

/* The linker's number, through data because it lies too far from the pc. */
static const char *const volatile guard_is_wanted = __stack_guard;

#define MARK 0x5ac4f007U  /* any word that data is unlikely to hold */
enum { MARK_WORDS = 16 }; /* a line: more than the padding in a frame, which nothing writes */
enum { PAGE = 4096 };

static volatile uint32_t *foot_of(unsigned hart)
{
    return (volatile uint32_t *)((uintptr_t)__harts_start + hart * tc_layout.hart_bytes);
}

static uintptr_t own_foot(void)
{
    return (uintptr_t)__builtin_thread_pointer() - tc_layout.stack_bytes;
}

void tc_stacks_mark(void)
{
    for (unsigned hart = 0; hart < tc_layout.max_harts; hart++)
        for (unsigned i = 0; i < MARK_WORDS; i++)
            foot_of(hart)[i] = MARK;
}

static bool is_marked(const volatile uint32_t *foot)
{
    for (unsigned i = 0; i < MARK_WORDS; i++)
        if (foot[i] != MARK)
            return false;
    return true;
}

void tc_stack_guard(unsigned hart)
{
#ifdef TC_CHECK
    const bool checker_has_pmp = true;
#else
    const bool checker_has_pmp = false;
#endif
    if (checker_has_pmp || !guard_is_wanted)
        return;
    /* Code needs it only if it shares its memory with the stacks. Whole pages keep QEMU fast. */
    tc_bounds code = {0};
    if (&__data_source[0] == &__data_start[0])
        code = (tc_bounds){(uintptr_t)__code_start, (uintptr_t)__code_end / PAGE * PAGE};
    tc_mode_forbid_writes(code, (tc_bounds){(uintptr_t)__guard_start, (uintptr_t)foot_of(hart)});
}

/* `running` is the operator at work, if that is known. */
static __attribute__((noreturn)) void report(unsigned hart, const char *running)
{
#if TC_MAX_HARTS > 1
    static uint32_t claim; /* Whatever has overwritten it, it is not the mark. */
    if (__atomic_exchange_n(&claim, MARK, __ATOMIC_RELAXED) == MARK)
        tc_hart_park();
#endif
    tc_digits id, bytes;
    tc_boot_refuse((const char *const[]){
        "stack overflow on hart ", tc_decimal(id, hart), running ? ", in operator " : "",
        running ? running : "", ": it has ", tc_decimal(bytes, tc_layout.stack_bytes),
        " bytes. Raise STACK_KIB, or keep large arrays off the stack", NULL});
}

/* From the top down, since an overflow also wipes the marks of the stacks that it runs over. */
void tc_stacks_check(uintptr_t pointer)
{
    for (unsigned hart = 0; hart < tc_layout.max_harts; hart++) {
        /* A difference, as a large frame may take the pointer below address 0. */
        if ((uintptr_t)foot_of(hart) == own_foot() && (intptr_t)(pointer - own_foot()) < 0)
            report(hart, tc_running_operator(&(size_t){0}));
        if (!is_marked(foot_of(hart)))
            report(hart, NULL);
    }
}

void tc_stack_check_own(void)
{
    uintptr_t pointer = (uintptr_t)__builtin_frame_address(0);
    /* Further down, it may be a stack that the program has made for itself. */
    bool in_another = pointer >= (uintptr_t)__guard_start && pointer < own_foot();
    if (in_another || !is_marked((const volatile uint32_t *)own_foot()))
        tc_stacks_check(pointer);
}

__attribute__((destructor)) static void check_at_exit(void)
{
    tc_stacks_check(own_foot());
}
