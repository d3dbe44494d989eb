/* TPipe, and the queues and buffers that it gives memory to.
 *
 * These are not tilecore's queues, whose rules Ascend's kernels need not keep: a kernel may have 64
 * buffers, use a tensor that it has enqueued or freed, and free it through another queue. Every
 * copy is done on return, so they only keep books. */
#ifndef ASCENDC_PIPE_H
#define ASCENDC_PIPE_H

#include "system.h"
#include "tensor.h"

namespace tc_ascend
{

/* `count` buffers in a ring, from the local buffer or from the start of `pool`. */
Buffer *take_buffers(unsigned count, size_t bytes, Local *pool = nullptr,
                     Buffer *records = nullptr);
void release_buffers();
Buffer *find_free_buffer(Buffer *first);
void check_held(const char *call, const Buffer *buffer);

template <typename T> AscendC::LocalTensor<T> tensor_of(Buffer *buffer)
{
    return AscendC::LocalTensor<T>(Local{buffer->address, buffer->bytes, buffer});
}

class Queue
{
  public:
    /* Where the call stands, for the report of a tensor that is never freed. */
#define TC_ASCEND_HERE const char *file = __builtin_FILE(), unsigned line = __builtin_LINE()

    template <typename T> AscendC::LocalTensor<T> AllocTensor(TC_ASCEND_HERE)
    {
        Buffer *buffer = turn;
        if (__builtin_expect((CHECKED && !buffer) || buffer->state != Buffer::FREE, false))
            buffer = find_free_buffer(buffer);
        turn = buffer->neighbour;
        buffer->state = Buffer::HELD;
        if (CHECKED)
            buffer->file = file, buffer->line = line;
        return tensor_of<T>(buffer);
    }
    template <typename T> void AllocTensor(AscendC::LocalTensor<T> &tensor, TC_ASCEND_HERE)
    {
        tensor = AllocTensor<T>(file, line);
    }

    template <typename T> bool EnQue(const AscendC::LocalTensor<T> &tensor)
    {
        Buffer *buffer = tensor.tc_local.buffer;
        if (CHECKED)
            check_held("EnQue", buffer), buffer->state = Buffer::ENQUEUED;
        if (waiting++)
            newest->next = buffer;
        else
            oldest = buffer;
        newest = buffer;
        return true;
    }
    template <typename T> AscendC::LocalTensor<T> DeQue()
    {
        if (__builtin_expect(!waiting, false))
            tc_report_bug(&EMPTY_QUEUE, "DeQue: the queue is empty");
        Buffer *buffer = oldest;
        if (--waiting)
            oldest = buffer->next;
        if (CHECKED)
            buffer->state = Buffer::HELD;
        return tensor_of<T>(buffer);
    }
    template <typename T> void DeQue(AscendC::LocalTensor<T> &tensor)
    {
        tensor = DeQue<T>();
    }
    template <AscendC::TPosition, AscendC::TPosition, typename T>
    bool EnQue(const AscendC::LocalTensor<T> &tensor)
    {
        return EnQue(tensor);
    }
    template <AscendC::TPosition, AscendC::TPosition, typename T> AscendC::LocalTensor<T> DeQue()
    {
        return DeQue<T>();
    }

    template <typename T> void FreeTensor(const AscendC::LocalTensor<T> &tensor)
    {
        if (CHECKED)
            check_held("FreeTensor", tensor.tc_local.buffer);
        tensor.tc_local.buffer->state = Buffer::FREE;
    }

    /* clang-format off */
    bool HasTensorInQue() const { return waiting > 0; }
    int32_t GetTensorCountInQue() const { return int32_t(waiting); }
    void FreeAllEvent() {}
    /* clang-format on */
    bool HasIdleBuffer() const
    {
        const Buffer *buffer = turn;
        while (buffer->state != Buffer::FREE && buffer->neighbour != turn)
            buffer = buffer->neighbour;
        return buffer->state == Buffer::FREE;
    }

    void tc_give(Buffer *ring)
    {
        turn = ring;
        waiting = 0;
    }

  private:
    Buffer *turn = nullptr, *oldest = nullptr, *newest = nullptr;
    unsigned waiting = 0;
};

} // namespace tc_ascend

