/* Ascend has a header of this name for a part of what this one has. */
#include <kernel_operator.h>
