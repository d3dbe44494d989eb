/* Makes the kind of access that its first argument names, as many bytes past an aligned address as
 * its second says. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ACCESS(name, instruction)                                                                  \
    if (!strcmp(argv[1], name))                                                                    \
    __asm__ volatile("vsetivli zero, 4, e32, m1, ta, ma; vmv.v.i v0, 0; " instruction              \
                     :                                                                             \
                     : "r"(address)                                                                \
                     : "t0", "v0", "v1", "vl", "vtype", "memory")

int main(int argc, char **argv)
{
    static _Alignas(8) uint8_t memory[256];
    if (argc != 3)
        return 2;
    uint8_t *address = memory + strtol(argv[2], NULL, 10);
    ACCESS("lw", "lw t0, (%0)");
    ACCESS("sw", "sw zero, (%0)");
    ACCESS("vle32", "vle32.v v1, (%0)");
    ACCESS("vse32", "vse32.v v1, (%0)");
    ACCESS("vlse32", "vlse32.v v1, (%0), zero");
    ACCESS("vsuxei8", "vsuxei8.v v1, (%0), v0");
    ACCESS("vl1re32", "vl1re32.v v1, (%0)");
    return 0;
}
