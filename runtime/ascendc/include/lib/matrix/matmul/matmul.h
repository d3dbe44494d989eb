/* Ascend has a header of this name for a part of what this one has. */
#include <lib/matmul_intf.h>
