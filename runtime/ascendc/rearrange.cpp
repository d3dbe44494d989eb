/* Gathering, transposing, and lists of sorted records. */
#include "ascendc/rearrange.h"

#include <sys/param.h>

#include "ascendc/sort.h"

namespace tc_ascend
{

void move_by_offsets(const char *call, tc_tile listed, Local indexed, Local offsets, bool gathers)
{
    const size_t size = tc_dtype_size(listed.dtype);
    /* An offset may pass the end of the tensor, but not that of its buffer. */
    const Buffer *buffer = indexed.buffer;
    const size_t reach = buffer ? buffer->address + buffer->bytes - indexed.address : indexed.bytes;
    const tc_tile all = row(call, indexed, listed.dtype, reach / size, size);
    in_chunks(
        {listed, row(call, offsets, TC_I32, listed.cols, sizeof(int32_t))}, [=](const Piece &p) {
            Stack<CHUNK * sizeof(int32_t)> room;
            const tc_tile indices = room.like(p.tile[1], TC_I32);
            tc_shift_right_scalar(indices, p.tile[1], unsigned(__builtin_ctzl(size)));
            gathers ? tc_gather(p.tile[0], all, indices) : tc_scatter(all, p.tile[0], indices);
        });
}

void move_by_offsets(const char *call, const Piece &piece, Local indexed, Local offsets,
                     bool gathers)
{
    const tc_tile listed = piece.tile[0];
    const size_t lanes = REPEAT / MAX(tc_dtype_size(listed.dtype), sizeof(uint16_t));
    for (size_t i = 0; i < listed.rows; i++)
        move_by_offsets(call, tc_tile_view(listed, i, 0, 1, listed.cols), indexed,
                        offsets.after(((piece.repeat + i) * lanes + piece.lane) * sizeof(uint32_t)),
                        gathers);
}

void transpose(Local to, Local from, tc_dtype type, const AscendC::TransposeParamsExt &p)
{
    using AscendC::TransposeType;
    const char *call = "Transpose";
    if (p.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) {
        constexpr size_t SIDE = AscendC::BLOCK_CUBE;
        Stack<SIDE * SIDE * sizeof(uint16_t)> room; /* It may be in place. */
        tc_transpose(room.tile(TC_U16, SIDE, SIDE), matrix(call, from, TC_U16, SIDE, SIDE, SIDE));
        tc_tile_copy(matrix(call, to, TC_U16, SIDE, SIDE, SIDE), room.tile(TC_U16, SIDE, SIDE));
        return;
    }
    const size_t pixels = size_t(p.hSize) * p.wSize, image = pixels * p.cSize * tc_dtype_size(type);
    const size_t rows = p.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC ? p.cSize : pixels;
    const size_t cols = pixels + p.cSize - rows;
    for (size_t i = 0; i < p.nSize; i++)
        tc_transpose(matrix(call, to.after(i * image), type, cols, rows, rows),
                     matrix(call, from.after(i * image), type, rows, cols, cols));
}

namespace
{

/* One field of each record, as a column. */
tc_tile field(const char *call, Local records, size_t count, tc_dtype type, size_t offset)
{
    return matrix(call, records.after(offset), type, count, 1, RECORD / tc_dtype_size(type),
                  offset ? 1 : RECORD);
}

tc_tile as_column(tc_tile run)
{
    return tc_tile_reshape(run, run.cols, 1);
}

} // namespace

void sort_records(const char *call, Local to, tc_tile scores, Local indices, size_t length,
                  Local work)
{
    Stack<SORTED_TOGETHER * RECORD> room;
    const Local spare = length > SORTED_TOGETHER ? work : room.local();
    const tc_tile places = row(call, spare, TC_I32, length);
    const tc_tile sorted = row(call, spare.after(length * sizeof(int32_t)), scores.dtype, length);
    const tc_tile chosen = tc_tile_wrap(sorted.address, TC_U32, 1, length, length);
    for (size_t done = 0; done < scores.cols; done += length) {
        const Local records = to.after(done * RECORD);
        tc_row_sort(sorted, places, tc_tile_view(scores, 0, done, 1, length), TC_DESCENDING);
        tc_fill_int(row(call, records, TC_U8, length * RECORD), 0);
        tc_tile_copy(field(call, records, length, scores.dtype, 0), as_column(sorted));
        tc_gather(chosen, row(call, indices.after(done * sizeof(uint32_t)), TC_U32, length),
                  places);
        tc_tile_copy(field(call, records, length, TC_U32, RECORD / 2), as_column(chosen));
    }
}

void split_records(tc_tile scores, tc_tile indices, Local records)
{
    tc_tile_copy(as_column(scores), field("Extract", records, scores.cols, scores.dtype, 0));
    tc_tile_copy(as_column(indices), field("Extract", records, scores.cols, TC_U32, RECORD / 2));
}

void merge_records(Local to, const Local from[MERGED_LISTS], const uint16_t lengths[MERGED_LISTS],
                   tc_dtype type, unsigned lists, bool stops_early, size_t repeats)
{
    size_t total = 0;
    for (size_t i = 0; i < MERGED_LISTS; i++)
        total += lists >> i & 1 ? lengths[i] : 0;
    for (size_t start = 0; start < repeats * total; start += total) {
        uint32_t *taken = core.merged;
        __builtin_memset(taken, 0, sizeof core.merged);
        const auto head = [&](size_t i) { return from[i].after((start + taken[i]) * RECORD); };
        for (size_t out = start; out < start + total; out++) {
            size_t best = MERGED_LISTS;
            double most = 0;
            for (size_t i = 0; i < MERGED_LISTS; i++) {
                if (!(lists >> i & 1) || taken[i] == lengths[i])
                    continue;
                const double score = tc_tile_get(row("MrgSort", head(i), type, 1, RECORD), 0, 0);
                if (best == MERGED_LISTS || score > most)
                    best = i, most = score;
            }
            const tc_tile record = row("MrgSort", head(best), TC_U64, 1, RECORD);
            TC_TILE_SET(uint64_t, row("MrgSort", to.after(out * RECORD), TC_U64, 1, RECORD), 0, 0,
                        TC_TILE_GET(uint64_t, record, 0, 0));
            if (++taken[best] == lengths[best] && stops_early)
                return;
        }
    }
}

} // namespace tc_ascend
