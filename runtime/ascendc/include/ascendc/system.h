/* A block's identity, its tiling data and workspace, and how it waits. */
#ifndef ASCENDC_SYSTEM_H
#define ASCENDC_SYSTEM_H

#include "tensor.h"

#define GET_TILING_DATA_WITH_STRUCT(type, name, address)                                           \
    [[maybe_unused]] type name = *reinterpret_cast<const type *>(address)
#define GET_TILING_DATA_MEMBER(type, member, name, address)                                        \
    auto name = reinterpret_cast<const type *>(address)->member
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, address)                                       \
    const type *name = reinterpret_cast<const type *>(address)
/* The build declares this name for the struct that the host registers, and this may hide it. */
#define REGISTER_TILING_DEFAULT(type)  using tc_tiling_struct [[maybe_unused]] = type
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(tc_tiling_struct, name, address)
#define REGISTER_TILING_FOR_TILINGKEY(expression, type)
#define REGISTER_NONE_TILING

/* A constant only in a kernel that needs one, which is then built for each key. */
#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR ::tc_ascend::core.tiling_key
#endif
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))

/* The build reads these from the source. */
#define KERNEL_TASK_TYPE_DEFAULT(type)
#define KERNEL_TASK_TYPE(key, type)
#define ASCEND_IS_AIV constexpr(::g_coreType == ::AscendC::AIV)
#define ASCEND_IS_AIC constexpr(::g_coreType == ::AscendC::AIC)

namespace AscendC
{

constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

/* clang-format off */
enum class HardEvent : uint8_t {
    MTE2_MTE1, MTE1_MTE2, MTE1_M, M_MTE1, MTE2_V, V_MTE2, MTE3_V, V_MTE3, M_V, V_M, V_V, MTE3_MTE1,
    MTE1_MTE3, MTE1_V, MTE2_M, M_MTE2, V_MTE1, M_FIX, FIX_M, MTE3_MTE2, MTE2_MTE3, S_V, V_S, S_MTE2,
    MTE2_S, S_MTE3, MTE3_S, MTE2_FIX, FIX_MTE2, FIX_S, M_S, FIX_MTE3, MTE1_FIX, FIX_MTE1, FIX_FIX, MAX
};
static_assert(unsigned(HardEvent::MAX) < tc_ascend::EVENT_KINDS);
using TEventID = int8_t;
enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class MemDsbT { ALL, DDR, UB, SEQ };

inline int64_t GetBlockIdx() { return tc_ascend::core.block; }
inline int64_t GetBlockNum() { return tc_ascend::core.blocks; }
inline int64_t GetTaskRation() { return tc_ascend::core.ratio; }
inline int64_t GetTaskRatio() { return tc_ascend::core.ratio; }
inline int64_t GetSubBlockNum() { return tc_ascend::core.ratio; }
inline int64_t GetSubBlockIdx() { return tc_ascend::core.block % tc_ascend::core.ratio; }
inline int64_t GetSystemCycle() { return int64_t(tc_clock().ticks); }
constexpr int16_t GetDataBlockSizeInBytes() { return tc_ascend::BLOCK; }
inline void InitSocState() {}

/* The system needs none of the workspace, so the user's part is all of it. */
inline uint8_t *GetSysWorkSpacePtr() { return tc_ascend::core.workspace; }
inline void SetSysWorkspace(uint8_t *workspace) { tc_ascend::core.workspace = workspace; }
inline void SetSysWorkSpace(uint8_t *workspace) { SetSysWorkspace(workspace); }
inline uint8_t *GetUserWorkspace(uint8_t *workspace) { return workspace; }

/* Each call is done on return, so a core's pipelines have nothing to wait for. */
template <pipe_t> void PipeBarrier() {}
template <MemDsbT> void DataSyncBarrier() {}
template <typename T> void DataCachePreload(const GlobalTensor<uint64_t> &, T) {}
inline void ICachePreLoad(int64_t) {}
/* clang-format on */

/* A checked build pairs flags, since on Ascend a wait with no set never ends. */
template <HardEvent event> void SetFlag(int32_t id)
{
    if (tc_ascend::CHECKED)
        tc_ascend::core.events[unsigned(event)][id % tc_ascend::EVENT_IDS]++;
}

template <HardEvent event> void WaitFlag(int32_t id)
{
    if (tc_ascend::CHECKED && !tc_ascend::core.events[unsigned(event)][id % tc_ascend::EVENT_IDS]--)
        tc_report_bug(&tc_ascend::UNSET_FLAG, "WaitFlag: nothing has set flag %d", int(id));
}

template <pipe_t, pipe_t> struct TQueSync {
    void SetFlag(TEventID) {}
    void WaitFlag(TEventID) {}
};

/* The harts' caches agree, but a block may be about to poll memory that another writes. */
template <typename T, auto... where, typename Tensor> void DataCacheCleanAndInvalid(const Tensor &)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

template <bool = true> void SyncAll()
{
    tc_barrier();
}

} // namespace AscendC

