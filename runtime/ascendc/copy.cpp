/* The copies that are not inline. They move bytes, but for the atomic ones. */
#include "ascendc/copy.h"

#include <sys/param.h>

#include "ascendc/repeats.h"

namespace tc_ascend
{
namespace
{

size_t extent(size_t rows, size_t bytes, size_t step)
{
    return rows && bytes ? (rows - 1) * step + bytes : 0;
}

/* The rows that lie wholly in a tensor, and the bytes of the next that do. */
struct Within {
    size_t rows, bytes;
};

Within within(const char *call, Global global, size_t rows, size_t bytes, size_t step, bool writes)
{
    const ptrdiff_t room = global.room, beyond = ptrdiff_t(extent(rows, bytes, step)) - room;
    if (beyond <= 0)
        return {rows, 0};
    /* A whole write that is lost is more likely a wrong shape than a padded tail. */
    if ((CHECKED && beyond >= ptrdiff_t(BLOCK)) || (writes && room <= -ptrdiff_t(BLOCK)))
        tc_report_bug(&OUTSIDE_GLOBAL, "%s: %s to %td bytes past the end of a tensor", call,
                      writes ? "writes" : "reads", beyond);
    if (room <= 0)
        return {0, 0};
    const size_t whole = size_t(room) < bytes ? 0 : (room - bytes) / step + 1;
    return {whole, size_t(room) > whole * step ? room - whole * step : 0};
}

void send(tc_global to, tc_tile from)
{
    if (core.atomic)
        core.atomic(tc_global_reinterpret(to, core.atomic_type),
                    tc_tile_reinterpret(from, core.atomic_type));
    else
        tc_copy_out(to, from);
}

tc_tile bytes_at(Local local, size_t rows, size_t bytes, size_t step)
{
    return tc_tile_wrap(local.address, TC_U8, rows, bytes, rows > 1 ? step : bytes);
}

tc_global bytes_at(Global global, size_t rows, size_t bytes, size_t step)
{
    return tc_global_matrix(global.bytes(extent(rows, bytes, step)), 0, rows, bytes, step);
}

/* The bytes from `first` to `end` of each row, as elements. */
tc_tile part_of_rows(tc_tile rows, size_t first, size_t end, size_t element_bytes)
{
    return tc_tile_reinterpret(tc_tile_view(rows, 0, first, rows.rows, end - first),
                               unsigned_type(element_bytes));
}

/* The starts of the runs that slices pick, in order. */
class Slices
{
  public:
    Slices(const AscendC::SliceInfo *given, size_t count, size_t element_bytes)
        : slices(given), axes(count), size(element_bytes)
    {
        for (size_t axis = 0; axis < axes; axis++)
            if (!slices[axis].burstLen || (axis + 1 < axes && !slices[axis].shapeValue))
                tc_report_bug(&BAD_PARAMETER, "DataCopy: slice %zu has no burstLen or shapeValue",
                              axis);
    }
    size_t blocks() const
    {
        size_t all = slices[0].burstLen;
        for (size_t axis = 0; axis < axes; axis++)
            all *= count(axis);
        return all;
    }
    /* In bytes. */
    size_t offset_of(size_t block) const
    {
        size_t offset = block % slices[0].burstLen * BLOCK, step = size;
        block /= slices[0].burstLen;
        for (size_t axis = 0; axis < axes; block /= count(axis), step *= slices[axis++].shapeValue)
            offset += (slices[axis].startIndex + block % count(axis) * period(axis)) * step;
        return offset;
    }

  private:
    const AscendC::SliceInfo *slices;
    size_t axes, size;

