/* stdio on the board's console. Each hart collects a line before it prints, so lines never mix. */
#include "boot/console.h"

#include <stdio.h>
#include <tilecore/board.h>

#include "boot/boot.h"
#include "boot/csr.h"

tc_lock tc_console_lock;
static bool mid_line;
static _Thread_local struct {
    char text[128];
    unsigned length;
    bool holds_console;
} line;

static void send_line(void)
{
    if (!line.holds_console)
        tc_lock_take(&tc_console_lock);
    line.holds_console = true;
    for (unsigned i = 0; i < line.length; i++) {
        tc_this_board.console->put(tc_this_board.console_address, line.text[i]);
        mid_line = line.text[i] != '\n';
    }
    line.length = 0;
}

void tc_console_yield(void)
{
    if (line.holds_console)
        tc_lock_release(&tc_console_lock);
    line.holds_console = false;
}

static int flush(FILE *file)
{
    (void)file;
    if (line.length) /* Workers flush after each launch, and must not queue up for nothing. */
        send_line();
    tc_console_yield();
    return 0;
}

static int put(char byte, FILE *file)
{
    line.text[line.length++] = byte;
    if (byte == '\n')
        flush(file);
    else if (line.length == sizeof line.text)
        send_line(); /* The console stays ours until the rest of the line comes. */
    return (unsigned char)byte;
}

static int get(FILE *file)
{
    flush(file);
    return tc_this_board.console->get(tc_this_board.console_address);
}

void tc_console_seize(void)
{
    CSR_CLEAR(MODE(status), STATUS_INTERRUPTS_ON); /* A handler could print too. */
    tc_lock_take(&tc_console_lock);
    send_line();
    if (mid_line)
        put('\n', stdout);
}

static FILE stream = FDEV_SETUP_STREAM(put, get, flush, _FDEV_SETUP_RW);
FILE *const stdin = &stream;
FILE *const stdout = &stream;
FILE *const stderr = &stream;
