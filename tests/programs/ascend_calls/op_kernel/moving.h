/* The cases that copy, fill and rearrange, and that keep books. */
/* clang-format off */
__attribute__((noinline)) static bool move(Stage &stage)
{
    CASE("DataCopy in", half, DataCopy(z[16], in[3], 800))
    CASE("DataCopy within", float, DataCopy(z, x[8], 800))
    OUTWARD("DataCopy out", float, DataCopy(out[3], x, 800))
    CASE("DataCopy in by rows", float, DataCopy(z, in, {5, 3, 2, 1}))
    CASE("DataCopy within by rows", float, DataCopy(z, x, {5, 3, 2, 1}))
    OUTWARD("DataCopy out by rows", float, DataCopy(out, x, {5, 3, 2, 1}))
    CASE("DataCopy past the end", float, DataCopy(z, in[1021], 8))
    OUTWARD("DataCopy out past the end", float, DataCopy(out[1021], x, 8))
    CASE("a length that is padded", float, Abs(spare, x, 8); Abs(spare[8], x[8], 5); DataCopy(out, spare, 16); Abs(z, spare, 13))
    const SliceInfo local[] = {{0, 15, 0, 1, 16}, {0, 2, 0, 1, 3}}, global[] = {{8, 31, 8, 1, 40}, {1, 5, 1, 1, 6}};
    CASE("DataCopy in by slices", float, DataCopy(z, in, local, global, 2))
    OUTWARD("DataCopy out by slices", float, DataCopy(out, x, global, local, 2))
    CASE("DataCopy to fractals", half, DataCopy(z, in, Nd2NzParams{1, 16, 40, 0, 48, 16, 1, 0}))
    OUTWARD("DataCopy from fractals", half, DataCopy(out, x, Nz2NdParamsFull{1, 16, 32, 1, 16, 48, 1}))
    CASE("DataCopyPad in", float, DataCopyPad(z, in, {3, 20, 4, 1, 0}, {true, 2, 1, 7}))
    CASE("DataCopyPad in, unpadded", half, DataCopyPad(z, in, DataCopyParams(3, 10, 2, 0), DataCopyPadParams()))
    CASE("SetPadValue", float, SetPadValue(7.0F); DataCopyPad(z, in, {1, 20, 0, 0, 0}, {false, 0, 3, 0}))
    OUTWARD("DataCopyPad out", float, DataCopyPad(out, x, DataCopyExtParams(3, 20, 1, 4, 0)))
    OUTWARD("SetAtomicAdd", int32_t, SetAtomicAdd<int32_t>(); DataCopy(out, x, 800); DataCopy(out, y, 8); SetAtomicNone())
    OUTWARD("SetAtomicMax", half, SetAtomicMax<half>(); DataCopy(out, x, 800); SetAtomicNone())
    OUTWARD("SetAtomicMin", float, SetAtomicMin<half>(); SetAtomicType<float>(); DataCopy(out, x, 800); SetAtomicNone())
    OUTWARD("InitOutput", half, InitOutput(out[1], N, 3))
    OUTWARD("global elements", half, for (int i = 0; i < 99; i++) out.SetValue(2 * i, in.GetValue(i) + in(i + 1));
            DataCacheCleanAndInvalid<half, CacheLine::ENTIRE_DATA_CACHE>(out))

    CASE("Duplicate", half, Duplicate(z, 3, N))
    CASE("Duplicate by repeats", float, Duplicate(z, 3, 20, 4, 1, 5))
    CASE("ArithProgression", float, ArithProgression(z, 3, 0.5, N))
    CASE("CreateVecIndex", int32_t, CreateVecIndex(z, 3, 64, 2, 1, 8))
    CASE("Copy", float, Copy(z, x, 40, 4, {1, 1, 5, 16}))
    CASE("Brcb", float, Brcb(z, x, 3, {1, 8}))
    const auto offsets = [&] {
        ArithProgression(stage.y.Get<int32_t>(), 3996, -4, 1000);
        return stage.y.Get<uint32_t>();
    };
    CASE("Gather", float, Gather(z, x, offsets(), 32, N))
    CASE("Gather by repeats", float, Gather(z, x, offsets(), 0, 50, 3, 8))
    CASE("Scatter", float, Scatter(z, x, offsets(), 32, N))
    uint64_t kept;
    CASE("GatherMask", float, GatherMask(z, x, y.ReinterpretCast<uint32_t>(), true, N, {1, 1, 8, 8}, kept); z(1000) = float(kept))
    CASE("GatherMask of the odd", half, GatherMask(z, x, 2, false, 0, {1, 9, 8, 0}, kept))
    CASE("Transpose", half, Transpose(z, x))
    CASE("Transpose of images", float, Transpose(z, x, work, {2, 5, 8, 9, TransposeType::TRANSPOSE_NCHW2NHWC}))

    TQue<TPosition::VECIN, 1> queue;
    stage.pipe.InitBuffer(queue, 2, 50);
    CASE("TQue", float,
         for (int i = 0; i < 2; i++) {
             LocalTensor<float> tensor = queue.AllocTensor<float>();
             DataCopy(tensor, in[100 * i], tensor.GetSize());
             queue.EnQue(tensor);
         }
         z(100) = float(queue.HasIdleBuffer() + 10 * queue.GetTensorCountInQue());
         for (int i = 0; queue.HasTensorInQue(); i++) {
             LocalTensor<float> tensor = queue.DeQue<float>();
             SetFlag<HardEvent::MTE2_V>(stage.pipe.FetchEventID(HardEvent::MTE2_V));
             WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
             Abs(z[16 * i], tensor, 16);
             PipeBarrier<PIPE_V>();
             queue.FreeTensor(tensor);
         })
    CASE("TBufPool", float, TBufPool<TPosition::VECCALC> pool; TBuf<> a, b; stage.pipe.InitBufPool(pool, 4096);
         pool.InitBuffer(a, 3200); Abs(a.Get<float>(), x, N); pool.Reset(); pool.InitBuffer(b, 4096);
         Abs(z, b.GetWithOffset<float>(99, 32), 99))
    CASE("LocalMemAllocator", float, LocalMemAllocator<> memory; LocalTensor<float> a = memory.Alloc<float>(5);
         LocalTensor<float> b = memory.Alloc<float, 800>(); Abs(b, x, N); Duplicate(a, 0, 8); Abs(z, b, N))
    CASE("printf", half, AscendC::printf("%s %d %.2f %x %u%%\n", "text", int64_t(1) << 40, half(1.5), 255, 7U);
         Duplicate(spare, 3, 4); DumpTensor(spare, 5, 4))
    return false;
}
