/* An Ascend C project as an operator: its inference, its tiling and its kernel. */
#include "ascendc/operator.h"

#include <set>

#include "ascendc/system.h"
#include "element_types.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace tc_ascend
{
namespace
{

/* Gathered from all that were registered under the operator's name. */
Functions functions_of(const tc_call *call)
{
    Functions all = {};
    for (const Functions *f = all_functions; f; f = f->next) {
        if (strcmp(f->name, call->op->name) != 0)
            continue;
        all.tiling = all.tiling ?: f->tiling;
        all.infer_shape = all.infer_shape ?: f->infer_shape;
        all.infer_type = all.infer_type ?: f->infer_type;
        if (f->parse)
            all.parse = f->parse, all.compiled = f->compiled;
    }
    return all;
}

void describe(gert::ExtendedKernelContext::tc_side *side, const tc_port *ports,
              const tc_tensor *const *tensors, const uint32_t *counts)
{
    side->starts.push_back(0);
    for (size_t port = 0; ports[port].name; port++) {
        for (const tc_tensor *t = tensors[port]; t < tensors[port] + counts[port]; t++) {
            gert::Tensor &described = side->tensors.emplace_back();
            for (int axis = 0; axis < std::min(t->shape.rank, TC_MAX_RANK); axis++)
                described.tc_shapes.MutableStorageShape().AppendDim(int64_t(t->shape.dim[axis]));
            described.tc_type = ascend_type(t->dtype);
            described.tc_data = t->data;
        }
        side->starts.push_back(side->tensors.size());
    }
}

gert::RuntimeAttrs::tc_value value_of(const tc_call *call, const tc_attr &declared)
{
    gert::RuntimeAttrs::tc_value v;
    const char *name = declared.name;
    const tc_attr_type type = declared.type;
    if (type == TC_ATTR_BOOL || type == TC_ATTR_INT) {
        v.integer = type == TC_ATTR_INT ? tc_attr_int(call, name) : tc_attr_bool(call, name);
        v.kind = v.INTEGER;
    } else if (type == TC_ATTR_FLOAT) {
        v.real = float(tc_attr_float(call, name));
        v.kind = v.REAL;
    } else if (type == TC_ATTR_STRING) {
        v.list.tc_items = tc_attr_string(call, name);
        v.kind = v.STRING;
    } else if (type == TC_ATTR_INT64_LIST) {
        v.list.tc_items = tc_attr_int64s(call, name, &v.list.tc_count);
    } else if (type == TC_ATTR_FLOAT_LIST) {
        v.list.tc_items = tc_attr_floats(call, name, &v.list.tc_count);
    } else {
        v.list.tc_items = tc_attr_bools(call, name, &v.list.tc_count);
    }
    return v;
}

/* A shape that inference has left alone, or left open, gives false. */
bool known_shape(const gert::Shape &inferred, tc_shape *shape)
{
    shape->rank = int(inferred.GetDimNum());
    for (int axis = 0; axis < shape->rank; axis++) {
        if (inferred.GetDim(axis) < 0)
            return false;
        if (axis < TC_MAX_RANK)
            shape->dim[axis] = size_t(inferred.GetDim(axis));
    }
    return shape->rank > 0 || inferred.GetDim(0) >= 0;
}

/* The tiling data follows it. */
struct alignas(8) Tiled {
    tc_ascend_entry *entry;
    const void *large_data; /* in place of what follows, if that would not fit a plan */
    uint64_t key;
    uint8_t inputs, outputs, ratio;
};

/* A plan owns nothing, so large tiling data is kept for good, once for each value. */
const void *kept(const void *data, size_t bytes)
{
    static std::set<std::vector<uint64_t>> all;
    const uint64_t *words = static_cast<const uint64_t *>(data);
    return all.emplace(words, words + (bytes + 7) / 8).first->data();
}

bool serves(const tc_ascend_build &build, const tc_call *call, const Tiled &tiled)
{
    for (size_t port = 0; build.types && port < size_t(tiled.inputs) + tiled.outputs; port++) {
        const tc_tensor *tensor =
            port < tiled.inputs ? call->args.in[port] : call->args.out[port - tiled.inputs];
        if (tensor && tensor->dtype != build.types[port])
            return false;
    }
    return !build.key || *build.key == tiled.key;
}

void run_block(const tc_block *block)
{
    const Tiled *tiled = static_cast<const Tiled *>(block->tiling);
    const tc_call *call = block->call;
    AscendC::ListTensorDesc::tc_list lists[TC_MAX_INPUTS + TC_MAX_OUTPUTS];
    uint8_t *addresses[TC_MAX_INPUTS + TC_MAX_OUTPUTS + 2], **next = addresses;
    const auto add = [&](const tc_port &port, const tc_tensor *tensors, uint32_t count) {
        void *address = tensors ? tensors->data : nullptr;
        if (port.flags & TC_DYNAMIC)
            address = &(lists[next - addresses] = {tensors, count});
        *next++ = static_cast<uint8_t *>(address);
    };
    for (size_t port = 0; port < tiled->inputs; port++)
        add(call->op->inputs[port], call->args.in[port], call->args.in_count[port]);
    for (size_t port = 0; port < tiled->outputs; port++)
        add(call->op->outputs[port], call->args.out[port], call->args.out_count[port]);
    next[0] = reinterpret_cast<uint8_t *>(tc_workspace(TC_U8).address);
    next[1] = static_cast<uint8_t *>(const_cast<void *>(tiled->large_data ?: tiled + 1));
    begin_block(block, {tiled->ratio, tiled->key, next[0]});
    tiled->entry(addresses);
    end_block();
}

} // namespace
} // namespace tc_ascend

