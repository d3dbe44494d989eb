/* A kernel with no host side. Each block scales 64 elements in place. */
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void scale(GM_ADDR x, float factor)
{
    GlobalTensor<float> share;
    share.SetGlobalBuffer((__gm__ float *)x + 64 * GetBlockIdx(), 64);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 64 * sizeof(float));
    DataCopy(buffer.Get<float>(), share, 64);
    Muls(buffer.Get<float>(), buffer.Get<float>(), factor, 64);
    DataCopy(share, buffer.Get<float>(), 64);
}

extern "C" void scale_do(uint32_t blocks, void *stream, uint8_t *x, float factor)
{
    /* clang-format off */
    scale<<<blocks, nullptr, stream>>>(x, factor);
    /* clang-format on */
}
