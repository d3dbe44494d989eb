/* Each block weighs one vector. Key 1 adds them with atomic copies, and key 2 hands a running sum
 * from block to block. */
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void total(GM_ADDR x, GM_ADDR extra, GM_ADDR z, GM_ADDR workspace,
                                            GM_ADDR tiling)
{
    GET_TILING_DATA(t, tiling);
    using T = DTYPE_X;
    const int32_t block = int32_t(GetBlockIdx());
    const uint32_t length = uint32_t(t.length);
    const DataCopyExtParams all(1, length * sizeof(T), 0, 0, 0);
    GlobalTensor<T> own, added, result;
    GlobalTensor<int32_t> flags;
    own.SetGlobalBuffer(ListTensorDesc(x).GetDataPtr<T>(block));
    result.SetGlobalBuffer((__gm__ T *)z, length);
    flags.SetGlobalBuffer((__gm__ int32_t *)GetUserWorkspace(workspace));
    TPipe pipe;
    TBuf<TPosition::VECCALC> first, second;
    pipe.InitBuffer(first, all.blockLen);
    GetTPipePtr()->InitBuffer(second, all.blockLen);
    LocalTensor<T> value = first.Get<T>(), other = second.Get<T>();

    DataCopyPad(value, own, all, {});
    Muls(value, value, T(t.weights[block] * t.scale * (t.negates ? -1 : 1)), length);
    if (block == 0) {
        InitGlobalMemory(result, length, T(0));
        Fill(flags, 8 * GetBlockNum(), 0);
    }
    if (block == 0 && extra) {
        added.SetGlobalBuffer((__gm__ T *)extra);
        DataCopyPad(other, added, all, {});
        Add(value, value, other, length);
    }
    SyncAll();
    if (TILING_KEY_IS(1)) {
        SetAtomicAdd<T>();
        DataCopyPad(result, value, all);
        SetAtomicNone();
    } else if (TILING_KEY_IS(2)) {
        if (block > 0)
            IBWait(flags, LocalTensor<int32_t>(), block - 1, 0);
        DataCopyPad(other, result, all, {});
        Add(value, value, other, length);
        DataCopyPad(result, value, all);
        IBSet(flags, LocalTensor<int32_t>(), block, 0);
    }
    CrossCoreSetFlag<0, PIPE_MTE3>(1);
    CrossCoreWaitFlag(1);
}
