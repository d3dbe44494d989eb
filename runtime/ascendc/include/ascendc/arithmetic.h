/* The basic elementwise calls, each in its count form and its mask-and-repeat form. */
#ifndef ASCENDC_ARITHMETIC_H
#define ASCENDC_ARITHMETIC_H

#include "repeats.h"

namespace tc_ascend
{

using Binary = void(tc_tile z, tc_tile x, tc_tile y);

/* z += x * y, where z may be wider than x and y. With no y, a scalar stands for it. */
void multiply_add(tc_tile z, tc_tile x, const tc_tile *y, double scalar);
/* z is of another type, to which the result saturates. */
void combine_and_cast(Binary *combine, bool rectifies, tc_tile z, tc_tile x, tc_tile y);

} // namespace tc_ascend

namespace AscendC
{

TC_ASCEND_UNARY(Abs, dtype, tc_abs(z, x))
TC_ASCEND_UNARY(Relu, dtype, tc_relu(z, x))
TC_ASCEND_UNARY(Exp, dtype, tc_exp(z, x))
TC_ASCEND_UNARY(Ln, dtype, tc_log(z, x))
TC_ASCEND_UNARY(Sqrt, dtype, tc_sqrt(z, x))
TC_ASCEND_UNARY(Rsqrt, dtype, tc_rsqrt(z, x))
TC_ASCEND_UNARY(Reciprocal, dtype, tc_reciprocal(z, x))
TC_ASCEND_UNARY(Not, bits_type, tc_not(z, x))

TC_ASCEND_BINARY(Add, T, dtype, tc_add(z, x, y))
TC_ASCEND_BINARY(Sub, T, dtype, tc_sub(z, x, y))
TC_ASCEND_BINARY(Mul, T, dtype, tc_mul(z, x, y))
TC_ASCEND_BINARY(Div, T, dtype, tc_div(z, x, y))
TC_ASCEND_BINARY(Max, T, dtype, tc_max(z, x, y))
TC_ASCEND_BINARY(Min, T, dtype, tc_min(z, x, y))
TC_ASCEND_BINARY(And, T, bits_type, tc_and(z, x, y))
TC_ASCEND_BINARY(Or, T, bits_type, tc_or(z, x, y))
TC_ASCEND_BINARY(AddRelu, T, dtype, tc_add(z, x, y), tc_relu(z, z))
TC_ASCEND_BINARY(SubRelu, T, dtype, tc_sub(z, x, y), tc_relu(z, z))
TC_ASCEND_BINARY(FusedMulAdd, T, dtype, tc_fma(z, x, z, y))
TC_ASCEND_BINARY(FusedMulAddRelu, T, dtype, tc_fma(z, x, z, y), tc_relu(z, z))
TC_ASCEND_BINARY(MulAddDst, U, dtype, if (std::is_same_v<T, U>) tc_fma(z, x, y, z);
                 else tc_ascend::multiply_add(z, x, &y, 0))
TC_ASCEND_BINARY(AddReluCast, U, dtype, tc_ascend::combine_and_cast(tc_add, true, z, x, y))
TC_ASCEND_BINARY(SubReluCast, U, dtype, tc_ascend::combine_and_cast(tc_sub, true, z, x, y))
TC_ASCEND_BINARY(MulCast, U, dtype, tc_ascend::combine_and_cast(tc_mul, false, z, x, y))

/* A double cannot hold every 64-bit integer. */
#define TC_ASCEND_BY_SCALAR(Name, primitive)                                                       \
    TC_ASCEND_WITH_SCALAR(Name, T,                                                                 \
                          if constexpr (std::is_integral_v<T>) primitive##_int(z, x, int64_t(s));  \
                          else primitive(z, x, static_cast<double>(s)))
TC_ASCEND_BY_SCALAR(Adds, tc_add_scalar)
TC_ASCEND_BY_SCALAR(Muls, tc_mul_scalar)
TC_ASCEND_BY_SCALAR(Maxs, tc_max_scalar)
TC_ASCEND_BY_SCALAR(Mins, tc_min_scalar)
TC_ASCEND_WITH_SCALAR(LeakyRelu, T, tc_leaky_relu(z, x, static_cast<double>(s)))
TC_ASCEND_WITH_SCALAR(ShiftLeft, T, tc_shift_left_scalar(z, x, unsigned(s)))
TC_ASCEND_WITH_SCALAR(ShiftRight, T, tc_shift_right_scalar(z, x, unsigned(s)))
TC_ASCEND_WITH_SCALAR(Axpy, U, if (std::is_same_v<T, U>) tc_axpy(z, static_cast<double>(s), x, z);
                      else tc_ascend::multiply_add(z, x, nullptr, static_cast<double>(s)))

/* `dst = a + b` computes on all of dst. */
template <typename T> struct tc_expression {
    tc_ascend::Binary *primitive;
    const LocalTensor<T> &first, &second;

    void tc_assign(const LocalTensor<T> &to) const
    {
        const char *call = "operator=";
        const size_t count = to.GetSize();
        primitive(to.tc_row(call, count), first.tc_row(call, count), second.tc_row(call, count));
    }
};

#define TC_ASCEND_OPERATOR(symbol, primitive)                                                      \
    template <typename T>                                                                          \
    tc_expression<T> operator symbol(const LocalTensor<T> &first, const LocalTensor<T> &second)    \
    {                                                                                              \
        return {primitive, first, second};                                                         \
    }
TC_ASCEND_OPERATOR(+, tc_add)
TC_ASCEND_OPERATOR(-, tc_sub)
TC_ASCEND_OPERATOR(*, tc_mul)
TC_ASCEND_OPERATOR(/, tc_div)
TC_ASCEND_OPERATOR(&, tc_and)
TC_ASCEND_OPERATOR(|, tc_or)

} // namespace AscendC

#endif
