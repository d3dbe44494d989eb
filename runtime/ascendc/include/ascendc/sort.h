/* Sorting, from the greatest down. A sorted list is of records: a score, and its index. */
#ifndef ASCENDC_SORT_H
#define ASCENDC_SORT_H

#include "library_tilings.h"
#include "tensor.h"

namespace tc_ascend
{

/* The score lies in the first four bytes, and the index in the others. */
constexpr size_t RECORD = 8, SORTED_TOGETHER = 32, MERGED_LISTS = 4;

/* Sorts each `length` of the scores. `work` has room for as many scores and indices. */
void sort_records(const char *call, Local to, tc_tile scores, Local indices, size_t length,
                  Local work);
void merge_records(Local to, const Local from[MERGED_LISTS], const uint16_t lengths[MERGED_LISTS],
                   tc_dtype type, unsigned lists, bool stops_early, size_t repeats);
void split_records(tc_tile scores, tc_tile indices, Local records);

} // namespace tc_ascend

namespace AscendC
{

template <typename T> struct MrgSortSrcList {
    LocalTensor<T> src1, src2, src3, src4;

    MrgSortSrcList() = default;
    MrgSortSrcList(const LocalTensor<T> &a, const LocalTensor<T> &b, const LocalTensor<T> &c,
                   const LocalTensor<T> &d)
        : src1(a), src2(b), src3(c), src4(d)
    {
    }
};

struct MrgSort4Info {
    uint16_t elementLengths[tc_ascend::MERGED_LISTS] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 15, repeatTimes = 1;

    MrgSort4Info() = default;
    MrgSort4Info(const uint16_t lengths[], bool stopsEarly, uint16_t lists, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(stopsEarly), validBit(lists), repeatTimes(repeats)
    {
    }
};

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
struct TopKInfo {
    int32_t outter = 1, inner = 0, n = 0;
};

template <typename T> constexpr uint32_t GetSortLen(uint32_t count)
{
    return count * (tc_ascend::RECORD / sizeof(T));
}

template <typename T> constexpr uint32_t GetSortOffset(uint32_t count)
{
    return GetSortLen<T>(count);
}

/* A 910B sorts scores as they are. */
template <typename T>
void Concat(LocalTensor<T> &ready, const LocalTensor<T> &scores, const LocalTensor<T> &, int32_t)
{
    ready = scores;
}

template <typename T, bool whole>
void Sort(const LocalTensor<T> &to, const LocalTensor<T> &scores,
          const LocalTensor<uint32_t> &indices, const LocalTensor<T> &work, int32_t repeats)
{
    const size_t count = repeats * tc_ascend::SORTED_TOGETHER;
    tc_ascend::sort_records(__func__, to.tc_local, scores.tc_row(__func__, count), indices.tc_local,
                            whole ? count : tc_ascend::SORTED_TOGETHER, work.tc_local);
}

template <typename T>
void Sort32(const LocalTensor<T> &to, const LocalTensor<T> &scores,
            const LocalTensor<uint32_t> &indices, int32_t repeats)
{
    Sort<T, false>(to, scores, indices, {}, repeats);
}

template <typename T>
void MrgSort(const LocalTensor<T> &to, const MrgSortSrcList<T> &from, const MrgSort4Info &p)
{
    const tc_ascend::Local lists[] = {from.src1.tc_local, from.src2.tc_local, from.src3.tc_local,
                                      from.src4.tc_local};
    tc_ascend::merge_records(to.tc_local, lists, p.elementLengths, tc_ascend::dtype<T>, p.validBit,
                             p.ifExhaustedSuspension, p.repeatTimes);
}

template <typename T, bool stopsEarly = false>
void MrgSort(const LocalTensor<T> &to, const MrgSortSrcList<T> &from, const uint16_t lengths[],
             uint32_t taken[], uint16_t lists, int32_t repeats)
{
    MrgSort(to, from, {lengths, stopsEarly, lists, uint16_t(repeats)});
    for (size_t i = 0; stopsEarly && i < tc_ascend::MERGED_LISTS; i++)
        taken[i] = tc_ascend::core.merged[i];
}

inline void GetMrgSortResult(uint16_t &a, uint16_t &b, uint16_t &c, uint16_t &d)
{
    const uint32_t *taken = tc_ascend::core.merged;
    a = uint16_t(taken[0]), b = uint16_t(taken[1]), c = uint16_t(taken[2]), d = uint16_t(taken[3]);
}

template <typename T>
void Extract(const LocalTensor<T> &scores, const LocalTensor<uint32_t> &indices,
             const LocalTensor<T> &records, int32_t repeats)
{
    const size_t count = repeats * tc_ascend::SORTED_TOGETHER;
    tc_ascend::split_records(scores.tc_row(__func__, count), indices.tc_row(__func__, count),
                             records.tc_local);
}

/* In the normal mode, each row of a result is filled out to a whole block. */
template <typename T, bool hasIndices = false, bool hasFinish = false, bool = false,
          TopKMode mode = TopKMode::TOPK_NORMAL>
void TopK(const LocalTensor<T> &values, const LocalTensor<int32_t> &indices,
          const LocalTensor<T> &from, const LocalTensor<int32_t> &fromIndices,
          const LocalTensor<bool> &, int32_t k, const TopkTiling &, const TopKInfo &shape,
          bool largest = true)
{
    using namespace tc_ascend;
    static_assert(!hasFinish, "tilecore does not support TopK with isHasfinish");
    const bool is_padded = mode == TopKMode::TOPK_NORMAL;
    const tc_tile places = matrix(__func__, indices.tc_local, TC_I32, shape.outter, k,
                                  is_padded ? padded<int32_t>(k) : k);
    tc_row_sort(
        matrix(__func__, values.tc_local, dtype<T>, shape.outter, k, is_padded ? padded<T>(k) : k),
        places, matrix(__func__, from.tc_local, dtype<T>, shape.outter, shape.n, shape.inner),
        largest ? TC_DESCENDING : TC_ASCENDING);
    for (size_t i = 0; hasIndices && i < places.rows; i++) {
        const LocalTensor<int32_t> own = indices[i * places.pitch];
        for (int32_t j = 0; j < k; j++)
            own.SetValue(j,
                         fromIndices.GetValue((is_padded ? 0 : i * shape.inner) + own.GetValue(j)));
    }
}

template <typename T, auto... options>
void TopK(const LocalTensor<T> &values, const LocalTensor<int32_t> &indices,
          const LocalTensor<T> &from, const LocalTensor<int32_t> &fromIndices,
          const LocalTensor<bool> &finish, const LocalTensor<uint8_t> &, int32_t k,
          const TopkTiling &tiling, const TopKInfo &shape, bool largest = true)
{
    TopK<T, options...>(values, indices, from, fromIndices, finish, k, tiling, shape, largest);
}

} // namespace AscendC

#endif
