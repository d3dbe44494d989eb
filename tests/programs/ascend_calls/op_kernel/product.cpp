/* Each vector core multiplies its share, all at once or a base block at a time. */
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

template <typename T> using InGlobal = MatmulType<TPosition::GM, CubeFormat::ND, T>;

template <typename T> __aicore__ inline GlobalTensor<T> at(GM_ADDR address, int32_t offset)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T *)address);
    return tensor[offset];
}

extern "C" __global__ __aicore__ void product(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c,
                                              GM_ADDR, GM_ADDR tiling)
{
    GET_TILING_DATA(data, tiling);
    const TCubeTiling &t = data.cube;
    TPipe pipe;
    Matmul<InGlobal<DTYPE_A>, InGlobal<DTYPE_B>, InGlobal<DTYPE_C>, InGlobal<DTYPE_BIAS>> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &t);
    const int32_t block = int32_t(GetBlockIdx()), down = int32_t(Ceil(t.M, t.singleCoreM));
    if (block >= t.usedCoreNum)
        return;
    const int32_t row = block % down * t.singleCoreM, col = block / down * t.singleCoreN;
    mm.SetTail(min(t.singleCoreM, t.M - row), min(t.singleCoreN, t.N - col));
    mm.SetTensorA(at<DTYPE_A>(a, data.turnsA ? row : row * t.Ka), data.turnsA);
    mm.SetTensorB(at<DTYPE_B>(b, data.turnsB ? col * t.Kb : col), data.turnsB);
    if (bias)
        mm.SetBias(at<DTYPE_BIAS>(bias, col));
    const GlobalTensor<DTYPE_C> result = at<DTYPE_C>(c, row * t.N + col);
    if constexpr (TILING_KEY_IS(0)) {
        mm.IterateAll(result);
    } else if constexpr (TILING_KEY_IS(1)) {
        while (mm.Iterate())
            mm.GetTensorC(result);
    }
    mm.End();
}
