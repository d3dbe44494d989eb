/* Refuses a damaged image. Linked only for boards that ask. scripts/tilecore/checksum.py fills in
 * the CRC. */
#include <tilecore/board.h>

#include "boot/boot.h"

/* The last 8 bytes of the image: this format's version, and the CRC-32 of all before the CRC. */
__attribute__((section(".checksum_version"), used)) static const uint32_t version = 1;
__attribute__((section(".checksum"))) static const volatile uint32_t expected;
extern const uint8_t _start[];

void tc_image_verify(void)
{
    if (tc_crc32(_start, (uintptr_t)&expected - (uintptr_t)_start) != expected)
        tc_boot_refuse((const char *const[]){"the image is damaged: its checksum is wrong", NULL});
}
