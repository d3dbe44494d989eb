/* Copies elements one at a time, between the markers of a region. */
#include "kernel_operator.h"
#include "marks.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void copy_elements(GM_ADDR x, GM_ADDR z, uint32_t count)
{
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer((__gm__ float *)x);
    to.SetGlobalBuffer((__gm__ float *)z);
    TPipe pipe;
    TBuf<> first, second;
    pipe.InitBuffer(first, count * sizeof(float));
    pipe.InitBuffer(second, count * sizeof(float));
    const LocalTensor<float> source = first.Get<float>(), result = second.Get<float>();
    DataCopy(source, from, count);
    BENCH_MARK(1);
    for (uint32_t i = 0; i < count; i++)
        result.SetValue(i, source.GetValue(i));
    BENCH_MARK(2);
    DataCopy(to, result, count);
}
