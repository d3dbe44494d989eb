/* Calls that have no counterpart. A use of one fails to compile, with a message that names it. */
#ifndef ASCENDC_UNSUPPORTED_H
#define ASCENDC_UNSUPPORTED_H

#define TC_ASCEND_REFUSAL(Name, why)                                                               \
    __attribute__((unavailable("tilecore does not support " #Name ": " why)))

/* With types or with values as template arguments. */
#define TC_ASCEND_NO_CALL(Name, why)                                                               \
    template <typename..., typename... Arguments>                                                  \
    TC_ASCEND_REFUSAL(Name, why)                                                                   \
    void Name(const Arguments &...);                                                               \
    template <typename T, auto, auto..., typename... Arguments>                                    \
    TC_ASCEND_REFUSAL(Name, why)                                                                   \
    void Name(const Arguments &...);                                                               \
    template <auto, auto..., typename... Arguments>                                                \
    TC_ASCEND_REFUSAL(Name, why)                                                                   \
    void Name(const Arguments &...);

#define TC_ASCEND_MATRIX_UNIT   "it drives the matrix unit; use the high-level Matmul"
#define TC_ASCEND_COMMUNICATION "it is for communication between devices"

namespace AscendC
{

/* clang-format off */
#define TC_ASCEND_MATRIX_CALLS(X)                                                                  \
    X(Mmad) X(MmadWithSparse) X(LoadData) X(LoadDataWithTranspose) X(LoadDataWithSparse)           \
    X(LoadDataUnzip) X(LoadUnzipIndex) X(LoadImageToLocal) X(InitConstValue) X(Fixpipe)            \
    X(SetFixPipeConfig) X(SetFixpipeNz2ndFlag) X(SetFixpipePreQuantFlag) X(SetFmatrix)             \
    X(SetLoadDataBoundary) X(SetLoadDataRepeat) X(SetLoadDataPaddingValue) X(SetMMLayoutTransform) \
    X(SetHF32Mode) X(SetHF32TransMode) X(SetAippFunctions) X(Conv2D) X(Gemm)
/* clang-format on */
#define TC_ASCEND_NO_MATRIX_CALL(Name) TC_ASCEND_NO_CALL(Name, TC_ASCEND_MATRIX_UNIT)
TC_ASCEND_MATRIX_CALLS(TC_ASCEND_NO_MATRIX_CALL)

/* clang-format off */
#define TC_ASCEND_MATRIX_TYPES(X)                                                                  \
    X(MmadParams) X(LoadData2DParams) X(LoadData2dParams) X(LoadData2dTransposeParams)             \
    X(FixpipeParamsV220) X(DataCopyCO12DstParams)
/* clang-format on */
#define TC_ASCEND_NO_MATRIX_TYPE(Name) struct TC_ASCEND_REFUSAL(Name, TC_ASCEND_MATRIX_UNIT) Name;
TC_ASCEND_MATRIX_TYPES(TC_ASCEND_NO_MATRIX_TYPE)

TC_ASCEND_NO_CALL(GetHcclContext, TC_ASCEND_COMMUNICATION)
TC_ASCEND_NO_CALL(SetHcclContext, TC_ASCEND_COMMUNICATION)
enum class HcclServerType { HCCL_SERVER_TYPE_AICPU };
constexpr HcclServerType HCCL_SERVER_TYPE_AICPU = {};
constexpr unsigned HCCL_GROUP_ID_0 = 0;
template <HcclServerType type = HCCL_SERVER_TYPE_AICPU> struct Hccl {
    static_assert(type != HCCL_SERVER_TYPE_AICPU,
                  "tilecore does not support Hccl: " TC_ASCEND_COMMUNICATION);
};

} // namespace AscendC

#endif
