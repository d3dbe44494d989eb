/* An operator's definition. The build runs it once, on the machine that builds, to learn the ports
 * and attributes; on the device it supplies only the functions. */
#ifndef ASCENDC_OP_DEF_REGISTRY_H
#define ASCENDC_OP_DEF_REGISTRY_H

#include "../ascendc/contexts.h"
#include "tilingdata_base.h"

/* A setting that concerns only Ascend's own compiler and graph engine. */
#define TC_ASCEND_IGNORED(Class, Name)                                                             \
    template <typename... Arguments> Class &Name(const Arguments &...)                             \
    {                                                                                              \
        return *this;                                                                              \
    }

namespace tc_ascend
{

/* What an OpDef or an IMPL_OP gives. Several may have one name. */
struct Functions {
    const char *name;
    ge::graphStatus (*tiling)(gert::TilingContext *);
    ge::graphStatus (*infer_shape)(gert::InferShapeContext *);
    ge::graphStatus (*infer_type)(gert::InferDataTypeContext *);
    ge::graphStatus (*parse)(gert::TilingParseContext *);
    void *compiled;
    Functions *next;
};

inline Functions *all_functions;

inline Functions *new_functions(const char *name)
{
    return all_functions =
               new Functions{name, nullptr, nullptr, nullptr, nullptr, nullptr, all_functions};
}

} // namespace tc_ascend

namespace ops
{

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };

class OpParamDef
{
  public:
    std::string tc_name, tc_followed;
    Option tc_option = REQUIRED;
    std::vector<ge::DataType> tc_types;
    std::vector<ge::Format> tc_formats;
    bool tc_any_of_them = false; /* its types go with every type of the other ports */

    /* clang-format off */
    OpParamDef &ParamType(Option option) { return tc_option = option, *this; }
    OpParamDef &DataType(std::vector<ge::DataType> types) { return tc_types = std::move(types), *this; }
    OpParamDef &DataTypeList(std::vector<ge::DataType> types) { return tc_any_of_them = true, DataType(std::move(types)); }
    OpParamDef &Format(std::vector<ge::Format> formats) { return tc_formats = std::move(formats), *this; }
    OpParamDef &FormatList(const std::vector<ge::Format> &) { return *this; }
    OpParamDef &UnknownShapeFormat(const std::vector<ge::Format> &) { return *this; }
    /* clang-format on */
    OpParamDef &Follow(const char *input, FollowType what = FollowType::ALL)
    {
        if (what == FollowType::ALL || what == FollowType::DTYPE)
            tc_followed = input;
        return *this;
    }
    TC_ASCEND_IGNORED(OpParamDef, ValueDepend)
    TC_ASCEND_IGNORED(OpParamDef, AutoContiguous)
    TC_ASCEND_IGNORED(OpParamDef, IgnoreContiguous)
    TC_ASCEND_IGNORED(OpParamDef, Version)
    TC_ASCEND_IGNORED(OpParamDef, Comment)

    template <typename T> OpParamDef &InitValue(T)
    {
        static_assert(!sizeof(T), "tilecore does not support InitValue; have the kernel or the "
                                  "caller fill the output");
        return *this;
    }
};

class OpAttrDef
{
  public:
    std::string tc_name, tc_type = "int", tc_text;
    Option tc_option = REQUIRED;
    /* The default, or its items. */
    std::vector<int64_t> tc_integers;
    std::vector<float> tc_reals;

    /* clang-format off */
    OpAttrDef &AttrType(Option option) { return tc_option = option, *this; }
    OpAttrDef &Int(int64_t value = 0) { return tc_integers = {value}, typed("int"); }
    OpAttrDef &Bool(bool value = false) { return tc_integers = {value}, typed("bool"); }
    OpAttrDef &Float(float value = 0) { return tc_reals = {value}, typed("float"); }
    OpAttrDef &String(const char *value = "") { return tc_text = value, typed("string"); }
    OpAttrDef &ListInt(std::vector<int64_t> items = {}) { return tc_integers = std::move(items), typed("list_int"); }
    OpAttrDef &ListFloat(std::vector<float> items = {}) { return tc_reals = std::move(items), typed("list_float"); }
    OpAttrDef &ListBool(std::vector<bool> items = {}) { return tc_integers.assign(items.begin(), items.end()), typed("list_bool"); }
    /* clang-format on */
    TC_ASCEND_IGNORED(OpAttrDef, Version)
    TC_ASCEND_IGNORED(OpAttrDef, Comment)

  private:
    OpAttrDef &typed(const char *type)
    {
        return tc_type = type, *this;
    }
};

/* Its ports are for one chip, and tilecore takes the operator's own. */
class OpAICoreConfig
{
  public:
    OpAICoreConfig(const char * = "") {}
    /* clang-format off */
    OpParamDef &Input(const char *) { return port; }
    OpParamDef &Output(const char *) { return port; }
    /* clang-format on */
    TC_ASCEND_IGNORED(OpAICoreConfig, AsyncFlag)
    TC_ASCEND_IGNORED(OpAICoreConfig, DynamicCompileStaticFlag)
    TC_ASCEND_IGNORED(OpAICoreConfig, DynamicFormatFlag)
    TC_ASCEND_IGNORED(OpAICoreConfig, DynamicRankSupportFlag)
    TC_ASCEND_IGNORED(OpAICoreConfig, DynamicShapeSupportFlag)
    TC_ASCEND_IGNORED(OpAICoreConfig, NeedCheckSupportFlag)
    TC_ASCEND_IGNORED(OpAICoreConfig, PrecisionReduceFlag)
    TC_ASCEND_IGNORED(OpAICoreConfig, RangeLimitValue)
    TC_ASCEND_IGNORED(OpAICoreConfig, ExtendCfgInfo)

