/* A block's state, its local buffers, and the bugs that are noticed in their use. */
#include "ascendc/pipe.h"

namespace tc_ascend
{

__thread Core core;

/* clang-format off */
const tc_bug DROPPED_TAIL = {"copy-drops-its-tail",
    "DataCopy rounds down to 32 bytes. Round the count up, or use DataCopyPad."};
const tc_bug MISALIGNED = {"misaligned-local-address",
    "Start a LocalTensor at a multiple of 32 bytes. Ascend traps at any other."};
const tc_bug OUTSIDE_LOCAL = {"tile-out-of-bounds",
    "Check the offset, the count and the strides against the bytes given to InitBuffer."};
const tc_bug OUTSIDE_GLOBAL = {"global-out-of-bounds",
    "Check the last tile and the last block, and the shape that the tensor was given."};
const tc_bug NO_FREE_BUFFER = {"no-free-buffer",
    "Call FreeTensor after each tensor's last use, or give InitBuffer more buffers."};
const tc_bug EMPTY_QUEUE = {"dequeue-from-empty", "Match each DeQue with an earlier EnQue."};
const tc_bug NOT_HELD = {"tensor-not-held",
    "Enqueue or free a tensor once, after the AllocTensor or DeQue that gave it."};
const tc_bug STILL_HELD = {"tile-still-held", "Call FreeTensor after each tensor's last use."};
const tc_bug UNSET_FLAG = {"flag-not-set",
    "Put a SetFlag of the same event and number first. Ascend would wait for ever."};
const tc_bug BAD_PARAMETER = {"bad-parameter", "Check the call against its limits on Ascend."};
/* clang-format on */

void begin_block(const tc_block *block, const Launch &launch)
{
    core.block = uint32_t(block->index);
    core.ratio = launch.ratio;
    core.blocks = uint32_t(block->count) >> (launch.ratio == 2);
    core.tiling_key = launch.tiling_key;
    core.workspace = launch.workspace;
    core.atomic = nullptr;
    core.counts = false;
    core.mask[0] = core.mask[1] = AscendC::FULL_MASK;
    core.pad_value = 0;
    core.dequantization = 1;
    if (CHECKED)
        __builtin_memset(core.events, 0, sizeof core.events);
    core.empty = tc_local_mark();
    core.static_buffer = nullptr;
    core.buffer_count = 0;
}

void end_block()
{
    if (!CHECKED)
        return;
    for (const Buffer *b = core.buffers; b < core.buffers + core.buffer_count; b++) {
        const tc_bug bug = {STILL_HELD.kind, STILL_HELD.advice, b->file, b->line};
        if (b->state != Buffer::FREE)
            tc_report_bug(&bug, "the kernel returned with no FreeTensor for this AllocTensor");
    }
}

void release_buffers()
{
    tc_local_release(core.empty);
    core.static_buffer = nullptr;
    core.buffer_count = 0;
}

static char *take_bytes(size_t bytes, Local *pool)
{
    if (!pool)
        return static_cast<char *>(tc_scratch(TC_U8, 1, bytes).address);
    if (bytes > pool->bytes)
        tc_report_bug(&OUTSIDE_LOCAL, "InitBuffer needs %zu bytes, and its TBufPool has %u left",
                      bytes, unsigned(pool->bytes));
    *pool = pool->after(bytes);
    return pool->address - bytes;
}

Buffer *take_buffers(unsigned count, size_t bytes, Local *pool, Buffer *records)
{
    if (count == 0 || (!records && count > MOST_BUFFERS - core.buffer_count))
        tc_report_bug(&BAD_PARAMETER, "InitBuffer of %u buffers: a kernel has from 1 to %u in all",
                      count, MOST_BUFFERS);
    if (!records) {
        records = core.buffers + core.buffer_count;
        core.buffer_count += count;
    }
    bytes = round_up(bytes);
    for (Buffer *buffer = records; buffer < records + count; buffer++) {
        buffer->address = take_bytes(bytes, pool);
        buffer->bytes = uint32_t(bytes);
        buffer->state = Buffer::FREE;
        buffer->neighbour = buffer + 1;
    }
    records[count - 1].neighbour = records;
    return records;
}

Local static_tensor(size_t offset, size_t bytes)
{
    if (!core.static_buffer)
        core.static_buffer = take_buffers(1, tc_local_available() & -BLOCK);
    if (offset + bytes > core.static_buffer->bytes)
        tc_report_bug(&OUTSIDE_LOCAL,
                      "a LocalTensor of %zu bytes at %zu lies past the local buffer", bytes,
                      offset);
    return {core.static_buffer->address + offset, uint32_t(bytes), core.static_buffer};
}

Buffer *find_free_buffer(Buffer *first)
{
    if (!first)
        tc_report_bug(&NO_FREE_BUFFER, "AllocTensor: the queue has had no InitBuffer");
    unsigned count = 0;
    for (Buffer *buffer = first; count == 0 || buffer != first; buffer = buffer->neighbour, count++)
        if (buffer->state == Buffer::FREE)
            return buffer;
    if (CHECKED)
        tc_report_bug(
            &NO_FREE_BUFFER,
            "AllocTensor: none of the queue's %u buffers is free; the tensor from %s:%u has "
            "had no FreeTensor",
            count, first->file, first->line);
    tc_report_bug(&NO_FREE_BUFFER, "AllocTensor: none of the queue's %u buffers is free", count);
}

void check_held(const char *call, const Buffer *buffer)
{
    if (!buffer || buffer->state != Buffer::HELD)
        tc_report_bug(&NOT_HELD, "%s: the tensor is %s", call,
                      !buffer                         ? "in no buffer"
                      : buffer->state == Buffer::FREE ? "free already, or no queue's"
                                                      : "still enqueued");
}

void check_local(const char *call, Local local, size_t bytes, size_t alignment)
{
    if (!local.address)
        tc_report_bug(&OUTSIDE_LOCAL, "%s: the LocalTensor has no memory", call);
    if (!local.buffer)
        return;
    const size_t offset = size_t(local.address - local.buffer->address), size = local.buffer->bytes;
    if (offset % alignment)
        tc_report_bug(
            &MISALIGNED,
            "%s: a LocalTensor starts at byte %td of its buffer, not at a multiple of %zu", call,
            ptrdiff_t(offset), alignment);
    if (offset > size || bytes > size - offset)
        tc_report_bug(&OUTSIDE_LOCAL, "%s: uses %zu bytes from byte %td of a buffer of %zu", call,
                      bytes, ptrdiff_t(offset), size);
}

void check_global(const char *call, Global global, size_t bytes)
{
    if (ptrdiff_t(bytes) > global.room)
        tc_report_bug(&OUTSIDE_GLOBAL, "%s: reaches %td bytes past the end of a tensor", call,
                      ptrdiff_t(bytes) - global.room);
}

void check_padding(const char *call, Global global)
{
    if (global.room <= -ptrdiff_t(BLOCK))
        check_global(call, global, 1);
}

void meet(int32_t blocks)
{
    if (blocks && uint32_t(blocks) != core.blocks * core.ratio)
        tc_abort(TC_ERROR_UNSUPPORTED, "SyncAll among %d of %u blocks: it must be among all",
                 int(blocks), unsigned(core.blocks * core.ratio));
    tc_barrier();
}

void pass_flag(const char *call, Global flags, size_t index, int32_t from, int32_t to)
{
    if (core.blocks * core.ratio > tc_device()->workers)
        tc_report_bug(&BAD_PARAMETER, "%s needs a worker for each block: %u blocks, %u workers",
                      call, unsigned(core.blocks * core.ratio), tc_device()->workers);
    check_global(call, flags.after(index * BLOCK), sizeof(int32_t));
    int32_t *flag = reinterpret_cast<int32_t *>(flags.after(index * BLOCK).address);
    while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) != from) {}
    if (to)
        tc_excuse_races();
    __atomic_store_n(flag, to, __ATOMIC_RELEASE);
}

} // namespace tc_ascend
