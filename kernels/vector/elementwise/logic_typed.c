/* Compiled for: f16 f32 f64 i8 i16 i32 i64 */
#include "kernels/vector/elementwise/loops.h"

/* The group of bytes that has as many elements as a vec_t. */
#define BYTES_8     u8m8
#define BYTES_16    u8m4
#define BYTES_32    u8m2
#define BYTES_64    u8m1
#define bytes_load  JOIN(__riscv_vle8_v_, JOIN(BYTES_, SEW, , ), , )
#define bytes_splat JOIN(__riscv_vmv_v_x_, JOIN(BYTES_, SEW, , ), , )

#define STORE_BOOLS(z, mask, zeros, vl) __riscv_vse8(z, __riscv_vmerge(zeros, 1, mask, vl), vl)

/* `view` gives the vectors the type `scalar_t`. */
#define COMPARISON(NAMED, name, intrinsic, scalar_t, view)                                         \
    SPAN(NAMED(name), uint8_t, 1, __auto_type zeros = bytes_splat(0, vec_max_length()),            \
         STORE_BOOLS(z, intrinsic(view(a), view(vec_load(y, vl)), vl), zeros, vl))                 \
    SPAN(NAMED(name##_scalar), uint8_t, 0, __auto_type zeros = bytes_splat(0, vec_max_length());   \
         scalar_t b = *y, STORE_BOOLS(z, intrinsic(view(a), b, vl), zeros, vl))

COMPARISON(TYPED, equal, EITHER(mfeq, mseq), elem_t, )
COMPARISON(TYPED, not_equal, EITHER(mfne, msne), elem_t, )
COMPARISON(TYPED, less, EITHER(mflt, mslt), elem_t, )
COMPARISON(TYPED, less_equal, EITHER(mfle, msle), elem_t, )
COMPARISON(TYPED, greater, EITHER(mfgt, msgt), elem_t, )
COMPARISON(TYPED, greater_equal, EITHER(mfge, msge), elem_t, )

#if !IS_FLOAT
COMPARISON(TYPED_UNSIGNED, less, __riscv_vmsltu, unsigned_t, as_unsigned)
COMPARISON(TYPED_UNSIGNED, less_equal, __riscv_vmsleu, unsigned_t, as_unsigned)
COMPARISON(TYPED_UNSIGNED, greater, __riscv_vmsgtu, unsigned_t, as_unsigned)
COMPARISON(TYPED_UNSIGNED, greater_equal, __riscv_vmsgeu, unsigned_t, as_unsigned)

BINARY(and, __riscv_vand(a, b, vl))
BINARY(or, __riscv_vor(a, b, vl))
BINARY(xor, __riscv_vxor(a, b, vl))

/* The hardware takes a count modulo the width; these shift every bit out instead. */
#define UNLESS_TOO_FAR(b, value, vl)                                                               \
    __riscv_vmerge(value, 0, __riscv_vmsgeu(as_unsigned(b), SEW, vl), vl)
BINARY_OF_VECTORS(TYPED, shift_left, UNLESS_TOO_FAR(b, __riscv_vsll(a, as_unsigned(b), vl), vl))
BINARY_OF_VECTORS(TYPED, shift_right,
                  __riscv_vsra(a, __riscv_vminu(as_unsigned(b), SEW - 1, vl), vl))
BINARY_OF_VECTORS(TYPED_UNSIGNED, shift_right,
                  UNLESS_TOO_FAR(b, UNSIGNED(__riscv_vsrl, a, b, vl), vl))

void TYPED(select)(void *result, const void *first, const void *second, const void *third, size_t n)
{
    elem_t *z = result;
    const uint8_t *condition = first;
    const elem_t *x = second, *y = third;
    for (size_t vl; n > 0; n -= vl, condition += vl, x += vl, y += vl, z += vl) {
        vl = vec_length(n);
        __auto_type chosen = __riscv_vmsne(bytes_load(condition, vl), 0, vl);
        vec_store(z, __riscv_vmerge(vec_load(y, vl), vec_load(x, vl), chosen, vl), vl);
    }
}

void TYPED(select_scalar)(void *result, const void *first, const void *second, const void *scalar,
                          size_t n)
{
    elem_t *z = result;
    const uint8_t *condition = first;
    const elem_t *x = second, y = *(const elem_t *)scalar;
    for (size_t vl; n > 0; n -= vl, condition += vl, x += vl, z += vl) {
        vl = vec_length(n);
        __auto_type refused = __riscv_vmseq(bytes_load(condition, vl), 0, vl);
        vec_store(z, __riscv_vmerge(vec_load(x, vl), y, refused, vl), vl);
    }
}

void TYPED(fill)(void *result, const void *unused, const void *scalar, size_t n)
{
    (void)unused;
    vec_t value = vec_splat(*(const elem_t *)scalar, vec_max_length());
    elem_t *z = result;
    for (size_t vl; n > 0; n -= vl, z += vl) {
        vl = vec_length(n);
        vec_store(z, value, vl);
    }
}
#endif
