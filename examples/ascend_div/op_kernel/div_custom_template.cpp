/* Each block walks its share of the elements through three queues. */
#include "div_custom_template_tiling.h"
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;

template <typename T> class KernelDiv
{
  public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t size, uint32_t tile)
    {
        /* Shares and copies come in whole blocks of 32 bytes. */
        const uint32_t padded = AlignUp(size, 32 / sizeof(T));
        const uint32_t share = AlignUp(Ceil(padded, GetBlockNum()), 32 / sizeof(T));
        const uint32_t first = min(padded, share * uint32_t(GetBlockIdx()));
        length = min(share, padded - first);
        tileLength = tile;
        xGm.SetGlobalBuffer((__gm__ T *)x + first, length);
        yGm.SetGlobalBuffer((__gm__ T *)y + first, length);
        zGm.SetGlobalBuffer((__gm__ T *)z + first, length);
        pipe.InitBuffer(inQueueX, BUFFER_NUM, tile * sizeof(T));
        pipe.InitBuffer(inQueueY, BUFFER_NUM, tile * sizeof(T));
        pipe.InitBuffer(outQueueZ, BUFFER_NUM, tile * sizeof(T));
    }

    __aicore__ inline void Process()
    {
        for (uint32_t offset = 0; offset < length; offset += tileLength) {
            const uint32_t count = min(tileLength, length - offset);
            CopyIn(offset, count);
            Compute(count);
            CopyOut(offset, count);
        }
    }

  private:
    __aicore__ inline void CopyIn(uint32_t offset, uint32_t count)
    {
        LocalTensor<T> x = inQueueX.AllocTensor<T>(), y = inQueueY.AllocTensor<T>();
        DataCopy(x, xGm[offset], count);
        DataCopy(y, yGm[offset], count);
        inQueueX.EnQue(x);
        inQueueY.EnQue(y);
    }

    __aicore__ inline void Compute(uint32_t count)
    {
        LocalTensor<T> x = inQueueX.DeQue<T>(), y = inQueueY.DeQue<T>();
        LocalTensor<T> z = outQueueZ.AllocTensor<T>();
        Div(z, x, y, count);
        outQueueZ.EnQue(z);
        inQueueX.FreeTensor(x);
        inQueueY.FreeTensor(y);
    }

    __aicore__ inline void CopyOut(uint32_t offset, uint32_t count)
    {
        LocalTensor<T> z = outQueueZ.DeQue<T>();
        DataCopy(zGm[offset], z, count);
        outQueueZ.FreeTensor(z);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, BUFFER_NUM> inQueueX, inQueueY;
    TQue<TPosition::VECOUT, BUFFER_NUM> outQueueZ;
    GlobalTensor<T> xGm, yGm, zGm;
    uint32_t length = 0, tileLength = 0;
};

extern "C" __global__ __aicore__ void div_custom_template(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR,
                                                          GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(DivCustomTemplateTilingData);
    GET_TILING_DATA(tilingData, tiling);
    KernelDiv<DTYPE_X> op;
    op.Init(x, y, z, tilingData.size, tilingData.tileLength);
    op.Process();
}
