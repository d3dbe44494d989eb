/* Running a program's interrupt handler, and holding it to its rules. Each check stands in for a
 * function pointer once there is a handler, so that other programs pay nothing for it. */
#include <stdarg.h>
#include <stdio.h>
#include <tilecore/detail/interloper.h>
#include <unistd.h>

#include "boot/console.h"
#include "boot/interrupt.h"

_Thread_local tc_handler *tc_running_handler;

static _Thread_local struct {
    tc_handler *last_handler;
    bool mid_line;      /* the console has text of this hart's that it has not finished sending */
    bool stopped_print; /* the running handler came at such a time */
} hart;

static struct {
    int (*put)(char byte, FILE *file);
    int (*get)(FILE *file);
    int (*flush)(FILE *file);
} plain;

void tc_handler_abandon(void)
{
    hart.stopped_print = false;
    tc_this_hart.take_lock = NULL;
}

void tc_handler_refuse(const char *deed)
{
    tc_handler_abandon();
    tc_console_seize();
    printf("TRAP on hart %u: the interrupt handler at %p %s\n", tc_this_hart.id,
           (void *)(tc_running_handler ? tc_running_handler : hart.last_handler), deed);
    _exit(TC_TRAP_STATUS);
}

tc_status tc_interrupt_fail(tc_status status, const char *format, ...)
{
    char text[128] = "has failed: ";
    const size_t lead = tc_running_handler ? sizeof "has failed: " - 1 : 0;
    va_list values;
    va_start(values, format);
    vsnprintf(text + lead, sizeof text - lead, format, values);
    va_end(values);
    if (tc_running_handler)
        tc_handler_refuse(text);
    return tc_fail(status, "%s", text);
}

static void check_console(void)
{
    if (hart.stopped_print)
        tc_handler_refuse("prints while the code that it stopped is printing; hold interrupts "
                          "around that code, or print outside the handler");
    __atomic_thread_fence(__ATOMIC_ACQUIRE); /* Another hart may just have filled `plain`. */
}

static int checked_put(char byte, FILE *file)
{
    check_console();
    hart.mid_line = true;
    const int result = plain.put(byte, file);
    hart.mid_line = byte != '\n';
    return result;
}

static int checked_flush(FILE *file)
{
    check_console();
    const int result = plain.flush(file);
    hart.mid_line = false;
    return result;
}

static int checked_get(FILE *file)
{
    checked_flush(file);
    return plain.get(file);
}

static bool checked_enter(void)
{
    if (tc_running_handler)
        tc_handler_refuse("calls tilecore, of which it may use only tilecore/interrupt.h");
    return true;
}

static void leave(void) {}

/* The locks let their holder in again, so a handler could not be kept out of a busy malloc. */
static void checked_take_lock(tc_lock *lock)
{
    if (lock != &tc_console_lock)
        tc_handler_refuse("takes the C library's lock, as malloc, free and atexit's list do");
    check_console();
    tc_this_hart.take_lock = NULL;
    tc_lock_take(lock);
    tc_this_hart.take_lock = checked_take_lock;
}

void tc_handlers_prepare(void)
{
    fflush(stdout); /* `mid_line` knows nothing of what came before. */
    tc_lock_take(&tc_console_lock);
    if (!plain.put) {
        plain.put = stdout->put, plain.get = stdout->get, plain.flush = stdout->flush;
        TC_PUBLISH(stdout->put, checked_put);
        TC_PUBLISH(stdout->get, checked_get);
        TC_PUBLISH(stdout->flush, checked_flush);
        tc_interlopers_expect(checked_enter, leave);
    }
    tc_lock_release(&tc_console_lock);
}

static bool holds_console(void)
{
    return TC_MAX_HARTS > 1 ? TC_OBSERVE(tc_console_lock.holder) == tc_this_hart.id + 1
                            : tc_console_lock.depth > 0;
}

void tc_handler_run(tc_callback callback)
{
    const tc_displaced displaced = tc_interloper_begin();
    hart.stopped_print = hart.mid_line || holds_console();
    tc_this_hart.take_lock = checked_take_lock;
    tc_running_handler = callback.handler;
    tc_call_keeping_vectors(callback.handler, callback.argument);
    if (hart.mid_line && !hart.stopped_print)
        fflush(stdout); /* Or the next handler would take it for the stopped code's line. */
    hart.last_handler = tc_running_handler;
    tc_running_handler = NULL;
    tc_handler_abandon();
    tc_interloper_end(displaced);
}
