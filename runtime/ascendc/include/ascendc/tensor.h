/* LocalTensor and GlobalTensor, and the tiles and windows that they stand for. */
#ifndef ASCENDC_TENSOR_H
#define ASCENDC_TENSOR_H

#include "core.h"

namespace tc_ascend
{

/* Local memory of any type. With no buffer, it lies on the stack. */
struct Local {
    char *address = nullptr;
    uint32_t bytes = 0;
    Buffer *buffer = nullptr;

    Local after(size_t offset) const
    {
        return {address + offset, uint32_t(bytes - offset), buffer};
    }
};

/* Reports bytes that start off a multiple of `alignment`, or do not lie in their buffer. */
void check_local(const char *call, Local local, size_t bytes, size_t alignment);

inline tc_tile matrix(const char *call, Local local, tc_dtype type, size_t rows, size_t cols,
                      size_t pitch, size_t alignment = BLOCK)
{
    if (CHECKED && rows && cols)
        check_local(call, local, ((rows - 1) * pitch + cols) * tc_dtype_size(type), alignment);
    return tc_tile_wrap(local.address, type, rows, cols, pitch);
}

inline tc_tile row(const char *call, Local local, tc_dtype type, size_t count,
                   size_t alignment = BLOCK)
{
    return matrix(call, local, type, 1, count, count, alignment);
}

/* For the values between the steps of a call, so that a kernel has all of the local buffer. */
template <size_t BYTES> struct Stack {
    alignas(BLOCK) char bytes[BYTES];

    tc_tile tile(tc_dtype type, size_t rows, size_t cols)
    {
        return tc_tile_wrap(bytes, type, rows, cols, cols);
    }
    tc_tile like(tc_tile model, tc_dtype type)
    {
        return tile(type, model.rows, model.cols);
    }
    Local local()
    {
        return {bytes, BYTES, nullptr};
    }
};

/* Global memory of any type. */
struct Global {
    uintptr_t address = 0;
    ptrdiff_t room = 0; /* to the end of its tensor; negative past that */

    Global after(size_t offset) const
    {
        return {address + offset, ptrdiff_t(size_t(room) - offset)};
    }
    tc_global bytes(size_t count) const
    {
        return tc_global_at(reinterpret_cast<const void *>(address), count);
    }
};

void check_global(const char *call, Global global, size_t bytes);
/* For a write that starts past the end: it is dropped in the padding, and reported beyond it. */
void check_padding(const char *call, Global global);
Local static_tensor(size_t offset, size_t bytes);

} // namespace tc_ascend

namespace AscendC
{

using TTagType = int32_t;

struct ShapeInfo {
    static constexpr size_t MOST_AXES = 8;
    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[MOST_AXES] = {}, originalShape[MOST_AXES] = {};
    DataFormat dataFormat = DataFormat::ND;

