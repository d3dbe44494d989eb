/* Packs the matrix of tests/host/test_numpy_blocks.py in each format, and prints a sum of the
 * bytes. */
#include <stdio.h>
#include <tilecore/tilecore.h>

enum { ROWS = 301, DEPTH = 512, MOST_BYTES = (ROWS + 1) * DEPTH * 2 };

int main(void)
{
    static const char *const formats[] = {"Q8_0", "Q4_0", "Q5_0", "Q4_K",
                                          "Q5_K", "Q6_K", "F16",  "BF16"};
    static _Alignas(4) uint8_t stored[MOST_BYTES], bytes[MOST_BYTES];
    for (uint32_t i = 0; i < MOST_BYTES; i++)
        stored[i] = (uint8_t)(i * i * 2654435761U >> 24);
    for (size_t f = 0; f < sizeof formats / sizeof *formats; f++) {
        tc_tensor packed = {.data = bytes};
        TC_MUST(tc_blocks_pack(&packed, formats[f], stored, ROWS, DEPTH));
        uint32_t sum = 0;
        for (uint32_t i = 0, count = (uint32_t)tc_tensor_bytes(&packed); i < count; i++)
            sum += bytes[i] * (2 * i + 1);
        printf("%s %s %lu\n", formats[f], tc_dtype_name(packed.dtype), (unsigned long)sum);
    }
    return 0;
}
