/* What an operator's inference and tiling functions are given. */
#ifndef ASCENDC_CONTEXTS_H
#define ASCENDC_CONTEXTS_H

#include "graph_types.h"

struct tc_call;

namespace fe
{
struct PlatFormInfos {
};
} // namespace fe

namespace gert
{

struct ContinuousVector {
    const void *tc_items = nullptr;
    size_t tc_count = 0;

    /* clang-format off */
    size_t GetSize() const { return tc_count; }
    const void *GetData() const { return tc_items; }
    /* clang-format on */
};

template <typename T> struct TypedContinuousVector : ContinuousVector {
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): as Ascend's does.
    const T *GetData() const
    {
        return static_cast<const T *>(tc_items);
    }
};

/* By their order in the definition. An int is 64 bits, which any narrower type can read too. */
class RuntimeAttrs
{
  public:
    struct tc_value {
        ContinuousVector list; /* or a string's characters */
        int64_t integer = 0;
        float real = 0;
        enum { INTEGER, REAL, STRING, LIST } kind = LIST;
    };
    std::vector<tc_value> tc_values;

    template <typename T> const T *GetAttrPointer(size_t index) const
    {
        if (index >= tc_values.size())
            return nullptr;
        const tc_value &v = tc_values[index];
        const void *const places[] = {&v.integer, &v.real, v.list.tc_items, &v.list};
        return static_cast<const T *>(places[v.kind]);
    }
    /* clang-format off */
    size_t GetAttrNum() const { return tc_values.size(); }
    const int64_t *GetInt(size_t i) const { return GetAttrPointer<int64_t>(i); }
    const float *GetFloat(size_t i) const { return GetAttrPointer<float>(i); }
    const bool *GetBool(size_t i) const { return GetAttrPointer<bool>(i); }
    const char *GetStr(size_t i) const { return GetAttrPointer<char>(i); }
    auto GetListInt(size_t i) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(i); }
    auto GetListFloat(size_t i) const { return GetAttrPointer<TypedContinuousVector<float>>(i); }
    /* clang-format on */
};

class TilingData
{
  public:
    /* clang-format off */
    void *GetData() { return words.data(); }
    size_t GetCapacity() const { return words.size() * sizeof(uint64_t); }
    size_t GetDataSize() const { return size; }
    void SetDataSize(size_t bytes) { size = bytes; }
    /* clang-format on */
    template <typename T> ge::graphStatus Append(const T &value)
    {
        if ((size += sizeof value) > GetCapacity())
            return ge::GRAPH_FAILED;
        memcpy(static_cast<char *>(GetData()) + size - sizeof value, &value, sizeof value);
        return ge::GRAPH_SUCCESS;
    }

  private:
    static constexpr size_t MOST_BYTES = 32 << 10;
    std::vector<uint64_t> words = std::vector<uint64_t>(MOST_BYTES / sizeof(uint64_t));
    size_t size = 0;
};

/* An index counts the tensors that were given, but in the Required, Optional and Dynamic forms,
 * where it counts the definition's ports. */
class ExtendedKernelContext
{
  public:
    explicit ExtendedKernelContext(const tc_call *call);

    struct tc_side {
        std::vector<Tensor> tensors;
        std::vector<size_t> starts; /* of each port, and then the end */

        const Tensor *at(size_t index) const
        {
            return index < tensors.size() ? &tensors[index] : nullptr;
        }
        const Tensor *of_port(size_t port, size_t item = 0) const
        {
            return port + 1 < starts.size() && starts[port] + item < starts[port + 1]
                       ? &tensors[starts[port] + item]
                       : nullptr;
        }
    } tc_in, tc_out;

/* The four ways to name an input, for a call that gives `part` of its Tensor. */
#define TC_ASCEND_INPUT_CALLS(Name, Result, part)                                                  \
    Result GetInput##Name(size_t index) const                                                      \
    {                                                                                              \
        return part(tc_in.at(index));                                                              \
    }                                                                                              \
    Result GetDynamicInput##Name(size_t port, size_t item) const                                   \
    {                                                                                              \
        return part(tc_in.of_port(port, item));                                                    \
    }                                                                                              \
    Result GetOptionalInput##Name(size_t port) const                                               \
    {                                                                                              \
        return part(tc_in.of_port(port));                                                          \
    }                                                                                              \
    Result GetRequiredInput##Name(size_t port) const                                               \
    {                                                                                              \
        return part(tc_in.of_port(port));                                                          \
    }

