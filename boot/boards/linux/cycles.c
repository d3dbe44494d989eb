/* In a file of its own, so that tests can link a counter that traps or stands still in its place.
 */
#include "linux.h"

uint64_t tc_linux_cycles(void)
{
    uint64_t cycles;
    __asm__ volatile("csrr %0, cycle" : "=r"(cycles));
    return cycles;
}
