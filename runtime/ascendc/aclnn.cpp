/* ACL's tensors and arrays, and the two calls of an operator. */
#include <list>

#include "acl_runtime.h"
#include "ascendc/operator.h"
#include "element_types.h"

struct aclTensor {
    tc_tensor tensor;
};
struct aclTensorList {
    std::vector<const aclTensor *> tensors;
};

/* The arrays of every type are bytes. */
struct aclIntArray {
    std::vector<char> bytes;
    size_t count;
};
struct aclFloatArray : aclIntArray {
};
struct aclBoolArray : aclIntArray {
};

/* It has copies of all that its plan refers to, as the caller may destroy those before the launch.
 */
struct aclOpExecutor {
    tc_op op;
    std::list<std::vector<tc_tensor>> tensors;
    std::list<std::vector<char>> values;
    std::vector<tc_attr> attrs;
    tc_plan plan;
    bool repeatable;
};

using namespace tc_ascend;

namespace
{

template <typename Array, typename T> Array *array_of(const T *items, uint64_t count)
{
    if (count && !items)
        return nullptr;
    Array *array = new Array;
    const char *bytes = reinterpret_cast<const char *>(items);
    array->bytes.assign(bytes, bytes + count * sizeof(T));
    array->count = size_t(count);
    return array;
}

tc_tensor *copy_port(aclOpExecutor *executor, const tc_port &port, const void *given,
                     uint32_t *count)
{
    std::vector<tc_tensor> &tensors = executor->tensors.emplace_back();
    if (given && port.flags & TC_DYNAMIC)
        for (const aclTensor *each : static_cast<const aclTensorList *>(given)->tensors)
            tensors.push_back(each->tensor);
    else if (given)
        tensors.push_back(static_cast<const aclTensor *>(given)->tensor);
    *count = uint32_t(tensors.size());
    return tensors.empty() ? nullptr : tensors.data();
}

tc_attr copy_attribute(aclOpExecutor *executor, tc_attr attr, const void *given)
{
    attr.required = false;
    if (attr.type == TC_ATTR_BOOL) {
        attr.value.boolean = *static_cast<const bool *>(given);
    } else if (attr.type == TC_ATTR_INT) {
        attr.value.integer = *static_cast<const int64_t *>(given);
    } else if (attr.type == TC_ATTR_FLOAT) {
        attr.value.real = *static_cast<const double *>(given);
    } else if (attr.type == TC_ATTR_STRING) {
        const char *text = static_cast<const char *>(given);
        attr.value.string = executor->values.emplace_back(text, text + strlen(text) + 1).data();
    } else {
        const aclIntArray *array = static_cast<const aclIntArray *>(given);
        attr.value.list = executor->values.emplace_back(array->bytes).data();
        attr.count = array->count;
    }
    return attr;
}

} // namespace

size_t aclDataTypeSize(aclDataType type)
{
    return tc_dtype_size(our_type(type));
}

aclTensor *aclCreateTensor(const int64_t *lengths, uint64_t rank, aclDataType type,
                           const int64_t *strides, int64_t offset, aclFormat, const int64_t *,
                           uint64_t, void *data)
{
    const bool has_shape = rank <= TC_MAX_RANK && (lengths || !rank) &&
                           std::all_of(lengths, lengths + rank, [](int64_t n) { return n >= 0; });
    if (!has_shape || !our_type(type)) {
        tc_fail(TC_ERROR_ARGUMENT,
                "takes up to %d lengths, none negative, and a type that tilecore has", TC_MAX_RANK);
        return refuse(__func__, ACL_ERROR_INVALID_PARAM), nullptr;
    }
    tc_shape shape = {int(rank), {}};
    std::copy(lengths, lengths + rank, shape.dim);
    const char *first = static_cast<const char *>(data) + offset * int64_t(aclDataTypeSize(type));
    aclTensor *made = new aclTensor{tc_tensor_wrap(first, our_type(type), shape)};
    if (strides)
        std::copy(strides, strides + rank, made->tensor.stride);
    return made;
}

