/* Products whose b is a patch, with a row for each tap. Compiled for: f16 f32 f64 */
#define WIDENS (SEW == 16)
#define LISTED 1
#define FAMILY listed_product
#include "kernels/vector/matmul/family.h"
