/* ACL's device, streams and memory, and launches of a kernel that has no host side. */
#include "acl_runtime.h"

#include <cstring>
#include <ctime>
#include <map>
#include <utility>
#include <vector>

#include "ascendc/launch.h"

namespace tc_ascend
{
namespace
{

struct Stream {
    aclError error = ACL_SUCCESS;
} default_stream;

Stream *stream_of(aclrtStream given)
{
    return given ? static_cast<Stream *>(given) : &default_stream;
}

tc_context *context()
{
    static tc_context *only;
    if (!only)
        TC_MUST(tc_context_create(&only));
    return only;
}

/* The bytes that were asked for, by the address of each allocation. */
std::map<const char *, size_t> &allocations()
{
    static std::map<const char *, size_t> all;
    return all;
}

/* Its data is null if there is none. */
tc_tensor allocation_holding(const void *pointer)
{
    const char *address = static_cast<const char *>(pointer);
    auto found = allocations().upper_bound(address);
    if (found == allocations().begin())
        return {};
    --found;
    if (size_t(address - found->first) >= found->second)
        return {};
    return tc_tensor_wrap(found->first, TC_U8, TC_SHAPE(found->second));
}

aclError invalid(const char *call, const char *why)
{
    tc_fail(TC_ERROR_ARGUMENT, "%s", why);
    return refuse(call, ACL_ERROR_INVALID_PARAM);
}

template <typename T, typename Value> aclError give(const char *call, T *place, Value value)
{
    return place ? (*place = value, ACL_SUCCESS)
                 : invalid(call, "the place for the result is null");
}

aclError require_device(const char *call, int32_t device)
{
    return device == 0 ? ACL_SUCCESS : invalid(call, "there is only device 0");
}

/* `room` is what the caller says that there is. */
aclError require_room(const char *call, const void *at, size_t room, size_t bytes, bool on_device)
{
    const tc_tensor held = allocation_holding(at);
    if (bytes && !at)
        return invalid(call, "a pointer is null");
    if (held.data)
        room = std::min(room, held.shape.dim[0] - (uintptr_t(at) - uintptr_t(held.data)));
    else if (on_device && bytes)
        return invalid(call, "a pointer for the device is not from aclrtMalloc");
    if (bytes <= room)
        return ACL_SUCCESS;
    tc_fail(TC_ERROR_ARGUMENT, "%zu bytes do not fit in %zu", bytes, room);
    return refuse(call, ACL_ERROR_INVALID_PARAM);
}

struct Direct {
    Grid grid;
    Callback<int> body;
};

tc_status count_blocks(const tc_call *call, tc_tiling *tiling)
{
    const Grid &grid = static_cast<const Direct *>(call->op->data)->grid;
    tiling->blocks = size_t(grid.blocks) * grid.ratio;
    tiling->workspace_bytes = BLOCK;
    return TC_OK;
}

void run_directly(const tc_block *block)
{
    const Direct *direct = static_cast<const Direct *>(block->call->op->data);
    begin_block(block,
                {direct->grid.ratio, 0, reinterpret_cast<uint8_t *>(tc_workspace(TC_U8).address)});
    direct->body(0);
    end_block();
}

} // namespace

aclError refuse(const char *call, aclError error)
{
    printf("%s: %s\n", call, tc_last_error());
    return error;
}

aclError run_on(aclrtStream given, const char *call, const tc_plan *plan, void *workspace,
                size_t bytes)
{
    Stream *stream = stream_of(given);
    if (stream->error)
        return ACL_SUCCESS;
    if (tc_launch(plan, nullptr, workspace, bytes) != TC_OK)
        return refuse(call, ACLNN_ERR_PARAM_INVALID);
    if (tc_synchronize(nullptr) != TC_OK)
        stream->error = refuse(call, ACL_ERROR_RT_AICORE_EXCEPTION);
    return ACL_SUCCESS;
}

/* Each allocation that the kernel is pointed into is a tensor that it changes in place. */
int launch_directly(Grid grid, std::initializer_list<const void *> pointers, Callback<int> body)
{
    static const tc_port ports[] = {{"memory", TC_TYPE(TC_U8), TC_OPTIONAL | TC_DYNAMIC}, {}};
    if (!grid.blocks)
        return invalid(grid.name, "a launch needs a block or more");
    std::vector<tc_tensor> tensors(pointers.size());
    uint32_t count = 0;
    for (const void *pointer : pointers) {
        tensors[count] = allocation_holding(pointer);
        size_t first = 0;
        while (tensors[first].data != tensors[count].data)
            first++;
        count += tensors[count].data && first == count;
    }
    const Direct direct = {grid, body};
    const tc_op op = {.name = grid.name,
                      .inputs = ports,
                      .outputs = count ? ports : nullptr,
                      .in_place = 1,
                      .infer = accept_outputs,
                      .tiling = count_blocks,
                      .kernel = run_directly,
                      .data = &direct,
                      .by_address = true};
    tc_tensor *all = count ? tensors.data() : nullptr;
    const tc_args args = {.in = {all}, .out = {all}, .in_count = {count}, .out_count = {count}};
    tc_plan plan;
    alignas(BLOCK) static char workspace[BLOCK];
    if (tc_plan_init(&plan, &op, &args, nullptr) != TC_OK)
        return refuse(grid.name, ACL_ERROR_INVALID_PARAM);
    return run_on(grid.stream, grid.name, &plan, workspace, sizeof workspace);
}

} // namespace tc_ascend

