/* The platform-level interrupt controller, as the RISC-V PLIC specification lays it out. */
#include <stdio.h>
#include <tilecore/board.h>
#include <unistd.h>

#include "boot/interrupt.h"

enum { PRIORITIES = 0, ENABLES = 0x2000, CONTEXTS = 0x200000 };
enum { ENABLES_STEP = 0x80, CONTEXT_STEP = 0x1000 };
enum { THRESHOLD, CLAIM }; /* the words of a context */
/* For each hart. A table of all 1,023 would not fit a small part. */
enum { MOST_SOURCES = 16 };

typedef struct route {
    unsigned source; /* 0 if it is free */
    tc_callback callback;
} route;

static _Thread_local route routes[MOST_SOURCES];
static _Thread_local volatile uint32_t *enables, *context; /* null until the first source */
static _Thread_local unsigned claimed;

static route *route_of(unsigned source)
{
    for (route *r = routes; r < routes + MOST_SOURCES; r++)
        if (r->source == source)
            return r;
    return NULL;
}

static void complete(void)
{
    /* The device must be quiet by then, or it would be asked about again. */
    __asm__ volatile("fence iorw, iorw" ::: "memory");
    if (claimed)
        context[CLAIM] = claimed;
    claimed = 0;
}

static void serve(void *unused)
{
    (void)unused;
    claimed = context[CLAIM];
    if (!claimed) /* Another hart came first. */
        return;
    __asm__ volatile("fence iorw, iorw" ::: "memory"); /* Look at the device only from now on. */
    const route *r = route_of(claimed);
    if (!r) {
        tc_handler_abandon();
        tc_console_seize();
        printf("TRAP on hart %u: unhandled interrupt from source %u of the PLIC\n", tc_this_hart.id,
               claimed);
        _exit(TC_TRAP_STATUS);
    }
    tc_running_handler = r->callback.handler; /* for a report */
    r->callback.handler(r->callback.argument);
    complete();
}

/* Reset leaves the enables unspecified, and a loader may have set some. */
static void take_context(void)
{
    const unsigned hart = tc_this_hart.id;
    const uintptr_t number =
        tc_this_board.plic_context ? tc_this_board.plic_context(hart) : 2 * hart + TC_SUPERVISOR;
    enables = (volatile uint32_t *)(tc_this_board.plic + ENABLES + number * ENABLES_STEP);
    context = (volatile uint32_t *)(tc_this_board.plic + CONTEXTS + number * CONTEXT_STEP);
    for (unsigned word = 0; word <= tc_this_board.plic_sources / 32; word++)
        enables[word] = 0;
    context[THRESHOLD] = 0;
}

static void enable(unsigned source)
{
    volatile uint32_t *priority = (volatile uint32_t *)(tc_this_board.plic + PRIORITIES) + source;
    if (!context)
        take_context();
    enables[source / 32] |= 1U << source % 32;
    *priority = *priority ? *priority : 1; /* Zero means never. */
}

static void disable(unsigned source)
{
    if (source == claimed) /* A completion is ignored once its source is disabled. */
        complete();
    enables[source / 32] &= ~(1U << source % 32);
}

tc_status tc_plic_attach(unsigned source, tc_handler *handler, void *argument)
{
    if (!tc_this_board.plic)
        return tc_interrupt_fail(TC_ERROR_UNSUPPORTED, "%s: board %s names no PLIC", __func__,
                                 tc_this_board.name);
    if (!source || source > tc_this_board.plic_sources)
        return tc_interrupt_fail(TC_ERROR_ARGUMENT,
                                 "%s: the source is %u, and must be from 1 to %u", __func__, source,
                                 tc_this_board.plic_sources);
    tc_interrupts_hold();
    route *r = route_of(source);
    tc_status status = TC_OK;
    if (handler) {
        r = r ? r : route_of(0);
        status = !r ? tc_interrupt_fail(TC_ERROR_UNSUPPORTED, "%s: hart %u has %d sources already",
                                        __func__, tc_this_hart.id, MOST_SOURCES)
                    : tc_interrupt_attach(TC_INTERRUPT_EXTERNAL, serve, NULL);
    }
    if (r && status == TC_OK) {
        *r = (route){handler ? source : 0, {handler, argument}};
        (handler ? enable : disable)(source);
    }
    tc_interrupts_release();
    return status;
}
