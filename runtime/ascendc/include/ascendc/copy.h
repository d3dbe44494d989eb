/* DataCopy and DataCopyPad. Each is done on return.
 *
 * Ascend pads its allocations, and kernels round their lengths up into that. So what lies past the
 * end of a tensor is read as zeros, and is not written. */
#ifndef ASCENDC_COPY_H
#define ASCENDC_COPY_H

#include "tensor.h"

namespace AscendC
{

struct DataCopyParams {
    uint16_t blockCount = DEFAULT_BLK_NUM, blockLen = 0;
    union {
        uint16_t srcStride = 0, srcGap;
    };
    union {
        uint16_t dstStride = 0, dstGap;
    };

    DataCopyParams() = default;
    DataCopyParams(uint16_t count, uint16_t length, uint16_t fromGap, uint16_t toGap)
        : blockCount(count), blockLen(length), srcStride(fromGap), dstStride(toGap)
    {
    }
};

struct DataCopyExtParams {
    uint16_t blockCount = DEFAULT_BLK_NUM;
    uint32_t blockLen = 0, srcStride = 0, dstStride = 0, rsv = 0;

    DataCopyExtParams() = default;
    DataCopyExtParams(uint16_t count, uint32_t length, uint32_t fromGap, uint32_t toGap, uint32_t)
        : blockCount(count), blockLen(length), srcStride(fromGap), dstStride(toGap)
    {
    }
};

template <typename T> struct DataCopyPadExtParams {
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue = {};

    DataCopyPadExtParams() = default;
    DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, T value)
        : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value)
    {
    }
};

/* Its value is the element's bits. */
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

/* It concerns only the matrix unit's buffers. */
struct DataCopyEnhancedParams {
};

struct SliceInfo {
    uint32_t startIndex = 0, endIndex = ONE_BLK_SIZE - 1, stride = 0, burstLen = ONE_BLK_SIZE;
    uint32_t shapeValue = 0;

    SliceInfo() = default;
    SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t blocks, uint32_t length = 0)
        : startIndex(first), endIndex(last), stride(gap), burstLen(blocks), shapeValue(length)
    {
    }
};

struct Nd2NzParams {
    uint16_t ndNum = 0, nValue = 0, dValue = 0, srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0, dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
    uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0;
    uint16_t dstDStride = 0, dstNdMatrixStride = 1;
};

} // namespace AscendC

namespace tc_ascend
{

/* Rows of bytes, and the bytes from the start of one to that of the next on each side. */
struct Rows {
    size_t count, bytes, to_step, from_step;
};

inline Rows rows_of(const AscendC::DataCopyParams &p)
{
    const size_t bytes = p.blockLen * BLOCK;
    return {p.blockCount, bytes, bytes + p.dstStride * BLOCK, bytes + p.srcStride * BLOCK};
}

void copy(const char *call, Local to, Global from, Rows rows, size_t alignment = BLOCK);
void copy(const char *call, Global to, Local from, Rows rows);
void copy(const char *call, Local to, Local from, Rows rows);
void copy_padded(Local to, Global from, AscendC::DataCopyExtParams params, size_t element_bytes,
                 AscendC::DataCopyPadExtParams<uint64_t> padding);
void copy_slices(Local local, Global global, const AscendC::SliceInfo *local_slices,
                 const AscendC::SliceInfo *global_slices, size_t axes, size_t element_bytes,
                 bool inward);
void copy_to_fractals(Local to, Global from, const AscendC::Nd2NzParams &p, size_t element_bytes);
void copy_to_fractals(Local to, Local from, const AscendC::Nd2NzParams &p, size_t element_bytes);
void copy_from_fractals(Global to, Local from, const AscendC::Nz2NdParamsFull &p,
                        size_t element_bytes);
void fill_global(Global to, tc_dtype type, size_t count, uint64_t bits);

/* Its arguments are taken apart, so that the caller can keep them in registers. */
template <typename To, typename From> void copy_run(const To &to, const From &from, size_t bytes)
{
    copy("DataCopy", to.after(0), from.after(0), {1, bytes, bytes, bytes});
}

template <typename T> size_t whole_blocks(uint32_t count)
{
    const size_t asked = bytes_of<T>(count), bytes = asked & -BLOCK;
    if (CHECKED && bytes != asked)
        tc_report_bug(&DROPPED_TAIL, "DataCopy of %u elements, %zu bytes, moves only the first %zu",
                      unsigned(count), asked, bytes);
    return bytes;
}

/* Whether one run can go with no call of ours. */
inline bool is_plain(const Global &global, size_t bytes)
{
    return !CHECKED && __builtin_expect(ptrdiff_t(bytes) <= global.room, true);
}

template <typename T> uint64_t bits_of(T value)
{
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}

inline AscendC::DataCopyExtParams extended(const AscendC::DataCopyParams &p)
{
    return {p.blockCount, p.blockLen, p.srcStride, p.dstStride, 0};
}

} // namespace tc_ascend

