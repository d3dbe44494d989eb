/* The high-level Matmul, for row-major matrices. The vector core's own hart multiplies them, with
 * tc_matmul, when their product is asked for. */
#ifndef ASCENDC_MATMUL_INTF_H
#define ASCENDC_MATMUL_INTF_H

#include "../kernel_operator.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };

/* Configurations tune the matrix unit, and change no result. */
struct MatmulConfig {
};
inline constexpr MatmulConfig CFG_NORM, CFG_MDL, CFG_IBSHARE_NORM;
/* clang-format off */
template <typename... Options> constexpr MatmulConfig GetNormalConfig(Options...) { return {}; }
template <typename... Options> constexpr MatmulConfig GetMDLConfig(Options...) { return {}; }
template <typename... Options> constexpr MatmulConfig GetBasicConfig(Options...) { return {}; }
/* clang-format on */

namespace tc_ascend
{

/* A matrix in global memory, or in local memory if that has an address. */
struct Matrix {
    Global global;
    Local local;
    tc_dtype type = TC_NO_TYPE; /* none for a bias that is left out */
    bool transposed = false;
    size_t pitch = 0;

    /* The rest of it from a row and a column of the matrix that is meant, transposed or not. */
    Matrix from(size_t row, size_t col) const;
};

struct Product {
    Matrix a, b, bias, c;
    size_t rows, cols, depth;
    uint8_t atomic; /* 0, or 1 to 3 for an add, a maximum and a minimum */
    Local work;
};
void multiply(const Product &product);

template <typename T>
Matrix matrix_of(const AscendC::GlobalTensor<T> &tensor, bool transposed = false)
{
    return {tensor.tc_place, {}, dtype<T>, transposed};
}

template <typename T>
Matrix matrix_of(const AscendC::LocalTensor<T> &tensor, bool transposed = false)
{
    return {{}, tensor.tc_local, dtype<T>, transposed};
}

/* All of Matmul that does not depend on its types. */
class Multiplier
{
  public:
    void Init(const TCubeTiling *given, AscendC::TPipe * = nullptr)
    {
        tiling = *given;
        result_pitch = 0;
    }
    template <typename Tensor> void SetTensorA(const Tensor &a, bool transposed = false)
    {
        operands.a = matrix_of(a, transposed), step = -1;
    }
    template <typename Tensor> void SetTensorB(const Tensor &b, bool transposed = false)
    {
        operands.b = matrix_of(b, transposed), step = -1;
    }
    template <typename Tensor> void SetBias(const Tensor &bias)
    {
        operands.bias = matrix_of(bias);
    }
    void SetOrgShape(int m, int n, int ka, int kb, int resultPitch = 0)
    {
        tiling.M = m, tiling.N = n, tiling.Ka = ka, tiling.Kb = kb, result_pitch = resultPitch;
    }
    void SetTail(int m = -1, int n = -1, int k = -1)
    {
        tiling.singleCoreM = m < 0 ? tiling.singleCoreM : m;
        tiling.singleCoreN = n < 0 ? tiling.singleCoreN : n;
        tiling.singleCoreK = k < 0 ? tiling.singleCoreK : k;
    }
    /* clang-format off */
    void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
    void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
    void DisableBias() { operands.bias = {}; }
    void ClearBias() { DisableBias(); }
    void SetLocalWorkspace(const AscendC::LocalTensor<uint8_t> &work) { operands.work = work.tc_local; }
    template <typename... Arguments> void SetWorkspace(const Arguments &...) {}
    void SetHF32(bool = false, int32_t = 0) {}
    void SetSubBlockIdx(uint8_t) {}
    void WaitIterateAll() {}
    void WaitGetTensorC() {}
    void End() { step = -1; }
    /* clang-format on */

    template <bool = true, typename Tensor, typename... Options>
    void IterateAll(const Tensor &c, uint8_t atomic = 0, Options...)
    {
        compute_all(matrix_of(c), atomic);
    }
    /* The asynchronous form stands for every block, and each GetTensorC then takes the next. */
    template <bool waits = true> bool Iterate(bool partial = false)
    {
        fetch_advances = !waits;
        return waits ? advance(partial) : (step = -1, true);
    }
    template <bool = true, typename Tensor>
    void GetTensorC(const Tensor &c, uint8_t atomic = 0, bool sequential = false)
    {
        if (!fetch_advances || advance(false))
            compute_block(matrix_of(c), atomic, sequential);
    }

    template <typename... Arguments>
    TC_ASCEND_REFUSAL(IterateBatch, "loop over IterateAll")
    void IterateBatch(Arguments...);
    TC_ASCEND_REFUSAL(SetQuantScalar, "scale the result afterwards") void SetQuantScalar(uint64_t);

  private:
    TCubeTiling tiling;
    Product operands = {};
    int result_pitch = 0, step = -1;
    bool fetch_advances = false;

    Product whole(Matrix c, uint8_t atomic) const;
    void compute_all(Matrix c, uint8_t atomic) const;
    bool advance(bool partial);
    void compute_block(Matrix c, uint8_t atomic, bool sequential) const;
};

inline void register_multipliers() {}

template <typename... Others>
void register_multipliers(Multiplier &multiplier, const TCubeTiling *tiling, Others &&...others)
{
    if (tiling)
        multiplier.Init(tiling);
    register_multipliers(others...);
}

inline void register_multipliers(Multiplier &) {}

} // namespace tc_ascend

#define REGIST_MATMUL_OBJ(pipe, workspace, ...) ::tc_ascend::register_multipliers(__VA_ARGS__)

namespace AscendC
{

using ::CubeFormat, ::LayoutMode, ::MatmulConfig;

template <TPosition, CubeFormat format, typename Element, bool = false,
          LayoutMode = LayoutMode::NONE, bool = false>
struct MatmulType {
    static_assert(format == CubeFormat::ND || format == CubeFormat::VECTOR,
                  "tilecore does not support Matmul on formats other than CubeFormat::ND");
    using T = Element;
};

template <typename A, typename B, typename C, typename Bias = C, const auto & = CFG_NORM,
          typename...>
class Matmul : public tc_ascend::Multiplier
{
    static_assert(sizeof(A) && sizeof(B) && sizeof(C) && sizeof(Bias));
};

template <typename A, typename B, typename C, typename Bias = C, const auto &config = CFG_NORM>
using MatmulImpl = Matmul<A, B, C, Bias, config>;

} // namespace AscendC

namespace matmul = AscendC;

#endif