aclTensorList *aclCreateTensorList(const aclTensor *const *tensors, uint64_t count)
{
    if (count && (!tensors || std::count(tensors, tensors + count, nullptr)))
        return nullptr;
    return new aclTensorList{{tensors, tensors + count}};
}

aclnnStatus aclDestroyTensorList(const aclTensorList *list)
{
    if (list)
        std::for_each(list->tensors.begin(), list->tensors.end(), aclDestroyTensor);
    return delete list, ACL_SUCCESS;
}

/* clang-format off */
aclIntArray *aclCreateIntArray(const int64_t *items, uint64_t count) { return array_of<aclIntArray>(items, count); }
aclFloatArray *aclCreateFloatArray(const float *items, uint64_t count) { return array_of<aclFloatArray>(items, count); }
aclBoolArray *aclCreateBoolArray(const bool *items, uint64_t count) { return array_of<aclBoolArray>(items, count); }
aclnnStatus aclDestroyTensor(const aclTensor *tensor) { return delete tensor, ACL_SUCCESS; }
aclnnStatus aclDestroyIntArray(const aclIntArray *array) { return delete array, ACL_SUCCESS; }
aclnnStatus aclDestroyFloatArray(const aclFloatArray *array) { return delete array, ACL_SUCCESS; }
aclnnStatus aclDestroyBoolArray(const aclBoolArray *array) { return delete array, ACL_SUCCESS; }
aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor *executor) { return delete executor, ACL_SUCCESS; }
/* clang-format on */

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor *executor)
{
    if (!executor)
        return ACLNN_ERR_PARAM_NULLPTR;
    executor->repeatable = true;
    return ACL_SUCCESS;
}

aclnnStatus tc_aclnn_plan(const tc_op *op, const void *const *arguments, uint64_t *workspace_bytes,
                          aclOpExecutor **result)
{
    if (!workspace_bytes || !result) {
        tc_fail(TC_ERROR_ARGUMENT, "%s: the place for the size or the executor is null", op->name);
        return refuse("aclnn", ACLNN_ERR_PARAM_NULLPTR);
    }
    auto executor = std::make_unique<aclOpExecutor>();
    executor->op = *op;
    executor->op.infer = accept_outputs;
    tc_args args = {};
    for (size_t port = 0; op->inputs[port].name; port++)
        args.in[port] =
            copy_port(executor.get(), op->inputs[port], *arguments++, &args.in_count[port]);
    for (const tc_attr *declared = op->attrs; declared && declared->name; declared++)
        if (const void *given = *arguments++)
            executor->attrs.push_back(copy_attribute(executor.get(), *declared, given));
    executor->attrs.push_back(TC_END_ATTRS);
    args.attrs = executor->attrs.data();
    for (size_t port = 0; op->outputs[port].name; port++)
        args.out[port] =
            copy_port(executor.get(), op->outputs[port], *arguments++, &args.out_count[port]);
    size_t bytes;
    if (tc_plan_init(&executor->plan, &executor->op, &args, &bytes) != TC_OK)
        return refuse("aclnn", ACLNN_ERR_PARAM_INVALID);
    *workspace_bytes = bytes;
    *result = executor.release();
    return ACL_SUCCESS;
}

aclnnStatus tc_aclnn_run(void *workspace, uint64_t bytes, aclOpExecutor *executor,
                         aclrtStream stream)
{
    if (!executor) {
        tc_fail(TC_ERROR_ARGUMENT, "the executor is null");
        return refuse("aclnn", ACLNN_ERR_PARAM_NULLPTR);
    }
    const aclError error = run_on(stream, "aclnn", &executor->plan, workspace, size_t(bytes));
    if (!executor->repeatable)
        delete executor;
    return error;
}