    ShapeInfo() = default;
    ShapeInfo(uint8_t axes, const uint32_t lengths[], DataFormat format = DataFormat::ND)
        : ShapeInfo(axes, lengths, axes, lengths, format)
    {
    }
    ShapeInfo(uint8_t axes, const uint32_t lengths[], uint8_t originalAxes,
              const uint32_t originalLengths[], DataFormat format)
        : shapeDim(axes), originalShapeDim(originalAxes), dataFormat(format)
    {
        for (size_t i = 0; i < MOST_AXES; i++) {
            shape[i] = i < axes ? lengths[i] : 0;
            originalShape[i] = i < originalAxes ? originalLengths[i] : 0;
        }
    }
};

enum class CacheMode {
    CACHE_MODE_DISABLE,
    CACHE_MODE_NORMAL,
    CACHE_MODE_LAST,
    CACHE_MODE_PERSISTENT
};
enum class CacheRwMode { READ = 1, WRITE, RW };

template <typename T> class LocalTensor
{
  public:
    using PrimType = T;
    tc_ascend::Local tc_local;

    LocalTensor() = default;
    explicit LocalTensor(tc_ascend::Local local) : tc_local(local) {}
    LocalTensor(TPosition, uint32_t offset, uint32_t count)
        : tc_local(tc_ascend::static_tensor(offset, tc_ascend::bytes_of<T>(count)))
    {
    }

    template <typename E, typename = decltype(&E::tc_assign)>
    const LocalTensor &operator=(const E &expression) const
    {
        expression.tc_assign(*this);
        return *this;
    }

    T GetValue(uint32_t index) const
    {
        return TC_TILE_GET(T, element("GetValue", index), 0, 0);
    }
    template <typename U = T> void SetValue(uint32_t index, U value) const
    {
        TC_TILE_SET(T, element("SetValue", index), 0, 0, static_cast<T>(value));
    }
    T &operator()(uint32_t index) const
    {
        if (tc_ascend::CHECKED) /* The reference may be for writing. */
            tc_tile_excuse(element("operator()", index));
        return reinterpret_cast<T *>(tc_local.address)[index];
    }
    LocalTensor operator[](uint32_t offset) const
    {
        return LocalTensor(tc_local.after(tc_ascend::bytes_of<T>(offset)));
    }
    template <typename U> LocalTensor<U> ReinterpretCast() const
    {
        return LocalTensor<U>(tc_local);
    }
    uint64_t GetPhyAddr(uint32_t offset = 0) const
    {
        if (tc_ascend::CHECKED)
            tc_tile_excuse(tc_ascend::row("GetPhyAddr", tc_local, TC_U8, tc_local.bytes, 1));
        return reinterpret_cast<uintptr_t>(tc_local.address) + tc_ascend::bytes_of<T>(offset);
    }

    /* clang-format off */
    uint32_t GetSize() const { return uint32_t(tc_local.bytes * size_t(8) / tc_ascend::bits_in<T>); }
    uint32_t GetLength() const { return tc_local.bytes; }
    void SetSize(uint32_t count) { tc_local.bytes = uint32_t(tc_ascend::bytes_of<T>(count)); }
    void SetBufferLen(uint32_t bytes) { tc_local.bytes = bytes; }
    void SetUserTag(TTagType tag) const { tc_local.buffer->tag = tag; }
    TTagType GetUserTag() const { return tc_local.buffer->tag; }
    void SetShapeInfo(const ShapeInfo &) {}
    /* clang-format on */
    template <typename U> void SetAddrWithOffset(const LocalTensor<U> &from, uint32_t offset)
    {
        tc_local = from[offset].tc_local;
    }

    /* The first `count` elements, for a call that needs them to start a data block. */
    tc_tile tc_row(const char *call, size_t count, tc_dtype as = tc_ascend::dtype<T>) const
    {
        return tc_ascend::row(call, tc_local, as, count);
    }

  private:
    tc_tile element(const char *call, uint32_t index) const
    {
        return tc_ascend::row(call, tc_local.after(index * sizeof(T)), tc_ascend::bits_type<T>, 1,
                              sizeof(T));
    }
};

template <typename T> class GlobalTensor
{
  public:
    using PrimType = T;
    tc_ascend::Global tc_place;

    void SetGlobalBuffer(const T *address, uint64_t count = 0)
    {
        tc_place = {reinterpret_cast<uintptr_t>(address), ptrdiff_t(tc_global_room(address))};
        size = count;
    }
    T GetValue(uint64_t index) const
    {
        if constexpr (IS_ELEMENT)
            return TC_GLOBAL_GET(T, element("GetValue", index), 0);
        else
            return (*this)(index);
    }
    template <typename U = T> void SetValue(uint64_t index, U value) const
    {
        /* An output that was given the wrong shape must not cost its neighbours their contents. */
        if (__builtin_expect(tc_place.after(index * sizeof(T)).room < ptrdiff_t(sizeof(T)), false))
            return tc_ascend::check_padding("SetValue", tc_place.after(index * sizeof(T)));
        if constexpr (IS_ELEMENT)
            TC_GLOBAL_SET(T, element("SetValue", index), 0, static_cast<T>(value));
        else
            (*this)(index) = value;
    }
    T &operator()(uint64_t index) const
    {
        if (tc_ascend::CHECKED)
            tc_ascend::check_global("operator()", tc_place.after(index * sizeof(T)), sizeof(T));
        return *GetPhyAddr(index);
    }
    GlobalTensor operator[](uint64_t offset) const
    {
        GlobalTensor part = *this;
        part.tc_place = tc_place.after(tc_ascend::bytes_of<T>(offset));
        part.size -= size ? offset : 0;
        return part;
    }
    template <typename U> GlobalTensor<U> ReinterpretCast() const
    {
        GlobalTensor<U> other;
        other.tc_place = tc_place;
        other.size = size * sizeof(T) / sizeof(U);
        return other;
    }
    T *GetPhyAddr(uint64_t offset = 0) const
    {
        return reinterpret_cast<T *>(tc_place.address + tc_ascend::bytes_of<T>(offset));
    }
    uint64_t GetSize() const
    {
        return size;
    }
    void SetShapeInfo(const ShapeInfo &) {}
    template <CacheRwMode = CacheRwMode::RW> void SetL2CacheHint(CacheMode) {}

  private:
    template <typename> friend class GlobalTensor;
    static constexpr bool IS_ELEMENT = sizeof(T) <= 8 && alignof(T) == sizeof(T);
    uint64_t size = 0;

    tc_global element(const char *call, uint64_t index) const
    {
        const tc_ascend::Global place = tc_place.after(index * sizeof(T));
        if (!tc_ascend::CHECKED)
            return place.bytes(sizeof(T));
        tc_ascend::check_global(call, place, sizeof(T));
        return tc_global_reinterpret(place.bytes(sizeof(T)), tc_ascend::bits_type<T>);
    }
};

} // namespace AscendC

#endif
