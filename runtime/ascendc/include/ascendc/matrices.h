/* The high-level calls on the rows or the columns of a matrix. None needs its work tensor. */
#ifndef ASCENDC_MATRICES_H
#define ASCENDC_MATRICES_H

#include "activations.h"
#include "library_tilings.h"
#include "reduce.h"

namespace tc_ascend
{

/* Of each row, or if `down` of each column, into a run. A mean is a sum that is divided. */
void reduce_lines(const char *call, Fold fold, bool divides, Local to, tc_tile x, bool down);
/* `sums` and `maxima` get a block for each row, of `statistic`, unless they have no address. */
void softmax(tc_tile z, tc_tile x, Local sums, Local maxima, tc_dtype statistic);

} // namespace tc_ascend

namespace AscendC
{

struct SumParams {
    uint32_t outter = 1, inner = 0, n = 0;
};
using MeanParams = SumParams;

struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

struct CumSumInfo {
    uint32_t outter = 0, inner = 0;
};
struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

/* A is the axis that stays, and R the one that is reduced. */
namespace Pattern::Reduce
{
struct AR : std::false_type {
};
struct RA : std::true_type {
};
} // namespace Pattern::Reduce

#define TC_ASCEND_ROW_SUMS(Name, divides)                                                          \
    template <typename T, typename = T, auto...>                                                   \
    void Name(const LocalTensor<T> &to, const LocalTensor<T> &from, const SumParams &p)            \
    {                                                                                              \
        tc_ascend::reduce_lines(                                                                   \
            #Name, tc_ascend::Fold::SUM, divides, to.tc_local,                                     \
            tc_ascend::matrix(#Name, from.tc_local, tc_ascend::dtype<T>, p.outter, p.n, p.inner),  \
            false);                                                                                \
    }                                                                                              \
    template <typename T, typename = T, auto...>                                                   \
    void Name(const LocalTensor<T> &to, const LocalTensor<T> &from, tc_ascend::Work,               \
              const SumParams &p)                                                                  \
    {                                                                                              \
        Name(to, from, p);                                                                         \
    }
TC_ASCEND_ROW_SUMS(Sum, false)
TC_ASCEND_ROW_SUMS(Mean, true)

#define TC_ASCEND_BY_PATTERN(Name, FOLD, divides)                                                  \
    template <typename T, typename Down, auto...>                                                  \
    void Name(const LocalTensor<T> &to, const LocalTensor<T> &from, const uint32_t shape[],        \
              bool padded)                                                                         \
    {                                                                                              \
        const size_t pitch = padded ? tc_ascend::padded<T>(shape[1]) : shape[1];                   \
        tc_ascend::reduce_lines(#Name, tc_ascend::Fold::FOLD, divides, to.tc_local,                \
                                tc_ascend::matrix(#Name, from.tc_local, tc_ascend::dtype<T>,       \
                                                  shape[0], shape[1], pitch),                      \
                                Down::value);                                                      \
    }                                                                                              \
    template <typename T, typename Down, auto...>                                                  \
    void Name(const LocalTensor<T> &to, const LocalTensor<T> &from, tc_ascend::Work,               \
              const uint32_t shape[], bool padded)                                                 \
    {                                                                                              \
        Name<T, Down>(to, from, shape, padded);                                                    \
    }
TC_ASCEND_BY_PATTERN(ReduceSum, SUM, false)
TC_ASCEND_BY_PATTERN(ReduceMean, SUM, true)
TC_ASCEND_BY_PATTERN(ReduceMax, MAX, false)
TC_ASCEND_BY_PATTERN(ReduceMin, MIN, false)

template <typename T, int32_t axes, int32_t, auto...>
void Broadcast(const LocalTensor<T> &to, const LocalTensor<T> &from, const uint32_t toShape[],
               const uint32_t fromShape[], tc_ascend::Work = {})
{
    static_assert(axes <= 2, "tilecore does not support Broadcast of more than two axes");
    const auto whole = [](const LocalTensor<T> &tensor, const uint32_t shape[]) {
        return tc_ascend::matrix("Broadcast", tensor.tc_local, tc_ascend::dtype<T>,
                                 axes == 2 ? shape[0] : 1, shape[axes - 1], shape[axes - 1]);
    };
    tc_broadcast(whole(to, toShape), whole(from, fromShape));
}

template <typename T, int32_t axes, int32_t axis, auto..., typename... Arguments>
void BroadCast(const Arguments &...arguments)
{
    Broadcast<T, axes, axis>(arguments...);
}

template <typename T, const CumSumConfig &config = defaultCumSumConfig>
void CumSum(const LocalTensor<T> &to, const LocalTensor<T> &lastRow, const LocalTensor<T> &from,
            const CumSumInfo &shape)
{
    using namespace tc_ascend;
    const tc_tile z =
        matrix(__func__, to.tc_local, dtype<T>, shape.outter, shape.inner, shape.inner);
    const tc_tile x = matrix(__func__, from.tc_local, dtype<T>, z.rows, z.cols, z.cols);
    config.isLastAxis ? tc_row_prefix_sum(z, x) : tc_col_prefix_sum(z, x);
    if (config.outputLastRow && z.rows)
        tc_tile_copy(lastRow.tc_row(__func__, z.cols), tc_tile_view(z, z.rows - 1, 0, 1, z.cols));
}

template <typename T, const CumSumConfig &config = defaultCumSumConfig>
void CumSum(const LocalTensor<T> &to, const LocalTensor<T> &lastRow, const LocalTensor<T> &from,
            tc_ascend::Work, const CumSumInfo &shape)
{
    CumSum<T, config>(to, lastRow, from, shape);
}

/* The shape is required, as tensors do not keep their ShapeInfo. */
template <typename T, auto..., typename S>
void SoftMax(const LocalTensor<T> &to, const LocalTensor<S> &sums, const LocalTensor<S> &maxima,
             const LocalTensor<T> &from, const SoftMaxTiling &, const SoftMaxShapeInfo &shape)
{
    using namespace tc_ascend;
    softmax(matrix(__func__, to.tc_local, dtype<T>, shape.oriSrcM, shape.oriSrcK, shape.srcK),
            matrix(__func__, from.tc_local, dtype<T>, shape.oriSrcM, shape.oriSrcK, shape.srcK),
            sums.tc_local, maxima.tc_local, dtype<S>);
}

template <typename T, auto..., typename S>
void SoftMax(const LocalTensor<T> &to, const LocalTensor<S> &sums, const LocalTensor<S> &maxima,
             const LocalTensor<T> &from, tc_ascend::Work, const SoftMaxTiling &tiling,
             const SoftMaxShapeInfo &shape)
{
    SoftMax(to, sums, maxima, from, tiling, shape);
}

template <typename T, auto...>
void SoftMax(const LocalTensor<T> &to, const LocalTensor<T> &from, const SoftMaxTiling &tiling,
             const SoftMaxShapeInfo &shape)
{
    SoftMax(to, LocalTensor<T>(), LocalTensor<T>(), from, tiling, shape);
}

template <typename T, auto...>
void SoftMax(const LocalTensor<T> &to, const LocalTensor<T> &from, tc_ascend::Work,
             const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shape)
{
    SoftMax(to, from, tiling, shape);
}

} // namespace AscendC

#endif
