/* Products of quantised weights. */
#include <sys/param.h>

#include "kernels/vector/blocks/passes.h"
#include "kernels/vector/intrinsics.h"

size_t tc_run_bytes(const tc_block_format *format, size_t lanes, size_t units, size_t tokens)
{
    const size_t widest = (tokens > 2 ? 6 : 4) * __riscv_vlenb(); /* lanes, times their tokens */
    const size_t blocks = MIN(units * format->unit / TC_BLOCK, TC_STRETCH_BLOCKS);
    return blocks * TC_RUN_BYTES(format->bits) * MIN(lanes * MIN(tokens, TC_MOST_TOKENS), widest);
}

#if __riscv_v_elen_fp >= 32

void tc_multiply_quantized_strip(const tc_strip *strip)
{
    const tc_block_format *f = strip->format;
    const size_t one = __riscv_vlenb(), blocks = strip->units * f->unit / TC_BLOCK;
    const size_t lanes = strip->lanes, rows = f->rows_in_lane * lanes, tokens = strip->tokens;
    const size_t widest = (tokens == 1 && lanes >= 4 * one ? 4 : 2) * one;
    tc_pass *const(*const first)[3] = tc_first_passes[f->bits];
    tc_pass *const *const second = tc_second_passes[f->kind];
    tc_stretch s;
    s.strip = strip;
    s.unit_bytes = tc_unit_lines(f) * strip->pitch;
    s.head_bytes = (size_t)f->rows_in_lane * f->head_lines * strip->pitch;
    s.has_block_heads = f->unit == TC_BLOCK;
    s.top = (int8_t)(1 << f->bits % 8);
    s.begun = strip->begun;
    const int8_t *lines = strip->weights;
    for (size_t block = 0; block < blocks; block += TC_STRETCH_BLOCKS, s.begun = true) {
        s.blocks = MIN(blocks - block, TC_STRETCH_BLOCKS);
        for (size_t lane = 0, some; lane < lanes; lane += some) {
            s.lanes = some = lanes - lane >= widest ? widest : MIN(lanes - lane, 2 * one);
            s.lines = lines + lane;
            s.first_block = strip->first + block;
            s.totals = strip->totals + lane;
            for (size_t left = tokens;;) {
                const unsigned width = (some > one) + (some > 2 * one);
                size_t together;
                if (f->bits == 8) {
                    s.tokens = together = left > 1 ? left - left % 2 : 1;
                    first[together > 1][width](&s);
                } else {
                    s.tokens = together = tc_next_tokens(left, f->bits == 4 && width == 0 ? 4 : 3);
                    first[together - 1][width](&s);
                    second[(some == strip->pitch ? rows : some) > one](&s);
                }
                if ((left -= together) == 0)
                    break;
                s.first_block += together * strip->apart;
                s.totals += together * rows;
            }
        }
        lines += s.has_block_heads ? TC_STRETCH_BLOCKS * s.unit_bytes : s.unit_bytes;
    }
}

#endif
