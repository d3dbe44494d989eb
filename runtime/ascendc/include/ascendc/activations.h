/* The high-level elementwise calls. None needs its work tensor. */
#ifndef ASCENDC_ACTIVATIONS_H
#define ASCENDC_ACTIVATIONS_H

#include "cast.h"

namespace tc_ascend
{

/* Those that are no single primitive. Each works in f32, and z may be an operand. */
enum class Formula {
    LOG2,
    LOG10,
    TAN,
    SINH,
    COSH,
    ERFC,
    SIGN,
    FRAC,
    FASTER_GELU,
    FASTER_GELU_V2,
    SWISH,        /* x sigmoid(scalar x) */
    SWIGLU,       /* x swish(y) */
    GEGLU,        /* x gelu(y) */
    REGLU,        /* x relu(y) */
    SCALAR_POWER, /* scalar ^ x */
};
void evaluate(Formula formula, tc_tile z, tc_tile x, tc_tile y, double scalar = 0);

using Work = const AscendC::LocalTensor<uint8_t> &;

} // namespace tc_ascend

namespace AscendC
{

/* With or without a work tensor, and with or without a count. */
#define TC_ASCEND_FUNCTION(Name, ...)                                                              \
    template <typename T, auto...>                                                                 \
    void Name(const LocalTensor<T> &to, const LocalTensor<T> &from, uint32_t count)                \
    {                                                                                              \
        const tc_tile z = to.tc_row(#Name, count), x = from.tc_row(#Name, count);                  \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    template <typename T, auto...>                                                                 \
    void Name(const LocalTensor<T> &to, const LocalTensor<T> &from, tc_ascend::Work,               \
              uint32_t count)                                                                      \
    {                                                                                              \
        Name(to, from, count);                                                                     \
    }                                                                                              \
    template <typename T, auto...>                                                                 \
    void Name(const LocalTensor<T> &to, const LocalTensor<T> &from, tc_ascend::Work = {})          \
    {                                                                                              \
        Name(to, from, from.GetSize());                                                            \
    }
#define TC_ASCEND_FORMULA(Name, FORMULA)                                                           \
    TC_ASCEND_FUNCTION(Name, tc_ascend::evaluate(tc_ascend::Formula::FORMULA, z, x, x))

TC_ASCEND_FUNCTION(Sigmoid, tc_sigmoid(z, x))
TC_ASCEND_FUNCTION(Tanh, tc_tanh(z, x))
TC_ASCEND_FUNCTION(Silu, tc_silu(z, x))
TC_ASCEND_FUNCTION(Gelu, tc_gelu_tanh(z, x))
TC_ASCEND_FUNCTION(Erf, tc_erf(z, x))
TC_ASCEND_FUNCTION(Sin, tc_sin(z, x))
TC_ASCEND_FUNCTION(Cos, tc_cos(z, x))
TC_ASCEND_FUNCTION(Log, tc_log(z, x))
TC_ASCEND_FUNCTION(Floor, tc_floor(z, x))
TC_ASCEND_FUNCTION(Ceil, tc_ceil(z, x))
TC_ASCEND_FUNCTION(Round, tc_round(z, x))
TC_ASCEND_FUNCTION(Trunc, tc_ascend::cast(z, x, RoundMode::CAST_TRUNC))
TC_ASCEND_FORMULA(Log2, LOG2)
TC_ASCEND_FORMULA(Log10, LOG10)
TC_ASCEND_FORMULA(Tan, TAN)
TC_ASCEND_FORMULA(Sinh, SINH)
TC_ASCEND_FORMULA(Cosh, COSH)
TC_ASCEND_FORMULA(Erfc, ERFC)
TC_ASCEND_FORMULA(Sign, SIGN)
TC_ASCEND_FORMULA(Frac, FRAC)
TC_ASCEND_FORMULA(FasterGelu, FASTER_GELU)
TC_ASCEND_FORMULA(FasterGeluV2, FASTER_GELU_V2)

/* The same forms for two operands, `first` and `second`, of which `sized` is a tensor. */
#define TC_ASCEND_FUNCTION_OF_TWO(Name, First, Second, sized, ...)                                 \
    template <typename T, auto...>                                                                 \
    void Name(const LocalTensor<T> &to, const First &first, const Second &second, uint32_t count)  \
    {                                                                                              \
        const tc_tile z = to.tc_row(#Name, count);                                                 \
        [[maybe_unused]] const auto row = [count](const LocalTensor<T> &from) {                    \
            return from.tc_row(#Name, count);                                                      \
        };                                                                                         \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    template <typename T, auto...>                                                                 \
    void Name(const LocalTensor<T> &to, const First &first, const Second &second, tc_ascend::Work, \
              uint32_t count)                                                                      \
    {                                                                                              \
        Name(to, first, second, count);                                                            \
    }                                                                                              \
    template <typename T, auto...>                                                                 \
    void Name(const LocalTensor<T> &to, const First &first, const Second &second,                  \
              tc_ascend::Work = {})                                                                \
    {                                                                                              \
        Name(to, first, second, sized.GetSize());                                                  \
    }
#define TC_ASCEND_OF_TENSORS(Name, ...)                                                            \
    TC_ASCEND_FUNCTION_OF_TWO(Name, LocalTensor<T>, LocalTensor<T>, first, __VA_ARGS__)

TC_ASCEND_OF_TENSORS(Power, tc_pow(z, row(first), row(second)))
TC_ASCEND_OF_TENSORS(Xor, tc_xor(z, row(first), row(second)))
TC_ASCEND_OF_TENSORS(GeGLU,
                     tc_ascend::evaluate(tc_ascend::Formula::GEGLU, z, row(first), row(second)))
TC_ASCEND_OF_TENSORS(ReGlu,
                     tc_ascend::evaluate(tc_ascend::Formula::REGLU, z, row(first), row(second)))
TC_ASCEND_FUNCTION_OF_TWO(Power, LocalTensor<T>, tc_ascend::Scalar<T>, first,
                          tc_pow_scalar(z, row(first), static_cast<double>(second)))
TC_ASCEND_FUNCTION_OF_TWO(Power, tc_ascend::Scalar<T>, LocalTensor<T>, second,
                          tc_ascend::evaluate(tc_ascend::Formula::SCALAR_POWER, z, row(second),
                                              row(second), static_cast<double>(first)))

template <typename T, auto...>
void Swish(const LocalTensor<T> &to, const LocalTensor<T> &from, uint32_t count,
           tc_ascend::Scalar<T> beta)
{
    const tc_tile x = from.tc_row(__func__, count);
    tc_ascend::evaluate(tc_ascend::Formula::SWISH, to.tc_row(__func__, count), x, x,
                        static_cast<double>(beta));
}

template <typename T, auto...>
void SwiGLU(const LocalTensor<T> &to, const LocalTensor<T> &first, const LocalTensor<T> &second,
            float beta, uint32_t count)
{
    tc_ascend::evaluate(tc_ascend::Formula::SWIGLU, to.tc_row(__func__, count),
                        first.tc_row(__func__, count), second.tc_row(__func__, count), beta);
}

template <typename T, auto...>
void SwiGLU(const LocalTensor<T> &to, const LocalTensor<T> &first, const LocalTensor<T> &second,
            float beta, tc_ascend::Work = {}, uint32_t count = UINT32_MAX)
{
    SwiGLU(to, first, second, beta, count == UINT32_MAX ? first.GetSize() : count);
}

#define TC_ASCEND_CLAMP(Name, primitive)                                                           \
    template <typename T, auto...>                                                                 \
    void Name(const LocalTensor<T> &to, const LocalTensor<T> &from, tc_ascend::Scalar<T> bound,    \
              uint32_t count)                                                                      \
    {                                                                                              \
        primitive(to.tc_row(#Name, count), from.tc_row(#Name, count), static_cast<double>(bound)); \
    }                                                                                              \
    template <typename T, auto...>                                                                 \
    void Name(const LocalTensor<T> &to, const LocalTensor<T> &from, tc_ascend::Work,               \
              tc_ascend::Scalar<T> bound, uint32_t count)                                          \
    {                                                                                              \
        Name(to, from, bound, count);                                                              \
    }
TC_ASCEND_CLAMP(ClampMax, tc_min_scalar)
TC_ASCEND_CLAMP(ClampMin, tc_max_scalar)

template <typename T, auto...>
void Exp(const LocalTensor<T> &to, const LocalTensor<T> &from, tc_ascend::Work, uint32_t count)
{
    tc_exp(to.tc_row(__func__, count), from.tc_row(__func__, count));
}

} // namespace AscendC

#endif