  private:
    OpParamDef port;
};

class OpAICoreDef
{
  public:
    explicit OpAICoreDef(tc_ascend::Functions *given) : functions(given) {}

    /* clang-format off */
    OpAICoreDef &SetTiling(decltype(tc_ascend::Functions::tiling) f) { return functions->tiling = f, *this; }
    OpAICoreDef &SetTilingParse(decltype(tc_ascend::Functions::parse) f) { return functions->parse = f, *this; }
    /* clang-format on */
    TC_ASCEND_IGNORED(OpAICoreDef, AddConfig)
    TC_ASCEND_IGNORED(OpAICoreDef, SetCheckSupport)
    TC_ASCEND_IGNORED(OpAICoreDef, SetOpSelectFormat)
    TC_ASCEND_IGNORED(OpAICoreDef, LaunchWithZeroEleOutputTensors)

  private:
    tc_ascend::Functions *functions;
};

class OpDef
{
  public:
    tc_ascend::Functions *const tc_functions;
    /* Pointers, since a definition may keep a reference to one while it adds others. */
    std::vector<OpParamDef *> tc_inputs, tc_outputs;
    std::vector<OpAttrDef *> tc_attrs;

    explicit OpDef(const char *name)
        : tc_functions(tc_ascend::new_functions(name)), cores(tc_functions)
    {
    }

    /* clang-format off */
    OpParamDef &Input(const char *name) { return named(tc_inputs, name); }
    OpParamDef &Output(const char *name) { return named(tc_outputs, name); }
    OpAttrDef &Attr(const char *name) { return named(tc_attrs, name); }
    OpAICoreDef &AICore() { return cores; }
    OpDef &SetInferShape(decltype(tc_ascend::Functions::infer_shape) f) { return tc_functions->infer_shape = f, *this; }
    OpDef &SetInferDataType(decltype(tc_ascend::Functions::infer_type) f) { return tc_functions->infer_type = f, *this; }
    /* clang-format on */
    TC_ASCEND_IGNORED(OpDef, SetInferShapeRange)
    TC_ASCEND_IGNORED(OpDef, EnableFallBack)
    TC_ASCEND_IGNORED(OpDef, FormatMatchMode)
    TC_ASCEND_IGNORED(OpDef, Comment)
    __attribute__((unavailable(
        "tilecore does not support MC2: it is for communication between devices"))) OpDef &
    MC2();

  private:
    OpAICoreDef cores;

    template <typename T> static T &named(std::vector<T *> &all, const char *name)
    {
        for (T *each : all)
            if (each->tc_name == name)
                return *each;
        all.push_back(new T);
        all.back()->tc_name = name;
        return *all.back();
    }
};

} // namespace ops

namespace tc_ascend
{

inline std::vector<const ops::OpDef *> &definitions()
{
    static std::vector<const ops::OpDef *> all;
    return all;
}

template <typename Definition, typename Compiled = char> bool define(const char *name)
{
    definitions().push_back(new Definition(name));
    definitions().back()->tc_functions->compiled = new Compiled();
    return true;
}

/* The functions of an operator, registered apart from its definition. */
class Implementation
{
  public:
    explicit Implementation(const char *name) : functions(new_functions(name)) {}

    /* clang-format off */
    Implementation &Tiling(decltype(Functions::tiling) f, size_t = 0) { return functions->tiling = f, *this; }
    Implementation &InferShape(decltype(Functions::infer_shape) f) { return functions->infer_shape = f, *this; }
    Implementation &InferDataType(decltype(Functions::infer_type) f) { return functions->infer_type = f, *this; }
    Implementation &InputsDataDependency(std::initializer_list<int32_t>) { return *this; }
    Implementation &TilingInputsDataDependency(std::initializer_list<int32_t>) { return *this; }
    /* clang-format on */
    template <typename Compiled> Implementation &TilingParse(decltype(Functions::parse) f)
    {
        return functions->parse = f, functions->compiled = new Compiled(), *this;
    }
    TC_ASCEND_IGNORED(Implementation, InferShapeRange)

  private:
    Functions *functions;
};

} // namespace tc_ascend

#define OP_ADD(Name, ...)                                                                          \
    [[maybe_unused]] static const bool tc_defined_##Name =                                         \
        ::tc_ascend::define<Name, ##__VA_ARGS__>(#Name)

#define TC_ASCEND_IMPLEMENT(kind, Name)                                                            \
    [[maybe_unused]] static const ::tc_ascend::Implementation tc_##kind##_##Name =                 \
        ::tc_ascend::Implementation(#Name)
#define IMPL_OP(Name)            TC_ASCEND_IMPLEMENT(implemented, Name)
#define IMPL_OP_OPTILING(Name)   TC_ASCEND_IMPLEMENT(tiled, Name)
#define IMPL_OP_INFERSHAPE(Name) TC_ASCEND_IMPLEMENT(inferred, Name)

#endif
