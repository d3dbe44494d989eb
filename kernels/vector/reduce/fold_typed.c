/* Compiled for: f16 f32 f64 i8 i16 i32 i64
 *
 * The folds share a compile unit, since each unit spends a second on riscv_vector.h. */
#include "kernels/vector/reduce/argmax.h"
#include "kernels/vector/reduce/extreme.h"
#include "kernels/vector/reduce/mean.h"
#include "kernels/vector/reduce/stack.h"
#include "kernels/vector/reduce/sum.h"
