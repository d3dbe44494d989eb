/* The tiling structs of the high-level calls, which the host and the kernel share. */
#ifndef ASCENDC_LIBRARY_TILINGS_H
#define ASCENDC_LIBRARY_TILINGS_H

#include <cstdint>

/* A kernel reads a field by its name, and the host through these. */
#define TC_ASCEND_FIELD(type, name)                                                                \
    type name = {};                                                                                \
    void set_##name(type value)                                                                    \
    {                                                                                              \
        name = value;                                                                              \
    }                                                                                              \
    type get_##name() const                                                                        \
    {                                                                                              \
        return name;                                                                               \
    }

/* Only the shapes, the base block and the order matter here. */
/* clang-format off */
#define TC_ASCEND_CUBE_FIELDS(X)                                                                   \
    X(usedCoreNum) X(M) X(N) X(Ka) X(Kb) X(singleCoreM) X(singleCoreN) X(singleCoreK) X(baseM)     \
    X(baseN) X(baseK) X(depthA1) X(depthB1) X(stepM) X(stepN) X(isBias) X(transLength)             \
    X(iterateOrder) X(shareMode) X(shareL1Size) X(shareL0CSize) X(shareUbSize) X(batchM) X(batchN) \
    X(singleBatchM) X(singleBatchN) X(stepKa) X(stepKb) X(dbL0A) X(dbL0B) X(dbL0C)
/* clang-format on */

struct TCubeTiling {
#define TC_ASCEND_CUBE_FIELD(name) TC_ASCEND_FIELD(int32_t, name)
    TC_ASCEND_CUBE_FIELDS(TC_ASCEND_CUBE_FIELD)

    static uint32_t GetDataSize()
    {
        return sizeof(TCubeTiling);
    }
    void SaveToBuffer(void *to, uint32_t) const
    {
        __builtin_memcpy(to, this, sizeof *this);
    }
};

/* These calls take all that they need from their other arguments. */
struct SoftMaxTiling {
    uint32_t unused = 0;
};
using LogSoftMaxTiling = SoftMaxTiling;
using TopkTiling = SoftMaxTiling;

namespace AscendC::tiling
{
using ::LogSoftMaxTiling, ::SoftMaxTiling, ::TCubeTiling, ::TopkTiling;
}

#endif
