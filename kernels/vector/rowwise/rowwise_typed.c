/* Compiled for: f16 f32 f64
 *
 * These share a compile unit, since each unit spends a second on riscv_vector.h. */
#include "kernels/vector/rowwise/normalization.h"
#include "kernels/vector/rowwise/rotation.h"
#include "kernels/vector/rowwise/softmax.h"