    TC_ASCEND_INPUT_CALLS(Tensor, const Tensor *, )
    TC_ASCEND_INPUT_CALLS(Desc, const Tensor *, )
    /* clang-format off */
    const Tensor *GetOutputDesc(size_t index) const { return tc_out.at(index); }
    const RuntimeAttrs *GetAttrs() const { return &attrs; }
    const char *GetNodeName() const { return name; }
    const char *GetNodeType() const { return name; }
    size_t GetComputeNodeInputNum() const { return tc_in.tensors.size(); }
    size_t GetComputeNodeOutputNum() const { return tc_out.tensors.size(); }
    /* clang-format on */

  private:
    const char *name;
    RuntimeAttrs attrs;
};

class InferShapeContext : public ExtendedKernelContext
{
  public:
    using ExtendedKernelContext::ExtendedKernelContext;

    TC_ASCEND_INPUT_CALLS(Shape, const Shape *, shape_of)
    Shape *GetOutputShape(size_t index)
    {
        return const_cast<Shape *>(shape_of(tc_out.at(index)));
    }

  private:
    static const Shape *shape_of(const Tensor *tensor)
    {
        return tensor ? &tensor->GetStorageShape() : nullptr;
    }
};

class InferDataTypeContext : public ExtendedKernelContext
{
  public:
    using ExtendedKernelContext::ExtendedKernelContext;

    TC_ASCEND_INPUT_CALLS(DataType, ge::DataType, type_of)
    ge::DataType GetOutputDataType(size_t index) const
    {
        return type_of(tc_out.at(index));
    }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type)
    {
        if (!tc_out.at(index))
            return ge::GRAPH_FAILED;
        tc_out.tensors[index].tc_type = type;
        return ge::GRAPH_SUCCESS;
    }

  private:
    static ge::DataType type_of(const Tensor *tensor)
    {
        return tensor ? tensor->tc_type : ge::DT_UNDEFINED;
    }
};

class TilingContext : public ExtendedKernelContext
{
  public:
    using ExtendedKernelContext::ExtendedKernelContext;
    static constexpr size_t MOST_WORKSPACES = 16;

    TC_ASCEND_INPUT_CALLS(Shape, const StorageShape *, shape_of)
    template <typename T> T *GetTilingData()
    {
        data.SetDataSize(sizeof(T));
        return sizeof(T) <= data.GetCapacity() ? static_cast<T *>(data.GetData()) : nullptr;
    }
    size_t *GetWorkspaceSizes(size_t count)
    {
        workspace_count = std::max(workspace_count, count);
        return count <= MOST_WORKSPACES ? workspaces : nullptr;
    }
    /* clang-format off */
    const StorageShape *GetOutputShape(size_t index) const { return shape_of(tc_out.at(index)); }
    TilingData *GetRawTilingData() { return &data; }
    ge::graphStatus SetBlockDim(uint32_t given) { return blocks = given, ge::GRAPH_SUCCESS; }
    uint32_t GetBlockDim() const { return blocks; }
    ge::graphStatus SetTilingKey(uint64_t given) { return key = given, ge::GRAPH_SUCCESS; }
    uint64_t GetTilingKey() const { return key; }
    size_t GetWorkspaceNum() const { return workspace_count; }
    ge::graphStatus SetScheduleMode(uint32_t) { return ge::GRAPH_SUCCESS; }
    ge::graphStatus SetNeedAtomic(bool) { return ge::GRAPH_SUCCESS; }
    fe::PlatFormInfos *GetPlatformInfo() const { return &platform; }
    template <typename T> const T *GetCompileInfo() const { return static_cast<const T *>(tc_compiled); }
    const void *GetCompileInfo() const { return tc_compiled; }
    /* clang-format on */

    const void *tc_compiled = nullptr;

  private:
    TilingData data;
    uint32_t blocks = 0;
    uint64_t key = 0;
    size_t workspaces[MOST_WORKSPACES] = {}, workspace_count = 0;
    mutable fe::PlatFormInfos platform;

    static const StorageShape *shape_of(const Tensor *tensor)
    {
        return tensor ? &tensor->tc_shapes : nullptr;
    }
};

/* Its function fills the operator's compile information, before each tiling. */
class TilingParseContext : public ExtendedKernelContext
{
  public:
    TilingParseContext(const tc_call *call, void *place)
        : ExtendedKernelContext(call), compiled(place)
    {
    }

    /* clang-format off */
    template <typename T> T *GetCompiledInfo() const { return static_cast<T *>(compiled); }
    fe::PlatFormInfos *GetPlatformInfo() const { return &platform; }
    /* clang-format on */

  private:
    void *compiled;
    mutable fe::PlatFormInfos platform;
};

/* Ranges are for graph compilation, so this function is never called. */
template <typename T> struct Range {
};
struct InferShapeRangeContext {
    const Range<Shape> *GetInputShapeRange(size_t) const;
    Range<Shape> *GetOutputShapeRange(size_t);
};

} // namespace gert

#endif
