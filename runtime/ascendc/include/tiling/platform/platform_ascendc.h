/* What a tiling function may ask of the chip. A worker is a vector core, and two make an AI core.
 */
#ifndef ASCENDC_TILING_PLATFORM_H
#define ASCENDC_TILING_PLATFORM_H

#include "../../ascendc/contexts.h"

namespace platform_ascendc
{

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND910_93,
    ASCEND910_95,
    ASCEND950,
    RESERVED_VERSION
};

class PlatformAscendC
{
  public:
    explicit PlatformAscendC(fe::PlatFormInfos * = nullptr) {}

    uint32_t GetCoreNumAiv() const;
    void GetCoreMemSize(CoreMemType memory, uint64_t &bytes) const;
    /* clang-format off */
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAic() const { return std::max<uint32_t>(GetCoreNumAiv() / 2, 1); }
    uint32_t GetCoreNumVector() const { return 0; }
    SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }
    /* None is needed, but kernels take a null workspace for a fault. */
    uint32_t GetLibApiWorkSpaceSize() const { return 32; }
    /* clang-format on */
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t matrixCores, uint32_t vectorCores) const
    {
        return matrixCores && vectorCores ? (slices + 1) / 2 : slices;
    }
};

struct PlatformAscendCManager {
    static PlatformAscendC *GetInstance(const char * = nullptr)
    {
        static PlatformAscendC only;
        return &only;
    }
};

} // namespace platform_ascendc

#endif
