/* Calls among the parts that serve interrupts. A program that takes none links none of them.
 *
 *   trap_entry.S  saves integers and floats   timer.c         the alarm, and the checker's tick
 *   interrupt.c   picks the handler           drivers/plic.c  a handler for each source
 *   handler.c     holds it to its rules       vector_state.S  saves the vector unit around it */
#ifndef BOOT_INTERRUPT_H
#define BOOT_INTERRUPT_H

#include <tilecore/interrupt.h>

#include "boot/boot.h"

typedef struct tc_callback {
    tc_handler *handler;
    void *argument;
} tc_callback;

/* trap_entry.S: the two vectors, and what the second calls. */
void tc_trap_entry(void);
void tc_interrupt_vector(void);
void tc_interrupt_serve(uintptr_t return_address, uintptr_t stack, uintptr_t frame);
void tc_interrupt_fault(uintptr_t return_address, uintptr_t stack, uintptr_t frame)
    __attribute__((noreturn));

/* vector_state.S */
void tc_call_keeping_vectors(tc_handler *handler, void *argument);

/* interrupt.c */
/* Whether the program has left the vector to us. */
bool tc_vector_is_ours(void);
/* Sets up this hart for the program's handlers, for good. `caller` is for the message. */
tc_status tc_interrupts_open(const char *caller);
bool tc_interrupts_are_open(void);
/* Sets our vector, and turns interrupts on or off once they are released. Returns how they were. */
bool tc_interrupts_switch(bool on);

/* timer.c. Returns false if nothing of ours is waiting for the timer. */
bool tc_timer_serve(const tc_trap *interrupted);

/* handler.c */
void tc_handlers_prepare(void);
void tc_handler_run(tc_callback callback);
/* Ends the program with a report that the running handler does this. */
void tc_handler_refuse(const char *deed) __attribute__((noreturn));
/* As tc_fail. A handler has no message of its own to set, so there it ends the program. */
tc_status tc_interrupt_fail(tc_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

#endif
