/* Products that are summed in 32 bits. Compiled for: f16 i8 */
#define WIDENS 1
#define FAMILY widening_product
#include "kernels/vector/matmul/family.h"
