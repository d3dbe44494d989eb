#include "boot/machine.h"

#define BIT(crc)    ((crc) >> 1 ^ ((crc) & 1 ? 0xedb88320U : 0))
#define NIBBLE(crc) BIT(BIT(BIT(BIT(crc##U))))

/* Four bits at a step: the table takes 64 bytes of flash, where one for whole bytes takes 1,024. */
uint32_t tc_crc32(const void *data, size_t size)
{
    static const uint32_t table[] = {NIBBLE(0),  NIBBLE(1),  NIBBLE(2),  NIBBLE(3),
                                     NIBBLE(4),  NIBBLE(5),  NIBBLE(6),  NIBBLE(7),
                                     NIBBLE(8),  NIBBLE(9),  NIBBLE(10), NIBBLE(11),
                                     NIBBLE(12), NIBBLE(13), NIBBLE(14), NIBBLE(15)};
    const uint8_t *bytes = data;
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        crc = crc >> 4 ^ table[crc & 15];
        crc = crc >> 4 ^ table[crc & 15];
    }
    return ~crc;
}
