#include "boot/steps.h"

#include <tilecore/board.h>

const char *tc_decimal(tc_digits text, uint32_t number)
{
    char *first = text + sizeof(tc_digits) - 1;
    *first = '\0';
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    return first;
}

/* One hart at a time calls it, so it takes no lock. */
void tc_boot_print_step(tc_step step, unsigned hart)
{
    static const char *const names[] = {
        [STEP_VERIFY] = "verifying the image",
        [STEP_MEMORY] = "setting up memory",
        [STEP_EXTENSIONS] = "trying PMP and the extensions",
        [STEP_PROBE] = "probing the board",
        [STEP_START_HART] = "being started",
        [STEP_AWAIT_HART] = "being waited for",
        [STEP_WORKERS] = "choosing the workers",
        [STEP_CONSTRUCTORS] = "running constructors",
        [STEP_MAIN] = "calling main",
    };
    tc_digits digits;
    const char *const pieces[] = {"boot: hart ", tc_decimal(digits, hart), ": ", names[step], "\n"};
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++)
        for (const char *at = pieces[i]; *at; at++)
            tc_this_board.console->put(tc_this_board.console_address, (uint8_t)*at);
}
