/* Compiled for: f16 f32 f64 i8 i16 i32 i64 */
#include "kernels/vector/elementwise/loops.h"
#include "kernels/vector/elementwise/rounding_mode.h"

BINARY(add, EITHER(fadd, add)(a, b, vl))
BINARY(sub, EITHER(fsub, sub)(a, b, vl))
BINARY(mul, EITHER(fmul, mul)(a, b, vl))
UNARY(TYPED(neg), EITHER(fneg, neg)(a, vl))

void TYPED(fma)(void *result, const void *first, const void *second, const void *third, size_t n)
{
    elem_t *z = result;
    const elem_t *x = first, *y = second, *w = third;
    for (size_t vl; n > 0; n -= vl, x += vl, y += vl, w += vl, z += vl) {
        vl = vec_length(n);
        vec_store(z, EITHER(fmadd, madd)(vec_load(x, vl), vec_load(y, vl), vec_load(w, vl), vl),
                  vl);
    }
}

void TYPED(scaled_add)(void *result, const void *first, const void *second, const void *factor,
                       size_t n)
{
    elem_t *z = result;
    const elem_t *x = first, *y = second, a = *(const elem_t *)factor;
    for (size_t vl; n > 0; n -= vl, x += vl, y += vl, z += vl) {
        vl = vec_length(n);
        vec_store(z, EITHER(fmacc, macc)(vec_load(y, vl), a, vec_load(x, vl), vl), vl);
    }
}

#if IS_FLOAT
BINARY(div, __riscv_vfdiv(a, b, vl))
UNARY(TYPED(abs), __riscv_vfabs(a, vl))
UNARY(TYPED(sqrt), __riscv_vfsqrt(a, vl))
UNARY(TYPED(reciprocal), __riscv_vfrdiv(a, 1, vl))
UNARY(TYPED(relu), __riscv_vfmerge(a, 0, __riscv_vmfle(a, 0, vl), vl))
BY_SCALAR(TYPED(leaky_relu), __riscv_vfmul_mu(__riscv_vmflt(a, 0, vl), a, a, b, vl))

/* vfmin and vfmax drop NaN, so they are masked off where there is one. */
#define UNLESS_NAN(intrinsic, a, b, vl) intrinsic##_mu(__riscv_vmfeq(a, a, vl), a, a, b, vl)
#define EXTREME(name, intrinsic)                                                                   \
    SPAN(TYPED(name), elem_t, 1, , vec_t b = vec_load(y, vl);                                      \
         a = __riscv_vmerge(a, b, __riscv_vmfne(b, b, vl), vl);                                    \
         vec_store(z, UNLESS_NAN(intrinsic, a, b, vl), vl))                                        \
    BY_SCALAR(TYPED(name##_scalar), b == b ? UNLESS_NAN(intrinsic, a, b, vl) : vec_splat(b, vl))
EXTREME(min, __riscv_vfmin)
EXTREME(max, __riscv_vfmax)

INLINE vec_t clip(vec_t a, elem_t least, elem_t most, size_t vl)
{
    if (__builtin_isunordered(least, most))
        return vec_splat(least + most, vl);
    __auto_type numbers = __riscv_vmfeq(a, a, vl);
    a = __riscv_vfmax_mu(numbers, a, a, least, vl);
    return __riscv_vfmin_mu(numbers, a, a, most, vl);
}

/* Rounds by the mode in force. Floats too large to convert are integers already. */
INLINE vec_t integral(vec_t a, size_t vl)
{
    const elem_t large = (elem_t)((unsigned_t)1 << (SEW - 2));
    __auto_type small = __riscv_vmflt(__riscv_vfabs(a, vl), large, vl);
    return __riscv_vfsgnj_mu(small, a, __riscv_vfcvt_f(__riscv_vfcvt_x(a, vl), vl), a, vl);
}
static UNARY(to_integral, integral(a, vl));

#define ROUNDING(name, mode)                                                                       \
    void TYPED(name)(void *z, const void *x, const void *y, size_t n)                              \
    {                                                                                              \
        tc_rounding before = tc_swap_rounding(mode);                                               \
        to_integral(z, x, y, n);                                                                   \
        tc_swap_rounding(before);                                                                  \
    }
ROUNDING(floor, TC_ROUND_DOWN)
ROUNDING(ceil, TC_ROUND_UP)
ROUNDING(round, TC_ROUND_NEAREST_EVEN)
#else
#define ZERO_IF_ZERO(b, value, vl) __riscv_vmerge(value, 0, __riscv_vmseq(b, 0, vl), vl)

BINARY_OF_VECTORS(TYPED, div, ZERO_IF_ZERO(b, __riscv_vdiv(a, b, vl), vl))
BINARY_OF_VECTORS(TYPED_UNSIGNED, div, ZERO_IF_ZERO(b, UNSIGNED(__riscv_vdivu, a, b, vl), vl))
BINARY(min, __riscv_vmin(a, b, vl))
BINARY(max, __riscv_vmax(a, b, vl))
BINARY_OF_VECTORS(TYPED_UNSIGNED, min, UNSIGNED(__riscv_vminu, a, b, vl))
BINARY_OF_VECTORS(TYPED_UNSIGNED, max, UNSIGNED(__riscv_vmaxu, a, b, vl))
UNARY(TYPED(abs), __riscv_vmax(a, __riscv_vneg(a, vl), vl))
UNARY(TYPED_UNSIGNED(abs), a)
UNARY(TYPED(relu), __riscv_vmax(a, 0, vl))

INLINE vec_t clip(vec_t a, elem_t least, elem_t most, size_t vl)
{
    return __riscv_vmin(__riscv_vmax(a, least, vl), most, vl);
}

SPAN(TYPED_UNSIGNED(clip), elem_t, 0, unsigned_t least = y[0];
     unsigned_t most = y[1],
     vec_store(z, as_signed(__riscv_vminu(__riscv_vmaxu(as_unsigned(a), least, vl), most, vl)), vl))

/* By squaring, with b taken as unsigned. */
INLINE vec_t power(vec_t a, vec_t b, size_t vl)
{
    vec_t product = vec_splat(1, vl);
    do {
        __auto_type odd = __riscv_vmsne(__riscv_vand(b, 1, vl), 0, vl);
        product = __riscv_vmul_mu(odd, product, product, a, vl);
        a = __riscv_vmul(a, a, vl);
        b = as_signed(__riscv_vsrl(as_unsigned(b), 1, vl));
    } while (__riscv_vfirst(__riscv_vmsne(b, 0, vl), vl) >= 0);
    return product;
}

/* A negative power truncates to 0, unless a is 1 or -1. */
INLINE vec_t signed_power(vec_t a, vec_t b, size_t vl)
{
    __auto_type negative = __riscv_vmslt(b, 0, vl);
    __auto_type large = __riscv_vmsgtu(as_unsigned(__riscv_vadd(a, 1, vl)), 2, vl);
    a = __riscv_vmerge(a, 0, __riscv_vmand(negative, large, vl), vl);
    return power(a, __riscv_vrsub_mu(negative, b, b, 0, vl), vl);
}
BINARY_OF_VECTORS(TYPED, pow, signed_power(a, b, vl))
BINARY_OF_VECTORS(TYPED_UNSIGNED, pow, power(a, b, vl))
#endif

SPAN(TYPED(clip), elem_t, 0, elem_t least = y[0];
     elem_t most = y[1], vec_store(z, clip(a, least, most, vl), vl))