namespace tc_ascend
{

void meet(int32_t blocks);
/* Waits until a flag in global memory is `from`, and then makes it `to`. */
void pass_flag(const char *call, Global flags, size_t index, int32_t from, int32_t to);

} // namespace tc_ascend

namespace AscendC
{

template <bool = true>
void SyncAll(const GlobalTensor<int32_t> &, const LocalTensor<int32_t> &, int32_t blocks = 0)
{
    tc_ascend::meet(blocks);
}

template <bool = true>
void IBSet(const GlobalTensor<int32_t> &flags, const LocalTensor<int32_t> &, int32_t block,
           int32_t event)
{
    tc_ascend::pass_flag("IBSet", flags.tc_place, event * GetBlockNum() + block, 0, 1);
}

template <bool = true>
void IBWait(const GlobalTensor<int32_t> &flags, const LocalTensor<int32_t> &, int32_t block,
            int32_t event)
{
    tc_ascend::pass_flag("IBWait", flags.tc_place, event * GetBlockNum() + block, 1, 0);
}

/* In mode 0 the pair is a barrier among all blocks. The others involve a matrix core. */
template <uint8_t mode, pipe_t> void CrossCoreSetFlag(uint16_t)
{
    static_assert(mode == 0, "tilecore does not support CrossCoreSetFlag but in mode 0");
}

template <uint8_t mode = 0, pipe_t = PIPE_S> void CrossCoreWaitFlag(uint16_t)
{
    static_assert(mode == 0, "tilecore does not support CrossCoreWaitFlag but in mode 0");
    tc_barrier();
}

/* A dynamic port's list, whose address the kernel is given. */
template <typename T> class TensorDesc
{
  public:
    const tc_tensor *tc_described = nullptr;

    /* clang-format off */
    void SetShapeAddr(uint64_t *) {}
    uint64_t GetDim() const { return uint64_t(tc_described->shape.rank); }
    uint64_t GetShape(uint32_t axis) const { return tc_described->shape.dim[axis]; }
    T *GetDataPtr() const { return static_cast<T *>(tc_described->data); }
    /* clang-format on */
};

class ListTensorDesc
{
  public:
    struct tc_list {
        const tc_tensor *tensors;
        uint32_t count;
    };

    ListTensorDesc() = default;
    ListTensorDesc(void *list)
    {
        Init(list);
    }
    /* clang-format off */
    void Init(void *given) { list = *static_cast<const tc_list *>(given); }
    uint32_t GetSize() const { return list.count; }
    template <typename T> T *GetDataPtr(uint32_t i) const { return static_cast<T *>(list.tensors[i].data); }
    template <typename T> void GetDesc(TensorDesc<T> &desc, uint32_t i) const { desc.tc_described = &list.tensors[i]; }
    /* clang-format on */

  private:
    tc_list list = {};
};

} // namespace AscendC

#ifdef ASCENDC_CUBE_ONLY
constexpr int32_t g_coreType = AscendC::AIC;
#else
constexpr int32_t g_coreType = AscendC::AIV;
#endif

/* What Ascend's compiler itself provides. */
using AscendC::GetSysWorkSpacePtr;
/* clang-format off */
inline void pipe_barrier(pipe_t) {}
inline void set_flag(pipe_t, pipe_t, int) {}
inline void wait_flag(pipe_t, pipe_t, int) {}
inline int64_t get_block_idx() { return tc_ascend::core.block / tc_ascend::core.ratio; }
inline int64_t get_block_num() { return AscendC::GetBlockNum(); }
inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
/* clang-format on */

#endif
