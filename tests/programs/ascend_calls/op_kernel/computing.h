/* The cases that compute. */
/* clang-format off */
constexpr uint32_t N = 777;
#define UNARY(Name, T)  CASE(#Name, T, Name(z, x, N))
#define BINARY(Name, T) CASE(#Name, T, Name(z, x, y, N))
#define SCALAR(Name, T) CASE(#Name, T, Name(z, x, T(3), N))
#define CAST(Z, X, MODE) MIXED("Cast " #Z " " #X " " #MODE, Z, X, Cast(z, x, RoundMode::CAST_##MODE, N))
#define ROUNDINGS(Z, X) CAST(Z, X, RINT) CAST(Z, X, FLOOR) CAST(Z, X, CEIL) CAST(Z, X, ROUND) CAST(Z, X, TRUNC)
#define COMPARE(MODE)                                                                              \
    MIXED("Compare " #MODE, uint8_t, half, Compare(z, x, y, CMPMODE::MODE, 1280))                  \
    MIXED("CompareScalar " #MODE, uint8_t, float, CompareScalar(z, x, 1, CMPMODE::MODE, 640))

__attribute__((noinline)) static bool compute(Stage &stage)
{
    UNARY(Abs, half) UNARY(Relu, float) UNARY(Exp, float) UNARY(Ln, float) UNARY(Sqrt, half)
    UNARY(Rsqrt, float) UNARY(Reciprocal, float) UNARY(Not, int16_t)
    UNARY(Sigmoid, float) UNARY(Tanh, half) UNARY(Silu, float) UNARY(Gelu, float) UNARY(Erf, float)
    UNARY(Erfc, float) UNARY(Sin, float) UNARY(Cos, float) UNARY(Tan, float) UNARY(Sinh, float)
    UNARY(Cosh, half) UNARY(Log, float) UNARY(Log2, float) UNARY(Log10, half) UNARY(Floor, float)
    UNARY(Ceil, float) UNARY(Round, float) UNARY(Trunc, half) UNARY(Frac, float) UNARY(Sign, float)
    UNARY(FasterGelu, float) UNARY(FasterGeluV2, float)
    BINARY(Add, int32_t) BINARY(Sub, float) BINARY(Mul, half) BINARY(Div, half) BINARY(Max, int16_t)
    BINARY(Min, float) BINARY(And, int16_t) BINARY(Or, int16_t) BINARY(Xor, int16_t)
    BINARY(AddRelu, float) BINARY(SubRelu, half) BINARY(FusedMulAdd, float)
    BINARY(FusedMulAddRelu, float) BINARY(MulAddDst, float) BINARY(Power, float) BINARY(GeGLU, float)
    BINARY(ReGlu, half)
    SCALAR(Adds, int32_t) SCALAR(Muls, half) SCALAR(Maxs, float) SCALAR(Mins, int16_t)
    SCALAR(LeakyRelu, float) SCALAR(ShiftLeft, int32_t) SCALAR(ShiftRight, int16_t) SCALAR(Axpy, float)
    SCALAR(ClampMax, float) SCALAR(ClampMin, half)
    MIXED("MulAddDst wider", float, half, MulAddDst(z, x, y, N))
    MIXED("Axpy wider", float, half, Axpy(z, x, half(3), N))
    MIXED("AddReluCast", half, float, AddReluCast(z, x, y, N))
    MIXED("SubReluCast", int8_t, half, SubReluCast(z, x, y, N))
    MIXED("MulCast", int8_t, half, MulCast(z, x, y, N))
    CASE("Power of a scalar", float, Power(z, 3.0F, x, work, N))
    CASE("Power to a scalar", float, Power(z, x, 3.0F, N))
    CASE("Sigmoid of all", float, Sigmoid(z, x, work))
    CASE("Swish", float, Swish(z, x, N, 3))
    CASE("SwiGLU", float, SwiGLU(z, x, y, 3, N))
    CASE("operators", float, spare = x * y; z = spare - x)

    CASE("mask of a count", float, Add(z, x, y, 37, 5, {1, 1, 1, 9, 8, 0}))
    CASE("mask of bits", half, uint64_t bits[] = {0xff00f0f0aa00000f, 0x8000000000000003};
         Abs(z, x, bits, 3, {2, 1, 16, 8}))
    CASE("mask of the core", float, SetVectorMask<float>(0, 0xf0f);
         Muls<float, false>(z, x, 3, MASK_PLACEHOLDER, 4, {}); ResetMask(); Muls<float, false>(z[512], x, 3, MASK_PLACEHOLDER, 1, {}))
    CASE("mask that counts", float, SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(N);
         Sub<float, false>(z, x, y, MASK_PLACEHOLDER, 1, {}); SetMaskNorm())
    CASE("repeats that accumulate", float, Add(z, z, x, 64, 9, {1, 1, 1, 0, 0, 8}))
    CASE("a block for all lanes", float, Mul(z, x, y, 64, 4, {1, 1, 0, 8, 8, 1}))

    ROUNDINGS(int32_t, float) ROUNDINGS(float, float) ROUNDINGS(half, float) ROUNDINGS(int8_t, half)
    CAST(half, float, ODD) CAST(half, float, NONE) CAST(float, half, NONE) CAST(half, int8_t, NONE)
    CAST(float, int32_t, NONE) CAST(float, bfloat16_t, NONE) CAST(bfloat16_t, float, RINT)
    MIXED("Cast by repeats", float, half, Cast(z, x, RoundMode::CAST_NONE, 50, 3, {1, 1, 8, 4}))
    MIXED("Cast from int4", half, int4b_t, Cast(z, x, RoundMode::CAST_NONE, 1280))
    MIXED("Cast to int4", int4b_t, half, Cast(z, x, RoundMode::CAST_RINT, 1280))
    MIXED("SetDeqScale", half, int32_t, SetDeqScale(half(0.25)); Cast(z, x, RoundMode::CAST_NONE, N))
    MIXED("ScalarCast", int32_t, float,
          for (int i = 0; i < 99; i++) z.SetValue(i, ScalarCast<float, int32_t, RoundMode::CAST_CEIL>(x.GetValue(i))))
    CASE("bfloat16_t", bfloat16_t,
         for (int i = 0; i < 99; i++) z.SetValue(i, ToBfloat16(ToFloat(x.GetValue(i)) * y(i))))
    CASE("scalars", int32_t, z(0) = ScalarGetCountOfValue<1>(0xf1); z(1) = ScalarGetSFFValue<0>(7);
         z(2) = ScalarCountLeadingZero(256); z(3) = CountBitsCntSameAsSignBit(-256); z(4) = AlignUp(33, 16); z(5) = DivCeil(33, 16))

    COMPARE(LT) COMPARE(GT) COMPARE(EQ) COMPARE(LE) COMPARE(GE) COMPARE(NE)
    MIXED("Compare by repeats", uint8_t, float, Compare(z, x, y, CMPMODE::LT, 64, 3, {1, 1, 1, 8, 16, 8}))
    MIXED("GetCmpMask", uint8_t, half, Compare(x, y, CMPMODE::LT, 128, {}); GetCmpMask(z))
    CASE("Select", float, Compare(work, x, y, CMPMODE::GT, 1024); Select(z, work, x, y, SELMODE::VSEL_TENSOR_TENSOR_MODE, N))
    CASE("Select a scalar", half, CompareScalar(work, y, 0, CMPMODE::GT, 1024);
         Select(z, work, x, 3, SELMODE::VSEL_TENSOR_SCALAR_MODE, 100, 4, {}))
    CASE("SetCmpMask", float, SetCmpMask(y); SetVectorMask<float>(64); Select<float, SELMODE::VSEL_CMPMASK_SPR>(z, x, y, 3, {}))

    CASE("ReduceSum", float, ReduceSum(z, x, spare, N))
    CASE("ReduceMax", float, ReduceMax(z, x, spare, N, true))
    CASE("ReduceMin", half, ReduceMin(z[3], x, spare, N, true))
    CASE("ReduceSum by repeats", half, ReduceSum(z, x, spare, 100, 11, 8))
    CASE("ReduceMax by repeats", float, ReduceMax(z, x, spare, 50, 13, 8, true))
    CASE("WholeReduceSum", float, WholeReduceSum(z, x, 50, 13, 2, 1, 8))
    CASE("RepeatReduceSum", float, RepeatReduceSum(z, x, 13, 50, 0, 1, 2, 8))
    CASE("WholeReduceMax", half, WholeReduceMax(z, x, 100, 11, 1, 1, 8))
    CASE("WholeReduceMin", float, WholeReduceMin(z, x, 64, 9, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE))
    CASE("BlockReduceSum", float, BlockReduceSum(z, x, 9, 64, 1, 1, 8))
    CASE("BlockReduceMax", half, BlockReduceMax(z, x, 9, 128, 1, 1, 8))
    CASE("BlockReduceMin", float, BlockReduceMin(z, x, 9, 20, 1, 1, 8))
    CASE("PairReduceSum", float, PairReduceSum(z, x, 9, 64, 1, 1, 8))
    CASE("Sum", float, Sum(z, x, {9, 104, 99}))
    CASE("Mean", half, Mean(z, x, work, {9, 112, 99}))
    const uint32_t shape[] = {9, 99}, column[] = {9, 1}, wide[] = {9, 104};
    CASE("ReduceMean of rows", float, ReduceMean<float, Pattern::Reduce::AR>(z, x, shape, true))
    CASE("ReduceMax of columns", float, ReduceMax<float, Pattern::Reduce::RA>(z, x, work, shape, true))
    CASE("Broadcast", float, Broadcast<float, 2, 1>(z, x, wide, column))
    CASE("CumSum", float, CumSum(z, z[1000], x, {9, 24}))
    CASE("SoftMax", float, SoftMax(z, z[512], z[768], x, work, {}, {9, 56, 9, 50}))

    const auto numbers = [&] {
        CreateVecIndex(stage.y.Get<int32_t>(), 1000, 256);
        return stage.y.Get<uint32_t>();
    };
    CASE("Sort32", float, Sort32(z, x, numbers(), 3))
    CASE("Sort", float, LocalTensor<float> ready; Concat(ready, x, spare, 8);
         Sort<float, true>(spare[512], ready, numbers(), spare, 4); Extract(z, z[512].ReinterpretCast<uint32_t>(), spare[512], 4))
    CASE("MrgSort", float, Sort32(spare, x, numbers(), 4); uint16_t lengths[] = {32, 32, 32, 32};
         MrgSort(z, {spare, spare[64], spare[128], spare[192]}, {lengths, false, 15, 1}))
    CASE("TopK", float, TopK(z, z[512].ReinterpretCast<int32_t>(), x, {}, {}, 5, {}, {9, 96, 90}))
    return false;
}
