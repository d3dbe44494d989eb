/* Tiling structs. Each holds nothing but its fields, so the kernel's plain struct, which the build
 * writes from their list, has the same layout. */
#ifndef ASCENDC_TILINGDATA_BASE_H
#define ASCENDC_TILINGDATA_BASE_H

#include "../ascendc/graph_types.h"
#include "../ascendc/library_tilings.h"

namespace tc_ascend
{

/* Only in the run on the machine that builds. */
bool describe_field(const char *owner, const char *type, const char *known_as, const char *name,
                    size_t count);
bool describe_tiling(const char *op, const char *owner);

/* For a field whose type goes by a name of the project's own. */
template <typename T> constexpr const char *standard_name()
{
    constexpr const char *integers[2][4] = {{"uint8_t", "uint16_t", "uint32_t", "uint64_t"},
                                            {"int8_t", "int16_t", "int32_t", "int64_t"}};
    if constexpr (std::is_floating_point_v<T>)
        return sizeof(T) == sizeof(float) ? "float" : "double";
    else if constexpr (std::is_class_v<T>)
        return "";
    else
        return integers[std::is_signed_v<T>][__builtin_ctz(sizeof(T))];
}

// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): `Data data{}` must stay valid.
template <typename Data> struct TilingFields {
    static size_t GetDataSize()
    {
        return sizeof(Data);
    }
    void SaveToBuffer(void *to, size_t capacity) const
    {
        memcpy(to, static_cast<const Data *>(this), std::min(sizeof(Data), capacity));
    }
};

} // namespace tc_ascend

#ifdef TC_ASCEND_DESCRIBING
#define TC_ASCEND_DESCRIBE(label, ...)                                                             \
    inline static const bool tc_described_##label = ::tc_ascend::__VA_ARGS__;
#else
#define TC_ASCEND_DESCRIBE(label, ...)
#endif
#define TC_ASCEND_DESCRIBE_FIELD(type, name, count)                                                \
    TC_ASCEND_DESCRIBE(                                                                            \
        name, describe_field(tc_owner, #type, ::tc_ascend::standard_name<type>(), #name, count))

#define BEGIN_TILING_DATA_DEF(Name)                                                                \
    struct Name : ::tc_ascend::TilingFields<Name> {                                                \
        static constexpr const char *tc_owner = #Name;                                             \
        TC_ASCEND_DESCRIBE(tc_start, describe_field(#Name, "", "", "", 0))
#define END_TILING_DATA_DEF }

#define TILING_DATA_FIELD_DEF(type, name)                                                          \
    TC_ASCEND_DESCRIBE_FIELD(type, name, 0)                                                        \
    TC_ASCEND_FIELD(type, name)

#define TILING_DATA_FIELD_DEF_ARR(type, count, name)                                               \
    TC_ASCEND_DESCRIBE_FIELD(type, name, count)                                                    \
    type name[count] = {};                                                                         \
    void set_##name(const type *items)                                                             \
    {                                                                                              \
        memmove(name, items, sizeof name);                                                         \
    }                                                                                              \
    type *get_##name()                                                                             \
    {                                                                                              \
        return name;                                                                               \
    }

#define TILING_DATA_FIELD_DEF_STRUCT(type, name)                                                   \
    TC_ASCEND_DESCRIBE_FIELD(type, name, 0)                                                        \
    type name;

#define REGISTER_TILING_DATA_CLASS(Op, Name) TC_ASCEND_DESCRIBE(Op, describe_tiling(#Op, #Name))

namespace optiling
{
using ::LogSoftMaxTiling, ::SoftMaxTiling, ::TCubeTiling, ::TopkTiling;
}

#endif
