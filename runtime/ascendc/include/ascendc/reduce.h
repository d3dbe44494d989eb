/* The basic reductions. Sums of half are kept in f32 and saturate once, and no call needs its work
 * tensor. */
#ifndef ASCENDC_REDUCE_H
#define ASCENDC_REDUCE_H

#include "repeats.h"

namespace AscendC
{

enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

} // namespace AscendC

namespace tc_ascend
{

enum class Fold { SUM, MAX, MIN };

/* All of x, into the first element of `to`, and with `indexed` its place into the second. */
void reduce(const char *call, Fold fold, Local to, tc_tile x, bool indexed);
void reduce(const char *call, Fold fold, Local to, Operand from, Mask mask, size_t repeats,
            bool indexed);
/* Each `group` of a repeat's lanes gives one result. `stride` counts the results of one repeat. */
void reduce_groups(const char *call, Fold fold, Local to, size_t stride, Operand from, Mask mask,
                   size_t repeats, size_t group,
                   AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_ONLY_VALUE);

} // namespace tc_ascend

namespace AscendC
{

#define TC_ASCEND_REDUCTIONS(Name, FOLD, DEFAULT_ORDER)                                            \
    template <typename T, auto...>                                                                 \
    void Reduce##Name(const LocalTensor<T> &to, const LocalTensor<T> &from,                        \
                      const LocalTensor<T> &, uint32_t count, bool indexed = false)                \
    {                                                                                              \
        tc_ascend::reduce(__func__, tc_ascend::Fold::FOLD, to.tc_local,                            \
                          from.tc_row(__func__, count), indexed);                                  \
    }                                                                                              \
    template <typename T>                                                                          \
    void Reduce##Name(const LocalTensor<T> &to, const LocalTensor<T> &from,                        \
                      const LocalTensor<T> &, tc_ascend::Mask mask, int32_t repeats,               \
                      int32_t repeatStride, bool indexed = false)                                  \
    {                                                                                              \
        tc_ascend::reduce(__func__, tc_ascend::Fold::FOLD, to.tc_local,                            \
                          tc_ascend::operand(from, 1, repeatStride), mask, repeats, indexed);      \
    }                                                                                              \
    template <typename T, auto... options>                                                         \
    void WholeReduce##Name(const LocalTensor<T> &to, const LocalTensor<T> &from,                   \
                           tc_ascend::Mask mask, int32_t repeats, int32_t toStride,                \
                           int32_t blockStride, int32_t repeatStride,                              \
                           ReduceOrder order = ReduceOrder::DEFAULT_ORDER)                         \
    {                                                                                              \
        tc_ascend::reduce_groups(__func__, tc_ascend::Fold::FOLD, to.tc_local, toStride,           \
                                 tc_ascend::operand(from, blockStride, repeatStride),              \
                                 mask.unless_set_apart<options...>(), repeats,                     \
                                 tc_ascend::REPEAT / sizeof(T), order);                            \
    }                                                                                              \
    TC_ASCEND_GROUPS(BlockReduce##Name, FOLD, tc_ascend::BLOCK / sizeof(T))

#define TC_ASCEND_GROUPS(Name, FOLD, lanes)                                                        \
    template <typename T, auto... options>                                                         \
    void Name(const LocalTensor<T> &to, const LocalTensor<T> &from, int32_t repeats,               \
              tc_ascend::Mask mask, int32_t toStride, int32_t blockStride, int32_t repeatStride)   \
    {                                                                                              \
        tc_ascend::reduce_groups(__func__, tc_ascend::Fold::FOLD, to.tc_local, toStride,           \
                                 tc_ascend::operand(from, blockStride, repeatStride),              \
                                 mask.unless_set_apart<options...>(), repeats, lanes);             \
    }

TC_ASCEND_REDUCTIONS(Sum, SUM, ORDER_ONLY_VALUE)
TC_ASCEND_REDUCTIONS(Max, MAX, ORDER_VALUE_INDEX)
TC_ASCEND_REDUCTIONS(Min, MIN, ORDER_VALUE_INDEX)
TC_ASCEND_GROUPS(PairReduceSum, SUM, 2)

template <typename T, auto... options>
void RepeatReduceSum(const LocalTensor<T> &to, const LocalTensor<T> &from, int32_t repeats,
                     int32_t mask, int32_t, int32_t blockStride, int32_t toStride,
                     int32_t repeatStride)
{
    WholeReduceSum<T, options...>(to, from, mask, repeats, toStride, blockStride, repeatStride);
}

} // namespace AscendC

#endif
