/* The loops of spans, for typed sources. A signed type's unit also makes the unsigned type's spans,
 * since units are slow to compile. */
#ifndef KERNELS_VECTOR_ELEMENTWISE_LOOPS_H
#define KERNELS_VECTOR_ELEMENTWISE_LOOPS_H

#define LMUL m8 /* Three vectors at most are live, so the widest group fits. */
#include "kernels/vector/typed.h"

#define TYPED_UNSIGNED(name) JOIN(tc_, name, _u, SEW)
#define as_unsigned          JOIN(__riscv_vreinterpret_u, SEW, LMUL, )
#define as_signed            JOIN(__riscv_vreinterpret_i, SEW, LMUL, )
typedef JOIN(uint, SEW, _t, ) unsigned_t;
#define UNSIGNED(intrinsic, a, b, vl) as_signed(intrinsic(as_unsigned(a), as_unsigned(b), vl))

/* The intrinsic of floats or of integers: EITHER(fadd, add). */
#define EITHER(for_float, for_integer)                                                             \
    BY_KIND(__riscv_v##for_float, __riscv_v##for_integer, __riscv_v##for_integer)

/* Defines a span that runs `statement` on each vector `a` of x, with `vl` elements. `z` and `y`
 * keep step with it; `y_step` is 0 if y points to constants, which `setup` may read. */
#define SPAN(symbol, result_t, y_step, setup, statement)                                           \
    void symbol(void *result, const void *first, const void *second, size_t n)                     \
    {                                                                                              \
        result_t *z = result;                                                                      \
        const elem_t *x = first, *y = second;                                                      \
        setup;                                                                                     \
        do {                                                                                       \
            size_t vl = vec_length(n);                                                             \
            vec_t a = vec_load(x, vl);                                                             \
            statement;                                                                             \
            n -= vl, x += vl, y += (y_step) * vl, z += vl;                                         \
        } while (n);                                                                               \
    }

/* These store an expression in a, b and vl. b is a vector of y, its scalar, or a splat of that. */
#define UNARY(symbol, value) SPAN(symbol, elem_t, 0, , vec_store(z, value, vl))
#define BY_VECTOR(symbol, value)                                                                   \
    SPAN(symbol, elem_t, 1, , vec_t b = vec_load(y, vl); vec_store(z, value, vl))
#define BY_SCALAR(symbol, value) SPAN(symbol, elem_t, 0, elem_t b = *y, vec_store(z, value, vl))
#define BY_SPLAT(symbol, value)                                                                    \
    SPAN(symbol, elem_t, 0, vec_t b = vec_splat(*y, vec_max_length()), vec_store(z, value, vl))

/* For a span's setup. An instruction costs by its register group, so a span that fits one register
 * takes only that. */
#define IF_SHORT(second, value)                                                                    \
    if (n <= __riscv_vlenb() / sizeof(elem_t)) {                                                   \
        const size_t vl = n;                                                                       \
        __auto_type a = vec_load_as(m1)(x, vl);                                                    \
        __auto_type b = second;                                                                    \
        vec_store(z, value, vl);                                                                   \
        return;                                                                                    \
    }

/* Both forms of a function. NAMED is TYPED or TYPED_UNSIGNED. */
#define BINARY(name, value)                                                                        \
    SPAN(TYPED(name), elem_t, 1, IF_SHORT(vec_load_as(m1)(y, vl), value),                          \
         vec_t b = vec_load(y, vl);                                                                \
         vec_store(z, value, vl))                                                                  \
    SPAN(TYPED(name##_scalar), elem_t, 0, IF_SHORT(*y, value) elem_t b = *y,                       \
         vec_store(z, value, vl))
#define BINARY_OF_VECTORS(NAMED, name, value)                                                      \
    BY_VECTOR(NAMED(name), value) BY_SPLAT(NAMED(name##_scalar), value)

#endif