using namespace tc_ascend;

gert::ExtendedKernelContext::ExtendedKernelContext(const tc_call *call) : name(call->op->name)
{
    describe(&tc_in, call->op->inputs, call->args.in, call->args.in_count);
    describe(&tc_out, call->op->outputs, call->args.out, call->args.out_count);
    for (const tc_attr *declared = call->op->attrs; declared && declared->name; declared++)
        attrs.tc_values.push_back(value_of(call, *declared));
}

uint32_t platform_ascendc::PlatformAscendC::GetCoreNumAiv() const
{
    return tc_device()->workers;
}

void platform_ascendc::PlatformAscendC::GetCoreMemSize(CoreMemType memory, uint64_t &bytes) const
{
    /* A 910B's, in KiB, for the memories that only sizes of tiles are worked out from. */
    static constexpr uint64_t others[] = {64, 64, 128, 512, 192 << 10, 0, 64 << 20, 2, 1, 0};
    bytes = memory == CoreMemType::UB ? tc_device()->local_bytes : others[size_t(memory)] << 10;
}

/* With no inference, an output has the shape that it was given; or, if none, the first input's. */
tc_status tc_ascend_infer(const tc_call *call)
{
    const Functions f = functions_of(call);
    gert::InferShapeContext shapes(call);
    gert::InferDataTypeContext types(call);
    gert::Shape unset = {-1};
    unset.SetScalar();
    for (size_t i = 0; i < shapes.tc_out.tensors.size(); i++)
        *shapes.GetOutputShape(i) = unset, types.SetOutputDataType(i, ge::DT_UNDEFINED);
    if (f.infer_shape && f.infer_shape(&shapes) != ge::GRAPH_SUCCESS)
        return tc_fail(TC_ERROR_SHAPE, "its InferShape has failed");
    if (f.infer_type && f.infer_type(&types) != ge::GRAPH_SUCCESS)
        return tc_fail(TC_ERROR_TYPE, "its InferDataType has failed");
    for (unsigned port = 0, i = 0; call->op->outputs[port].name; port++) {
        for (size_t item = 0; item < call->args.out_count[port]; item++, i++) {
            const tc_tensor &given = call->args.out[port][item];
            const tc_tensor *first = call->args.in[0];
            tc_shape shape;
            if (!known_shape(*shapes.GetOutputShape(i), &shape))
                shape = given.data || given.shape.rank || !first ? given.shape : first->shape;
            tc_dtype type = tc_output_type(call, port);
            if (!type)
                type = given.dtype ? given.dtype : our_type(types.GetOutputDataType(i));
            TC_TRY(tc_set_output_item(call, port, item, type, &shape));
        }
    }
    return TC_OK;
}

tc_status tc_ascend_tiling(const tc_call *call, tc_tiling *tiling)
{
    const Functions f = functions_of(call);
    const auto *kernel = static_cast<const tc_ascend_kernel *>(call->op->data);
    if (!f.tiling)
        return tc_fail(TC_ERROR_UNSUPPORTED, "has no tiling function");
    gert::TilingContext context(call);
    if (f.parse) {
        gert::TilingParseContext parsing(call, f.compiled);
        if (f.parse(&parsing) != ge::GRAPH_SUCCESS)
            return tc_fail(TC_ERROR_ARGUMENT, "its TilingParse has failed");
        context.tc_compiled = f.compiled;
    }
    if (f.tiling(&context) != ge::GRAPH_SUCCESS)
        return tc_fail(TC_ERROR_ARGUMENT, "its tiling function has refused these arguments");
    gert::TilingData *data = context.GetRawTilingData();
    const size_t bytes = data->GetDataSize();
    if (bytes > data->GetCapacity())
        return tc_fail(TC_ERROR_UNSUPPORTED, "has %zu bytes of tiling data; the limit is %zu",
                       bytes, data->GetCapacity());
    if (!context.GetBlockDim())
        return tc_fail(TC_ERROR_ARGUMENT, "its tiling function has asked for no blocks");

    Tiled *tiled = TC_TILING_DATA(tiling, Tiled);
    *tiled = {nullptr,
              nullptr,
              context.GetTilingKey(),
              uint8_t(context.tc_in.starts.size() - 1),
              uint8_t(context.tc_out.starts.size() - 1),
              uint8_t(kernel->ratio)};
    if (bytes > TC_TILING_BYTES - sizeof *tiled)
        tiled->large_data = kept(data->GetData(), bytes);
    else
        memcpy(tiled + 1, data->GetData(), bytes), tiling->data_bytes += bytes;
    for (size_t i = kernel->build_count; i-- > 0;)
        if (serves(kernel->builds[i], call, *tiled))
            tiled->entry = kernel->builds[i].entry;
    if (!tiled->entry)
        return tc_fail(TC_ERROR_UNSUPPORTED, "its kernel has no tiling key %llu",
                       static_cast<unsigned long long>(tiled->key));
    tiling->blocks = size_t(context.GetBlockDim()) * kernel->ratio;
    /* A kernel with Matmul tests for the system's part, even if the host has asked for none. */
    tiling->workspace_bytes =
        round_up(std::max<size_t>(*context.GetWorkspaceSizes(1), kernel->ratio - 1));
    tiling->kernel = run_block;
    return TC_OK;
}

int tc_ascend_no_program(const char *operators)
{
    printf("This project has no main().%s%s%s\n", *operators ? " Run " : "", operators,
           *operators ? " with `tilecore op --app`, or add a program beside op_host." : "");
    return 0;
}
