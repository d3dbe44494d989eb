/* What the cases share. One build serves both modes, so boot/csr.h names machine mode's registers.
 */
#ifndef TESTS_INTERRUPTS_COMMON_H
#define TESTS_INTERRUPTS_COMMON_H

#include <tilecore/board.h>
#include <tilecore/interrupt.h>

#include "../../selftest/runtime/probe.h"

#ifndef TC_SUPERVISOR
#define TC_SUPERVISOR 0
#endif
#include "boot/csr.h"
#include "boot/mode.h"

enum { FAST = 500 }; /* microseconds: often, yet far longer than QEMU takes for a handler */
enum { SUPERVISOR_SOFTWARE = 1 }; /* a cause that machine mode can raise by itself */

static inline bool in_machine_mode(void)
{
    return tc_this_board.clint;
}

static inline void needs_machine_mode(void)
{
    if (!in_machine_mode())
        test_skip("it needs machine mode");
}

static inline void count(void *counter)
{
    ++*(volatile unsigned *)counter;
}

/* Unlike tc_interrupt_wait, it lets the interrupts land in the caller's code. */
static inline void spin_for(const volatile unsigned *counter, unsigned more)
{
    for (const unsigned before = *counter; *counter - before < more;) {}
}

static inline uint64_t ticks_in(uint32_t microseconds)
{
    return (uint64_t)tc_this_board.timer_hz * microseconds / 1000000;
}

static inline void pause_for(uint32_t microseconds)
{
    for (const uint64_t end = tc_mode_time() + ticks_in(microseconds); tc_mode_time() < end;) {}
}

/* The console's UART interrupts, if asked to, whenever it could take a byte. */
static inline bool uart_is_sifive(void)
{
    return tc_this_board.console_address == 0x10010000;
}

static inline unsigned uart_source(void)
{
    return uart_is_sifive() ? 4 : 10;
}

static inline void uart_interrupts(bool on)
{
    enum { SIFIVE_TRANSMIT = 2, SIFIVE_ON_AND_MARK_AT_1 = 0x10001 };
    enum { SIFIVE_ENABLES = 4, SIFIVE_HAS_ROOM = 1, ENABLES_16550 = 1, HAS_ROOM_16550 = 2 };
    if (uart_is_sifive()) {
        volatile uint32_t *uart = (volatile uint32_t *)tc_this_board.console_address;
        uart[SIFIVE_TRANSMIT] = SIFIVE_ON_AND_MARK_AT_1;
        uart[SIFIVE_ENABLES] = on * SIFIVE_HAS_ROOM;
    } else {
        ((volatile uint8_t *)tc_this_board.console_address)[ENABLES_16550] = on * HAS_ROOM_16550;
    }
}

#endif
