/* The host's side of the three operators that test_ascend_*.py run. */
#include "calls_tiling.h"
#include "register/op_def_registry.h"

namespace
{

template <typename Data> ge::graphStatus save(gert::TilingContext *context, const Data &data)
{
    gert::TilingData *raw = context->GetRawTilingData();
    data.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    raw->SetDataSize(data.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus tile_calls(gert::TilingContext *context)
{
    optiling::CallsTiling tiling;
    snprintf(reinterpret_cast<char *>(tiling.get_name()), sizeof tiling.name, "%s",
             context->GetAttrs()->GetAttrPointer<char>(0));
    context->SetBlockDim(1);
    return save(context, tiling);
}

/* The sum of a list of vectors, each times its weight, and of an optional one. */
ge::graphStatus tile_total(gert::TilingContext *context)
{
    optiling::TotalTiling tiling;
    const gert::RuntimeAttrs *attrs = context->GetAttrs();
    const auto *weights = attrs->GetListFloat(2);
    const uint32_t blocks = uint32_t(weights->GetSize());
    uint64_t local_bytes;
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, local_bytes);
    if (blocks > platform.GetCoreNumAiv() || local_bytes != 192 << 10)
        return ge::GRAPH_FAILED;
    tiling.set_length(context->GetDynamicInputShape(0, 0)->GetStorageShape().GetShapeSize());
    tiling.set_scale(*attrs->GetFloat(0));
    tiling.set_negates(*attrs->GetBool(1));
    std::copy_n(weights->GetData(), blocks, tiling.get_weights());
    context->SetBlockDim(blocks);
    context->SetTilingKey(*attrs->GetInt(3));
    context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + (blocks + 1) * 4096;
    return save(context, tiling);
}

ge::graphStatus tile_product(gert::TilingContext *context)
{
    optiling::ProductTiling tiling;
    tiling.set_turnsA(*context->GetAttrs()->GetBool(0));
    tiling.set_turnsB(*context->GetAttrs()->GetBool(1));
    const gert::Shape &c = context->GetOutputShape(0)->GetStorageShape();
    const int64_t depth = context->GetInputShape(0)->GetStorageShape().GetDim(!tiling.get_turnsA());
    matmul_tiling::MultiCoreMatmulTiling cube(
        platform_ascendc::PlatformAscendC(context->GetPlatformInfo()));
    cube.SetDim(6);
    cube.SetShape(c.GetDim(0), c.GetDim(1), depth);
    cube.SetOrgShape(c.GetDim(0), c.GetDim(1), depth);
    cube.SetFixSplit(16, 32);
    cube.SetBias(context->GetOptionalInputTensor(2) != nullptr);
    if (cube.GetTiling(tiling.cube) == -1)
        return ge::GRAPH_FAILED;
    context->SetBlockDim(3);
    context->SetTilingKey(*context->GetAttrs()->GetBool(2));
    return save(context, tiling);
}

ge::graphStatus like_first_input(gert::InferShapeContext *context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

} // namespace

namespace ops
{

struct Calls : OpDef {
    explicit Calls(const char *name) : OpDef(name)
    {
        for (OpParamDef *port : {&Input("x"), &Input("y"), &Input("before"), &Output("z")})
            port->DataType({ge::DT_UINT8});
        Attr("name").String();
        AICore().SetTiling(tile_calls);
    }
};
OP_ADD(Calls);

struct Total : OpDef {
    explicit Total(const char *name) : OpDef(name)
    {
        Input("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
        Input("extra").ParamType(OPTIONAL).Follow("x");
        Output("z").Follow("x");
        Attr("scale").AttrType(OPTIONAL).Float(1.5);
        Attr("negates").AttrType(OPTIONAL).Bool(false);
        Attr("weights").ListFloat();
        Attr("key").AttrType(OPTIONAL).Int(1);
        SetInferShape(like_first_input);
        AICore().SetTiling(tile_total).AddConfig("ascend910b");
    }
};
OP_ADD(Total);

/* It infers no shape. */
struct Product : OpDef {
    explicit Product(const char *name) : OpDef(name)
    {
        Input("a").DataType({ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16, ge::DT_INT8});
        Input("b").Follow("a");
        Input("bias").ParamType(OPTIONAL).DataType(
            {ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_INT32});
        Output("c").DataType({ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_INT32});
        for (const char *flag : {"turns_a", "turns_b", "by_blocks"})
            Attr(flag).AttrType(OPTIONAL).Bool(false);
        AICore().SetTiling(tile_product);
    }
};
OP_ADD(Product);

} // namespace ops