    size_t period(size_t axis) const
    {
        return slices[axis].stride + (axis ? 1 : slices[0].burstLen * BLOCK / size);
    }
    size_t count(size_t axis) const
    {
        const AscendC::SliceInfo &s = slices[axis];
        return (s.endIndex - s.startIndex + 1 + s.stride) / period(axis);
    }
};

/* Each 32 bytes of a matrix's rows make a strip. */
template <typename From>
void to_fractals(Local to, From from, const AscendC::Nd2NzParams &p, size_t size)
{
    for (size_t i = 0; i < p.ndNum; i++) {
        for (size_t done = 0; done < p.dValue * size; done += BLOCK) {
            const Local strip = to.after(i * p.dstNzMatrixStride * size + done * p.dstNzC0Stride);
            const Rows rows = {p.nValue, MIN(BLOCK, p.dValue * size - done), p.dstNzNStride * BLOCK,
                               p.srcDValue * size};
            if (rows.bytes < BLOCK)
                tc_fill_int(matrix("DataCopy", strip, TC_U8, rows.count, BLOCK, rows.to_step), 0);
            From source = from.after(i * p.srcNdMatrixStride * size + done);
            copy("DataCopy", strip, source, rows);
        }
    }
}

} // namespace

void copy(const char *call, Local to, Global from, Rows r, size_t alignment)
{
    if (!r.count || !r.bytes)
        return;
    const tc_tile all = matrix(call, to, TC_U8, r.count, r.bytes, r.to_step, alignment);
    const Within in = within(call, from, r.count, r.bytes, r.from_step, false);
    if (in.rows < r.count) {
        tc_fill_int(tc_tile_view(all, in.rows, 0, r.count - in.rows, r.bytes), 0);
        tc_copy_in(bytes_at(to.after(in.rows * r.to_step), 1, in.bytes, 0),
                   from.after(in.rows * r.from_step).bytes(in.bytes));
    }
    tc_copy_in(bytes_at(to, in.rows, r.bytes, r.to_step),
               bytes_at(from, in.rows, r.bytes, r.from_step));
    tc_copy_wait();
}

void copy(const char *call, Global to, Local from, Rows r)
{
    if (!r.count || !r.bytes)
        return;
    [[maybe_unused]] const tc_tile all = matrix(call, from, TC_U8, r.count, r.bytes, r.from_step);
    const Within in = within(call, to, r.count, r.bytes, r.to_step, true);
    /* A length that was rounded up to a block ends in padding, which nothing need have written. */
    if (CHECKED && r.bytes % BLOCK == 0)
        tc_tile_excuse(tc_tile_view(all, 0, r.bytes - BLOCK + 1, r.count, BLOCK - 1));
    send(bytes_at(to, in.rows, r.bytes, r.to_step), bytes_at(from, in.rows, r.bytes, r.from_step));
    if (in.bytes)
        send(to.after(in.rows * r.to_step).bytes(in.bytes),
             bytes_at(from.after(in.rows * r.from_step), 1, in.bytes, 0));
    tc_copy_wait();
}

void copy(const char *call, Local to, Local from, Rows r)
{
    const tc_tile z = matrix(call, to, TC_U8, r.count, r.bytes, r.to_step);
    const tc_tile x = matrix(call, from, TC_U8, r.count, r.bytes, r.from_step);
    if (z.address != x.address || z.pitch != x.pitch)
        tc_tile_copy(z, x);
}

void copy_padded(Local to, Global from, AscendC::DataCopyExtParams p, size_t size,
                 AscendC::DataCopyPadExtParams<uint64_t> pad)
{
    const size_t left = pad.leftPadding * size, end = left + p.blockLen;
    const size_t width = round_up(end + pad.rightPadding * size),
                 step = width + p.dstStride * BLOCK;
    if (!p.blockCount || !p.blockLen)
        return;
    const tc_tile all = matrix("DataCopyPad", to, TC_U8, p.blockCount, width, step);
    const size_t last = end / size * size; /* A part of an element is padded too. */
    const bool given = pad.leftPadding || pad.rightPadding;
    /* The padding that is given no value is undefined on Ascend. */
    const int64_t value = int64_t(pad.isPad ? pad.paddingValue : core.pad_value);
    if (given) {
        tc_fill_int(part_of_rows(all, 0, left, size), value);
        tc_fill_int(part_of_rows(all, last, width, size), value);
    }
    copy("DataCopyPad", to.after(left), from,
         {p.blockCount, p.blockLen, step, p.blockLen + p.srcStride}, 1);
    const size_t spare = howmany(end, size) * size;
    if (!given && spare < width)
        tc_broadcast(part_of_rows(all, spare, width, size), part_of_rows(all, 0, size, size));
}

void copy_slices(Local local, Global global, const AscendC::SliceInfo *local_slices,
                 const AscendC::SliceInfo *global_slices, size_t axes, size_t size, bool inward)
{
    const Slices near(local_slices, axes, size), far(global_slices, axes, size);
    if (near.blocks() != far.blocks())
        tc_report_bug(&BAD_PARAMETER,
                      "DataCopy: the slices pick %zu local blocks and %zu global ones",
                      near.blocks(), far.blocks());
    const size_t each =
        local_slices->burstLen == global_slices->burstLen ? local_slices->burstLen : 1;
    const Rows run = {1, each * BLOCK, each * BLOCK, each * BLOCK};
    for (size_t block = 0, blocks = near.blocks(); block < blocks; block += each) {
        const Local here = local.after(near.offset_of(block));
        const Global there = global.after(far.offset_of(block));
        inward ? copy("DataCopy", here, there, run) : copy("DataCopy", there, here, run);
    }
}

void copy_to_fractals(Local to, Global from, const AscendC::Nd2NzParams &p, size_t size)
{
    to_fractals(to, from, p, size);
}

void copy_to_fractals(Local to, Local from, const AscendC::Nd2NzParams &p, size_t size)
{
    to_fractals(to, from, p, size);
}

void copy_from_fractals(Global to, Local from, const AscendC::Nz2NdParamsFull &p, size_t size)
{
    const size_t strip = AscendC::BLOCK_CUBE * size;
    for (size_t i = 0; i < p.ndNum; i++)
        for (size_t done = 0; done < p.dValue * size; done += strip)
            copy("DataCopy", to.after(i * p.dstNdMatrixStride * size + done),
                 from.after(i * p.srcNdMatrixStride * AscendC::BLOCK_CUBE * strip +
                            done * p.srcNStride),
                 {p.nValue, strip, p.dstDStride * size, strip});
}

void fill_global(Global to, tc_dtype type, size_t count, uint64_t bits)
{
    Stack<CHUNK * sizeof bits> values;
    const size_t size = tc_dtype_size(type);
    tc_fill_int(values.tile(type, 1, MIN(count, CHUNK)), int64_t(bits));
    for (size_t done = 0; done < count; done += CHUNK) {
        const size_t bytes = MIN(CHUNK, count - done) * size;
        copy("Fill", to.after(done * size), values.local(), {1, bytes, bytes, bytes});
    }
}

} // namespace tc_ascend
