/* Masks pass through bools on the stack. */
#include "ascendc/compare.h"

#include <sys/param.h>

namespace tc_ascend
{
namespace
{

/* The bytes that hold `count` bits from lane `lane` of a repeat, and some before them. */
tc_tile bytes_of_bits(Bits bits, size_t repeat, size_t lane, size_t count)
{
    if (CHECKED)
        check_local(bits.call, bits.local, 0, BLOCK);
    return row(bits.call, bits.local.after((repeat * bits.per_repeat + lane) / 8), TC_U8,
               howmany(lane % 8 + count, 8), 1);
}

} // namespace

void compare(Bits to, const Piece &piece, bool has_second, double scalar, AscendC::CMPMODE mode)
{
    static constexpr struct {
        void (*tiles)(tc_tile, tc_tile, tc_tile);
        void (*scalar)(tc_tile, tc_tile, double);
    } tests[] = {{tc_less, tc_less_scalar},
                 {tc_greater, tc_greater_scalar},
                 {tc_equal, tc_equal_scalar},
                 {tc_less_equal, tc_less_equal_scalar},
                 {tc_greater_equal, tc_greater_equal_scalar},
                 {tc_not_equal, tc_not_equal_scalar}};
    in_chunks(piece, 1 + has_second, 1, [&](const Piece &run) {
        Stack<CHUNK> room;
        const tc_tile bools = room.like(run.tile[0], TC_BOOL);
        if (has_second)
            tests[unsigned(mode)].tiles(bools, run.tile[0], run.tile[1]);
        else
            tests[unsigned(mode)].scalar(bools, run.tile[0], scalar);
        tc_pack_bits(bytes_of_bits(to, run.repeat, run.lane, bools.cols), bools);
    });
}

void select(Bits from, const Piece &piece, bool has_second, double scalar)
{
    in_chunks(piece, 2 + has_second, 1, [&](const Piece &run) {
        Stack<CHUNK + 8> room;
        const size_t count = run.tile[0].cols, skipped = run.lane % 8;
        const tc_tile bools = room.tile(TC_BOOL, 1, skipped + count);
        tc_unpack_bits(bools, bytes_of_bits(from, run.repeat, run.lane, count));
        const tc_tile chosen = tc_tile_view(bools, 0, skipped, 1, count);
        if (has_second)
            tc_select(run.tile[0], chosen, run.tile[1], run.tile[2]);
        else
            tc_select_scalar(run.tile[0], chosen, run.tile[1], scalar);
    });
}

uint64_t gather_by_mask(Local to, Local from, tc_dtype type, Local pattern, unsigned built_in,
                        bool counts, size_t count, const AscendC::GatherMaskParams &p)
{
    /* Every other element, every fourth, or all. */
    static constexpr uint8_t patterns[] = {0, 0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff};
    if (!pattern.address && built_in - 1 >= sizeof patterns - 1)
        tc_report_bug(&BAD_PARAMETER, "GatherMask: there is no pattern %u", built_in);
    const size_t size = tc_dtype_size(type), lanes = counts ? count : REPEAT / size;
    int32_t places[CHUNK];
    size_t kept = 0;
    for (size_t repeat = 0; repeat < p.repeatTimes; repeat++) {
        const Local source = from.after(repeat * p.src0RepeatStride * BLOCK);
        const Local mask =
            pattern.address ? pattern.after(repeat * p.src1RepeatStride * BLOCK) : pattern;
        for (size_t lane = 0, listed; lane < lanes; kept += listed) {
            for (listed = 0; lane < lanes && listed < CHUNK; lane++) {
                const uint8_t bits =
                    pattern.address
                        ? TC_TILE_GET(uint8_t, row("GatherMask", mask.after(lane / 8), TC_U8, 1, 1),
                                      0, 0)
                        : patterns[built_in];
                places[listed] =
                    int32_t(lane + lane * size / BLOCK * (p.src0BlockStride - 1) * (BLOCK / size));
                listed += bits >> lane % 8 & 1;
            }
            if (!listed)
                continue;
            Stack<CHUNK * sizeof(uint64_t)> room; /* The result may overlap its source. */
            const size_t reach = MAX(places[listed - 1] + size_t(1), BLOCK / size);
            tc_gather(room.tile(type, 1, listed), row("GatherMask", source, type, reach),
                      tc_tile_wrap(places, TC_I32, 1, listed, listed));
            tc_tile_copy(row("GatherMask", to.after(kept * size), type, listed, kept ? 1 : BLOCK),
                         room.tile(type, 1, listed));
        }
    }
    core.counts = false;
    return kept;
}

} // namespace tc_ascend
