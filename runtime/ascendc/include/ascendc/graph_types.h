/* The host side's element types, shapes and tensors. Like all of that side's headers, this one also
 * compiles for the machine that builds. */
#ifndef ASCENDC_GRAPH_TYPES_H
#define ASCENDC_GRAPH_TYPES_H

/* Host files count on Ascend's headers to bring these. */
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ge
{

using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xffffffff, GRAPH_PARAM_INVALID = 50331649;

/* clang-format off */
enum DataType {
    DT_FLOAT = 0, DT_FLOAT16 = 1, DT_INT8 = 2, DT_INT32 = 3, DT_UINT8 = 4, DT_INT16 = 6, DT_UINT16 = 7,
    DT_UINT32 = 8, DT_INT64 = 9, DT_UINT64 = 10, DT_DOUBLE = 11, DT_BOOL = 12, DT_STRING = 13,
    DT_COMPLEX64 = 16, DT_COMPLEX128 = 17, DT_BF16 = 27, DT_UNDEFINED = 28, DT_INT4 = 29, DT_UINT1 = 30,
    DT_COMPLEX32 = 33, DT_HIFLOAT8 = 34, DT_FLOAT8_E5M2 = 35, DT_FLOAT8_E4M3FN = 36,
    DT_FLOAT8_E8M0 = 37, DT_FLOAT4_E2M1 = 40, DT_FLOAT4_E1M2 = 41, DT_MAX
};
enum Format {
    FORMAT_NCHW = 0, FORMAT_NHWC = 1, FORMAT_ND = 2, FORMAT_NC1HWC0 = 3, FORMAT_FRACTAL_Z = 4,
    FORMAT_NDHWC = 27, FORMAT_FRACTAL_NZ = 29, FORMAT_NCDHW = 30, FORMAT_NCL = 47
};

/* Those that tilecore has: Ascend's name, tilecore's, a spec's, and the bytes. ACL has the same numbers. */
#define TC_ASCEND_EACH_TYPE(X)                                                                     \
    X(FLOAT, F32, "float", 4) X(FLOAT16, F16, "float16", 2) X(BF16, BF16, "bfloat16", 2)           \
    X(DOUBLE, F64, "double", 8) X(INT8, I8, "int8", 1) X(UINT8, U8, "uint8", 1)                    \
    X(INT16, I16, "int16", 2) X(UINT16, U16, "uint16", 2) X(INT32, I32, "int32", 4)                \
    X(UINT32, U32, "uint32", 4) X(INT64, I64, "int64", 8) X(UINT64, U64, "uint64", 8)              \
    X(BOOL, BOOL, "bool", 1)
/* clang-format on */

inline int GetSizeByDataType(DataType type)
{
#define TC_ASCEND_SIZE(name, ours, text, bytes) type == DT_##name ? bytes:
    return TC_ASCEND_EACH_TYPE(TC_ASCEND_SIZE) - 1;
}

inline int32_t GetPrimaryFormat(int32_t format)
{
    return format & 0xff;
}

struct TypeUtils {
    static bool GetDataTypeLength(DataType type, uint32_t &bytes)
    {
        bytes = uint32_t(std::max(GetSizeByDataType(type), 0));
        return bytes > 0;
    }
};

class Shape
{
  public:
    Shape() = default;
    explicit Shape(std::vector<int64_t> given) : dims(std::move(given)) {}
    /* clang-format off */
    size_t GetDimNum() const { return dims.size(); }
    int64_t GetDim(size_t axis) const { return axis < dims.size() ? dims[axis] : 0; }
    std::vector<int64_t> GetDims() const { return dims; }
    /* clang-format on */

  private:
    std::vector<int64_t> dims;
};

/* For the callbacks of graph compilation, which are never made. */
class Operator;
struct AscendString {
    AscendString(const char * = "") {}
};

} // namespace ge

namespace gert
{

class Shape
{
  public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() = default;
    Shape(std::initializer_list<int64_t> given)
    {
        for (int64_t length : given)
            AppendDim(length);
    }
    /* clang-format off */
    size_t GetDimNum() const { return rank; }
    void SetDimNum(size_t given) { rank = std::min(given, kMaxDimNum); }
    bool IsScalar() const { return rank == 0; }
    void SetScalar() { rank = 0; }
    int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? dims[axis] : kInvalidDimValue; }
    Shape &AppendDim(int64_t length) { return SetDim(rank, length), *this; }
    int64_t &operator[](size_t axis) { return dims[axis]; }
    const int64_t &operator[](size_t axis) const { return dims[axis]; }
    bool operator==(const Shape &other) const { return std::equal(dims, dims + rank, other.dims, other.dims + other.rank); }
    bool operator!=(const Shape &other) const { return !(*this == other); }
    /* clang-format on */
    void SetDim(size_t axis, int64_t length)
    {
        if (axis < kMaxDimNum)
            dims[axis] = length, rank = std::max(rank, axis + 1);
    }
    int64_t GetShapeSize() const
    {
        int64_t count = 1;
        for (size_t axis = 0; axis < rank; axis++)
            count *= dims[axis];
        return count;
    }

  private:
    size_t rank = 0;
    int64_t dims[kMaxDimNum] = {};
};

/* Every tensor is stored as it is meant. */
class StorageShape
{
  public:
    /* clang-format off */
    const Shape &GetOriginShape() const { return shape; }
    const Shape &GetStorageShape() const { return shape; }
    const Shape &GetShape() const { return shape; }
    Shape &MutableOriginShape() { return shape; }
    Shape &MutableStorageShape() { return shape; }
    /* clang-format on */

  private:
    Shape shape;
};

struct Tensor {
    StorageShape tc_shapes;
    ge::DataType tc_type = ge::DT_UNDEFINED;
    const void *tc_data = nullptr;

    /* clang-format off */
    const StorageShape &GetShape() const { return tc_shapes; }
    const Shape &GetOriginShape() const { return tc_shapes.GetShape(); }
    const Shape &GetStorageShape() const { return tc_shapes.GetShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return size_t(GetShapeSize()) * size_t(ge::GetSizeByDataType(tc_type)); }
    ge::DataType GetDataType() const { return tc_type; }
    ge::Format GetStorageFormat() const { return ge::FORMAT_ND; }
    ge::Format GetOriginFormat() const { return ge::FORMAT_ND; }
    const Tensor &GetFormat() const { return *this; }
    template <typename T> const T *GetData() const { return static_cast<const T *>(tc_data); }
    const void *GetAddr() const { return tc_data; }
    /* clang-format on */
};
using CompileTimeTensorDesc = Tensor;

} // namespace gert

#endif
