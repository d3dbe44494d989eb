/* The host's side of the high-level calls. */
#ifndef ASCENDC_TILING_API_H
#define ASCENDC_TILING_API_H

#include <tuple>

#include "../register/tilingdata_base.h"
#include "platform/platform_ascendc.h"

namespace matmul_tiling
{

/* clang-format off */
enum class TPosition { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, TSCM };
enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class DataType { DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16, DT_BF16, DT_BFLOAT16 = DT_BF16, DT_INT4 };
enum class MatrixTraverse { NOSET, FIRSTM, FIRSTN };
/* clang-format on */

/* Settings return 0, for success. */
class MatmulApiTiling
{
  public:
    MatmulApiTiling() = default;
    explicit MatmulApiTiling(const platform_ascendc::PlatformAscendC &) {}

    /* clang-format off */
    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return shape = {m, n, k, k}, 0; }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) { return original = {m, n, ka, kb}, 0; }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return base = {m, n, k, k}, 0; }
    int32_t EnableBias(bool given = false) { return has_bias = given, 0; }
    int32_t SetBias(bool given = false) { return EnableBias(given); }
    int32_t SetTraverse(MatrixTraverse given) { return order = given, 0; }
    int32_t GetBaseM() const { return found.baseM; }
    int32_t GetBaseN() const { return found.baseN; }
    int32_t GetBaseK() const { return found.baseK; }
    /* clang-format on */
    /* -1 if there is no shape. */
    int64_t GetTiling(TCubeTiling &tiling);

/* The kernel's own types decide, and there are no matrix buffers to share out. */
#define TC_ASCEND_NO_SETTING(Name)                                                                 \
    template <typename... Arguments> int32_t Name(Arguments...)                                    \
    {                                                                                              \
        return 0;                                                                                  \
    }
    TC_ASCEND_NO_SETTING(SetAType)
    TC_ASCEND_NO_SETTING(SetBType)
    TC_ASCEND_NO_SETTING(SetCType)
    TC_ASCEND_NO_SETTING(SetBiasType)
    TC_ASCEND_NO_SETTING(SetBufferSpace)
    TC_ASCEND_NO_SETTING(SetDoubleBuffer)
    TC_ASCEND_NO_SETTING(SetSplitRange)
    TC_ASCEND_NO_SETTING(SetMatmulConfigParams)

  protected:
    /* Each is negative where it is left open. */
    struct Sizes {
        int32_t m = -1, n = -1, ka = -1, kb = -1;
    } shape, original, single, base, alignment;
    int32_t cores = 1;
    TCubeTiling found;

  private:
    bool has_bias = false;
    MatrixTraverse order = MatrixTraverse::NOSET;
};

class MultiCoreMatmulTiling : public MatmulApiTiling
{
  public:
    using MatmulApiTiling::MatmulApiTiling;

    /* clang-format off */
    int32_t SetDim(int32_t count) { return cores = count, 0; }
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return single = {m, n, k, k}, 0; }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return alignment = {m, n, k, k}, 0; }
    /* clang-format on */
    int32_t GetSingleShape(int32_t &m, int32_t &n, int32_t &k) const
    {
        return m = found.singleCoreM, n = found.singleCoreN, k = found.singleCoreK, 0;
    }
    int32_t GetCoreNum(int32_t &all, int32_t &down, int32_t &across) const
    {
        all = found.usedCoreNum;
        down = (shape.m + found.singleCoreM - 1) / found.singleCoreM;
        return across = all / down, 0;
    }
};

} // namespace matmul_tiling

namespace AscendC
{

/* No call needs a work tensor, but a kernel will ask for a buffer of this size. */
constexpr uint32_t tc_least_work_bytes = 256;

/* The last two arguments get the most and the least. */
#define TC_ASCEND_WORK_SIZES(Name)                                                                 \
    template <typename... Arguments> bool Get##Name##MaxMinTmpSize(Arguments &&...arguments)       \
    {                                                                                              \
        const auto all = std::tie(arguments...);                                                   \
        std::get<sizeof...(arguments) - 2>(all) = std::get<sizeof...(arguments) - 1>(all) =        \
            tc_least_work_bytes;                                                                   \
        return true;                                                                               \
    }
#define TC_ASCEND_WORK_SIZE(Name)                                                                  \
    template <typename... Arguments> uint32_t Get##Name##TmpSize(const Arguments &...)             \
    {                                                                                              \
        return tc_least_work_bytes;                                                                \
    }

/* clang-format off */
#define TC_ASCEND_EACH_WITH_WORK(X)                                                                \
    X(Sigmoid) X(Tanh) X(Gelu) X(Erf) X(Erfc) X(Sin) X(Cos) X(Tan) X(Sinh) X(Cosh) X(Log) X(Log2)  \
    X(Log10) X(Exp) X(Power) X(Floor) X(Ceil) X(Round) X(Trunc) X(Frac) X(Sign) X(Clamp) X(Xor)    \
    X(SwiGLU) X(GeGLU) X(ReGlu) X(Sum) X(Mean) X(ReduceSum) X(ReduceMean) X(ReduceMax) X(ReduceMin) \
    X(CumSum) X(BroadCast) X(TopK)
TC_ASCEND_EACH_WITH_WORK(TC_ASCEND_WORK_SIZES)
TC_ASCEND_WORK_SIZE(SoftMaxMax) TC_ASCEND_WORK_SIZE(SoftMaxMin) TC_ASCEND_WORK_SIZE(GeluMax)
TC_ASCEND_WORK_SIZE(GeluMin) TC_ASCEND_WORK_SIZE(Concat)

/* Sort does need one: a record for each element. */
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC &, uint32_t count, uint32_t) { return 8 * count; }
template <typename... Arguments> void SoftMaxTilingFunc(const Arguments &...) {}
template <typename... Arguments> bool TopKTilingFunc(const Arguments &...) { return true; }
/* clang-format on */

} // namespace AscendC

#endif
