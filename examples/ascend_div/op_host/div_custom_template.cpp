/* The definition, inference and tiling of z = x / y. */
#include "../op_kernel/div_custom_template_tiling.h"
#include "register/op_def_registry.h"

namespace
{

constexpr uint32_t BLOCKS = 8, TILE_LENGTH = 2048;

ge::graphStatus Tiling(gert::TilingContext *context)
{
    auto *tiling = context->GetTilingData<DivCustomTemplateTilingData>();
    tiling->size = uint32_t(context->GetInputShape(0)->GetStorageShape().GetShapeSize());
    tiling->tileLength = TILE_LENGTH;
    context->SetBlockDim(BLOCKS);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext *context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return *context->GetInputShape(0) == *context->GetInputShape(1) ? ge::GRAPH_SUCCESS
                                                                    : ge::GRAPH_FAILED;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext *context)
{
    return context->SetOutputDataType(0, context->GetInputDataType(0));
}

} // namespace

namespace ops
{

class DivCustomTemplate : public OpDef
{
  public:
    explicit DivCustomTemplate(const char *name) : OpDef(name)
    {
        for (OpParamDef *port : {&Input("x"), &Input("y"), &Output("z")})
            port->ParamType(REQUIRED)
                .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
                .Format({ge::FORMAT_ND, ge::FORMAT_ND});
        SetInferShape(InferShape).SetInferDataType(InferDataType);
        AICore().SetTiling(Tiling).AddConfig("ascend910b");
    }
};

OP_ADD(DivCustomTemplate);

} // namespace ops