namespace AscendC
{

template <typename T>
void DataCopy(const LocalTensor<T> &to, const GlobalTensor<T> &from, uint32_t count)
{
    const size_t bytes = tc_ascend::whole_blocks<T>(count);
    if (!tc_ascend::is_plain(from.tc_place, bytes))
        return tc_ascend::copy_run(to.tc_local, from.tc_place, bytes);
    tc_copy_in(to.tc_row(__func__, bytes, TC_U8), from.tc_place.bytes(bytes));
    tc_copy_wait();
}

template <typename T>
void DataCopy(const GlobalTensor<T> &to, const LocalTensor<T> &from, uint32_t count)
{
    const size_t bytes = tc_ascend::whole_blocks<T>(count);
    if (!tc_ascend::is_plain(to.tc_place, bytes) || __builtin_expect(!!tc_ascend::core.atomic, 0))
        return tc_ascend::copy_run(to.tc_place, from.tc_local, bytes);
    tc_copy_out(to.tc_place.bytes(bytes), from.tc_row(__func__, bytes, TC_U8));
    tc_copy_wait();
}

template <typename T>
void DataCopy(const LocalTensor<T> &to, const LocalTensor<T> &from, uint32_t count)
{
    tc_ascend::copy_run(to.tc_local, from.tc_local, tc_ascend::whole_blocks<T>(count));
}

#define TC_ASCEND_BY_PARAMS(To, to_place, From, from_place)                                        \
    template <typename T>                                                                          \
    void DataCopy(const To<T> &to, const From<T> &from, const DataCopyParams &params,              \
                  const DataCopyEnhancedParams & = {})                                             \
    {                                                                                              \
        tc_ascend::copy(__func__, to.to_place, from.from_place, tc_ascend::rows_of(params));       \
    }
TC_ASCEND_BY_PARAMS(LocalTensor, tc_local, GlobalTensor, tc_place)
TC_ASCEND_BY_PARAMS(GlobalTensor, tc_place, LocalTensor, tc_local)
TC_ASCEND_BY_PARAMS(LocalTensor, tc_local, LocalTensor, tc_local)

template <typename T>
void DataCopy(const LocalTensor<T> &to, const GlobalTensor<T> &from, const SliceInfo toSlices[],
              const SliceInfo fromSlices[], uint32_t axes = 1)
{
    tc_ascend::copy_slices(to.tc_local, from.tc_place, toSlices, fromSlices, axes, sizeof(T), true);
}

template <typename T>
void DataCopy(const GlobalTensor<T> &to, const LocalTensor<T> &from, const SliceInfo toSlices[],
              const SliceInfo fromSlices[], uint32_t axes = 1)
{
    tc_ascend::copy_slices(from.tc_local, to.tc_place, fromSlices, toSlices, axes, sizeof(T),
                           false);
}

/* The parameters' type is deduced so that a braced list means DataCopyParams. */
#define TC_ASCEND_ONLY(Params, Named) std::enable_if_t<std::is_same_v<Params, Named>>

template <typename T, typename P>
TC_ASCEND_ONLY(P, Nd2NzParams)
DataCopy(const LocalTensor<T> &to, const GlobalTensor<T> &from, const P &p)
{
    tc_ascend::copy_to_fractals(to.tc_local, from.tc_place, p, sizeof(T));
}

template <typename T, typename P>
TC_ASCEND_ONLY(P, Nd2NzParams)
DataCopy(const LocalTensor<T> &to, const LocalTensor<T> &from, const P &p)
{
    tc_ascend::copy_to_fractals(to.tc_local, from.tc_local, p, sizeof(T));
}

template <typename T, typename P>
TC_ASCEND_ONLY(P, Nz2NdParamsFull)
DataCopy(const GlobalTensor<T> &to, const LocalTensor<T> &from, const P &p)
{
    tc_ascend::copy_from_fractals(to.tc_place, from.tc_local, p, sizeof(T));
}

template <typename T>
void DataCopyPad(const LocalTensor<T> &to, const GlobalTensor<T> &from,
                 const DataCopyExtParams &params, const DataCopyPadExtParams<T> &pad)
{
    tc_ascend::copy_padded(
        to.tc_local, from.tc_place, params, sizeof(T),
        {pad.isPad, pad.leftPadding, pad.rightPadding, tc_ascend::bits_of(pad.paddingValue)});
}

template <typename T>
void DataCopyPad(const LocalTensor<T> &to, const GlobalTensor<T> &from,
                 const DataCopyParams &params, const DataCopyPadParams &pad)
{
    tc_ascend::copy_padded(to.tc_local, from.tc_place, tc_ascend::extended(params), sizeof(T), pad);
}

template <typename T>
void DataCopyPad(const GlobalTensor<T> &to, const LocalTensor<T> &from, const DataCopyExtParams &p)
{
    const size_t bytes = p.blockLen;
    tc_ascend::copy(__func__, to.tc_place, from.tc_local,
                    {p.blockCount, bytes, bytes + p.dstStride,
                     tc_ascend::round_up(bytes) + p.srcStride * tc_ascend::BLOCK});
}

template <typename T>
void DataCopyPad(const GlobalTensor<T> &to, const LocalTensor<T> &from, const DataCopyParams &p)
{
    DataCopyPad(to, from, tc_ascend::extended(p));
}

template <typename T, TPosition = TPosition::MAX> void SetPadValue(T value)
{
    tc_ascend::core.pad_value = tc_ascend::bits_of(value);
}

template <typename T>
void Fill(const GlobalTensor<T> &to, uint64_t count, tc_ascend::Scalar<T> value)
{
    tc_ascend::fill_global(to.tc_place, tc_ascend::bits_type<T>, count, tc_ascend::bits_of(value));
}

/* clang-format off */
template <typename T> void InitGlobalMemory(const GlobalTensor<T> &to, uint64_t count, tc_ascend::Scalar<T> value) { Fill(to, count, value); }
template <typename T> void InitOutput(const GlobalTensor<T> &to, uint64_t count, tc_ascend::Scalar<T> value = {}) { Fill(to, count, value); }

template <typename T> void SetAtomicType() { tc_ascend::core.atomic_type = tc_ascend::dtype<T>; }
template <typename T> void SetAtomicAdd() { tc_ascend::core.atomic = tc_copy_out_add, SetAtomicType<T>(); }
template <typename T> void SetAtomicMax() { tc_ascend::core.atomic = tc_copy_out_max, SetAtomicType<T>(); }
template <typename T> void SetAtomicMin() { tc_ascend::core.atomic = tc_copy_out_min, SetAtomicType<T>(); }
inline void SetAtomicNone() { tc_ascend::core.atomic = nullptr; }
/* clang-format on */

} // namespace AscendC

#endif
