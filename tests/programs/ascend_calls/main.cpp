/* Total through its aclnn calls: a list, an optional tensor and each kind of attribute. */
#include <iostream>

#include "acl/acl.h"
#include "aclnn_total.h"

int main()
{
    const float values[2][3] = {{1, 2, 3}, {10, 20, 30}}, weights[] = {2, 1};
    const int64_t length = 3;
    void *memory[3], *workspace;
    aclTensor *tensors[3];
    for (int i = 0; i < 3; i++) {
        aclrtMalloc(&memory[i], sizeof values[0], ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(memory[i], sizeof values[0], values[i % 2], sizeof values[0],
                    ACL_MEMCPY_HOST_TO_DEVICE);
        tensors[i] = aclCreateTensor(&length, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &length, 1,
                                     memory[i]);
    }
    aclTensorList *list = aclCreateTensorList(tensors, 2);
    aclFloatArray *array = aclCreateFloatArray(weights, 2);
    uint64_t bytes;
    aclOpExecutor *executor;
    if (aclnnTotalGetWorkspaceSize(list, nullptr, 1, true, array, 1, nullptr, &bytes, &executor) ==
            ACL_SUCCESS ||
        aclnnTotalGetWorkspaceSize(list, nullptr, 0.5, true, array, 1, tensors[2], &bytes,
                                   &executor))
        return 1;
    aclDestroyFloatArray(array);
    aclDestroyTensorList(list);
    float z[3];
    if (aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST) ||
        aclnnTotal(workspace, bytes, executor, nullptr) || aclrtSynchronizeStream(nullptr) ||
        aclrtMemcpy(z, sizeof z, memory[2], sizeof z, ACL_MEMCPY_DEVICE_TO_HOST))
        return 1;
    std::cout << z[0] << ' ' << z[1] << ' ' << z[2] << '\n';
    return aclrtMemcpy(memory[0], sizeof values, values, sizeof values,
                       ACL_MEMCPY_HOST_TO_DEVICE) == ACL_SUCCESS;
}
