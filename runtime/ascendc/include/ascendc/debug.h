/* Printing and assertions. */
#ifndef ASCENDC_DEBUG_H
#define ASCENDC_DEBUG_H

#include <cassert>
#include <cstdio>
#include <initializer_list>

#include "tensor.h"

namespace tc_ascend
{

/* Ascend's printf goes by each argument's type, so %d takes any integer and %f a half. */
struct Printed {
    enum { INTEGER, REAL, ADDRESS } kind;
    uint8_t bytes;
    int64_t integer;
    double real;

    template <typename T> Printed(T value) : kind(REAL), bytes(sizeof(T)), integer(0), real(0)
    {
        if constexpr (std::is_pointer_v<T>)
            kind = ADDRESS, integer = reinterpret_cast<intptr_t>(value);
        else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>)
            kind = INTEGER, integer = int64_t(value);
        else
            real = static_cast<double>(value);
    }
};
void print(const char *format, std::initializer_list<Printed> values);
void dump(uint32_t label, tc_tile tile);

} // namespace tc_ascend

namespace AscendC
{

template <typename... Values> void printf(const char *format, Values... values)
{
    tc_ascend::print(format, {tc_ascend::Printed(values)...});
}

template <typename... Values> void PRINTF(const char *format, Values... values)
{
    AscendC::printf(format, values...);
}

template <typename T>
void DumpTensor(const LocalTensor<T> &tensor, uint32_t label, uint32_t count,
                const ShapeInfo & = {})
{
    tc_ascend::dump(label, tensor.tc_row(__func__, count));
}

template <typename T>
void DumpTensor(const GlobalTensor<T> &tensor, uint32_t label, uint32_t count,
                const ShapeInfo & = {})
{
    if (tc_ascend::CHECKED)
        tc_ascend::check_global(__func__, tensor.tc_place, count * sizeof(T));
    tc_ascend::dump(label, tc_tile_wrap(tensor.GetPhyAddr(), tc_ascend::dtype<T>, 1, count, count));
}

inline void Trap()
{
    tc_abort(TC_ERROR_KERNEL, "Trap");
}

} // namespace AscendC

using AscendC::printf, AscendC::PRINTF;

/* Any message and its values follow the condition. */
#define ascendc_assert(condition, ...)                                                             \
    ((condition)                                                                                   \
         ? void()                                                                                  \
         : (::AscendC::printf("" __VA_ARGS__),                                                     \
            tc_abort(TC_ERROR_KERNEL, "%s:%d: %s is false", __FILE__, __LINE__, #condition)))
#undef assert
#define assert ascendc_assert

/* Only Ascend's debugging on the host tests these, and only a checked build does here. */
#define ASSERT(condition)                    ascendc_assert(!::tc_ascend::CHECKED || (condition))
#define ASCENDC_ASSERT(condition, behaviour) ASSERT(condition)

#endif
