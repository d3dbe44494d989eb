/* Words for the times when printf cannot be used: they need neither variables nor an FPU. */
#include <tilecore/board.h>

#include "boot/boot.h"

const char *tc_decimal(tc_digits text, uint32_t number)
{
    char *first = text + sizeof(tc_digits) - 1;
    *first = '\0';
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    return first;
}

/* BOOT_STEPS=1 links this as tc_boot_step. One hart at a time calls it, so it takes no lock. */
void tc_boot_print_step(const char *step, unsigned hart)
{
    tc_digits digits;
    const char *const pieces[] = {"boot: hart ", tc_decimal(digits, hart), ": ", step, "\n"};
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++)
        for (const char *at = pieces[i]; *at; at++)
            tc_this_board.console->put(tc_this_board.console_address, (uint8_t)*at);
}