namespace AscendC
{

template <TPosition, TPosition, int32_t depth, auto = 0> class TQueBind : public tc_ascend::Queue
{
  public:
    bool VacantInQue() const
    {
        return GetTensorCountInQue() < depth;
    }
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue : public TQueBind<position, position, depth, mask>
{
};

template <TPosition = TPosition::LCM> class TBuf
{
  public:
    template <typename T> LocalTensor<T> Get() const
    {
        return LocalTensor<T>(tc_local);
    }
    template <typename T> LocalTensor<T> Get(uint32_t count) const
    {
        return GetWithOffset<T>(count, 0);
    }
    template <typename T> LocalTensor<T> GetWithOffset(uint32_t count, uint32_t bytes) const
    {
        LocalTensor<T> part(tc_local.after(bytes));
        part.SetSize(count);
        return part;
    }
    /* A TBuf is a queue too, whose one tensor is always there. */
    template <typename T> LocalTensor<T> AllocTensor() const
    {
        return Get<T>();
    }
    template <typename T> LocalTensor<T> DeQue() const
    {
        return Get<T>();
    }
    template <typename T> void EnQue(const LocalTensor<T> &) const {}
    template <typename T> void FreeTensor(const LocalTensor<T> &) const {}

    void tc_give(tc_ascend::Buffer *buffer)
    {
        tc_local = tc_ascend::tensor_of<uint8_t>(buffer).tc_local;
    }

  private:
    tc_ascend::Local tc_local;
};

} // namespace AscendC

namespace tc_ascend
{

/* What TPipe and TBufPool share. Each has its own `tc_take`. */
template <typename Owner> class Allocator
{
    friend Owner;
    Allocator() = default;

  public:
    bool InitBuffer(Queue &queue, uint8_t count, uint32_t bytes)
    {
        queue.tc_give(static_cast<Owner *>(this)->tc_take(count, bytes));
        return true;
    }
    template <AscendC::TPosition position>
    bool InitBuffer(AscendC::TBuf<position> &buffer, uint32_t bytes)
    {
        buffer.tc_give(static_cast<Owner *>(this)->tc_take(1, bytes));
        return true;
    }
    template <typename Pool> bool InitBufPool(Pool &pool, uint32_t bytes)
    {
        pool.tc_whole = tensor_of<uint8_t>(static_cast<Owner *>(this)->tc_take(1, bytes)).tc_local;
        pool.Reset();
        return true;
    }
    template <typename Pool, typename Other> bool InitBufPool(Pool &pool, uint32_t, Other &shared)
    {
        pool.tc_whole = shared.tc_whole;
        pool.Reset();
        return true;
    }
};

} // namespace tc_ascend

namespace AscendC
{

/* As on Ascend, each one hands out the local buffer from its start. */
class [[maybe_unused]] TPipe : public tc_ascend::Allocator<TPipe>
{
  public:
    constexpr TPipe() {}

    /* clang-format off */
    void Init() { Reset(); }
    void Destroy() { Reset(); }
    template <HardEvent = HardEvent::MAX> TEventID FetchEventID(HardEvent = {}) { return 0; }
    template <HardEvent> TEventID AllocEventID() { return 0; }
    template <HardEvent> void ReleaseEventID(TEventID) {}
    /* clang-format on */

    void Reset()
    {
        tc_ascend::release_buffers();
    }
    tc_ascend::Buffer *tc_take(unsigned count, size_t bytes)
    {
        if (!begun && tc_ascend::core.buffer_count)
            tc_ascend::release_buffers();
        begun = true;
        return tc_ascend::take_buffers(count, bytes);
    }

  protected:
    bool begun = false;
};

template <TPosition position, uint32_t most = 4>
class TBufPool : public tc_ascend::Allocator<TBufPool<position, most>>
{
  public:
    tc_ascend::Local tc_whole;

    TBufPool() {}

    void Reset()
    {
        rest = tc_whole;
        used = 0;
    }
    tc_ascend::Buffer *tc_take(unsigned count, size_t bytes)
    {
        if ((used += count) > most)
            tc_report_bug(&tc_ascend::BAD_PARAMETER, "InitBuffer: the TBufPool has only %u buffers",
                          unsigned(most));
        return tc_ascend::take_buffers(count, bytes, &rest, records + used - count);
    }

  private:
    tc_ascend::Local rest;
    unsigned used = 0;
    tc_ascend::Buffer records[most];
};

template <Hardware = Hardware::UB> class LocalMemAllocator
{
  public:
    template <typename T> LocalTensor<T> Alloc(uint32_t count)
    {
        const LocalTensor<T> tensor(TPosition::VECCALC, used, count);
        used += tc_ascend::round_up(tensor.GetLength());
        return tensor;
    }
    /* clang-format off */
    template <typename T, uint32_t count> LocalTensor<T> Alloc() { return Alloc<T>(count); }
    template <TPosition, typename T, uint32_t count> LocalTensor<T> Alloc() { return Alloc<T>(count); }
    template <TPosition, typename T> LocalTensor<T> Alloc(uint32_t count) { return Alloc<T>(count); }
    uint32_t GetCurAddr() const { return used; }
    /* clang-format on */

  private:
    uint32_t used = 0;
};

} // namespace AscendC

namespace tc_ascend
{

/* Stands for the kernel's TPipe, which can then stay in registers. It goes on where that stopped.
 */
class CurrentPipe : public AscendC::TPipe
{
  public:
    static AscendC::TPipe *get()
    {
        static __thread CurrentPipe pipe;
        pipe.begun = true;
        return &pipe;
    }
};

} // namespace tc_ascend

inline AscendC::TPipe *GetTPipePtr()
{
    return tc_ascend::CurrentPipe::get();
}

namespace AscendC
{
using ::GetTPipePtr;
}

#endif
