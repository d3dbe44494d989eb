/* Each is a bug of the kind that its name starts with, on its own line. */
/* clang-format off */
__attribute__((noinline)) static bool go_wrong(Stage &stage)
{
    TQue<TPosition::VECIN, 1> queue;
    stage.pipe.InitBuffer(queue, 1, 64);
    CASE("copy-drops-its-tail in", float, DataCopy(z, in, 13))
    CASE("copy-drops-its-tail out", half, DataCopy(out, x, 24))
    CASE("misaligned-local-address Add", float, Add(z, x[3], y, 8))
    CASE("misaligned-local-address copy", float, DataCopy(z[4], in, 8))
    CASE("misaligned-local-address mask", float, Abs(z[1], x, 64, 1, {}))
    CASE("tile-out-of-bounds Add", float, Add(z[1000], x, y, 32))
    CASE("tile-out-of-bounds GetValue", float, z.SetValue(0, x.GetValue(1024)))
    CASE("global-out-of-bounds", float, DataCopy(z, in[1000], 64))
    CASE("tile-still-held", float, queue.AllocTensor<float>())
    CASE("no-free-buffer", float, for (int i = 0; i < 2; i++) queue.AllocTensor<float>())
    CASE("dequeue-from-empty", float, queue.DeQue<float>())
    CASE("tensor-not-held", float, auto once = queue.AllocTensor<float>(); queue.FreeTensor(once); queue.FreeTensor(once))
    CASE("flag-not-set", float, WaitFlag<HardEvent::V_MTE3>(EVENT_ID1))
    CASE("bad-parameter", float, Abs(z, x, 128, 1, {}))
    return false;
}
