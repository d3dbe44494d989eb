/* RVV's intrinsics, and the means to build their names. */
#ifndef KERNELS_VECTOR_INTRINSICS_H
#define KERNELS_VECTOR_INTRINSICS_H

#include <riscv_vector.h>

#define JOIN_(a, b, c, d) a##b##c##d
#define JOIN(a, b, c, d)  JOIN_(a, b, c, d)

#define INLINE static inline __attribute__((always_inline))

/* Repeats a statement for each i below `count`, a constant of 8 at most. Vectors cannot be array
 * elements, but pointers to them can, and once unrolled those leave the vectors in registers:
 *
 *     vint32m4_t s0, s1, *const sum[] = {&s0, &s1};
 *     UNROLL(i, 2, *sum[i] = __riscv_vadd(*sum[i], bias[i], vl)); */
#define UNROLL(i, count, ...)                                                                      \
    _Pragma("GCC unroll 8") for (int i = 0; i < (count); i++)({ __VA_ARGS__; })

/* Keeps the compiler from knowing a value. */
#define OPAQUE(value)                                                                              \
    ({                                                                                             \
        __auto_type hidden = (value) + 0;                                                          \
        __asm__("" : "+r"(hidden));                                                                \
        hidden;                                                                                    \
    })

#endif
