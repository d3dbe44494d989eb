/* What picolibc needs of QEMU's virt machine: a console, and a way to stop. */
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#define UART     ((volatile uint8_t *)0x10000000)
#define FINISHER ((volatile uint32_t *)0x100000)
enum { LINE_STATUS = 5, ROOM_TO_SEND = 0x20, PASS = 0x5555, FAIL = 0x3333 };

static int put(char letter, FILE *file)
{
    (void)file;
    while (!(UART[LINE_STATUS] & ROOM_TO_SEND))
        continue;
    UART[0] = (uint8_t)letter;
    return (unsigned char)letter;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdout = &console;

void _exit(int status)
{
    for (;;)
        *FINISHER = status ? (uint32_t)status << 16 | FAIL : PASS;
}
