/* Runs the one case that is named, on three local buffers, and gives back the third.
 * tests/host/ascend_references.py says what each should do. */
#include <cstring>

#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t BYTES = 4096;

struct Stage {
    const char *name;
    TPipe pipe;
    TBuf<> x, y, z, work;
    GlobalTensor<uint8_t> in, out;
};

/* x and y have the type X, and z and `out` the type Z. `in` is x in global memory. */
#define MIXED(label, Z, X, ...)                                                                    \
    if (strcmp(stage.name, label) == 0) {                                                          \
        [[maybe_unused]] LocalTensor<X> x = stage.x.Get<X>(), y = stage.y.Get<X>();                \
        [[maybe_unused]] LocalTensor<Z> z = stage.z.Get<Z>();                                      \
        [[maybe_unused]] LocalTensor<X> spare = stage.work.Get<X>();                               \
        [[maybe_unused]] LocalTensor<uint8_t> work = stage.work.Get<uint8_t>();                    \
        [[maybe_unused]] GlobalTensor<X> in = stage.in.ReinterpretCast<X>();                       \
        [[maybe_unused]] GlobalTensor<Z> out = stage.out.ReinterpretCast<Z>();                     \
        __VA_ARGS__;                                                                               \
        return true;                                                                               \
    }
#define CASE(label, T, ...) MIXED(label, T, T, __VA_ARGS__)
/* Its result is `out`. */
#define OUTWARD(label, T, ...) CASE(label, T, __VA_ARGS__; DataCopy(z, out, z.GetSize()))

#include "computing.h"
#include "faults.h"
#include "moving.h"

extern "C" __global__ __aicore__ void calls(GM_ADDR x, GM_ADDR y, GM_ADDR before, GM_ADDR z,
                                            GM_ADDR, GM_ADDR tiling)
{
    GET_TILING_DATA(data, tiling);
    Stage stage;
    stage.name = reinterpret_cast<const char *>(data.name);
    const std::pair<TBuf<> *, GM_ADDR> loads[] = {{&stage.z, before}, {&stage.y, y}, {&stage.x, x}};
    for (const auto &[buffer, address] : loads) {
        stage.pipe.InitBuffer(*buffer, BYTES);
        stage.in.SetGlobalBuffer(address, BYTES);
        DataCopy(buffer->Get<uint8_t>(), stage.in, BYTES);
    }
    stage.pipe.InitBuffer(stage.work, BYTES);
    stage.out.SetGlobalBuffer(z, BYTES);
    DataCopy(stage.out, stage.z.Get<uint8_t>(), BYTES);
    assert(compute(stage) || move(stage) || go_wrong(stage), "no case is named %s\n", stage.name);
    DataCopy(stage.out, stage.z.Get<uint8_t>(), BYTES);
}
