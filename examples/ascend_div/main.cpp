/* An ACL program that calls the operator through its generated aclnn header. */
#include <algorithm>
#include <iostream>
#include <vector>

#include "acl/acl.h"
#include "aclnn_div_custom_template.h"

#define MUST(call)                                                                                 \
    if ((call) != ACL_SUCCESS)                                                                     \
    exit(1)

namespace
{

const std::vector<int64_t> SHAPE = {8, 2048};
constexpr size_t COUNT = 8 * 2048, BYTES = COUNT * sizeof(aclFloat16);

struct Filled {
    void *memory = nullptr;
    aclTensor *tensor;

    explicit Filled(float value)
    {
        const std::vector<aclFloat16> values(COUNT, aclFloatToFloat16(value));
        MUST(aclrtMalloc(&memory, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
        MUST(aclrtMemcpy(memory, BYTES, values.data(), BYTES, ACL_MEMCPY_HOST_TO_DEVICE));
        tensor = aclCreateTensor(SHAPE.data(), SHAPE.size(), ACL_FLOAT16, nullptr, 0, ACL_FORMAT_ND,
                                 SHAPE.data(), SHAPE.size(), memory);
    }
    ~Filled()
    {
        aclDestroyTensor(tensor);
        aclrtFree(memory);
    }
};

size_t count_halves(aclrtStream stream)
{
    const Filled x(1), y(2), z(0);
    uint64_t workspaceSize = 0;
    aclOpExecutor *executor = nullptr;
    MUST(aclnnDivCustomTemplateGetWorkspaceSize(x.tensor, y.tensor, z.tensor, &workspaceSize,
                                                &executor));
    void *workspace = nullptr;
    if (workspaceSize > 0)
        MUST(aclrtMalloc(&workspace, workspaceSize, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclnnDivCustomTemplate(workspace, workspaceSize, executor, stream));
    MUST(aclrtSynchronizeStream(stream));
    MUST(aclrtFree(workspace));

    std::vector<aclFloat16> result(COUNT);
    MUST(aclrtMemcpy(result.data(), BYTES, z.memory, BYTES, ACL_MEMCPY_DEVICE_TO_HOST));
    return std::count_if(result.begin(), result.end(),
                         [](aclFloat16 each) { return aclFloat16ToFloat(each) == 0.5F; });
}

} // namespace

int main()
{
    aclrtStream stream = nullptr;
    MUST(aclInit(nullptr));
    MUST(aclrtSetDevice(0));
    MUST(aclrtCreateStream(&stream));
    const size_t right = count_halves(stream);
    std::cout << right << " of " << COUNT << " quotients are " << 0.5 << std::endl;
    MUST(aclrtDestroyStream(stream));
    MUST(aclrtResetDevice(0));
    MUST(aclFinalize());
    return right != COUNT;
}
