/* Timer and device interrupts, for programs on tilecore's boot code. Each call concerns the hart
 * that makes it: the host in main(), or a worker in a kernel. docs/boards.md has an example. */
#ifndef TILECORE_INTERRUPT_H
#define TILECORE_INTERRUPT_H

#include <tilecore/status.h>

TC_BEGIN_DECLS

/* Runs on the stack of the code that it stops, with interrupts off. It may use any register,
 * memcpy, tc_clock and this header, and may print unless that code is in the middle of a line. It
 * must not use malloc or the rest of tilecore: a report would end the program. */
typedef void tc_handler(void *argument);

/* Calls `handler` after `delay`, and then each `period` unless that is 0. Both are in microseconds.
 * Periods do not drift, and any that are missed are dropped. It replaces the hart's last alarm. */
tc_status tc_alarm_start(uint32_t delay, uint32_t period, tc_handler *handler, void *argument);
void tc_alarm_stop(void);

/* Calls `handler` for a source of the board's PLIC, which tilecore enables, claims and completes.
 * The handler must quieten the device. A null one disables the source. */
tc_status tc_plic_attach(unsigned source, tc_handler *handler, void *argument);

/* The same for one of the core's own interrupts, by its number in mcause or scause. The timer's and
 * the software interrupt are tilecore's. Take the external one only in place of tc_plic_attach. */
tc_status tc_interrupt_attach(unsigned cause, tc_handler *handler, void *argument);
enum { TC_INTERRUPT_EXTERNAL = 11 }; /* in supervisor mode too, where it stands for 9 */

/* No handler runs between the two. They nest. */
void tc_interrupts_hold(void);
void tc_interrupts_release(void);

/* Sleeps, unless a handler has run since the last call: `while (!ready) tc_interrupt_wait();`
 * misses none. It may also return early. Handlers run in it, even if interrupts are held. */
void tc_interrupt_wait(void);

TC_END_DECLS
#endif
