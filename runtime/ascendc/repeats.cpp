#include "ascendc/repeats.h"

#include <sys/param.h>

#include <algorithm>

namespace tc_ascend
{
namespace
{

/* The first lane from `lane` on that is picked, or that is not; `end` if there is none. */
size_t next_lane(const Pass &pass, size_t lane, size_t end, bool picked)
{
    for (; lane < end; lane = (lane | 63) + 1)
        if (const uint64_t rest =
                (picked ? pass.bits[lane / 64] : ~pass.bits[lane / 64]) >> lane % 64)
            return MIN(end, lane + __builtin_ctzll(rest));
    return end;
}

} // namespace

void set_first_lanes(uint64_t bits[2], size_t lanes)
{
    for (size_t word = 0; word < 2; word++, lanes -= MIN(lanes, 64))
        bits[word] = lanes >= 64 ? UINT64_MAX : (UINT64_C(1) << lanes) - 1;
}

Passes::Passes(const char *call, Mask mask, size_t repeats, size_t given) : pass{}, lanes(given)
{
    Pass &all = pass[0];
    all.repeats = repeats;
    if (core.counts) {
        const size_t count = size_t(mask.is_cores ? core.mask[0]
                                    : mask.bits   ? *mask.bits
                                                  : mask.count);
        all = {{UINT64_MAX, UINT64_MAX}, 0, count / lanes};
        pass[1] = {{}, all.repeats, count % lanes != 0};
        set_first_lanes(pass[1].bits, count % lanes);
    } else if (const uint64_t *bits = mask.is_cores ? core.mask : mask.bits) {
        all.bits[0] = bits[0];
        all.bits[1] = lanes > 64 ? bits[1] : 0;
    } else if (CHECKED && mask.count > lanes) {
        tc_report_bug(&BAD_PARAMETER, "%s: the mask is %zu, and a repeat has %zu elements", call,
                      size_t(mask.count), lanes);
    } else {
        set_first_lanes(all.bits, size_t(mask.count));
    }
}

void walk(const char *call, const Pass &pass, size_t lanes, Operands operands, Step step)
{
    /* A run ends with a block, for an operand whose blocks lie apart. */
    size_t longest = lanes;
    for (const Operand &each : operands) {
        if (each.block_stride != 1)
            longest = MIN(longest, BLOCK / tc_dtype_size(each.type));
        if (CHECKED && pass.repeats)
            check_local(call, each.local, 0, BLOCK);
    }
    Piece piece;
    piece.repeat = pass.first;
    for (size_t end = 0;
         pass.repeats && (piece.lane = next_lane(pass, end, lanes, true)) < lanes;) {
        end = next_lane(pass, piece.lane, (piece.lane | (longest - 1)) + 1, false);
        tc_tile *tile = piece.tile;
        for (const Operand &each : operands) {
            const size_t size = tc_dtype_size(each.type), byte = piece.lane * size;
            const size_t blocks =
                pass.first * each.repeat_stride + byte / BLOCK * each.block_stride;
            *tile++ = matrix(call, each.local.after(blocks * BLOCK + byte % BLOCK), each.type,
                             pass.repeats, end - piece.lane, each.repeat_stride * BLOCK / size, 1);
        }
        step(piece);
    }
}

void walk(const char *call, Mask mask, size_t repeats, Operands operands, Step step)
{
    size_t widest = sizeof(uint16_t); /* A mask has 128 bits. */
    for (const Operand &each : operands)
        widest = MAX(widest, tc_dtype_size(each.type));
    const Passes passes(call, mask, repeats, REPEAT / widest);
    for (const Pass &pass : passes.pass)
        if (pass.repeats)
            walk(call, pass, passes.lanes, operands, step);
}

void in_chunks(const Piece &whole, size_t operands, size_t most_rows, Step step)
{
    const tc_tile all = whole.tile[0];
    Piece part;
    for (size_t row = 0; row < all.rows; row += most_rows) {
        for (size_t col = 0; col < all.cols; col += CHUNK) {
            for (size_t n = 0; n < operands; n++)
                part.tile[n] = tc_tile_view(whole.tile[n], row, col, MIN(most_rows, all.rows - row),
                                            MIN(CHUNK, all.cols - col));
            part.repeat = whole.repeat + row;
            part.lane = whole.lane + col;
            step(part);
        }
    }
}

void in_chunks(std::initializer_list<tc_tile> tiles, Step step)
{
    const tc_tile all = *tiles.begin();
    if (!all.cols)
        return;
    Piece whole = {};
    std::copy(tiles.begin(), tiles.end(), whole.tile);
    /* Rows that share their result must come in turn. */
    in_chunks(whole, tiles.size(), all.pitch < all.cols ? 1 : MAX(CHUNK / all.cols, 1), step);
}

} // namespace tc_ascend