using namespace tc_ascend;

/* clang-format off */
aclError aclInit(const char *) { return ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }
const char *aclGetRecentErrMsg() { return tc_last_error(); }
const char *aclrtGetSocName() { return "Ascend910B"; }
aclError aclrtGetRunMode(aclrtRunMode *mode) { return give(__func__, mode, ACL_HOST); }
aclError aclrtGetDeviceCount(uint32_t *count) { return give(__func__, count, 1); }
aclError aclrtGetDevice(int32_t *device) { return give(__func__, device, 0); }
aclError aclrtSetDevice(int32_t device) { return require_device(__func__, device); }
aclError aclrtResetDevice(int32_t device) { return require_device(__func__, device); }
aclError aclrtSynchronizeDevice() { return aclrtSynchronizeStream(nullptr); }
aclError aclrtCreateContext(aclrtContext *made, int32_t device) { return require_device(__func__, device) ?: give(__func__, made, context()); }
aclError aclrtSetCurrentContext(aclrtContext) { return ACL_SUCCESS; }
aclError aclrtDestroyContext(aclrtContext) { return ACL_SUCCESS; }

aclError aclrtCreateStream(aclrtStream *stream) { return give(__func__, stream, stream ? new Stream : nullptr); }
aclError aclrtDestroyStream(aclrtStream stream) { return delete static_cast<Stream *>(stream), ACL_SUCCESS; }
aclError aclrtSynchronizeStream(aclrtStream stream) { return std::exchange(stream_of(stream)->error, ACL_SUCCESS); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) { return aclrtSynchronizeStream(stream); }

/* An event is the time at which it was recorded. */
aclError aclrtCreateEvent(aclrtEvent *event) { return give(__func__, event, event ? new clock_t() : nullptr); }
aclError aclrtDestroyEvent(aclrtEvent event) { return delete static_cast<clock_t *>(event), ACL_SUCCESS; }
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream) { return give(__func__, static_cast<clock_t *>(event), clock()); }
aclError aclrtSynchronizeEvent(aclrtEvent) { return ACL_SUCCESS; }
aclError aclrtStreamWaitEvent(aclrtStream, aclrtEvent) { return ACL_SUCCESS; }

aclError aclrtMallocHost(void **pointer, size_t bytes) { return aclrtMalloc(pointer, bytes, ACL_MEM_MALLOC_NORMAL_ONLY); }
aclError aclrtFreeHost(void *pointer) { return aclrtFree(pointer); }
aclError aclrtMemcpyAsync(void *to, size_t room, const void *from, size_t bytes, aclrtMemcpyKind kind, aclrtStream) { return aclrtMemcpy(to, room, from, bytes, kind); }
aclError aclrtMemsetAsync(void *to, size_t room, int32_t value, size_t bytes, aclrtStream) { return aclrtMemset(to, room, value, bytes); }

aclFloat16 aclFloatToFloat16(float value) { return tc_f16_from_double(value); }
float aclFloat16ToFloat(aclFloat16 value) { return tc_f16_to_float(value); }
/* clang-format on */

aclError aclrtEventElapsedTime(float *milliseconds, aclrtEvent start, aclrtEvent end)
{
    if (!start || !end)
        return invalid(__func__, "an event is null");
    const clock_t ticks = *static_cast<clock_t *>(end) - *static_cast<clock_t *>(start);
    return give(__func__, milliseconds, float(ticks) * 1000 / CLOCKS_PER_SEC);
}

/* Padded as on Ascend, for the kernels that go through pointers. */
aclError aclrtMalloc(void **pointer, size_t bytes, aclrtMemMallocPolicy)
{
    if (bytes == 0)
        return invalid(__func__, "the size is 0");
    if (tc_malloc(context(), pointer, std::max(bytes, round_up(bytes) + BLOCK)) != TC_OK)
        return refuse(__func__, ACL_ERROR_RT_MEMORY_ALLOCATION);
    allocations()[static_cast<const char *>(*pointer)] = bytes;
    return ACL_SUCCESS;
}

aclError aclrtFree(void *pointer)
{
    if (tc_free(context(), pointer) != TC_OK)
        return refuse(__func__, ACL_ERROR_INVALID_PARAM);
    allocations().erase(static_cast<const char *>(pointer));
    return ACL_SUCCESS;
}

aclError aclrtMemcpy(void *to, size_t room, const void *from, size_t bytes, aclrtMemcpyKind kind)
{
    const bool to_device = kind == ACL_MEMCPY_HOST_TO_DEVICE;
    if (const aclError error =
            require_room(__func__, to, room, bytes, to_device)
                ?: require_room(__func__, from, bytes, bytes, kind == ACL_MEMCPY_DEVICE_TO_HOST))
        return error;
    if (bytes)
        memmove(to, from, bytes);
    return ACL_SUCCESS;
}

aclError aclrtMemset(void *to, size_t room, int32_t value, size_t bytes)
{
    if (const aclError error = require_room(__func__, to, room, bytes, false))
        return error;
    if (bytes)
        memset(to, value, bytes);
    return ACL_SUCCESS;
}
